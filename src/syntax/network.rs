//! The parser's network: two bidirectional LSTM layers in bytes, and scorers for tags, heads and relations.
//! `training/student.py` defines it and writes its weights.

use std::sync::{LazyLock, OnceLock};

use super::{Relation, Tag, Word, tree};
use crate::kernel::{Cpu, Matrix, ZERO};
use crate::lexicon::Sections;
use crate::text::Shape;

const WIDTH: usize = 64;
const HIDDEN: usize = 64;
const GATES: usize = 4 * HIDDEN;
const TAGS: usize = 64;
const ARC: usize = 48;
const RELATION: usize = 48;
const RELATIONS: usize = 48;
const OUTPUTS: usize = TAGS + 2 * ARC + 2 * RELATION;
const REACH: usize = 16;
const INPUT_STEPS: i16 = 21;
const ACTIVATION_STEPS: i16 = 63;
const COMMON_WORDS: usize = 4096;
const LANES: usize = 16;

/// Buffers that one document's segments share.
#[derive(Default)]
pub struct Workspace {
    /// The last layer's output, for each word and direction.
    states: Vec<u8>,
    products: [Vec<i16>; 2],
    projected: Vec<[f32; OUTPUTS]>,
    offers: Vec<[[f32; LANES]; ARC]>,
    arcs: Vec<f32>,
    heads: Vec<usize>,
}

/// Sets the tag, head and relation of each word of a segment that starts at word `first` of its document.
pub fn parse(cpu: Cpu, words: &mut [Word], first: usize, space: &mut Workspace) {
    let network = &*NETWORK;
    cpu.vectorised(
        #[inline(always)]
        || {
            network.read_words(cpu, words, &mut space.products);
            recur(cpu, &network.layers[0], space);
            for (direction, products) in network.layers[1].iter().zip(&mut space.products) {
                direction.input.matrix.multiply(cpu, &space.states, products);
            }
            recur(cpu, &network.layers[1], space);
            network.project(cpu, words.len(), space);
            let stride = network.score_arcs(space);
            tree::best_heads(&space.arcs, stride, &mut space.heads);
            for (at, word) in words.iter_mut().enumerate() {
                let head = space.heads[at];
                word.tag = network.tags[tree::argmax(&space.projected[at][..TAGS])];
                word.head = first + head;
                word.relation = if head == at { Relation::Root } else { network.label(&space.projected, at, head) };
            }
        },
    );
}

struct Network {
    tags: Vec<Tag>,
    relations: Vec<Relation>,
    known: &'static [[i8; WIDTH]],
    unknown: &'static [[i8; WIDTH]],
    affixes: &'static [[i8; WIDTH]],
    shapes: &'static [[i8; WIDTH]],
    layers: [[Direction; 2]; 2],
    /// The first layer's input products for the commonest words in lower case, which never change.
    common: Vec<OnceLock<[[i16; GATES]; 2]>>,
    projection: Scaled<OUTPUTS>,
    projection_bias: [f32; OUTPUTS],
    distance: [f32; 2 * REACH + 1],
    leftward: [f32; RELATION],
    relation_weights: Vec<[f32; RELATIONS]>,
    relation_bias: [f32; RELATIONS],
}

struct Direction {
    input: Scaled<GATES>,
    recurrent: Scaled<GATES>,
    bias: [f32; GATES],
}

struct Scaled<const N: usize> {
    matrix: Matrix,
    scales: [f32; N],
}

impl Network {
    /// The first layer's input products, in each direction.
    #[inline(always)]
    fn read_words(&self, cpu: Cpu, words: &[Word], products: &mut [Vec<i16>; 2]) {
        products.iter_mut().for_each(Vec::clear);
        for word in words {
            let multiply = || {
                let (input, mut both) = (self.embed(word), [[0; GATES]; 2]);
                self.layers[0]
                    .iter()
                    .zip(&mut both)
                    .for_each(|(direction, row)| direction.input.matrix.multiply(cpu, &input, row));
                both
            };
            let is_plain = word.key.is_none()
                && word.shape
                    == if word.form.as_str().starts_with(char::is_alphabetic) { Shape::Lower } else { Shape::Other };
            let both = match word.form.entry.filter(|_| is_plain).and_then(|entry| self.common.get(entry.rank())) {
                Some(known) => known.get_or_init(multiply),
                None => &multiply(),
            };
            products.iter_mut().zip(both).for_each(|(products, row)| products.extend_from_slice(row));
        }
    }

