//! The network's building blocks, on the kernels of the RTen inference runtime. A matrix is its rows, end to end.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::{MinMax, Normalize, NormalizeOptions, Sum, SumSquareSub};

/// Seven bits, since processors without VNNI add two products in sixteen. So all get the same integers.
const LARGEST_WEIGHT: f32 = 63.0;
/// With this added, a small number lies rounded in the low bits. Unlike a cast, that compiles to vector instructions.
const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
const NORM_EPSILON: f32 = 1e-7;

/// A dense layer that multiplies bytes. Each output's weights have a scale of their own, as has each row of inputs.
pub struct Dense {
    inputs: usize,
    weights: PackedBMatrix<i8>,
    steps: Vec<f32>,
    /// Of each output's rounded weights.
    sums: Vec<i32>,
    biases: Vec<f32>,
}

impl Dense {
    /// `weights` has a row for each output.
    pub fn new(weights: &[f32], biases: Vec<f32>) -> Self {
        let inputs = weights.len() / biases.len();
        let mut rounded = Vec::with_capacity(weights.len());
        let steps = weights.chunks(inputs).map(|row| round_into(&mut rounded, row, LARGEST_WEIGHT)).collect();
        let sums = rounded.chunks(inputs).map(|row| row.iter().copied().map(i32::from).sum()).collect();
        let by_output = Matrix::from_data([biases.len(), inputs], &rounded[..]);
        let weights = GemmExecutor::<u8, i8, i32>::new().prepack_b(by_output.transposed());
        Self { inputs, weights, steps, sums, biases }
    }

    pub fn apply(&self, rows: &[f32]) -> Vec<f32> {
        let mut bytes = Vec::with_capacity(rows.len());
        let scales: Vec<_> = rows.chunks(self.inputs).map(|row| quantise_into(&mut bytes, row)).collect();
        let mut products = vec![0; scales.len() * self.biases.len()];
        let left = GemmInputA::Unpacked(Matrix::from_data([scales.len(), self.inputs], &bytes[..]));
        GemmExecutor::<u8, i8, i32>::new()
            .gemm(&mut products, left, GemmInputB::Packed(&self.weights), GemmOptions::default())
            .expect("the shapes agree");
        let mut outputs = Vec::with_capacity(products.len());
        for (row, (row_step, zero)) in products.chunks(self.biases.len()).zip(scales) {
            let centred = row.iter().zip(&self.sums).map(|(product, sum)| (product - i32::from(zero) * sum) as f32);
            let scaled = centred.zip(&self.steps).map(|(product, step)| product * (row_step * step));
            outputs.extend(scaled.zip(&self.biases).map(|(product, bias)| product + bias));
        }
        outputs
    }
}

/// Appends the row as whole numbers of at most `largest`, and returns what 1 stands for.
pub fn round_into(rounded: &mut Vec<i8>, row: &[f32], largest: f32) -> f32 {
    let (least, most) = MinMax::new(row).dispatch();
    let step = most.max(-least).max(f32::EPSILON) / largest;
    rounded.extend(row.iter().map(|value| (value / step + ROUNDER).to_bits() as i8));
    step
}

/// Appends the row as bytes that span its range, and returns what a step stands for and the byte for 0.
fn quantise_into(bytes: &mut Vec<u8>, row: &[f32]) -> (f32, u8) {
    let (least, most) = MinMax::new(row).dispatch();
    let least = least.min(0.0);
    let step = (most.max(f32::EPSILON) - least) / f32::from(u8::MAX);
    let zero = (-least / step).round() as u8;
    let per_step = step.recip();
    let offset = ROUNDER + f32::from(zero);
    bytes.extend(row.iter().map(|value| (value * per_step + offset).clamp(ROUNDER, ROUNDER + 255.0).to_bits() as u8));
    (step, zero)
}

pub fn multiply(left: Matrix<f32>, right: Matrix<f32>, product: &mut [f32]) {
    GemmExecutor::<f32>::new()
        .gemm(product, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), GemmOptions::default())
        .expect("the shapes agree");
}

pub fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

pub struct LayerNorm {
    pub weights: Vec<f32>,
    pub biases: Vec<f32>,
}

impl LayerNorm {
    pub fn apply(&self, rows: &mut [f32]) {
        let width = self.weights.len();
        for row in rows.chunks_mut(width) {
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + NORM_EPSILON).sqrt().recip(),
                element_scale: Some(&self.weights),
                bias: 0.0,
                element_bias: Some(&self.biases),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dense_layer_is_near_the_exact_product_even_at_the_ends_of_its_range() {
        const INPUTS: usize = 70;
        let wave = |at: usize| (at as f32 * 0.7).sin();
        let weights: Vec<_> = [1.0; INPUTS].into_iter().chain((0..INPUTS).map(wave)).collect();
        let rows: Vec<_> = [2.0; INPUTS].into_iter().chain((0..INPUTS).map(wave)).chain([0.0; INPUTS]).collect();
        let outputs = Dense::new(&weights, vec![0.5, -0.5]).apply(&rows);
        for (row, found) in rows.chunks(INPUTS).zip(outputs.chunks(2)) {
            for ((own, bias), found) in weights.chunks(INPUTS).zip([0.5, -0.5]).zip(found) {
                let exact = row.iter().zip(own).map(|(x, w)| x * w).sum::<f32>() + bias;
                assert!((found - exact).abs() < 0.2, "{found} for {exact}");
            }
        }
    }
}
