//! Seeded orders and cross-validation folds.

use foldhash::HashMap;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

pub fn shuffled(count: usize, seed: u64) -> Vec<usize> {
    let mut order: Vec<_> = (0..count).collect();
    order.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    order
}

/// A fold for each example, given its class and its owner. Classes spread evenly, and no owner is split.
pub fn assign_folds(examples: &[(usize, Option<&str>)], folds: usize, seed: u64) -> Vec<usize> {
    let mut assigned = vec![0; examples.len()];
    let mut sizes = vec![0; folds];
    let mut by_owner = HashMap::default();
    let mut by_class = HashMap::default();
    for at in shuffled(examples.len(), seed) {
        let (class, owner) = examples[at];
        let counts = by_class.entry(class).or_insert_with(|| vec![0; folds]);
        let emptiest = (0..folds).min_by_key(|&fold| (counts[fold], sizes[fold])).unwrap_or(0);
        let fold = owner.map_or(emptiest, |owner| *by_owner.entry(owner).or_insert(emptiest));
        counts[fold] += 1;
        sizes[fold] += 1;
        assigned[at] = fold;
    }
    assigned
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_owner_is_split_and_classes_spread() {
        let owners: Vec<_> = (0..60).map(|at| (at / 2).to_string()).collect();
        let examples: Vec<_> = owners.iter().enumerate().map(|(at, owner)| (at / 30, Some(owner.as_str()))).collect();
        let folds = assign_folds(&examples, 3, 1);
        assert!(folds.chunks(2).all(|pair| pair[0] == pair[1]));
        assert!(folds.chunks(30).all(|class| (0..3).all(|fold| class.contains(&fold))));
    }
}
