//! Products of matrices for training. No sum's order depends on the number of threads.

use std::ops::Range;

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::solvers::DenseSolveCore;
use faer::{Accum, Mat, MatMut, MatRef, Par, Side};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, aview_mut1, aview1, s};
use rayon::prelude::*;

use super::linear::{Sparse, add_scaled};
use crate::kernels::Cpu;

/// A panel of this many columns stays in the cache, and a row's sums in registers.
pub const PANEL: usize = 32;
/// The rows of a dense product that one thread takes at a time.
const BAND: usize = 768;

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
        panel.fill(Lanes::ZERO);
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
    let lower = BlockStructure::TriangularLower;
    let whole = BlockStructure::Rectangular;
    let bands = gram.as_slice_mut().expect("a new array is contiguous").par_chunks_mut(BAND * size.max(1));
    bands.enumerate().for_each(|(at, band)| {
        let first = at * BAND;
        let height = band.len() / size;
        let own = rows.subrows(first, height);
        let mut band = MatMut::from_row_major_slice_mut(band, height, size);
        for (start, width, part) in [(0, first, whole), (first, height, lower)] {
            let sums = band.as_mut().subcols_mut(start, width);
            let others = rows.subrows(start, width).transpose();
            matmul(sums, part, Accum::Replace, own, whole, others, whole, 1.0, Par::Seq);
        }
    });
    mirrored(gram)
}

fn mirrored(mut lower: Array2<f32>) -> Array2<f32> {
    for row in 0..lower.nrows() {
        (0..row).for_each(|column| lower[[column, row]] = lower[[row, column]]);
    }
    lower
}

/// One row of a panel.
#[derive(Clone)]
#[repr(align(64))]
pub struct Lanes(pub [f32; PANEL]);

impl Lanes {
    pub const ZERO: Self = Self([0.0; PANEL]);
}

/// Gives `take` each row of the product of `sparse` and `panel`, with its number.
pub fn each_product(sparse: &Sparse, panel: &[Lanes], mut take: impl FnMut(usize, &[f32; PANEL])) {
    sparse.outer_iterator().enumerate().for_each(|(at, row)| take(at, &row_product(row.indices(), row.data(), panel)));
}

fn row_product(columns: &[u32], values: &[f32], panel: &[Lanes]) -> [f32; PANEL] {
    Cpu::detect().vectorised(
        #[inline(always)]
        || {
            let mut sums = [0.0; PANEL];
            for (&column, &value) in columns.iter().zip(values) {
                add_scaled(&mut sums, value, &panel[column as usize].0);
            }
            sums
        },
    )
}

/// Adds to `result` the product of `sparse` with a matrix whose columns `fill` supplies, a panel at a time.
/// `fill` returns the first row of the result that is wanted for them.
fn by_panels(
    sparse: &Sparse,
    mut result: ArrayViewMut2<f32>,
    fill: impl Fn(Range<usize>, &mut [Lanes]) -> usize + Sync,
) {
    let panels: Vec<_> = result.axis_chunks_iter_mut(Axis(1), PANEL).enumerate().collect();
    panels.into_par_iter().for_each_init(
        || vec![Lanes::ZERO; sparse.cols()],
        |panel, (at, mut result)| {
            let first = fill(at * PANEL..at * PANEL + result.ncols(), panel);
            for (row, mut result) in sparse.outer_iterator().zip(result.rows_mut()).skip(first) {
                let sums = row_product(row.indices(), row.data(), panel);
                result += &aview1(&sums[..result.len()]);
            }
        },
    );
}

/// Of a symmetric positive definite matrix; zeros for any other.
pub fn inverse(system: &Array2<f32>) -> Array2<f32> {
    let cells = system.as_slice().expect("the system is contiguous");
    let Ok(factor) = MatRef::from_column_major_slice(cells, system.nrows(), system.ncols()).llt(Side::Lower) else {
        return Array2::zeros(system.dim());
    };
    let inverse = factor.inverse();
    Array2::from_shape_fn(system.dim(), |(row, column)| inverse[(column, row)])
}

/// A matrix that, times its own transpose, is the inverse of a symmetric positive definite one; zeros for any other.
pub(super) fn inverse_root(system: &Array2<f32>) -> Array2<f32> {
    let cells = system.as_slice().expect("the system is contiguous");
    let Ok(factor) = MatRef::from_column_major_slice(cells, system.nrows(), system.ncols()).llt(Side::Lower) else {
        return Array2::zeros(system.dim());
    };
    let mut root = Mat::identity(system.nrows(), system.ncols());
    factor.L().solve_lower_triangular_in_place(root.as_mut());
    Array2::from_shape_fn(system.dim(), |(row, column)| root[(column, row)])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learners::sparse_from_rows;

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
        let tall = Array2::from_shape_fn((BAND + 5, 3), |(row, column)| dense[[row % 70, column]]);
        assert_eq!(gram(tall.view()), tall.dot(&tall.t()));
    }
}
