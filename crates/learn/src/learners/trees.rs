//! Boosted regression trees, as the scorers of formats 1 and 2 store them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Forest {
    base: f32,
    trees: Vec<Vec<Node>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Node {
    value: f32,
    /// The feature, the greatest value that goes left, and the right child. The left child is the next node.
    split: Option<(u16, f32, u16)>,
}

impl Forest {
    /// Adds to `parts` each feature's share of the prediction's distance from the average, times `weight`.
    pub fn explain(&self, row: &[f32], weight: f32, parts: &mut [f32]) {
        for tree in &self.trees {
            let mut at = 0;
            while let Some((feature, threshold, right)) = tree[at].split {
                let next = if row[usize::from(feature)] <= threshold { at + 1 } else { right.into() };
                parts[usize::from(feature)] += weight * (tree[next].value - tree[at].value);
                at = next;
            }
        }
    }

    pub fn is_sound(&self, features: usize) -> bool {
        let is_sound = |tree: &Vec<Node>| {
            let leads_on = |at: usize, (feature, _, right): (u16, f32, u16)| {
                usize::from(feature) < features && (at + 2..tree.len()).contains(&right.into())
            };
            !tree.is_empty()
                && tree
                    .iter()
                    .enumerate()
                    .all(|(at, node)| node.value.abs() < 1e6 && node.split.is_none_or(|split| leads_on(at, split)))
        };
        self.base.abs() < 1e6 && self.trees.iter().all(is_sound)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One tree, which asks whether the second feature is over 0.
    fn forest(right: u16) -> Forest {
        let leaf = |value| Node { value, split: None };
        Forest { base: 0.0, trees: vec![vec![Node { value: 0.5, split: Some((1, 0.0, right)) }, leaf(0.0), leaf(2.0)]] }
    }

    #[test]
    fn credits_the_feature_that_decides() {
        let mut parts = [0.0; 2];
        forest(2).explain(&[-1.0, 1.0], 2.0, &mut parts);
        assert_eq!(parts, [0.0, 3.0]);
    }

    #[test]
    fn a_tree_that_loops_or_reads_past_the_features_is_unsound() {
        assert!(forest(2).is_sound(2) && !forest(2).is_sound(1) && !forest(0).is_sound(2));
    }
}
