//! One layer of a marginalised denoising autoencoder, in closed form.

use ndarray::{Array1, Array2, Axis, CowArray, Ix2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::linear::{Sparse, sparse_from_rows};
use super::products::{PANEL, add_product, add_sparse_gram, inverse, product, product_with_transpose, solve};
use super::{MsdaSettings, Packed, shuffled};
use crate::kernel::Cpu;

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
    let mut means = vec![0.0f32; rows.cols()];
    rows.outer_iterator().take(fitted_on).for_each(|row| row.iter().for_each(|(column, value)| means[column] += value));
    let mut frequent: Vec<_> = (0..rows.cols()).collect();
    frequent.sort_by(|&a, &b| means[b].total_cmp(&means[a]));
    frequent.truncate(settings.features);
    frequent.sort_unstable();
    means.iter_mut().for_each(|total| *total /= fitted_on as f32);

    let blocks = rows.cols().div_ceil(settings.features).max(1);
    let (block_size, kept) = (rows.cols().div_ceil(blocks).max(1), 1.0 - settings.noise);
    let (form, mut bias) = Form::new(&select(rows, fitted_on, &frequent), block_size);
    let mut weights = Packed::zeros(if to_serve { rows.cols() } else { 0 }, frequent.len());
    let mut codes = Array2::zeros((rows.rows(), bias.len()));
    for block in shuffled(rows.cols(), seed).chunks_mut(block_size) {
        block.sort_unstable();
        let means: Array1<f32> = block.iter().map(|&column| means[column]).collect();
        let coded = form.reconstruct(&select(rows, fitted_on, block), &means, kept, kept / blocks as f32);
        add_product(&select(rows, rows.rows(), block), coded.view(), codes.view_mut());
        means.iter().zip(coded.rows()).for_each(|(mean, row)| bias.scaled_add(-kept * mean, &row));
        if to_serve {
            let chunks: Vec<_> = coded.axis_chunks_iter(Axis(0), PANEL).collect();
            let packed: Vec<_> =
                chunks.into_par_iter().map(|chunk| Packed::new(form.decode(chunk.into()).view())).collect();
            block.chunks(PANEL).zip(packed).for_each(|(columns, packed)| weights.set_rows(columns, &packed));
        }
    }
    codes += &bias;
    let mut hidden = form.decode(codes.into()).into_owned();
    hidden.as_slice_mut().expect("a new array is contiguous").par_chunks_mut(1 << 16).for_each(squash);
    let bias = form.decode(bias.insert_axis(Axis(0)).into()).iter().copied().collect();
    (Layer { weights, bias }, hidden)
}

/// A block is a ridge regression with a diagonal penalty, in which centring takes the place of the row of ones.
/// The smaller of its two systems is solved.
enum Form {
    /// With the features to reconstruct, centred. A code is the hidden sums themselves.
    Primal(Array2<f32>),
    /// With those features as rows. A code is a mixture of the documents, of which there are fewer than hidden units.
    Dual(Sparse),
}

impl Form {
    /// Comes with the code of the mean document.
    fn new(wanted: &Sparse, block_size: usize) -> (Self, Array1<f32>) {
        let count = wanted.rows();
        if count < block_size {
            return (Self::Dual(wanted.transpose_view().to_csr()), Array1::from_elem(count, 1.0 / count as f32));
        }
        let wanted = wanted.to_dense();
        let means = wanted.sum_axis(Axis(0)) / count as f32;
        (Self::Primal(wanted - &means), means)
    }

    fn decode<'a>(&self, codes: CowArray<'a, f32, Ix2>) -> CowArray<'a, f32, Ix2> {
        match self {
            Self::Primal(_) => codes,
            Self::Dual(wanted) => product_with_transpose(codes.view(), wanted).into(),
        }
    }

    /// The code of each input's weights. `scale` stands for `kept` on the right-hand side.
    fn reconstruct(&self, inputs: &Sparse, means: &Array1<f32>, kept: f32, scale: f32) -> Array2<f32> {
        let (count, mut transposed) = (inputs.rows() as f32, inputs.transpose_view().to_csr());
        let penalties: Array1<f32> =
            transposed.outer_iterator().map(|column| kept * (1.0 - kept) * column.squared_l2_norm() + LAMBDA).collect();
        if let Self::Primal(wanted) = self {
            let mut system = product(&transposed, (inputs.to_dense() - means).view()) * (kept * kept);
            system.diag_mut().zip_mut_with(&penalties, |entry, penalty| *entry += penalty);
            return solve(&system, product(&transposed, wanted.view()) * scale);
        }
        for (mut column, penalty) in transposed.outer_iterator_mut().zip(&penalties) {
            column.map_inplace(|value| value * scale / penalty);
        }
        let zeros = Array2::zeros((inputs.rows(), inputs.rows()));
        let mut system = add_sparse_gram(zeros, inputs, |column| kept * kept / penalties[column]);
        let row_means = system.sum_axis(Axis(0)) / count;
        let overall = row_means.sum() / count;
        for (mut row, own) in system.rows_mut().into_iter().zip(&row_means) {
            row.zip_mut_with(&row_means, |entry, other| *entry -= own + other - overall);
        }
        system.diag_mut().mapv_inplace(|entry| entry + 1.0);
        // Centring the inverse spares centring the documents, which can then stay sparse.
        let mut inverse = inverse(&system);
        for mut row in inverse.rows_mut() {
            row -= row.sum() / count;
        }
        product(&transposed, inverse.view())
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
    fn the_dual_form_agrees_with_the_primal_at_any_noise() {
        let has = |row: u32, column: u32| (row * 7919 + column * 104_729) % 1009 * (column + 8) < 4000;
        let rows = |columns| {
            sparse_from_rows(columns, (0..160).map(|row| (0..150).filter(move |&at| has(row, at)).map(|at| (at, 1.0))))
        };
        for noise in [0.1, 0.9] {
            // Columns that never occur change nothing, but make the features outnumber the documents.
            let settings = MsdaSettings { noise, ..MsdaSettings::default() };
            let [primal, dual] = [150, 200].map(|columns| fit_layer(&rows(columns), 150, settings, 0, false).1);
            let errors = &primal - &dual.slice(ndarray::s![.., ..150]);
            assert!(errors.iter().all(|error| error.abs() < 1e-3), "at a noise of {noise}: {errors}");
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
