//! Products of matrices for training. No sum's order depends on the number of threads.

use std::ops::Range;

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::solvers::{DenseSolveCore, Solve};
use faer::{Accum, MatMut, MatRef, Par, Side};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, aview_mut1, aview1, s};
use rayon::prelude::*;

use super::linear::{Sparse, add_scaled};
use crate::kernel::Cpu;

/// As many sums as stay in registers. A panel of this many columns also stays in the cache.
pub const PANEL: usize = 64;

pub fn product(sparse: &Sparse, dense: ArrayView2<f32>) -> Array2<f32> {
    let mut result = Array2::zeros((sparse.rows(), dense.ncols()));
    add_product(sparse, dense, result.view_mut());
    result
}

/// `dense` times the transpose of `sparse`.
pub fn product_with_transpose(dense: ArrayView2<f32>, sparse: &Sparse) -> Array2<f32> {
    let mut result = Array2::zeros((dense.nrows(), sparse.rows()));
    add_product(sparse, dense.t(), result.view_mut().reversed_axes());
    result
}

pub fn add_product(sparse: &Sparse, dense: ArrayView2<f32>, result: ArrayViewMut2<f32>) {
    by_panels(sparse, result, |columns, panel| {
        for (row, values) in panel.iter_mut().zip(dense.slice(s![.., columns]).rows()) {
            aview_mut1(&mut row.0[..values.len()]).assign(&values);
        }
        0
    });
}

/// Adds to a symmetric matrix the product of each row with each other, with each column's terms times its weight.
pub fn add_sparse_gram(mut gram: Array2<f32>, rows: &Sparse, weight: impl Fn(usize) -> f32 + Sync) -> Array2<f32> {
    by_panels(rows, gram.view_mut(), |wanted, panel| {
        panel.fill(PanelRow([0.0; PANEL]));
        for (lane, row) in rows.slice_outer(wanted.clone()).outer_iterator().enumerate() {
            row.iter().for_each(|(column, value)| panel[column].0[lane] = value * weight(column));
        }
        wanted.start
    });
    mirrored(gram)
}

/// The product of each row with each other.
pub fn gram(rows: ArrayView2<f32>) -> Array2<f32> {
    let (rows, size) = (rows.as_standard_layout(), rows.nrows());
    let rows = MatRef::from_row_major_slice(rows.as_slice().expect("the layout is standard"), size, rows.ncols());
    let mut gram = Array2::zeros((size, size));
    let half = MatMut::from_row_major_slice_mut(gram.as_slice_mut().expect("a new array is contiguous"), size, size);
    let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    matmul(half, lower, Accum::Replace, rows, whole, rows.transpose(), whole, 1.0, Par::Seq);
    mirrored(gram)
}

fn mirrored(mut lower: Array2<f32>) -> Array2<f32> {
    for row in 0..lower.nrows() {
        (0..row).for_each(|column| lower[[column, row]] = lower[[row, column]]);
    }
    lower
}

#[derive(Clone)]
#[repr(align(64))]
struct PanelRow([f32; PANEL]);

/// Adds to `result` the product of `sparse` with a matrix whose columns `fill` supplies, a panel at a time.
/// `fill` returns the first row of the result that is wanted for them.
fn by_panels(
    sparse: &Sparse,
    mut result: ArrayViewMut2<f32>,
    fill: impl Fn(Range<usize>, &mut [PanelRow]) -> usize + Sync,
) {
    let panels: Vec<_> = result.axis_chunks_iter_mut(Axis(1), PANEL).enumerate().collect();
    panels.into_par_iter().for_each_init(
        || vec![PanelRow([0.0; PANEL]); sparse.cols()],
        |panel, (at, mut result)| {
            let first = fill(at * PANEL..at * PANEL + result.ncols(), panel);
            for (row, mut result) in sparse.outer_iterator().zip(result.rows_mut()).skip(first) {
                let sums = Cpu::detect().vectorised(
                    #[inline(always)]
                    || {
                        let mut sums = [0.0; PANEL];
                        for (&column, &value) in row.indices().iter().zip(row.data()) {
                            add_scaled(&mut sums, value, &panel[column as usize].0);
                        }
                        sums
                    },
                );
                result += &aview1(&sums[..result.len()]);
            }
        },
    );
}

/// Of a symmetric positive definite matrix; zeros for any other.
pub fn inverse(system: &Array2<f32>) -> Array2<f32> {
    let Ok(factor) = square(system).llt(Side::Lower) else { return Array2::zeros(system.dim()) };
    let inverse = factor.inverse();
    Array2::from_shape_fn(system.dim(), |(row, column)| inverse[(column, row)])
}

/// Solves a symmetric positive definite system; zeros for any other.
pub fn solve(system: &Array2<f32>, mut right: Array2<f32>) -> Array2<f32> {
    let Ok(factor) = square(system).llt(Side::Lower) else { return Array2::zeros(right.dim()) };
    right.axis_chunks_iter_mut(Axis(1), 10 * PANEL).collect::<Vec<_>>().into_par_iter().for_each(|mut chunk| {
        let mut columns: Vec<_> = chunk.t().iter().copied().collect();
        factor.solve_in_place(MatMut::from_column_major_slice_mut(&mut columns, system.nrows(), chunk.ncols()));
        chunk.view_mut().reversed_axes().iter_mut().zip(columns).for_each(|(entry, solved)| *entry = solved);
    });
    right
}

fn square(system: &Array2<f32>) -> MatRef<'_, f32> {
    MatRef::from_column_major_slice(
        system.as_slice().expect("the system is contiguous"),
        system.nrows(),
        system.nrows(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::sparse_from_rows;

    #[test]
    fn products_equal_those_of_dense_matrices() {
        let dense = Array2::from_shape_fn((70, 150), |(row, column)| ((row * 7 + column * 3) % 11) as f32 - 5.0);
        let sparse = |columns: u32| {
            let row = |row: u32| (row % 3..columns).step_by(row as usize + 1).map(move |column| (column, row as f32));
            sparse_from_rows(columns as usize, (0..9).map(row))
        };
        assert_eq!(product(&sparse(70), dense.view()), sparse(70).to_dense().dot(&dense));
        assert_eq!(product_with_transpose(dense.view(), &sparse(150)), dense.dot(&sparse(150).to_dense().t()));
        let tall = sparse(70).transpose_view().to_csr();
        assert_eq!(
            add_sparse_gram(Array2::ones((70, 70)), &tall, |_| 2.0),
            2.0 * tall.to_dense().dot(&tall.to_dense().t()) + 1.0
        );
        assert_eq!(gram(dense.view()), dense.dot(&dense.t()));
    }
}
