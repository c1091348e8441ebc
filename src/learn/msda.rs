//! Marginalised stacked denoising autoencoders (Chen et al. 2012), and a compact form of them for serving.

use faer::linalg::solvers::Solve;
use faer::{MatMut, MatRef, Side};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::linear::{Packed, Sparse, add_scaled, sparse_from_rows};
use super::shuffled;
use crate::kernel::Cpu;

/// Keeps the system definite where a feature never occurs.
const LAMBDA: f32 = 1e-5;
/// What the weights of a served model may take.
const SERVED_BYTES: usize = 80_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MsdaSettings {
    /// The probability that a feature is dropped.
    pub noise: f32,
    pub layers: usize,
    /// How many of the most frequent features are reconstructed, and how many a block reads.
    pub features: usize,
}

impl Default for MsdaSettings {
    fn default() -> Self {
        Self { noise: 0.9, layers: 1, features: 5000 }
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Layer {
    weights: Packed,
    bias: Vec<f32>,
}

pub struct Msda {
    layers: Vec<Layer>,
    /// The exact hidden units of every row, a matrix for each layer.
    hidden: Vec<Array2<f32>>,
    fitted_on: usize,
}

impl Msda {
    /// Fits on the first `fitted_on` rows alone, and encodes all. Columns are ordered by frequency, roughly.
    pub fn new(rows: &Sparse, fitted_on: usize, settings: MsdaSettings, seed: u64) -> Self {
        let mut msda = Self { layers: Vec::new(), hidden: Vec::new(), fitted_on };
        for _ in 0..settings.layers {
            let below = msda.hidden.last().map(|hidden| {
                sparse_from_rows(hidden.ncols(), hidden.rows().into_iter().map(|row| (0..).zip(row.to_vec())))
            });
            let (layer, hidden) = fit_layer(below.as_ref().unwrap_or(rows), fitted_on, settings, seed);
            msda.layers.push(layer);
            msda.hidden.push(hidden);
        }
        msda
    }

    pub fn units(&self) -> usize {
        self.hidden.iter().map(Array2::ncols).sum()
    }

    pub fn encoding(&self, row: usize) -> impl Iterator<Item = f32> {
        self.hidden.iter().flat_map(move |hidden| hidden.row(row).into_iter().copied())
    }

    /// Given a classifier's weights on the hidden units, adds their linear part to its `weights` on the inputs,
    /// and returns what is left. Only frequent inputs stay in that rest; rare ones act through the linear part alone.
    pub fn fold(mut self, rows: &Sparse, readout: ArrayView2<f32>, weights: &mut Array2<f32>) -> Hidden {
        let width = self.layers[0].bias.len();
        let (mut slopes, mut from_above) = (Array2::zeros((0, 0)), Array2::zeros((width, readout.ncols())));
        for (depth, (layer, hidden)) in self.layers.iter().zip(&self.hidden).enumerate().rev() {
            let mean_slope =
                hidden.slice(s![..self.fitted_on, ..]).mapv(|h| 1.0 - h * h).sum_axis(Axis(0)) / self.fitted_on as f32;
            slopes = (from_above + readout.slice(s![depth * width..(depth + 1) * width, ..]))
                * mean_slope.insert_axis(Axis(1));
            let through = |input: usize| {
                let mut row = Array1::zeros(width);
                layer.weights.accumulate([(input as u32, 1.0)], row.as_slice_mut().expect("a new array is contiguous"));
                row.dot(&slopes).to_vec()
            };
            let flat: Vec<f32> = (0..layer.weights.rows()).into_par_iter().flat_map_iter(through).collect();
            from_above =
                Array2::from_shape_vec((layer.weights.rows(), readout.ncols()), flat).expect("each input gave one row");
        }
        let mut folded = weights.slice_mut(s![..from_above.nrows(), ..]);
        folded += &from_above;
        let kept = (SERVED_BYTES / width.max(1)).saturating_sub((self.layers.len() - 1) * width);
        let first = &mut self.layers[0];
        let offset = Array1::from(first.bias.clone()).dot(&slopes).to_vec();
        let rare = rows
            .outer_iterator()
            .take(self.fitted_on)
            .flat_map(|row| row.iter().map(|(column, &value)| (column, value)).collect::<Vec<_>>());
        let mut means = vec![0.0; rows.cols()];
        rare.for_each(|(column, value)| means[column] += value / self.fitted_on as f32);
        first.weights.accumulate((0..).zip(means).skip(kept), &mut first.bias);
        first.weights.truncate(kept);
        Hidden {
            layers: self.layers,
            readout: readout.iter().copied().collect(),
            slopes: slopes.iter().copied().collect(),
            offset,
        }
    }
}

/// The part of an mSDA classifier that is not linear in its inputs.
#[derive(Clone, Serialize, Deserialize)]
pub struct Hidden {
    layers: Vec<Layer>,
    readout: Vec<f32>,
    /// How the margins move with the first layer's sums, on average. The linear weights already hold this.
    slopes: Vec<f32>,
    offset: Vec<f32>,
}

impl Hidden {
    pub fn add_margins(&self, vector: &[(u32, f32)], margins: &mut [f32]) {
        let (mut input, mut readout) = (vector.to_vec(), self.readout.chunks_exact(margins.len()));
        add_scaled(margins, 1.0, &self.offset);
        for (depth, layer) in self.layers.iter().enumerate() {
            let mut sums = layer.bias.clone();
            layer.weights.accumulate(input, &mut sums);
            if depth == 0 {
                sums.iter()
                    .zip(self.slopes.chunks_exact(margins.len()))
                    .for_each(|(sum, slopes)| add_scaled(margins, -sum, slopes));
            }
            input = (0..).zip(sums.iter().map(|sum| sum.tanh())).collect();
            input.iter().zip(&mut readout).for_each(|((_, unit), weights)| add_scaled(margins, *unit, weights));
        }
    }

    pub fn is_sound(&self) -> bool {
        let numbers = self.layers.iter().map(|layer| &layer.bias).chain([&self.readout, &self.slopes, &self.offset]);
        numbers.flatten().all(|number| number.abs() < 1e6)
            && self.layers.iter().all(|layer| layer.weights.has_shape(layer.weights.rows(), layer.bias.len()))
    }
}

fn fit_layer(rows: &Sparse, fitted_on: usize, settings: MsdaSettings, seed: u64) -> (Layer, Array2<f32>) {
    let mut totals = vec![0.0f32; rows.cols()];
    rows.outer_iterator()
        .take(fitted_on)
        .for_each(|row| row.iter().for_each(|(column, value)| totals[column] += value));
    let mut frequent: Vec<_> = (0..rows.cols()).collect();
    frequent.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
    frequent.truncate(settings.features);
    frequent.sort_unstable();
    let mut wanted = select(rows, fitted_on, &frequent).to_dense();
    let wanted_means = wanted.sum_axis(Axis(0)) / fitted_on as f32;
    wanted -= &wanted_means;

    let blocks = rows.cols().div_ceil(settings.features).max(1);
    let mut layer = Layer { weights: Packed::zeros(rows.cols(), frequent.len()), bias: wanted_means.to_vec() };
    let mut sums = Array2::zeros((rows.rows(), frequent.len()));
    for block in shuffled(rows.cols(), seed).chunks_mut(rows.cols().div_ceil(blocks).max(1)) {
        block.sort_unstable();
        let kept = 1.0 - settings.noise;
        let means: Vec<_> = block.iter().map(|&column| totals[column] / fitted_on as f32).collect();
        let mut weights = reconstruct(&select(rows, fitted_on, block), &means, &wanted, kept);
        weights /= blocks as f32;
        add_product(&select(rows, rows.rows(), block), &weights, &mut sums);
        for ((&column, mean), weights) in block.iter().zip(means).zip(weights.rows()) {
            let weights = weights.to_slice().expect("rows are contiguous");
            add_scaled(&mut layer.bias, -kept * mean, weights);
            layer.weights.set(column, weights);
        }
    }
    sums += &Array1::from(layer.bias.clone());
    sums.as_slice_mut().expect("a new array is contiguous").par_iter_mut().for_each(|sum| *sum = sum.tanh());
    (layer, sums)
}

/// One block's weights: a ridge regression with a diagonal penalty. Centring takes the place of the row of ones,
/// and the smaller of the primal and dual systems is solved.
fn reconstruct(inputs: &Sparse, means: &[f32], wanted: &Array2<f32>, kept: f32) -> Array2<f32> {
    let (count, transposed) = (inputs.rows(), inputs.transpose_view().to_csr());
    let penalties: Array1<f32> =
        transposed.outer_iterator().map(|column| kept * (1.0 - kept) * column.squared_l2_norm() + LAMBDA).collect();
    if count >= inputs.cols() {
        let centred = inputs.to_dense() - Array1::from(means.to_vec());
        let mut system = product(&transposed, &centred) * (kept * kept);
        system.diag_mut().zip_mut_with(&penalties, |entry, penalty| *entry += penalty);
        return solve(&system, product(&transposed, wanted) * kept);
    }
    let scaled = transposed.to_dense() * (kept * kept / &penalties).insert_axis(Axis(1));
    let mut system = product(inputs, &scaled);
    for axis in [Axis(0), Axis(1)] {
        system -= &(system.sum_axis(axis) / count as f32).insert_axis(axis);
    }
    system.diag_mut().mapv_inplace(|entry| entry + 1.0);
    product(&transposed, &solve(&system, wanted.clone())) * (kept / penalties).insert_axis(Axis(1))
}

/// Solves a symmetric positive definite system, in chunks of columns that do not depend on the number of threads.
fn solve(system: &Array2<f32>, mut right: Array2<f32>) -> Array2<f32> {
    let size = system.nrows();
    let system = MatRef::from_column_major_slice(system.as_slice().expect("the system is contiguous"), size, size);
    let Ok(factor) = system.llt(Side::Lower) else { return Array2::zeros(right.dim()) };
    right.axis_chunks_iter_mut(Axis(1), 640).collect::<Vec<_>>().into_par_iter().for_each(|mut chunk| {
        let mut columns: Vec<_> = chunk.t().iter().copied().collect();
        factor.solve_in_place(MatMut::from_column_major_slice_mut(&mut columns, size, chunk.ncols()));
        chunk.view_mut().reversed_axes().iter_mut().zip(columns).for_each(|(entry, solved)| *entry = solved);
    });
    right
}

/// Some ascending columns of the first rows.
fn select(rows: &Sparse, first: usize, columns: &[usize]) -> Sparse {
    let mut places = vec![None; rows.cols()];
    columns.iter().zip(0..).for_each(|(&column, place)| places[column] = Some(place));
    let selected = rows
        .outer_iterator()
        .take(first)
        .map(|row| row.iter().filter_map(|(column, &value)| Some((places[column]?, value))).collect::<Vec<_>>());
    sparse_from_rows(columns.len(), selected)
}

fn product(sparse: &Sparse, dense: &Array2<f32>) -> Array2<f32> {
    let mut result = Array2::zeros((sparse.rows(), dense.ncols()));
    add_product(sparse, dense, &mut result);
    result
}

fn add_product(sparse: &Sparse, dense: &Array2<f32>, result: &mut Array2<f32>) {
    let (width, dense) = (dense.ncols().max(1), dense.as_standard_layout());
    let dense = dense.as_slice().expect("a standard layout is contiguous");
    result.as_slice_mut().expect("a new array is contiguous").par_chunks_mut(width).enumerate().for_each(
        |(at, sums)| {
            let row = sparse.outer_view(at).expect("the shapes agree");
            Cpu::detect().vectorised(
                #[inline(always)]
                || {
                    for (&column, &value) in row.indices().iter().zip(row.data()) {
                        add_scaled(sums, value, &dense[column as usize * width..][..width]);
                    }
                },
            );
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    fn binary(rows: &[&[u32]], columns: usize) -> Sparse {
        sparse_from_rows(columns, rows.iter().map(|row| row.iter().map(|&column| (column, 1.0))))
    }

    const DOCUMENTS: [&[u32]; 4] = [&[0, 1], &[0], &[1, 2], &[0, 1, 2]];

    #[test]
    fn has_the_worked_values_in_the_primal_and_the_dual() {
        // Columns that never occur change nothing, but make the features outnumber the documents.
        for columns in [3, 9] {
            let found: Vec<_> =
                Msda::new(&binary(&DOCUMENTS, columns), 4, MsdaSettings::default(), 0).encoding(0).collect();
            assert!(
                found.iter().zip([0.731_005, 0.718_957, 0.441_530]).all(|(found, right)| (found - right).abs() < 5e-5),
                "{found:?}"
            );
        }
    }

    #[test]
    fn the_served_form_of_a_stack_gives_the_exact_margins() {
        let rows = binary(&DOCUMENTS, 3);
        let msda = Msda::new(&rows, 3, MsdaSettings { layers: 2, features: 2, noise: 0.5 }, 0);
        let readout = ndarray::array![[1.0], [-2.0], [0.5], [3.0]];
        let exact: f32 = msda.encoding(3).zip(&readout).map(|(unit, weight)| unit * weight).sum();
        let mut weights = Array2::zeros((3, 1));
        let hidden = msda.fold(&rows, readout.view(), &mut weights);
        let mut margins = [weights.sum()];
        hidden.add_margins(&[(0, 1.0), (1, 1.0), (2, 1.0)], &mut margins);
        assert!((margins[0] - exact).abs() < 0.02, "{margins:?} against {exact}");
    }
}
