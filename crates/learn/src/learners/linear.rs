//! Linear models by dual coordinate descent, as LIBLINEAR solves them, for all outputs in one pass.

use ndarray::{Array2, ArrayView2, Axis, concatenate};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use super::products::{add_sparse_gram, gram, product};
use crate::kernels::Cpu;

/// One example a row.
pub type Sparse = sprs::CsMatI<f32, u32, usize>;

/// Each row's columns must ascend.
pub fn sparse_from_rows<R: IntoIterator<Item = (u32, f32)>>(
    columns: usize,
    rows: impl IntoIterator<Item = R>,
) -> Sparse {
    let mut starts = vec![0];
    let mut indices = Vec::new();
    let mut values = Vec::new();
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
/// This many examples share one reading of the duals.
const BLOCK: usize = 4;
/// Up to this many columns, taking the sparse part's products once is quicker than reading it in every pass.
const WIDEST_GRAM: usize = 40_000;

/// Weights, a row for each feature, that minimise `‖w‖² / 2 + cost · Σ loss` for each column of `targets`.
/// It stops when every projected gradient is below `tolerance`.
pub fn fit_linear(examples: &Sparse, targets: ArrayView2<f32>, loss: Loss, cost: f32, tolerance: f32) -> Array2<f32> {
    Problem { examples, gram: None, targets, loss, ridge: 0.5 / cost, tolerance }.solve().0
}

/// As [`fit_linear`], for examples that go on in the columns of `dense`.
pub fn fit_linear_with_dense(
    (examples, dense): (&Sparse, ArrayView2<f32>),
    targets: ArrayView2<f32>,
    loss: Loss,
    cost: f32,
    tolerance: f32,
) -> Array2<f32> {
    if dense.nrows() > 2 * dense.ncols() {
        let rows = examples.outer_iterator().zip(dense.rows()).map(|(sparse, dense)| {
            let cells = sparse.indices().iter().copied().zip(sparse.data().iter().copied());
            cells.chain((examples.cols() as u32..).zip(dense.iter().copied())).collect::<Vec<_>>()
        });
        return fit_linear(&sparse_from_rows(examples.cols() + dense.ncols(), rows), targets, loss, cost, tolerance);
    }
    let gram = gram(dense);
    let ridge = 0.5 / cost;
    let solve = |examples, gram| Problem { examples, gram: Some(gram), targets, loss, ridge, tolerance }.solve();
    let (weights, duals) = if examples.cols() > WIDEST_GRAM {
        solve(examples, gram)
    } else {
        let duals = solve(&Sparse::zero((examples.rows(), 0)), add_sparse_gram(gram, examples, |_| 1.0)).1;
        (product(&examples.transpose_view().to_csr(), duals.view()), duals)
    };
    concatenate![Axis(0), weights, dense.t().dot(&duals)].as_standard_layout().into_owned()
}

struct Problem<'a, 'b> {
    examples: &'a Sparse,
    /// The products of the examples' further columns, which stand in for weights on them.
    gram: Option<Array2<f32>>,
    targets: ArrayView2<'b, f32>,
    loss: Loss,
    ridge: f32,
    tolerance: f32,
}

impl Problem<'_, '_> {
    /// The weights and the duals.
    fn solve(&self) -> (Array2<f32>, Array2<f32>) {
        let mut solved =
            (Array2::zeros((self.examples.cols(), self.targets.ncols())), Array2::zeros(self.targets.dim()));
        match self.targets.ncols() {
            1 => self.solve_some::<1>(0, &mut solved),
            2..=8 => self.solve_some::<8>(0, &mut solved),
            outputs => (0..outputs).step_by(16).for_each(|first| self.solve_some::<16>(first, &mut solved)),
        }
        solved
    }

    /// Solves up to `N` outputs from `first` on, side by side in vector registers.
    fn solve_some<const N: usize>(&self, first: usize, solved: &mut (Array2<f32>, Array2<f32>)) {
        let outputs = N.min(self.targets.ncols() - first);
        let rows: Vec<_> = self.examples.outer_iterator().collect();
        let mut curvatures: Vec<f32> = rows.iter().map(|row| row.squared_l2_norm() + self.ridge).collect();
        self.gram.as_ref().inspect(|gram| add_scaled(&mut curvatures, 1.0, &gram.diag().to_vec()));
        let mut weights = vec![[0.0f32; N]; self.examples.cols()];
        let mut duals = vec![[0.0f32; N]; rows.len()];
        let mut order: Vec<_> = (0..rows.len()).collect();
        let mut random = ChaCha8Rng::seed_from_u64(0);
        for _ in 0..MOST_PASSES {
            crate::checkpoint();
            order.shuffle(&mut random);
            let mut steepest = 0.0f32;
            Cpu::detect().vectorised(
                #[inline(always)]
                || {
                    for block in order.chunks(BLOCK) {
                        let products = self.gram.as_ref().map(|gram| {
                            std::array::from_fn(|i| {
                                gram.row(block[i % block.len()]).to_slice().expect("rows are contiguous")
                            })
                        });
                        let mut from_gram = products.map_or(
                            [[0.0; N]; BLOCK],
                            #[inline(always)]
                            |products| dense_dots(&duals, products),
                        );
                        for (i, &at) in block.iter().enumerate() {
                            let columns = rows[at].indices();
                            let values = rows[at].data();
                            let mut margins = dot(&weights, columns, values);
                            add_scaled(&mut margins, 1.0, &from_gram[i]);
                            let steps = self.step((at, first), curvatures[at], margins, &mut duals[at], &mut steepest);
                            if steps != [0.0; N] {
                                for (&column, &value) in columns.iter().zip(values) {
                                    add_scaled(&mut weights[column as usize], value, &steps);
                                }
                                for (margins, products) in from_gram.iter_mut().zip(products.iter().flatten()) {
                                    add_scaled(margins, products[at], &steps);
                                }
                            }
                        }
                    }
                },
            );
            if steepest < self.tolerance {
                break;
            }
        }
        for (solved, found) in [(&mut solved.0, weights), (&mut solved.1, duals)] {
            for (mut row, found) in solved.rows_mut().into_iter().zip(found) {
                (0..outputs).for_each(|k| row[first + k] = found[k]);
            }
        }
    }

    /// Moves one example's duals, for the outputs from `first` on, to where they are best, and says how far.
    #[inline(always)]
    fn step<const N: usize>(
        &self,
        (at, first): (usize, usize),
        curvature: f32,
        margins: [f32; N],
        duals: &mut [f32; N],
        steepest: &mut f32,
    ) -> [f32; N] {
        let mut steps = [0.0; N];
        for k in 0..N.min(self.targets.ncols() - first) {
            let target = self.targets[[at, first + k]];
            let dual = duals[k];
            // The dual carries its target's sign, so both losses share one gradient.
            let step = (target - margins[k] - self.ridge * dual) / curvature;
            let is_bound = self.loss == Loss::SquaredHinge && (dual + step) * target < 0.0;
            *steepest = steepest.max(if is_bound && dual == 0.0 { 0.0 } else { step.abs() * curvature });
            steps[k] = if is_bound { -dual } else { step };
            duals[k] = dual + steps[k];
        }
        steps
    }
}

/// Two running sums, so that one addition need not wait for the last.
#[inline(always)]
fn dot<const N: usize>(weights: &[[f32; N]], columns: &[u32], values: &[f32]) -> [f32; N] {
    let mut even = [0.0; N];
    let mut odd = [0.0; N];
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
fn dense_dots<const N: usize>(rows: &[[f32; N]], factors: [&[f32]; BLOCK]) -> [[f32; N]; BLOCK] {
    let mut sums = [[0.0; N]; BLOCK];
    let factors = factors.map(|factors| &factors[..rows.len()]);
    for (at, row) in rows.iter().enumerate() {
        for i in 0..BLOCK {
            add_scaled(&mut sums[i], factors[i][at], row);
        }
    }
    sums
}

#[inline(always)]
pub(super) fn add_scaled(sums: &mut [f32], factor: f32, values: &[f32]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{array, s};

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
    fn dense_columns_count_as_sparse_ones_do() {
        let value = |row: usize, column: usize| ((row * 5 + column * column * 3) % 7) as f32 / 4.0 - 0.7;
        let sparse = |filled: usize, columns| {
            sparse_from_rows(columns, (0..7).map(|row| (0..filled).map(move |at| (at as u32, value(row, at)))))
        };
        let targets = Array2::from_shape_fn((7, 2), |(row, class)| if row % 3 == class { 1.0 } else { -1.0 });
        // The dense columns are appended; replaced by products; and replaced along with the sparse ones.
        for (columns, width) in [(3, 2), (WIDEST_GRAM + 1, 6), (3, 6)] {
            let dense = Array2::from_shape_fn((7, width), |(row, column)| value(row, 3 + column));
            let targets = targets.view();
            let found =
                fit_linear_with_dense((&sparse(3, columns), dense.view()), targets, Loss::SquaredHinge, 1.0, 1e-6);
            let found = concatenate![Axis(0), found.slice(s![..3, ..]), found.slice(s![columns.., ..])];
            let expected = fit_linear(&sparse(3 + width, 3 + width), targets, Loss::SquaredHinge, 1.0, 1e-6);
            assert!((&found - &expected).iter().all(|error| error.abs() < 1e-4), "{found} against {expected}");
        }
    }

    #[test]
    fn the_hinge_ignores_an_example_beyond_its_margin_and_ridge_does_not() {
        let examples = sparse_from_rows(1, [[(0, 1.0)], [(0, 3.0)]]);
        let targets = array![[1.0], [1.0]];
        for (loss, expected) in [(Loss::SquaredHinge, 2.0 / 3.0), (Loss::Squared, 4.0 / 10.5)] {
            assert!((fit_linear(&examples, targets.view(), loss, 1.0, 1e-6)[[0, 0]] - expected).abs() < 1e-5);
        }
    }
}
