//! One layer of a marginalised denoising autoencoder, in closed form.

use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::MsdaSettings;
use super::dual::Dual;
use super::primal::Primal;
use crate::kernels::Cpu;
use crate::learners::linear::{Sparse, sparse_from_rows};
use crate::learners::products::PANEL;
use crate::learners::{Packed, shuffled};

/// Keeps the system definite where a feature never occurs.
const LAMBDA: f32 = 1e-5;

#[derive(Clone, Serialize, Deserialize)]
pub struct Layer {
    pub weights: Packed,
    pub bias: Vec<f32>,
}

/// The layer, with weights only if `to_serve`, and the hidden units of every row.
pub fn fit_layer(
    rows: &Sparse,
    fitted_on: usize,
    settings: MsdaSettings,
    seed: u64,
    to_serve: bool,
) -> (Layer, Array2<f32>) {
    let mut totals = vec![0.0f32; rows.cols()];
    rows.outer_iterator()
        .take(fitted_on)
        .for_each(|row| row.iter().for_each(|(column, value)| totals[column] += value));
    let mut frequent: Vec<_> = (0..rows.cols()).collect();
    frequent.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
    frequent.truncate(settings.features);
    frequent.sort_unstable();
    let wanted = select(rows, fitted_on, &frequent);
    let kept = 1.0 - settings.noise;

    let count = rows.cols().div_ceil(settings.features).max(1);
    let size = rows.cols().div_ceil(count).max(1);
    let mut inputs = shuffled(rows.cols(), seed);
    let blocks = inputs.chunks_mut(size).map(|inputs| {
        inputs.sort_unstable();
        let all = select(rows, rows.rows(), inputs);
        let fitted = all.slice_outer(..fitted_on).to_owned();
        let mut penalties = vec![0.0; inputs.len()];
        fitted.iter().for_each(|(value, (_, input))| penalties[input as usize] += value * value);
        penalties.iter_mut().for_each(|squares| *squares = kept * (1.0 - kept) * *squares + LAMBDA);
        let means = inputs.iter().map(|&input| totals[input] / fitted_on as f32).collect();
        Block { all, inputs, fitted, means, penalties, kept, share: 1.0 / count as f32 }
    });
    let mut weights = Packed::zeros(if to_serve { rows.cols() } else { 0 }, frequent.len());
    let (bias, mut hidden) = if fitted_on < size {
        Dual::new(&wanted, rows.rows()).solve(blocks, to_serve.then_some(&mut weights))
    } else {
        Primal::new(&wanted, rows.rows()).solve(blocks, to_serve.then_some(&mut weights))
    };
    hidden.as_slice_mut().expect("a new array is contiguous").par_chunks_mut(1 << 16).for_each(squash);
    (Layer { weights, bias }, hidden)
}

/// Some of the inputs: a ridge regression with a diagonal penalty, in which centring takes the place of the row of ones.
pub struct Block<'a> {
    inputs: &'a [usize],
    /// Their values in the rows to fit on, and in all rows.
    pub fitted: Sparse,
    pub all: Sparse,
    pub means: Vec<f32>,
    pub penalties: Vec<f32>,
    /// The probability that an input survives the noise.
    pub kept: f32,
    /// The block's weight in the average of all.
    pub share: f32,
}

impl Block<'_> {
    /// A row for each input, times what `factor` makes of its penalty.
    pub fn transposed(&self, factor: impl Fn(f32) -> f32) -> Sparse {
        let mut transposed = self.fitted.transpose_view().to_csr();
        for (mut input, &penalty) in transposed.outer_iterator_mut().zip(&self.penalties) {
            input.map_inplace(|value| value * factor(penalty));
        }
        transposed
    }
}

/// A way to solve the blocks and add them up.
pub trait Form: Sized {
    /// If `to_serve`, returns the block's weights, [`PANEL`] inputs at a time.
    fn add(&mut self, block: &Block, to_serve: bool) -> Vec<Packed>;

    /// The bias, and every row's sums with it.
    fn finish(self) -> (Vec<f32>, Array2<f32>);

    fn solve<'a>(
        mut self,
        blocks: impl Iterator<Item = Block<'a>>,
        mut weights: Option<&mut Packed>,
    ) -> (Vec<f32>, Array2<f32>) {
        for block in blocks {
            let found = self.add(&block, weights.is_some());
            if let Some(weights) = &mut weights {
                block.inputs.chunks(PANEL).zip(found).for_each(|(inputs, found)| weights.set_rows(inputs, &found));
            }
        }
        self.finish()
    }
}

/// `tanh`, by its continued fraction: within 0.0001, and a millionth for the usual sums.
fn squash(sums: &mut [f32]) {
    const SATURATED: f32 = 4.97;
    Cpu::detect().vectorised(
        #[inline(always)]
        || {
            for sum in sums {
                let x = sum.clamp(-SATURATED, SATURATED);
                let square = x * x;
                *sum = x * (135_135.0 + square * (17_325.0 + square * (378.0 + square)))
                    / (135_135.0 + square * (62_370.0 + square * (3_150.0 + square * 28.0)));
            }
        },
    );
}

/// Some ascending columns of the first rows.
fn select(rows: &Sparse, first: usize, columns: &[usize]) -> Sparse {
    let mut places = vec![None; rows.cols()];
    columns.iter().zip(0..).for_each(|(&column, place)| places[column] = Some(place));
    let selected = rows.outer_iterator().take(first).map(|row| {
        let (columns, values) = row.into_raw_storage();
        columns.iter().zip(values).filter_map(|(&column, &value)| Some((places[column as usize]?, value)))
    });
    sparse_from_rows(columns.len(), selected)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_dual_and_both_ways_to_solve_the_primal_agree() {
        let has = |row: u32, column: u32| (row * 7919 + column * 104_729) % 1009 * (column + 8) < 1000;
        let rows = |columns| {
            sparse_from_rows(columns, (0..410).map(|row| (0..400).filter(move |&at| has(row, at)).map(|at| (at, 1.0))))
        };
        // With much noise these rows are solved by conjugate gradients, and with little by factoring.
        for (noise, tolerance) in [(0.9, 0.005), (0.1, 0.001)] {
            // Columns that never occur change nothing, but make the features outnumber the documents.
            let settings = MsdaSettings { noise, ..MsdaSettings::default() };
            let [(layer, primal), (_, dual)] =
                [400, 420].map(|columns| fit_layer(&rows(columns), 400, settings, 0, true));
            let errors = &primal - &dual.slice(ndarray::s![.., ..400]);
            assert!(errors.iter().all(|error| error.abs() < tolerance), "at a noise of {noise}: {errors}");
            let mut sums = layer.bias;
            layer
                .weights
                .accumulate(&(0..400).filter(|&at| has(405, at)).map(|at| (at, 1.0)).collect::<Vec<_>>(), &mut sums);
            assert!(sums.iter().zip(primal.row(405)).all(|(sum, unit)| (sum.tanh() - unit).abs() < 0.02));
        }
    }

    #[test]
    fn squashes_as_tanh_does() {
        let sums: Vec<_> = (-900..900).map(|step| step as f32 / 100.0).collect();
        let mut units = sums.clone();
        squash(&mut units);
        assert!(sums.iter().zip(units).all(|(sum, unit)| (sum.tanh() - unit).abs() < 1e-4));
    }
}
