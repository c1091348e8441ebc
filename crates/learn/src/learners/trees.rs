//! Gradient-boosted regression trees, for the few measured features whose effects bend and interact.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

const TREES: usize = 250;
const DEPTH: usize = 4;
const LEARNING_RATE: f32 = 0.025;
const SMALLEST_LEAF: usize = 6;
/// Imagined examples with no error in each node, which shrink small ones.
const SHRINKAGE: f32 = 5.0;
const BINS: usize = 64;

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
    pub fn new(rows: &[Vec<f32>], targets: &[f32], seed: u64) -> Self {
        let features = rows.first().map_or(0, Vec::len);
        let columns: Vec<_> =
            (0..features).map(|feature| Column::new(rows.iter().map(|row| row[feature]).collect())).collect();
        let mut forest = Self { base: targets.iter().sum::<f32>() / targets.len() as f32, trees: Vec::new() };
        let mut errors: Vec<_> = targets.iter().map(|target| target - forest.base).collect();
        let mut examples: Vec<_> = (0..rows.len()).collect();
        let mut candidates: Vec<_> = (0..features).collect();
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        for _ in 0..TREES {
            crate::checkpoint();
            examples.shuffle(&mut random);
            candidates.shuffle(&mut random);
            let mut grower = Grower {
                columns: &columns,
                candidates: &candidates[..features.div_ceil(3)],
                errors: &errors,
                nodes: Vec::new(),
            };
            grower.grow(&examples[..rows.len() * 2 / 3], DEPTH);
            let tree = grower.nodes;
            errors.iter_mut().zip(rows).for_each(|(error, row)| *error -= descend(&tree, row, |_, _| ()));
            forest.trees.push(tree);
        }
        forest
    }

    /// The prediction. Each feature's share of its distance from the average is added to `contributions`.
    pub fn predict(&self, row: &[f32], contributions: &mut [f32]) -> f32 {
        self.base
            + self
                .trees
                .iter()
                .map(|tree| descend(tree, row, |feature, change| contributions[feature] += change))
                .sum::<f32>()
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

fn descend(tree: &[Node], row: &[f32], mut credit: impl FnMut(usize, f32)) -> f32 {
    let mut at = 0;
    while let Some((feature, threshold, right)) = tree[at].split {
        let next = if row[usize::from(feature)] <= threshold { at + 1 } else { right.into() };
        credit(feature.into(), tree[next].value - tree[at].value);
        at = next;
    }
    tree[at].value
}

struct Column {
    thresholds: Vec<f32>,
    bins: Vec<u8>,
}

impl Column {
    fn new(values: Vec<f32>) -> Self {
        let mut sorted = values.clone();
        sorted.sort_by(f32::total_cmp);
        let mut thresholds: Vec<_> = (1..BINS).map(|bin| sorted[bin * sorted.len() / BINS]).collect();
        thresholds.dedup();
        Self {
            bins: values.iter().map(|value| thresholds.partition_point(|threshold| threshold < value) as u8).collect(),
            thresholds,
        }
    }
}

struct Grower<'a> {
    columns: &'a [Column],
    candidates: &'a [usize],
    errors: &'a [f32],
    nodes: Vec<Node>,
}

impl Grower<'_> {
    fn grow(&mut self, examples: &[usize], depth: usize) {
        let at = self.nodes.len();
        let total = examples.iter().map(|&example| self.errors[example]).sum::<f32>();
        self.nodes.push(Node { value: LEARNING_RATE * total / (examples.len() as f32 + SHRINKAGE), split: None });
        if let Some((feature, bin)) = (depth > 0).then(|| self.best_split(examples, total)).flatten() {
            let column = &self.columns[feature];
            let (left, right): (Vec<_>, Vec<_>) =
                examples.iter().partition(|&&example| usize::from(column.bins[example]) <= bin);
            self.grow(&left, depth - 1);
            self.nodes[at].split = Some((feature as u16, column.thresholds[bin], self.nodes.len() as u16));
            self.grow(&right, depth - 1);
        }
    }

    fn best_split(&self, examples: &[usize], total: f32) -> Option<(usize, usize)> {
        let fit = |sum: f32, count: usize| sum * sum / (count as f32 + SHRINKAGE);
        let mut best = None;
        let mut best_fit = fit(total, examples.len());
        for &feature in self.candidates {
            let mut histogram = [(0.0, 0); BINS];
            for &example in examples {
                let bin = &mut histogram[usize::from(self.columns[feature].bins[example])];
                *bin = (bin.0 + self.errors[example], bin.1 + 1);
            }
            let mut sum = 0.0;
            let mut count = 0;
            for (bin, own) in histogram[..self.columns[feature].thresholds.len()].iter().enumerate() {
                (sum, count) = (sum + own.0, count + own.1);
                let split_fit = fit(sum, count) + fit(total - sum, examples.len() - count);
                if count.min(examples.len() - count) >= SMALLEST_LEAF && split_fit > best_fit {
                    (best, best_fit) = (Some((feature, bin)), split_fit);
                }
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The target is 1 where both of the first two features are high; the third is noise.
    fn forest(seed: u64) -> Forest {
        let rows: Vec<_> = (0..400).map(|at| vec![(at % 20) as f32, (at / 20) as f32, (at * 7 % 13) as f32]).collect();
        let targets: Vec<_> = rows.iter().map(|row| f32::from(row[0] >= 10.0 && row[1] >= 10.0)).collect();
        Forest::new(&rows, &targets, seed)
    }

    #[test]
    fn credits_the_features_that_decide_and_no_other() {
        let forest = forest(0);
        let mut contributions = [0.0; 3];
        let high = forest.predict(&[15.0, 15.0, 3.0], &mut contributions);
        assert!(high > 0.6 && forest.predict(&[3.0, 3.0, 3.0], &mut [0.0; 3]) < 0.1, "{high}");
        assert!(
            contributions[0] > 0.15 && contributions[1] > 0.15 && contributions[2].abs() < 0.05,
            "{contributions:?}"
        );
        assert!((forest.base + contributions.iter().sum::<f32>() - high).abs() < 0.05);
    }

    #[test]
    fn the_seed_alone_decides_the_trees() {
        let bytes = |seed| postcard::to_stdvec(&forest(seed)).unwrap();
        assert!(bytes(1) == bytes(1) && bytes(1) != bytes(2));
    }

    #[test]
    fn a_tree_that_loops_or_reads_past_the_features_is_unsound() {
        let mut forest = forest(0);
        assert!(forest.is_sound(3) && !forest.is_sound(2));
        forest.trees[0][0].split = Some((0, 1.0, 0));
        assert!(!forest.is_sound(3));
    }
}
