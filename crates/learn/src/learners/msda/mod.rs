//! Marginalised stacked denoising autoencoders (Chen et al. 2012), and a compact form of them for serving.

mod dual;
mod layer;
mod primal;

use layer::{Layer, fit_layer};
use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::linear::{Sparse, add_scaled, sparse_from_rows};
use super::products::PANEL;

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

pub struct Msda {
    layers: Vec<Layer>,
    /// The exact hidden units of every row, layer after layer.
    pub hidden: Array2<f32>,
    fitted_on: usize,
}

impl Msda {
    /// Fits on the first `fitted_on` rows alone, and encodes all. Columns are ordered by frequency, roughly.
    /// Unless `to_serve`, it cannot be folded, and is much quicker.
    pub fn new(rows: &Sparse, fitted_on: usize, settings: MsdaSettings, seed: u64, to_serve: bool) -> Self {
        let (first, mut hidden) = fit_layer(rows, fitted_on, settings, seed, to_serve);
        let width = hidden.ncols();
        let mut layers = vec![first];
        for depth in 1..settings.layers {
            let below = hidden.slice(s![.., (depth - 1) * width..]);
            let below = sparse_from_rows(width, below.rows().into_iter().map(|row| (0..).zip(row.to_vec())));
            let (layer, units) = fit_layer(&below, fitted_on, settings, seed, to_serve);
            layers.push(layer);
            hidden = concatenate![Axis(1), hidden, units];
        }
        Self { layers, hidden, fitted_on }
    }

    /// Given a classifier's weights on the hidden units, adds their linear part to its `weights` on the inputs,
    /// and returns what is left. Only frequent inputs stay in that rest; rare ones act through the linear part alone.
    pub fn fold(mut self, rows: &Sparse, readout: ArrayView2<f32>, weights: &mut Array2<f32>) -> Hidden {
        let width = self.layers[0].bias.len();
        let mut slopes = Array2::zeros((0, 0));
        let mut from_above = Array2::zeros((width, readout.ncols()));
        for (depth, layer) in self.layers.iter().enumerate().rev() {
            let units = depth * width..(depth + 1) * width;
            let mut mean_slope = Array1::<f32>::zeros(width);
            for row in self.hidden.slice(s![..self.fitted_on, units.clone()]).rows() {
                mean_slope.zip_mut_with(&row, |sum, unit| *sum += (1.0 - unit * unit) / self.fitted_on as f32);
            }
            slopes = (from_above + readout.slice(s![units, ..])) * mean_slope.insert_axis(Axis(1));
            from_above = Array2::zeros((layer.weights.rows(), readout.ncols()));
            let chunks: Vec<_> = from_above.axis_chunks_iter_mut(Axis(0), PANEL).enumerate().collect();
            chunks.into_par_iter().for_each(|(at, mut chunk)| {
                let weights = layer.weights.unpack(at * PANEL..at * PANEL + chunk.nrows());
                chunk.assign(&weights.dot(&slopes));
            });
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
        first.weights.accumulate(&(0..).zip(means).skip(kept).collect::<Vec<_>>(), &mut first.bias);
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
        let mut input = vector.to_vec();
        let mut readout = self.readout.chunks_exact(margins.len());
        add_scaled(margins, 1.0, &self.offset);
        for (depth, layer) in self.layers.iter().enumerate() {
            let mut sums = layer.bias.clone();
            layer.weights.accumulate(&input, &mut sums);
            if depth == 0 {
                sums.iter()
                    .zip(self.slopes.chunks_exact(margins.len()))
                    .for_each(|(sum, slopes)| add_scaled(margins, -sum, slopes));
            }
            input = (0..).zip(sums.iter().map(|sum| sum.tanh())).collect();
            input.iter().zip(&mut readout).for_each(|((_, unit), weights)| add_scaled(margins, *unit, weights));
        }
    }

    /// Makes it give the discriminant's margins, less its offset.
    pub fn pass_through(&mut self, discriminant: &super::Discriminant) {
        for rows in [&mut self.readout, &mut self.slopes, &mut self.offset] {
            discriminant.fold_into(rows);
        }
    }

    pub fn is_sound(&self) -> bool {
        let numbers = self.layers.iter().map(|layer| &layer.bias).chain([&self.readout, &self.slopes, &self.offset]);
        numbers.flatten().all(|number| number.abs() < 1e6)
            && self.layers.iter().all(|layer| layer.weights.has_shape(layer.weights.rows(), layer.bias.len()))
    }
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
                Msda::new(&binary(&DOCUMENTS, columns), 4, MsdaSettings::default(), 0, false).hidden.row(0).to_vec();
            assert!(
                found.iter().zip([0.731_005, 0.718_957, 0.441_530]).all(|(found, right)| (found - right).abs() < 5e-5),
                "{found:?}"
            );
        }
    }

    #[test]
    fn the_served_form_of_a_stack_gives_the_exact_margins() {
        // With 2 features a block the system is the primal one, and with 5 the dual.
        for (columns, features) in [(3, 2), (9, 5)] {
            let rows = binary(&DOCUMENTS, columns);
            let msda = Msda::new(&rows, 3, MsdaSettings { layers: 2, features, noise: 0.5 }, 0, true);
            let readout = Array2::from_shape_fn((2 * features, 1), |(unit, _)| [1.0, -2.0, 0.5, 3.0][unit % 4]);
            let exact = msda.hidden.row(3).dot(&readout)[0];
            let mut weights = Array2::zeros((columns, 1));
            let hidden = msda.fold(&rows, readout.view(), &mut weights);
            let mut margins = [weights.slice(s![..3, ..]).sum()];
            hidden.add_margins(&[(0, 1.0), (1, 1.0), (2, 1.0)], &mut margins);
            assert!((margins[0] - exact).abs() < 0.02, "{margins:?} against {exact}");
        }
    }
}
