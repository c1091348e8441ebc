//! From a word to the first layer's input products.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::lstm::Direction;
use super::{ACTIVATION_STEPS, GATES, WIDTH};
use crate::{Sections, Shape, Word};
use learn::kernels::{Cpu, ZERO};

const INPUT_STEPS: i16 = 21;
const COMMON_WORDS: usize = 4096;

/// A word's input products, in each direction.
pub type Projection = [[i16; GATES]; 2];

pub struct Embedding {
    known: &'static [[i8; WIDTH]],
    unknown: &'static [[i8; WIDTH]],
    affixes: &'static [[i8; WIDTH]],
    shapes: &'static [[i8; WIDTH]],
    /// For the commonest words, as they are usually typed and with a capital; each found when first needed.
    common: Vec<[OnceLock<Box<Projection>>; 2]>,
}

impl Embedding {
    pub fn read(file: &mut Sections) -> Self {
        let [known, unknown, affixes, shapes] = [(); 4].map(|()| file.signed().as_chunks().0);
        Self { known, unknown, affixes, shapes, common: vec![Default::default(); COMMON_WORDS] }
    }

    #[inline]
    pub fn project(&self, cpu: Cpu, layer: &[Direction; 2], word: &Word) -> Cow<'_, Projection> {
        let multiply = || {
            let input = self.embed(word);
            let mut both = [[0; GATES]; 2];
            layer
                .iter()
                .zip(&mut both)
                .for_each(|(direction, row)| direction.input.matrix.multiply_one(cpu, &input, row));
            both
        };
        let usual = if word.form.as_str().starts_with(char::is_alphabetic) { Shape::Lower } else { Shape::Other };
        let known = word.form.entry.filter(|_| word.key.is_none()).and_then(|entry| self.common.get(entry.rank()));
        match known.zip([usual, Shape::Capitalised].iter().position(|shape| *shape == word.shape)) {
            Some((known, shape)) => Cow::Borrowed(known[shape].get_or_init(|| Box::new(multiply()))),
            None => Cow::Owned(multiply()),
        }
    }

    fn embed(&self, word: &Word) -> [u8; WIDTH] {
        let key = word.key.as_deref().unwrap_or(&word.form);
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
