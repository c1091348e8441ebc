//! The parser's network: two bidirectional LSTM layers in bytes, and scorers for tags, heads and relations.
//! `training/student.py` defines it and writes its weights.

mod embedding;
mod lstm;
mod scorer;
mod tagger;
mod weights;

use std::ops::Range;
use std::sync::OnceLock;

use embedding::{Embedding, rank};
use lstm::Lstm;
use scorer::{Scorer, Scores};
pub use tagger::Tagger;

use super::{Relation, Tag, Word};
use crate::{Sections, Shape};
use learn::kernels::Cpu;

const WIDTH: usize = 64;
const HIDDEN: usize = 64;
const GATES: usize = 4 * HIDDEN;
const ACTIVATION_STEPS: i16 = 63;
const COMMON_WORDS: usize = 2048;
const SHAPES: usize = Shape::Other as usize + 1;

pub struct Parser {
    embedding: Embedding,
    lstm: Lstm,
    scorer: Scorer,
    /// The first products of the commonest words in each shape, kept once they have been met.
    common: Vec<[OnceLock<Box<Products>>; SHAPES]>,
}

type Products = [[i16; GATES]; 2];

impl Parser {
    pub fn read(file: &'static [u8]) -> Self {
        let file = &mut Sections::new(file);
        let tags = file.lines().into_iter().map(Tag::named).collect();
        let relations = file.lines().into_iter().map(Relation::named).collect();
        Self {
            embedding: Embedding::read(file),
            lstm: Lstm::read(file, 2),
            scorer: Scorer::read(file, tags, relations),
            common: vec![Default::default(); COMMON_WORDS],
        }
    }

    /// Sets the tag, head and relation of each word of these segments.
    pub(super) fn annotate(&self, cpu: Cpu, words: &mut [Word], segments: &[Range<usize>], space: &mut Workspace) {
        let Workspace { states, products, scores } = space;
        cpu.vectorised(
            #[inline(always)]
            || {
                products.iter_mut().for_each(Vec::clear);
                let mut rows = Vec::with_capacity(segments.len());
                for segment in segments {
                    let first = products[0].len() / GATES;
                    rows.push(first..first + segment.len());
                    for word in &words[segment.clone()] {
                        self.project(cpu, word, products);
                    }
                }
                let states = first_of(states, products[0].len() / GATES * 2 * HIDDEN, 0);
                self.lstm.apply(cpu, &rows, products, states);
                for (segment, rows) in segments.iter().zip(rows) {
                    let states = states.as_chunks::<{ 2 * HIDDEN }>().0[rows].as_flattened();
                    self.scorer.project(cpu, states, &mut products[0], scores);
                    self.scorer.annotate(&mut words[segment.clone()], segment.start, scores);
                }
            },
        );
    }

    /// Appends the word's first products for each direction.
    #[inline(always)]
    fn project(&self, cpu: Cpu, word: &Word, products: &mut [Vec<i16>; 2]) {
        let compute = || {
            let mut own = [[0; GATES]; 2];
            self.lstm.project(cpu, &self.embedding.embed(word), own.each_mut().map(|side| &mut side[..]));
            own
        };
        let own = match rank(word).and_then(|rank| self.common.get(rank)) {
            Some(shapes) => &**shapes[word.shape as usize].get_or_init(|| Box::new(compute())),
            None => &compute(),
        };
        products.iter_mut().zip(own).for_each(|(products, own)| products.extend_from_slice(own));
    }
}

/// Buffers that one document's segments share. Most are never cleared, since all that is read was written before.
pub struct Workspace {
    states: Vec<u8>,
    products: [Vec<i16>; 2],
    scores: Scores,
}

impl Workspace {
    pub fn with_capacity(words: usize, longest_segment: usize) -> Self {
        Self {
            states: Vec::with_capacity(words * 2 * HIDDEN),
            products: [(); 2].map(|()| Vec::with_capacity(words * GATES)),
            scores: Scores::with_capacity(longest_segment),
        }
    }
}

/// The start of a buffer, which grows if it must and keeps what it held.
#[inline(always)]
fn first_of<T: Copy>(buffer: &mut Vec<T>, length: usize, filler: T) -> &mut [T] {
    buffer.resize(length.max(buffer.len()), filler);
    &mut buffer[..length]
}

/// One instruction, where `f32::max` takes three for the sake of NaN.
#[inline(always)]
fn at_least(x: f32, floor: f32) -> f32 {
    if x > floor { x } else { floor }
}
