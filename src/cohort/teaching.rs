//! Which unscored essays a scorer would learn most from.

/// Given each essay's length and whether it is scored or chosen already, the positions of up to `count` more.
///
/// Each comes from the middle of the widest stretch of lengths that nothing covers yet. Length is the best single guide
/// to a score, so the scored essays come to span the scale in about the proportions of the whole.
pub fn most_instructive(essays: &[(usize, bool)], count: usize) -> Vec<usize> {
    let mut by_length: Vec<usize> = (0..essays.len()).collect();
    by_length.sort_by_key(|&at| essays[at].0);
    let mut stretches: Vec<&[usize]> = by_length.split(|&at| essays[at].1).collect();
    let mut chosen = Vec::new();
    while chosen.len() < count {
        stretches.sort_by_key(|stretch| stretch.len());
        let Some(widest) = stretches.pop().filter(|widest| !widest.is_empty()) else { break };
        let middle = widest.len() / 2;
        chosen.push(widest[middle]);
        stretches.extend([&widest[..middle], &widest[middle + 1..]]);
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fills_the_lengths_that_are_not_covered() {
        let essays = |is_taken: fn(usize) -> bool| (0..15).map(|at| (100 - at, is_taken(at))).collect::<Vec<_>>();
        assert_eq!(most_instructive(&essays(|_| false), 3), [7, 3, 11]);
        assert_eq!(most_instructive(&essays(|at| at < 10), 1), [12]);
        assert_eq!(most_instructive(&essays(|at| at != 4), 3), [4]);
    }
}
