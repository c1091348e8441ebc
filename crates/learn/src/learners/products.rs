//! Products of matrices for training. No sum's order depends on the number of threads.

use std::ops::Range;

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, aview_mut1, aview1, s};
use rayon::prelude::*;

use super::linear::{Sparse, add_scaled};
use crate::kernels::Cpu;

/// A panel of this many columns stays in the cache, and a row's sums in registers.
pub const PANEL: usize = 32;
/// The rows of a dense product that one thread takes at a time.
const BAND: usize = 256;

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
    gram_from(rows, |_| 0)
}

/// The same, where a row and all later ones have only zeros before its `first_column`.
fn gram_from(rows: ArrayView2<f32>, first_column: impl Fn(usize) -> usize + Sync) -> Array2<f32> {
    let mut gram = Array2::zeros((rows.nrows(), rows.nrows()));
    let bands: Vec<_> = gram.axis_chunks_iter_mut(Axis(0), BAND).zip((0..).step_by(BAND)).collect();
    bands.into_par_iter().for_each(|(mut band, first)| {
        let end = first + band.nrows();
        let known = rows.slice(s![..end, first_column(first)..]);
        general_mat_mul(1.0, &known.slice(s![first.., ..]), &known.t(), 0.0, &mut band.slice_mut(s![.., ..end]));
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
    gram_from(inverse_root(system).view(), |row| row)
}

/// The upper triangular matrix that, times its own transpose, is the inverse of a symmetric positive definite one;
/// zeros for any other.
pub(super) fn inverse_root(system: &Array2<f32>) -> Array2<f32> {
    let mut root = system.clone();
    invert_root(root.view_mut()).map_or_else(|| Array2::zeros(system.dim()), |()| root)
}

/// Cholesky's factorisation and its inversion at once, by halves, so that nearly all the work is products of matrices.
fn invert_root(mut matrix: ArrayViewMut2<f32>) -> Option<()> {
    if matrix.nrows() <= 1 {
        matrix.mapv_inplace(|value| value.sqrt().recip());
        return matrix.iter().all(|value| value.is_finite()).then_some(());
    }
    let half = matrix.nrows() / 2;
    let (mut first, mut between, mut below, mut second) =
        matrix.multi_slice_mut((s![..half, ..half], s![..half, half..], s![half.., ..half], s![half.., half..]));
    invert_root(first.view_mut())?;
    let explained = first.t().dot(&between);
    second -= &gram(explained.t());
    invert_root(second.view_mut())?;
    general_mat_mul(-1.0, &first, &explained.dot(&second), 0.0, &mut between);
    below.fill(0.0);
    Some(())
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

    #[test]
    fn only_a_positive_definite_matrix_is_inverted() {
        for size in [0, 1, 2, 7, BAND + 5] {
            let rows = Array2::from_shape_fn((size, 9), |(row, column)| ((row * row + 3 * column) as f32).sin());
            let system = gram(rows.view()) + Array2::<f32>::eye(size);
            let errors = inverse(&system).dot(&system) - Array2::<f32>::eye(size);
            assert!(errors.iter().all(|error| error.abs() < 1e-3), "of {size} rows");
        }
        assert_eq!(inverse(&ndarray::array![[1.0, 2.0], [2.0, 1.0]]), Array2::<f32>::zeros((2, 2)));
    }
}
