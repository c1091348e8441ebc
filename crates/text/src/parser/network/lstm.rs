//! Bidirectional LSTM layers, whose states are bytes.

use std::cmp::Reverse;
use std::ops::Range;

use super::weights::{Scaled, read_array, read_scaled};
use super::{ACTIVATION_STEPS, GATES, HIDDEN, WIDTH, at_least};
use crate::Sections;
use learn::kernels::{Cpu, ZERO};

type State = [u8; HIDDEN];

pub struct Lstm(Vec<[Direction; 2]>);

impl Lstm {
    pub fn read(file: &mut Sections, layers: usize) -> Self {
        let inputs = |layer| if layer == 0 { WIDTH } else { 2 * HIDDEN };
        Self((0..layers).map(|layer| [(); 2].map(|()| Direction::read(file, inputs(layer)))).collect())
    }

    /// Multiplies the embeddings of words with the first layer's weights.
    #[inline(always)]
    pub fn project(&self, cpu: Cpu, embeddings: &[u8], products: [&mut [i16]; 2]) {
        for (direction, products) in self.0[0].iter().zip(products) {
            direction.input.matrix.multiply(cpu, embeddings, products);
        }
    }

    /// From the `products` of [`Self::project`] to the last layer's `states`, for each word and direction.
    #[inline(always)]
    pub fn apply(&self, cpu: Cpu, sentences: &[Range<usize>], products: &mut [Vec<i16>; 2], states: &mut [u8]) {
        let mut sentences = sentences.to_vec();
        sentences.sort_by_key(|sentence| Reverse(sentence.len()));
        for (depth, layer) in self.0.iter().enumerate() {
            if depth > 0 {
                for (direction, products) in layer.iter().zip(&mut *products) {
                    direction.input.matrix.multiply(cpu, states, products);
                }
            }
            for (side, (direction, inputs)) in layer.iter().zip(&*products).enumerate() {
                direction.recur(cpu, side, &sentences, inputs.as_chunks().0, states.as_chunks_mut().0);
            }
        }
    }
}

struct Direction {
    input: Scaled<GATES>,
    recurrent: Scaled<GATES>,
    bias: [f32; GATES],
}

/// Room for one step's work.
#[repr(align(64))]
struct Cell {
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

    /// The sentences, of which the longest is first, take each step together and so share each load of weights.
    #[inline(always)]
    fn recur(&self, cpu: Cpu, side: usize, sentences: &[Range<usize>], inputs: &[[i16; GATES]], states: &mut [State]) {
        let mut cell = Cell { gates: [0.0; GATES], squashed: [0.0; HIDDEN] };
        let mut memories = vec![[0.0; HIDDEN]; sentences.len()];
        let mut latest = vec![[ZERO; HIDDEN]; sentences.len()];
        let mut recurrent = vec![[0; GATES]; sentences.len()];
        for step in 0..sentences.first().map_or(0, Range::len) {
            let unfinished = sentences.partition_point(|sentence| sentence.len() > step);
            if step > 0 {
                self.recurrent.matrix.multiply(cpu, latest[..unfinished].as_flattened(), recurrent.as_flattened_mut());
            }
            for (own, sentence) in sentences[..unfinished].iter().enumerate() {
                let word = if side == 0 { sentence.start + step } else { sentence.end - 1 - step };
                latest[own] = self.step(&inputs[word], &recurrent[own], &mut memories[own], &mut cell);
                states[2 * word + side] = latest[own];
            }
        }
    }

    /// Several short loops overlap better in the processor than one long one.
    #[inline(always)]
    fn step(
        &self,
        input: &[i16; GATES],
        recurrent: &[i16; GATES],
        memory: &mut [f32; HIDDEN],
        cell: &mut Cell,
    ) -> State {
        let Cell { gates, squashed } = cell;
        for i in 0..GATES {
            let sum = f32::from(input[i]) * self.input.scales[i] + f32::from(recurrent[i]) * self.recurrent.scales[i];
            gates[i] = saturate(sum + self.bias[i]);
        }
        tanh(gates);
        let sigmoid = |gate: usize, i: usize| 0.5 * gates[gate * HIDDEN + i] + 0.5;
        for i in 0..HIDDEN {
            memory[i] = sigmoid(1, i) * memory[i] + sigmoid(0, i) * gates[2 * HIDDEN + i];
            squashed[i] = saturate(memory[i]);
        }
        tanh(squashed);
        let mut state = [0; HIDDEN];
        for i in 0..HIDDEN {
            // Adding 2²³ leaves the rounded integer in the low bits, which vectorises where a cast does not.
            let level = sigmoid(3, i) * squashed[i] * f32::from(ACTIVATION_STEPS) + (8_388_608.0 + f32::from(ZERO));
            state[i] = level.to_bits() as u8;
        }
        state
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