    #[inline(always)]
    fn embed(&self, word: &Word) -> [u8; WIDTH] {
        let key = word.key.as_ref().unwrap_or(&word.form);
        let mut sum = self.shapes[word.shape as usize].map(i16::from);
        let mut add =
            |vector: &[i8; WIDTH]| sum.iter_mut().zip(vector).for_each(|(sum, &value)| *sum += i16::from(value));
        if let Some(vector) = key.entry.and_then(|entry| self.known.get(entry.rank())) {
            add(vector);
        } else {
            add(&self.unknown[0]);
            affixes(key.as_str()).into_iter().for_each(|hash| add(&self.affixes[hash as usize % self.affixes.len()]));
        }
        let mut input = [0; WIDTH];
        for (input, sum) in input.iter_mut().zip(sum) {
            *input = (sum.clamp(-INPUT_STEPS, INPUT_STEPS) * (ACTIVATION_STEPS / INPUT_STEPS) + i16::from(ZERO)) as u8;
        }
        input
    }

    #[inline(always)]
    fn project(&self, cpu: Cpu, length: usize, space: &mut Workspace) {
        let products = &mut space.products[0];
        products.resize(length * OUTPUTS, 0);
        self.projection.matrix.multiply(cpu, &space.states, products);
        space.projected.resize(length, [0.0; OUTPUTS]);
        for (values, products) in space.projected.iter_mut().zip(products.as_chunks::<OUTPUTS>().0) {
            for i in 0..OUTPUTS {
                values[i] = f32::from(products[i]) * self.projection.scales[i] + self.projection_bias[i];
            }
        }
    }

    /// Fills `space.arcs` with a row of head scores for each word, and returns the rows' length.
    #[inline(always)]
    fn score_arcs(&self, space: &mut Workspace) -> usize {
        let length = space.projected.len();
        let stride = length.next_multiple_of(LANES);
        space.offers.resize(stride / LANES, [[0.0; LANES]; ARC]);
        for (head, values) in space.projected.iter().enumerate() {
            for (lanes, &value) in space.offers[head / LANES].iter_mut().zip(&values[TAGS + ARC..]) {
                lanes[head % LANES] = value;
            }
        }
        space.arcs.resize(length * stride, 0.0);
        for (child, (row, values)) in space.arcs.chunks_exact_mut(stride).zip(&space.projected).enumerate() {
            for (scores, offers) in row.as_chunks_mut::<LANES>().0.iter_mut().zip(&space.offers) {
                *scores = weighted_sum(&values[TAGS..TAGS + ARC], offers, [0.0; LANES]);
            }
            for (head, score) in row[..length].iter_mut().enumerate() {
                *score += self.distance[(head + REACH).saturating_sub(child).min(2 * REACH)];
            }
        }
        stride
    }

    #[inline(always)]
    fn label(&self, projected: &[[f32; OUTPUTS]], child: usize, head: usize) -> Relation {
        let side = if child > head { 1.0 } else { -1.0 };
        let mut hidden = [0.0; RELATION];
        for (i, hidden) in hidden.iter_mut().enumerate() {
            let sum = projected[child][OUTPUTS - 2 * RELATION + i] + projected[head][OUTPUTS - RELATION + i];
            *hidden = at_least(sum + side * self.leftward[i], 0.0);
        }
        match self.relations[tree::argmax(&weighted_sum(&hidden, &self.relation_weights, self.relation_bias))] {
            Relation::Root => Relation::Parataxis,
            relation => relation,
        }
    }
}

#[inline(always)]
fn weighted_sum<const N: usize>(weights: &[f32], rows: &[[f32; N]], mut sums: [f32; N]) -> [f32; N] {
    for (weight, row) in weights.iter().zip(rows) {
        for i in 0..N {
            sums[i] += weight * row[i];
        }
    }
    sums
}

/// One bidirectional layer, from its input products to `space.states`.
#[inline(always)]
fn recur(cpu: Cpu, layer: &[Direction; 2], space: &mut Workspace) {
    let length = space.products[0].len() / GATES;
    space.states.resize(length * 2 * HIDDEN, 0);
    for (side, (direction, products)) in layer.iter().zip(&space.products).enumerate() {
        let (mut state, mut cell, mut recurrent) = ([ZERO; HIDDEN], [0.0; HIDDEN], [0; GATES]);
        for step in 0..length {
            let at = if side == 0 { step } else { length - 1 - step };
            if step > 0 {
                direction.recurrent.matrix.multiply(cpu, &state, &mut recurrent);
            }
            direction.step(&products.as_chunks().0[at], &recurrent, &mut cell, &mut state);
            space.states.as_chunks_mut().0[2 * at + side] = state;
        }
    }
}

