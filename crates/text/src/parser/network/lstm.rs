//! Bidirectional LSTM layers, all in whole numbers: states are bytes, and gates have sixteen bits.

use super::weights::{Scaled, read_array, read_scaled};
use super::{ACTIVATION_STEPS, GATES, HIDDEN, WIDTH, first_of};
use crate::Sections;
use learn::kernels::{Cpu, Matrix, ZERO};

/// What stands for 1 in the argument of [`tanh`], and in its value.
const ARGUMENT_ONE: f32 = 256.0;
const TANH_ONE: i16 = 2048;
/// A polynomial in the argument's distance from 2, fitted between 0 and 4.
const TANH_TERMS: [i16; 7] = [23297, -5286, -12748, 7458, -2064, 521, 1972];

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
    let mut cells = [(); 2].map(|()| Cell { gates: [0; GATES], memory: [0; HIDDEN], squashed: [0; HIDDEN] });
    // The directions take turns, so that the processor has the one to work on while it waits for the other.
    for step in 0..length {
        if step > 0 {
            for (side, previous) in [step - 1, length - step].into_iter().enumerate() {
                layer[side].recurrent.matrix.multiply_one(cpu, &states[2 * previous + side], &mut cells[side].gates);
            }
        }
        for (side, at) in [step, length - 1 - step].into_iter().enumerate() {
            layer[side].step(&inputs[side][at], &mut cells[side], &mut states[2 * at + side]);
        }
    }
}

/// What a direction remembers from word to word, and room for one step's work.
#[repr(align(64))]
struct Cell {
    /// The recurrent products, until a step turns them into gates.
    gates: [i16; GATES],
    /// In half of [`TANH_ONE`].
    memory: [i16; HIDDEN],
    squashed: [i16; HIDDEN],
}

struct Direction {
    input: Weights,
    recurrent: Weights,
    bias: [i16; GATES],
}

struct Weights {
    matrix: Matrix,
    /// For [`high_product`].
    scales: [i16; GATES],
}

impl Direction {
    fn read(file: &mut Sections, inputs: usize) -> Self {
        let weights = |Scaled { matrix, scales }| Weights { matrix, scales: arguments(scales, 65536.0) };
        let (input, recurrent) = (weights(read_scaled(file, inputs)), weights(read_scaled(file, HIDDEN)));
        // Each of the two products is rounded down.
        Self { input, recurrent, bias: arguments(read_array(file), 1.0).map(|bias| bias + 1) }
    }

    /// Several short loops overlap better in the processor than one long one.
    #[inline(always)]
    fn step(&self, input: &[i16; GATES], cell: &mut Cell, state: &mut [u8; HIDDEN]) {
        let Cell { gates, memory, squashed } = cell;
        // If the compiler sees the terms, it proves that no sum wraps, and then works in lanes twice as wide.
        let terms = *std::hint::black_box(&TANH_TERMS);
        for i in 0..GATES {
            let of_input = high_product(input[i], self.input.scales[i]);
            let of_state = high_product(gates[i], self.recurrent.scales[i]);
            gates[i] = tanh(terms, of_input.saturating_add(of_state).saturating_add(self.bias[i]));
        }
        // In 2¹⁵ths.
        let sigmoid = |gate: usize, i: usize| gates[gate * HIDDEN + i].wrapping_add(TANH_ONE) << 3;
        for i in 0..HIDDEN {
            let half_kept = high_product(sigmoid(1, i), memory[i]);
            let added = high_product(sigmoid(0, i), gates[2 * HIDDEN + i]).wrapping_add(1);
            memory[i] = half_kept.saturating_add(half_kept).saturating_add(added);
            squashed[i] = tanh(terms, memory[i] >> 2);
        }
        const HALF_STEP: i16 = TANH_ONE / 4 / ACTIVATION_STEPS;
        for i in 0..HIDDEN {
            let output = high_product(sigmoid(3, i), squashed[i]).wrapping_add(HALF_STEP);
            state[i] = high_product(output, ACTIVATION_STEPS * 64).wrapping_add(ZERO.into()) as u8;
        }
    }
}

/// A number for each gate, in the steps of the argument of [`tanh`] and times `factor`.
fn arguments(values: [f32; GATES], factor: f32) -> [i16; GATES] {
    std::array::from_fn(|i| {
        // sigmoid(x) = (tanh(x / 2) + 1) / 2, and the third gate alone is a plain tanh.
        let value = values[i] * if i / HIDDEN == 2 { 1.0 } else { 0.5 };
        i16::try_from((value * ARGUMENT_ONE * factor).round() as i32).expect("no gate's sum can pass 64")
    })
}

/// The product over 2¹⁶, which is one vector instruction.
#[inline(always)]
fn high_product(first: i16, second: i16) -> i16 {
    (i32::from(first).wrapping_mul(second.into()) >> 16) as i16
}

#[inline(always)]
fn tanh(terms: [i16; 7], x: i16) -> i16 {
    const FOUR: u16 = 4 * ARGUMENT_ONE as u16;
    let distance = (x.unsigned_abs().min(FOUR - 1).wrapping_sub(FOUR / 2) << 6) as i16;
    let [mut sum, rest @ ..] = terms;
    for term in rest {
        sum = high_product(sum, distance).wrapping_add(term);
    }
    let size = sum.min(TANH_ONE - 1);
    if x < 0 { size.wrapping_neg() } else { size }
}

#[cfg(test)]
#[test]
fn tanh_is_near_the_true_one_for_every_argument() {
    for x in i16::MIN..=i16::MAX {
        let found = tanh(TANH_TERMS, x);
        let error = f32::from(found) / f32::from(TANH_ONE) - (f32::from(x) / ARGUMENT_ONE).tanh();
        assert!(error.abs() < 0.004 && found.abs() < TANH_ONE, "at {x}");
    }
}
