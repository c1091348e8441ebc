//! The model that ratings move: a Gaussian process whose mean is the general prior.
//!
//! Its kernel is a sum, and each term is written as columns of a ridge regression, so that a fit takes time in
//! proportion to the essays. The columns read no score, so all the folds share them.

use std::iter::repeat_n;

use ndarray::{Array1, Array2, ArrayView1, Axis, concatenate, s, stack};
use rayon::prelude::*;

use crate::score::Reading;
use crate::score::prior::Outlook;
use crate::score::reading::{SHARED, WORDS};
use crate::score::regression::{Line, Regression, Standardisers, Weights};
use learn::checkpoint;
use learn::learners::{
    Bags, Landmarks, Loss, Space, Sparse, Standardiser, Weighting, fit_linear, shuffled, sparse_from_rows,
};
use learn::statistics::{deviation, mean};

/// The correlation that the prior's guess is expected to have with the scores.
const PRIOR_SLOPE: f32 = 0.7;

// How much of the scores' variance each term is expected to explain, beyond that guess.
/// The guess may count for more or less; and so may the amount said, the key points and shared content.
const SLOPE: f32 = 0.05;
const AMOUNT: f32 = 0.06;
const POINTS: f32 = 0.15;
const SHARED_CONTENT: f32 = 0.02;
/// A line in all the qualities, in the meaning, and in the encoder's vector.
const BLOCKS: [f32; 3] = [0.03, 0.02, 0.2];
/// Any smooth function of the qualities and the meaning.
const CURVE: f32 = 0.2;
/// Words, characters, tags, word pairs, and the source sentences drawn on.
const WORDING: Weighting = Weighting::TfIdf([0.05, 0.06, 0.01, 0.06, 0.01, 0.0, 0.0, 0.0]);
const NOISE: f32 = 0.38;

/// What each guide, the length and each other input count for in the squared distance between two essays.
const DISTANCE: [f32; 3] = [0.05, 0.15, 0.002];
const LANDMARKS: usize = 512;
const MOST_FEATURES: usize = 200_000;
const TOLERANCE: f32 = 0.02;

pub struct Design {
    /// For each essay: its wording, the directions, the blocks, the landmarks, and a 1.
    rows: Sparse,
    space: Space,
    standardisers: Standardisers,
    landmarks: Landmarks,
    /// From the standardised inputs to the directions and the blocks, and from the landmarks to their columns.
    projection: Array2<f32>,
    whitening: Array2<f32>,
}

/// A weight for each column.
pub type Solution = Array1<f32>;

impl Design {
    pub fn new(bags: Bags, readings: &[Reading], seed: u64) -> Self {
        let blocks: Vec<_> = readings.iter().map(Reading::blocks).collect();
        let of_block = |block: usize| Standardiser::new(&blocks.iter().map(|own| &own[block][..]).collect::<Vec<_>>());
        let standardisers = Standardisers(std::array::from_fn(of_block));
        let sizes = standardisers.0.each_ref().map(Standardiser::len);
        let inputs: Vec<_> = blocks.iter().map(|own| standardisers.apply(own)).collect();

        let mut scales = vec![DISTANCE[2].sqrt(); sizes[0] + sizes[1]];
        scales[..WORDS].fill(DISTANCE[0].sqrt());
        scales[WORDS] = DISTANCE[1].sqrt();
        let chosen = shuffled(inputs.len(), seed).into_iter().take(LANDMARKS);
        let landmarks = Landmarks::new(scales, chosen.map(|at| &inputs[at][..]));
        let whitening = landmarks.whitening() * CURVE.sqrt();
        let nearer: Vec<_> = inputs.par_iter().flat_map_iter(|own| landmarks.locate(own).nearer).collect();

        let as_rows = |values: Vec<f32>| {
            Array2::from_shape_vec((readings.len(), values.len() / readings.len()), values).expect("the rows are alike")
        };
        let inputs = as_rows(inputs.concat());
        let projection = projection(Outlook::new(readings), sizes);
        let dense = concatenate![Axis(1), inputs.dot(&projection), as_rows(nearer).dot(&whitening)];

        let space = bags.space(&Vec::from_iter((0..readings.len()).map(|at| (at, 0))), 2, MOST_FEATURES, WORDING);
        let row = |(at, dense): (usize, ArrayView1<f32>)| {
            let mut row = bags.vector(at, &space, None);
            row.extend((space.0.len() as u32..).zip(dense.iter().copied().chain([1.0])));
            row
        };
        let rows = sparse_from_rows(space.0.len() + dense.ncols() + 1, dense.outer_iter().enumerate().map(row));
        Self { rows, space: space.0, standardisers, landmarks, projection, whitening }
    }