impl Direction {
    #[inline(always)]
    fn step(&self, input: &[i16; GATES], recurrent: &[i16; GATES], cell: &mut [f32; HIDDEN], state: &mut [u8; HIDDEN]) {
        let mut gates = [0.0; GATES];
        for i in 0..GATES {
            let sum = f32::from(input[i]) * self.input.scales[i] + f32::from(recurrent[i]) * self.recurrent.scales[i];
            gates[i] = tanh(sum + self.bias[i]);
        }
        for i in 0..HIDDEN {
            let sigmoid = |gate: usize| 0.5 * gates[gate * HIDDEN + i] + 0.5;
            cell[i] = sigmoid(1) * cell[i] + sigmoid(0) * gates[2 * HIDDEN + i];
            // Adding 2²³ leaves the rounded integer in the low bits, which vectorises where a cast does not.
            let level = sigmoid(3) * tanh(cell[i]) * f32::from(ACTIVATION_STEPS) + (8_388_608.0 + f32::from(ZERO));
            state[i] = level.to_bits() as u8;
        }
    }
}

/// A Padé approximant, within 0.002 of the true value.
#[inline(always)]
fn tanh(x: f32) -> f32 {
    const SATURATED: f32 = 3.6;
    let x = at_least(if x < SATURATED { x } else { SATURATED }, -SATURATED);
    let square = x * x;
    x * (945.0 + square * (105.0 + square)) / (945.0 + square * (420.0 + 15.0 * square))
}

/// One instruction, where `f32::max` takes three for the sake of NaN.
#[inline(always)]
fn at_least(x: f32, floor: f32) -> f32 {
    if x > floor { x } else { floor }
}

/// Mirrors `affixes` in `training/student.py`.
fn affixes(key: &str) -> [u32; 4] {
    let last = |count: usize| &key[key.char_indices().nth_back(count - 1).map_or(0, |(at, _)| at)..];
    let first = &key[..key.char_indices().nth(2).map_or(key.len(), |(at, _)| at)];
    [(b'3', last(3)), (b'2', last(2)), (b'1', last(1)), (b'p', first)].map(|(kind, letters)| {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(&[kind]);
        hasher.update(letters.as_bytes());
        hasher.finalize()
    })
}

static NETWORK: LazyLock<Network> = LazyLock::new(|| {
    static BYTES: &[u8] = include_bytes!("../../models/parser.bin");
    let file = &mut Sections::new(BYTES);
    Network {
        tags: file.lines().into_iter().map(Tag::named).collect(),
        relations: file.lines().into_iter().map(Relation::named).collect(),
        known: file.signed().as_chunks().0,
        unknown: file.signed().as_chunks().0,
        affixes: file.signed().as_chunks().0,
        shapes: file.signed().as_chunks().0,
        layers: [WIDTH, 2 * HIDDEN].map(|inputs| [(); 2].map(|()| read_direction(file, inputs))),
        common: vec![OnceLock::new(); COMMON_WORDS],
        projection: read_scaled(file, 2 * HIDDEN),
        projection_bias: read_array(file),
        distance: read_array(file),
        leftward: read_array(file),
        relation_weights: file.floats().as_chunks().0.to_vec(),
        relation_bias: read_array(file),
    }
});

fn read_direction(file: &mut Sections, inputs: usize) -> Direction {
    let mut read =
        Direction { input: read_scaled(file, inputs), recurrent: read_scaled(file, HIDDEN), bias: read_array(file) };
    // sigmoid(x) = (tanh(x / 2) + 1) / 2, and the third gate alone is a plain tanh.
    for values in [&mut read.input.scales, &mut read.recurrent.scales, &mut read.bias] {
        values.iter_mut().enumerate().filter(|(i, _)| i / HIDDEN != 2).for_each(|(_, value)| *value *= 0.5);
    }
    read
}

fn read_scaled<const N: usize>(file: &mut Sections, inputs: usize) -> Scaled<N> {
    Scaled { matrix: Matrix::new(file.signed(), inputs), scales: read_array(file) }
}

fn read_array<const N: usize>(file: &mut Sections) -> [f32; N] {
    file.floats().try_into().expect("the weights fit the network")
}
