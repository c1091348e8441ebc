//! The parser's network: two bidirectional LSTM layers in bytes, and scorers for tags, heads and relations.
//! `training/student.py` defines it and writes its weights.

mod embedding;
mod lstm;
mod scorer;
mod tagger;
mod weights;

use embedding::Embedding;
use lstm::Lstm;
use scorer::{Scorer, Scores};
pub use tagger::Tagger;

use super::{Relation, Tag, Word};
use crate::Sections;
use learn::kernels::Cpu;

const WIDTH: usize = 64;
const HIDDEN: usize = 64;
const GATES: usize = 4 * HIDDEN;
const ACTIVATION_STEPS: i16 = 63;

pub struct Parser {
    embedding: Embedding,
    lstm: Lstm,
    scorer: Scorer,
}

impl Parser {
    pub fn read(file: &'static [u8]) -> Self {
        let file = &mut Sections::new(file);
        let tags = file.lines().into_iter().map(Tag::named).collect();
        let relations = file.lines().into_iter().map(Relation::named).collect();
        Self {
            embedding: Embedding::read(file),
            lstm: Lstm::read(file, 2),
            scorer: Scorer::read(file, tags, relations),
        }
    }

    /// Sets the tag, head and relation of each word of a segment that starts at word `first` of its document.
    pub(super) fn annotate(&self, cpu: Cpu, words: &mut [Word], first: usize, space: &mut Workspace) {
        let Self { embedding, lstm, scorer } = self;
        let Workspace { states, products, scores } = space;
        states.resize(words.len() * WIDTH, 0);
        cpu.vectorised(
            #[inline(always)]
            || {
                for (input, word) in states.as_chunks_mut().0.iter_mut().zip(&*words) {
                    *input = embedding.embed(word);
                }
                lstm.apply(cpu, states, products);
                scorer.project(cpu, states, &mut products[0], scores);
                scorer.annotate(words, first, scores);
            },
        );
    }
}

/// Buffers that one document's segments share. Most are never cleared, since all that is read was written before.
pub struct Workspace {
    states: Vec<u8>,
    products: [Vec<i16>; 2],
    scores: Scores,
}

impl Workspace {
    pub fn with_capacity(words: usize) -> Self {
        Self {
            states: Vec::with_capacity(words * 2 * HIDDEN),
            products: [(); 2].map(|()| Vec::with_capacity(words * GATES)),
            scores: Scores::with_capacity(words),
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
