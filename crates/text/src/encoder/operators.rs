//! The network's building blocks. A matrix is its rows, end to end.

use learn::kernels::{Cpu, FLOAT_LANES, Matrix, ZERO};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{Exp, MinMax, Normalize, NormalizeOptions};

/// Seven bits, since processors without VNNI add two products in sixteen. So all get the same integers.
const LARGEST_WEIGHT: f32 = 63.0;
/// With this added, a small number lies rounded in the low bits. Unlike a cast, that compiles to vector instructions.
const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
const NORM_EPSILON: f32 = 1e-7;
const NORM_LANES: usize = 4 * FLOAT_LANES;

/// A dense layer that multiplies bytes. Each output's weights have a scale of their own, as has each row of inputs.
pub struct Dense {
    inputs: usize,
    weights: Matrix,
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
        Self { inputs, weights: Matrix::new(&rounded, inputs), steps, sums, biases }
    }

    pub fn apply(&self, rows: &[f32]) -> Vec<f32> {
        let cpu = Cpu::detect();
        let count = rows.len() / self.inputs;
        let (width, outputs) = (self.weights.width(), self.biases.len());
        let mut bytes = vec![0; rows.len()];
        let mut scales = Vec::with_capacity(count);
        let mut products = vec![0; count * width];
        let mut values = Vec::with_capacity(count * outputs);
        cpu.vectorised(
            #[inline(always)]
            || {
                for (row, bytes) in rows.chunks(self.inputs).zip(bytes.chunks_mut(self.inputs)) {
                    scales.push(quantise(row, bytes));
                }
                self.weights.multiply_wide(cpu, &bytes, &mut products);
                for (products, &scale) in products.chunks(width).zip(&scales) {
                    self.scale(products, scale, &mut values);
                }
            },
        );
        values
    }

    #[inline(always)]
    fn scale(&self, products: &[i32], (row_step, zero): (f32, u8), values: &mut Vec<f32>) {
        let shift = i32::from(ZERO) - i32::from(zero);
        let outputs = products.iter().zip(&self.sums).zip(&self.steps).zip(&self.biases);
        values.extend(outputs.map(|(((product, sum), step), bias)| {
            product.wrapping_add(shift.wrapping_mul(*sum)) as f32 * (row_step * step) + bias
        }));
    }
}

/// Appends the row as whole numbers of at most `largest`, and returns what 1 stands for.
pub fn round_into(rounded: &mut Vec<i8>, row: &[f32], largest: f32) -> f32 {
    let (least, most) = MinMax::new(row).dispatch();
    let step = most.max(-least).max(f32::EPSILON) / largest;
    rounded.extend(row.iter().map(|value| (value / step + ROUNDER).to_bits() as i8));
    step
}

/// Writes the row as bytes that span its range, and returns what a step stands for and the byte for 0.
#[inline(always)]
fn quantise(row: &[f32], bytes: &mut [u8]) -> (f32, u8) {
    let (least, most) = MinMax::new(row).dispatch();
    let least = least.min(0.0);
    let step = (most.max(f32::EPSILON) - least) / f32::from(u8::MAX);
    let zero = (-least / step).round() as u8;
    let per_step = step.recip();
    let offset = ROUNDER + f32::from(zero);
    let row = &row[..bytes.len()];
    for at in 0..bytes.len() {
        bytes[at] = (row[at] * per_step + offset).clamp(ROUNDER, ROUNDER + 255.0).to_bits() as u8;
    }
    (step, zero)
}

pub fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

pub fn softmax(row: &mut [f32]) {
    let (_, most) = MinMax::new(row).dispatch();
    row.iter_mut().for_each(|value| *value -= most);
    Exp {}.map_mut(row);
    let share = sum_in_lanes::<FLOAT_LANES>(row, |sum, value| sum + value).recip();
    row.iter_mut().for_each(|value| *value *= share);
}

/// In one order on every processor. A library's order follows the width of the registers, and rounding to bytes
/// magnifies the last bits until a key point's probability differs.
fn sum_in_lanes<const LANES: usize>(values: &[f32], fold: impl Fn(f32, f32) -> f32) -> f32 {
    let mut sums = [0.0; LANES];
    Cpu::detect().vectorised(
        #[inline(always)]
        || {
            let (chunks, rest) = values.as_chunks::<LANES>();
            for chunk in chunks {
                for lane in 0..LANES {
                    sums[lane] = fold(sums[lane], chunk[lane]);
                }
            }
            for (sum, value) in sums.iter_mut().zip(rest) {
                *sum = fold(*sum, *value);
            }
        },
    );
    let (first, further) = sums.split_at_mut(FLOAT_LANES);
    further.chunks(FLOAT_LANES).for_each(|terms| add(first, terms));
    first.iter().sum()
}

pub struct LayerNorm {
    pub weights: Vec<f32>,
    pub biases: Vec<f32>,
}

impl LayerNorm {
    pub fn apply(&self, rows: &mut [f32]) {
        let width = self.weights.len();
        for row in rows.chunks_mut(width) {
            let mean = sum_in_lanes::<NORM_LANES>(row, |sum, value| sum + value) / width as f32;
            let add_square = |sum, value: f32| (value - mean).mul_add(value - mean, sum);
            let variance = sum_in_lanes::<NORM_LANES>(row, add_square) / width as f32;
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
        const INPUTS: usize = 72;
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
