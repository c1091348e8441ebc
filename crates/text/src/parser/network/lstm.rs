//! Bidirectional LSTM layers, whose states are bytes.

use super::weights::{Scaled, read_array, read_scaled};
use super::{ACTIVATION_STEPS, GATES, HIDDEN, WIDTH, at_least, first_of};
use crate::Sections;
use learn::kernels::{Cpu, ZERO};

pub struct Lstm(Vec<[Direction; 2]>);

impl Lstm {
    pub fn read(file: &mut Sections, layers: usize) -> Self {
        let inputs = |layer| if layer == 0 { WIDTH } else { 2 * HIDDEN };
        Self((0..layers).map(|layer| [(); 2].map(|()| Direction::read(file, inputs(layer)))).collect())
    }

    /// Turns the embeddings of a sentence's words into the last layer's output, for each word and direction.
    #[inline(always)]
    pub fn apply(&self, cpu: Cpu, states: &mut Vec<u8>, products: &mut [Vec<i16>; 2]) {
        let length = states.len() / WIDTH;
        for layer in &self.0 {
            for (direction, products) in layer.iter().zip(&mut *products) {
                direction.input.matrix.multiply(cpu, states, first_of(products, length * GATES, 0));
            }
            states.resize(length * 2 * HIDDEN, 0);
            recur(cpu, layer, products.each_ref().map(|products| products.as_chunks().0), states.as_chunks_mut().0);
        }
    }
}

#[inline(always)]
fn recur(cpu: Cpu, layer: &[Direction; 2], inputs: [&[[i16; GATES]]; 2], states: &mut [[u8; HIDDEN]]) {
    let length = states.len() / 2;
    let mut cells = [(); 2].map(|()| Cell { memory: [0.0; HIDDEN], gates: [0.0; GATES], squashed: [0.0; HIDDEN] });
    let mut recurrent = [[0; GATES]; 2];
    // The directions take turns, so that the processor has the one to work on while it waits for the other.
    for step in 0..length {
        if step > 0 {
            for (side, previous) in [step - 1, length - step].into_iter().enumerate() {
                layer[side].recurrent.matrix.multiply_one(cpu, &states[2 * previous + side], &mut recurrent[side]);
            }
        }
        for (side, at) in [step, length - 1 - step].into_iter().enumerate() {
            layer[side].step(&inputs[side][at], &recurrent[side], &mut cells[side], &mut states[2 * at + side]);
        }
    }
}

struct Direction {
    input: Scaled<GATES>,
    recurrent: Scaled<GATES>,
    bias: [f32; GATES],
}

/// What a direction remembers from word to word, and room for one step's work.
#[repr(align(64))]
struct Cell {
    memory: [f32; HIDDEN],
    gates: [f32; GATES],
    squashed: [f32; HIDDEN],
}

impl Direction {
    fn read(file: &mut Sections, inputs: usize) -> Self {
        let mut read =
            Self { input: read_scaled(file, inputs), recurrent: read_scaled(file, HIDDEN), bias: read_array(file) };
        // sigmoid(x) = (tanh(x / 2) + 1) / 2, and the third gate alone is a plain tanh.
        for values in [&mut read.input.scales, &mut read.recurrent.scales, &mut read.bias] {
            values.iter_mut().enumerate().filter(|(i, _)| i / HIDDEN != 2).for_each(|(_, value)| *value *= 0.5);
        }
        read
    }

    /// Several short loops overlap better in the processor than one long one.
    #[inline(always)]
    fn step(&self, input: &[i16; GATES], recurrent: &[i16; GATES], cell: &mut Cell, state: &mut [u8; HIDDEN]) {
        let Cell { memory: cell, gates, squashed } = cell;
        for i in 0..GATES {
            let sum = f32::from(input[i]) * self.input.scales[i] + f32::from(recurrent[i]) * self.recurrent.scales[i];
            gates[i] = saturate(sum + self.bias[i]);
        }
        tanh(gates);
        let sigmoid = |gate: usize, i: usize| 0.5 * gates[gate * HIDDEN + i] + 0.5;
        for i in 0..HIDDEN {
            cell[i] = sigmoid(1, i) * cell[i] + sigmoid(0, i) * gates[2 * HIDDEN + i];
            squashed[i] = saturate(cell[i]);
        }
        tanh(squashed);
        for i in 0..HIDDEN {
            // Adding 2²³ leaves the rounded integer in the low bits, which vectorises where a cast does not.
            let level = sigmoid(3, i) * squashed[i] * f32::from(ACTIVATION_STEPS) + (8_388_608.0 + f32::from(ZERO));
            state[i] = level.to_bits() as u8;
        }
    }
}

#[inline(always)]
fn saturate(x: f32) -> f32 {
    const SATURATED: f32 = 3.6;
    at_least(if x < SATURATED { x } else { SATURATED }, -SATURATED)
}

/// A Padé approximant, within 0.002 of the true values once they have been through [`saturate`].
#[inline(always)]
fn tanh<const N: usize>(values: &mut [f32; N]) {
    for x in values {
        let square = *x * *x;
        *x = *x * (945.0 + square * (105.0 + square)) / (945.0 + square * (420.0 + 15.0 * square));
    }
}
