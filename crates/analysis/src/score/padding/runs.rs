//! From evidence on each word to whole passages.

use std::ops::Range;

/// The passages whose evidence, less `cost` for each and the `border_cost` of the places where each begins and ends, sums to the most.
pub fn best_runs(evidence: &[f32], border_cost: impl Fn(usize) -> f32, cost: f32) -> Vec<Range<usize>> {
    // Viterbi's algorithm with two states: the best sum so far outside a passage, and inside one.
    let mut outside = 0.0;
    let mut inside = f32::NEG_INFINITY;
    let mut switches = Vec::with_capacity(evidence.len());
    for (at, own) in evidence.iter().enumerate() {
        let by_leaving = inside - border_cost(at);
        let by_entering = outside - border_cost(at) - cost;
        switches.push((by_leaving > outside, by_entering > inside));
        outside = by_leaving.max(outside);
        inside = by_entering.max(inside) + own;
    }
    let mut runs = Vec::new();
    let mut end = (inside > outside).then_some(evidence.len());
    for (at, (left, entered)) in switches.into_iter().enumerate().rev() {
        match end {
            Some(last) if entered => {
                runs.push(at..last);
                end = None;
            }
            None if left => end = Some(at),
            _ => {}
        }
    }
    runs.reverse();
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_passage_bridges_a_doubt_ends_with_its_sentence_and_must_pay_its_cost() {
        let evidence = [-3.0, 2.0, 2.0, -1.0, 2.0, -0.5, -9.0, 2.0, -9.0, 5.0];
        let borders = [0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0];
        assert_eq!(best_runs(&evidence, |at| borders[at], 3.0), [1..6, 9..10]);
    }
}
