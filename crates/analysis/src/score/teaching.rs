//! Which unscored essays to have scored first, for a scorer to learn from.

/// Given each essay's length and whether it is scored or chosen already, the positions of up to `count` more.
///
/// They are spread evenly over the stretches of lengths that nothing covers yet. Length is the best single guide to a
/// score, so the scored essays come to span the scale in about the proportions of the whole.
pub fn most_instructive(essays: &[(usize, bool)], count: usize) -> Vec<usize> {
    let mut by_length: Vec<usize> = (0..essays.len()).collect();
    by_length.sort_by_key(|&at| essays[at].0);
    let uncovered = by_length.split(|&at| essays[at].1).filter(|run| !run.is_empty());
    let mut stretches: Vec<_> = uncovered.map(|essays| Stretch { essays, picks: 0 }).collect();
    for _ in 0..count {
        let open = stretches.iter_mut().filter(|stretch| stretch.picks < stretch.essays.len());
        let Some(widest) = open.max_by(|a, b| a.gap().total_cmp(&b.gap())) else { break };
        widest.picks += 1;
    }
    stretches.iter().flat_map(Stretch::picked).collect()
}

struct Stretch<'a> {
    essays: &'a [usize],
    picks: usize,
}

impl Stretch<'_> {
    fn gap(&self) -> f64 {
        self.essays.len() as f64 / (self.picks + 1) as f64
    }

    /// The middle of each of its equal parts.
    fn picked(&self) -> impl Iterator<Item = usize> {
        (0..self.picks).map(|part| self.essays[(2 * part + 1) * self.essays.len() / (2 * self.picks)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fills_the_lengths_that_are_not_covered() {
        let essays = |is_taken: fn(usize) -> bool| (0..15).map(|at| (100 - at, is_taken(at))).collect::<Vec<_>>();
        assert_eq!(most_instructive(&essays(|_| false), 3), [12, 7, 2]);
        assert_eq!(most_instructive(&essays(|at| at < 10), 1), [12]);
        assert_eq!(most_instructive(&essays(|at| at != 4), 3), [4]);
    }
}
