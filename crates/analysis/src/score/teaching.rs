//! Which essays of a class to have rated first, for a scorer to learn from.

use rayon::prelude::*;

use super::prior::{Outlook, Priors};
use super::{Reading, features};
use crate::essay::Essay;
use crate::sources::Models;
use crate::subject::{Prompt, Subject, View};
use learn::checkpoint;
use text::Format;

pub struct Candidate<'a> {
    pub text: &'a str,
    pub format: Format,
    /// The share of the prompt's key points that it makes, if that is known.
    pub points_made: Option<f64>,
    /// It is rated, or on offer already.
    pub is_taken: bool,
}

impl<'a> Candidate<'a> {
    pub fn of(essay: &'a Essay) -> Self {
        let format = essay.format.unwrap_or_default();
        Self { text: &essay.text, format, points_made: None, is_taken: essay.score.is_some() }
    }
}

/// The positions of up to `count` more essays to rate.
///
/// The prior ranks the class, and they are spread evenly over the stretches of that ranking that nothing covers yet.
/// So the rated essays come to span the scale in about the proportions of the whole.
pub fn choose(priors: &Priors, prompt: Option<&Prompt>, class: &[Candidate], count: usize) -> Vec<usize> {
    let with_sources = prompt.is_some_and(Prompt::has_sources);
    let features = features::of_text(with_sources);
    let measure = |essay: &Candidate| {
        checkpoint();
        let subject = Subject::new(essay.text, essay.format, prompt, Models::bundled());
        let mut qualities = features.named_numbers(&View::whole(&subject));
        qualities.push(("key_points", essay.points_made.map_or(f32::NAN, |share| share as f32)));
        Reading { qualities, ..Reading::default() }.guided(&priors.of(with_sources).regression)
    };
    if class.is_empty() {
        return Vec::new();
    }
    let outlook = Outlook::new(&class.par_iter().map(measure).collect::<Vec<_>>());
    let expected = outlook.inputs.dot(&outlook.expected);
    let mut ranking: Vec<_> = (0..class.len()).collect();
    ranking.sort_by(|&a, &b| expected[a].total_cmp(&expected[b]));
    spread(&ranking, |at| class[at].is_taken, count)
}

fn spread(ranking: &[usize], is_taken: impl Fn(usize) -> bool, count: usize) -> Vec<usize> {
    let uncovered = ranking.split(|&at| is_taken(at)).filter(|run| !run.is_empty());
    // Each with the number of essays to take from it.
    let mut stretches: Vec<_> = uncovered.map(|essays| (essays, 0)).collect();
    let gap = |(essays, picks): &(&[usize], usize)| essays.len() as f64 / (picks + 1) as f64;
    for _ in 0..count {
        let open = stretches.iter_mut().filter(|(essays, picks)| *picks < essays.len());
        let Some((_, picks)) = open.max_by(|a, b| gap(a).total_cmp(&gap(b))) else { break };
        *picks += 1;
    }
    let middles = |(essays, parts): (&[usize], usize)| {
        Vec::from_iter((0..parts).map(|part| essays[(2 * part + 1) * essays.len() / (2 * parts)]))
    };
    stretches.into_iter().flat_map(middles).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fills_the_stretches_that_are_not_covered() {
        let ranking: Vec<_> = (0..15).rev().collect();
        assert_eq!(spread(&ranking, |_| false, 3), [12, 7, 2]);
        assert_eq!(spread(&ranking, |at| at < 10, 1), [12]);
        assert_eq!(spread(&ranking, |at| at != 4, 3), [4]);
    }
}
