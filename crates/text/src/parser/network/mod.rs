//! The parser's network: two bidirectional LSTM layers in bytes, and scorers for tags, heads and relations.
//! `training/student.py` defines it and writes its weights.

mod embedding;
mod lstm;
mod scorer;
mod tagger;
mod weights;

use std::borrow::Cow;

use embedding::{Embedding, Projection};
use lstm::{Direction, recur};
use scorer::{Scorer, Scores};
pub use tagger::Tagger;

use super::{Relation, Tag, Word};
use crate::Sections;
use learn::kernels::{Cpu, prefetch};

const WIDTH: usize = 64;
const HIDDEN: usize = 64;
const GATES: usize = 4 * HIDDEN;
const ACTIVATION_STEPS: i16 = 63;

pub struct Parser {
    embedding: Embedding,
    layers: [[Direction; 2]; 2],
    scorer: Scorer,
}

impl Parser {
    pub fn read(file: &'static [u8]) -> Self {
        let file = &mut Sections::new(file);
        let tags = file.lines().into_iter().map(Tag::named).collect();
        let relations = file.lines().into_iter().map(Relation::named).collect();
        Self {
            embedding: Embedding::read(file),
            layers: [WIDTH, 2 * HIDDEN].map(|inputs| [(); 2].map(|()| Direction::read(file, inputs))),
            scorer: Scorer::read(file, tags, relations),
        }
    }

    /// Sets the tag, head and relation of each word of a segment that starts at word `first` of its document.
    pub(super) fn annotate<'a>(&'a self, cpu: Cpu, words: &mut [Word], first: usize, space: &mut Workspace<'a>) {
        let Self { embedding, layers, scorer } = self;
        let Workspace { projections, states, products, scores } = space;
        projections.clear();
        projections.extend(words.iter().map(|word| embedding.project(cpu, &layers[0], word)));
        states.resize(words.len() * 2 * HIDDEN, 0);
        cpu.vectorised(
            #[inline(always)]
            || {
                recur(cpu, &layers[0], states, |side, at| {
                    projections
                        .get(if side == 0 { at + 1 } else { at.wrapping_sub(1) })
                        .inspect(|next| prefetch(&next[side]));
                    &projections[at][side]
                });
                for (direction, products) in layers[1].iter().zip(&mut *products) {
                    direction.input.matrix.multiply(cpu, states, first_of(products, words.len() * GATES, 0));
                }
                recur(cpu, &layers[1], states, |side, at| &products[side].as_chunks().0[at]);
                scorer.project(cpu, states, &mut products[0], scores);
                scorer.annotate(words, first, scores);
            },
        );
    }
}

/// Buffers that one document's segments share. Most are never cleared, since all that is read was written before.
pub struct Workspace<'a> {
    projections: Vec<Cow<'a, Projection>>,
    /// The last layer's output, for each word and direction.
    states: Vec<u8>,
    products: [Vec<i16>; 2],
    scores: Scores,
}

impl Workspace<'_> {
    pub fn with_capacity(words: usize) -> Self {
        Self {
            projections: Vec::with_capacity(words),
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
