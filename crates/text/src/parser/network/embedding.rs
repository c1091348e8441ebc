//! From a word to the first layer's input.

use super::{ACTIVATION_STEPS, WIDTH};
use crate::{Entry, Sections, Word};
use learn::kernels::ZERO;

const INPUT_STEPS: i16 = 21;

pub struct Embedding {
    known: &'static [[i8; WIDTH]],
    unknown: &'static [[i8; WIDTH]],
    affixes: &'static [[i8; WIDTH]],
    shapes: &'static [[i8; WIDTH]],
}

impl Embedding {
    pub fn read(file: &mut Sections) -> Self {
        let [known, unknown, affixes, shapes] = [(); 4].map(|()| file.signed().as_chunks().0);
        Self { known, unknown, affixes, shapes }
    }

    #[inline(always)]
    pub fn embed(&self, word: &Word) -> [u8; WIDTH] {
        let shape = &self.shapes[word.shape as usize];
        if let Some(vector) = rank(word).and_then(|rank| self.known.get(rank)) {
            return input_of([shape, vector]);
        }
        let [a, b, c, d] = affixes(word.key().as_str()).map(|hash| &self.affixes[hash as usize % self.affixes.len()]);
        input_of([shape, &self.unknown[0], a, b, c, d])
    }
}

#[inline(always)]
pub fn rank(word: &Word) -> Option<usize> {
    word.key().entry.map(Entry::rank)
}

/// The sum of the vectors, clipped, in the steps of a state.
#[inline(always)]
pub fn input_of<const N: usize>(vectors: [&[i8; WIDTH]; N]) -> [u8; WIDTH] {
    let mut input = [0; WIDTH];
    for (at, input) in input.iter_mut().enumerate() {
        let sum: i16 = vectors.iter().map(|vector| i16::from(vector[at])).sum();
        *input = (sum.clamp(-INPUT_STEPS, INPUT_STEPS) * (ACTIVATION_STEPS / INPUT_STEPS) + i16::from(ZERO)) as u8;
    }
    input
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
