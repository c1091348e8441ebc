//! Linear models by dual coordinate descent, as LIBLINEAR solves them, for all outputs in one pass.

use ndarray::{Array2, ArrayView2};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::kernel::Cpu;

/// One example a row.
pub type Sparse = sprs::CsMatI<f32, u32, usize>;

/// Each row's columns must ascend.
pub fn sparse_from_rows<R: IntoIterator<Item = (u32, f32)>>(
    columns: usize,
    rows: impl IntoIterator<Item = R>,
) -> Sparse {
    let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in rows {
        row.into_iter().for_each(|(column, value)| {
            indices.push(column);
            values.push(value);
        });
        starts.push(indices.len());
    }
    Sparse::new((starts.len() - 1, columns), starts, indices, values)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Loss {
    /// A support vector machine; targets are ±1.
    SquaredHinge,
    /// Ridge regression.
    Squared,
}

const MOST_PASSES: usize = 1000;

/// Weights, a row for each feature, that minimise `‖w‖² / 2 + cost · Σ loss` for each column of `targets`.
/// It stops when every projected gradient is below `tolerance`.
pub fn fit_linear(examples: &Sparse, targets: ArrayView2<f32>, loss: Loss, cost: f32, tolerance: f32) -> Array2<f32> {
    let problem = Problem { examples, targets, loss, ridge: 0.5 / cost, tolerance };
    let mut weights = Array2::zeros((examples.cols(), targets.ncols()));
    match targets.ncols() {
        1 => problem.solve::<1>(0, &mut weights),
        2..=8 => problem.solve::<8>(0, &mut weights),
        outputs => (0..outputs).step_by(16).for_each(|first| problem.solve::<16>(first, &mut weights)),
    }
    weights
}

struct Problem<'a, 'b> {
    examples: &'a Sparse,
    targets: ArrayView2<'b, f32>,
    loss: Loss,
    ridge: f32,
    tolerance: f32,
}

impl Problem<'_, '_> {
    /// Solves up to `N` outputs from `first` on, side by side in vector registers.
    fn solve<const N: usize>(&self, first: usize, solved: &mut Array2<f32>) {
        let outputs = N.min(self.targets.ncols() - first);
        let rows: Vec<_> = self.examples.outer_iterator().collect();
        let curvatures: Vec<f32> = rows.iter().map(|row| row.squared_l2_norm() + self.ridge).collect();
        let (mut weights, mut duals) = (vec![[0.0f32; N]; self.examples.cols()], vec![[0.0f32; N]; rows.len()]);
        let (mut order, mut random): (Vec<_>, _) = ((0..rows.len()).collect(), ChaCha8Rng::seed_from_u64(0));
        for _ in 0..MOST_PASSES {
            order.shuffle(&mut random);
            let mut steepest = 0.0f32;
            Cpu::detect().vectorised(
                #[inline(always)]
                || {
                    for &at in &order {
                        let (columns, values) = (rows[at].indices(), rows[at].data());
                        let (margins, mut steps) = (dot(&weights, columns, values), [0.0; N]);
                        for k in 0..outputs {
                            let (target, dual) = (self.targets[[at, first + k]], duals[at][k]);
                            // The dual carries its target's sign, so both losses share one gradient.
                            let mut step = (target - margins[k] - self.ridge * dual) / curvatures[at];
                            if self.loss == Loss::SquaredHinge && (dual + step) * target < 0.0 {
                                steepest = steepest.max(if dual == 0.0 { 0.0 } else { step.abs() * curvatures[at] });
                                step = -dual;
                            } else {
                                steepest = steepest.max(step.abs() * curvatures[at]);
                            }
                            (steps[k], duals[at][k]) = (step, dual + step);
                        }
                        if steps != [0.0; N] {
                            for (&column, &value) in columns.iter().zip(values) {
                                add_scaled(&mut weights[column as usize], value, &steps);
                            }
                        }
                    }
                },
            );
            if steepest < self.tolerance {
                break;
            }
        }
        for (mut row, weights) in solved.rows_mut().into_iter().zip(&weights) {
            (0..outputs).for_each(|k| row[first + k] = weights[k]);
        }
    }
}

/// Two running sums, so that one addition need not wait for the last.
#[inline(always)]
fn dot<const N: usize>(weights: &[[f32; N]], columns: &[u32], values: &[f32]) -> [f32; N] {
    let (mut even, mut odd) = ([0.0; N], [0.0; N]);
    for (columns, values) in columns.as_chunks::<2>().0.iter().zip(values.as_chunks::<2>().0) {
        add_scaled(&mut even, values[0], &weights[columns[0] as usize]);
        add_scaled(&mut odd, values[1], &weights[columns[1] as usize]);
    }
    if columns.len() % 2 == 1 {
        add_scaled(&mut even, values[values.len() - 1], &weights[columns[columns.len() - 1] as usize]);
    }
    add_scaled(&mut even, 1.0, &odd);
    even
}

#[inline(always)]
pub(super) fn add_scaled(sums: &mut [f32], factor: f32, values: &[f32]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

/// A matrix in bytes, with a scale for each row.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Packed {
    width: usize,
    scales: Vec<f32>,
    values: Vec<i8>,
}

impl Packed {
    pub fn new(matrix: ArrayView2<f32>) -> Self {
        let mut packed = Self::zeros(matrix.nrows(), matrix.ncols());
        matrix.rows().into_iter().enumerate().for_each(|(at, row)| packed.set(at, &row.to_vec()));
        packed
    }

    pub(super) fn zeros(rows: usize, width: usize) -> Self {
        Self { width, scales: vec![0.0; rows], values: vec![0; rows * width] }
    }

    pub(super) fn set(&mut self, at: usize, row: &[f32]) {
        let largest = f32::from_bits(row.iter().map(|value| value.abs().to_bits()).max().unwrap_or(0));
        let steps = if largest > f32::MIN_POSITIVE * 127.0 { 127.0 / largest } else { 0.0 };
        self.scales[at] = largest / 127.0;
        for (byte, value) in self.values[at * self.width..].iter_mut().zip(row) {
            // Adding 1.5 · 2²³ rounds, and leaves the result in the low bits.
            *byte = (value * steps + 12_582_912.0).to_bits() as i8;
        }
    }

    pub(super) fn truncate(&mut self, rows: usize) {
        self.scales.truncate(rows);
        self.values.truncate(rows * self.width);
        self.values.shrink_to_fit();
    }

    pub fn rows(&self) -> usize {
        self.scales.len()
    }

    pub fn has_shape(&self, rows: usize, width: usize) -> bool {
        (self.rows(), self.width, Some(self.values.len())) == (rows, width, rows.checked_mul(width))
            && self.scales.iter().all(|scale| scale.abs() < 1e6)
    }

    pub fn get(&self, row: usize, column: usize) -> f32 {
        self.scales[row] * f32::from(self.values[row * self.width + column])
    }

    /// Adds each named row, times its factor, to `sums`. Rows past the last count as zero.
    pub fn accumulate(&self, rows: impl IntoIterator<Item = (u32, f32)>, sums: &mut [f32]) {
        Cpu::detect().vectorised(
            #[inline(always)]
            || {
                for (row, factor) in rows {
                    let Some(scale) = self.scales.get(row as usize) else { continue };
                    for (sum, &value) in sums.iter_mut().zip(&self.values[row as usize * self.width..][..self.width]) {
                        *sum += factor * scale * f32::from(value);
                    }
                }
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn converges_on_the_worked_values() {
        let examples = sparse_from_rows(2, [vec![(0, 1.0)], vec![(0, 1.0), (1, 1.0)], vec![(1, 1.0)]]);
        let targets = array![[1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]];
        let weights = fit_linear(&examples, targets.view(), Loss::SquaredHinge, 1.0, 1e-6);
        let expected = array![[20.0, -20.0], [-8.0, 8.0]] / 21.0;
        assert!((&weights - &expected).iter().all(|error| error.abs() < 1e-5), "{weights}");
    }

    #[test]
    fn the_hinge_ignores_an_example_beyond_its_margin_and_ridge_does_not() {
        let (examples, targets) = (sparse_from_rows(1, [[(0, 1.0)], [(0, 3.0)]]), array![[1.0], [1.0]]);
        for (loss, expected) in [(Loss::SquaredHinge, 2.0 / 3.0), (Loss::Squared, 4.0 / 10.5)] {
            assert!((fit_linear(&examples, targets.view(), loss, 1.0, 1e-6)[[0, 0]] - expected).abs() < 1e-5);
        }
    }
}