    /// Each target has a score for each essay, or NaN.
    pub fn fit(&self, targets: &[Vec<f64>], known: &[usize]) -> Vec<Solution> {
        checkpoint();
        // Targets that the same essays have are solved together, which is much quicker.
        let alike = targets.chunk_by(|a, b| known.iter().all(|&at| a[at].is_nan() == b[at].is_nan()));
        alike.flat_map(|targets| self.fit_together(targets, known)).collect()
    }

    fn fit_together(&self, targets: &[Vec<f64>], known: &[usize]) -> Vec<Solution> {
        let rated: Vec<_> = known.iter().copied().filter(|&at| !targets[0][at].is_nan()).collect();
        let mut prior = Solution::zeros(self.rows.cols());
        prior[self.space.len()] = PRIOR_SLOPE / SLOPE.sqrt();
        let expected = self.estimates(&prior);
        let mut unexplained = Array2::zeros((rated.len(), targets.len()));
        for (mut column, target) in unexplained.columns_mut().into_iter().zip(targets) {
            let scores: Vec<_> = rated.iter().map(|&at| target[at]).collect();
            let (centre, spread) = (mean(&scores), deviation(&scores).max(f64::EPSILON));
            column.assign(&Array1::from_iter(
                rated.iter().map(|&at| ((target[at] - centre) / spread - expected[at]) as f32),
            ));
        }
        let none = Sparse::zero((0, self.rows.cols()));
        let rows = rated.iter().flat_map(|&at| self.rows.outer_view(at)).fold(none, Sparse::append_outer_csvec);
        let solved = fit_linear(&rows, unexplained.view(), Loss::Squared, 0.5 / NOISE, TOLERANCE);
        solved.columns().into_iter().map(|moved| &prior + &moved).collect()
    }

    /// For every essay, in deviations of the scores.
    pub fn estimates(&self, solution: &Solution) -> Vec<f64> {
        (&self.rows * solution).into_iter().map(f64::from).collect()
    }

    /// The solutions in the form that predicts. Each gives 0 for the average of these essays.
    pub fn into_regression(self, solutions: &[Solution]) -> Regression {
        let weights = |solution: &Solution| {
            let (wording, rest) = solution.view().split_at(Axis(0), self.space.len());
            let (projected, rest) = rest.split_at(Axis(0), self.projection.ncols());
            let intercept = rest[rest.len() - 1] - mean(&self.estimates(solution)) as f32;
            Weights {
                line: Line { wording: wording.to_vec(), dense: self.projection.dot(&projected).to_vec(), intercept },
                landmarks: self.whitening.dot(&rest.slice(s![..-1])).to_vec(),
            }
        };
        let targets = solutions.iter().map(weights).collect();
        Regression { space: self.space, standardisers: self.standardisers, landmarks: self.landmarks, targets }
    }
}

/// Its first column is the prior's guess.
fn projection(outlook: Outlook, sizes: [usize; 3]) -> Array2<f32> {
    let mut directions = Array2::zeros((sizes.iter().sum(), 3));
    directions.slice_mut(s![..sizes[0], ..]).assign(&stack![
        Axis(1),
        outlook.expected * SLOPE.sqrt(),
        outlook.towards_amount * AMOUNT.sqrt(),
        outlook.towards_points * POINTS.sqrt()
    ]);
    let scales = sizes.into_iter().zip(BLOCKS).flat_map(|(size, share)| repeat_n((share / size as f32).sqrt(), size));
    let mut scales = Array1::from_iter(scales);
    scales[SHARED] = SHARED_CONTENT.sqrt();
    concatenate![Axis(1), directions, Array2::from_diag(&scales)]
}
