//! A network of the parser's layers that gives each word one label. `training/errors.py` defines it.

use learn::kernels::Cpu;

use super::embedding::input_of;
use super::lstm::Lstm;
use super::weights::{Scaled, read_array, read_scaled};
use super::{GATES, HIDDEN, WIDTH, first_of};
use crate::{Entry, Sections, Shape, Word};

const LAYERS: usize = 3;
const LABELS: usize = 256;
/// The last rows stand for the words without one of their own, by ending.
const ENDINGS: [&str; 5] = ["s", "ed", "ing", "ly", ""];

pub struct Tagger {
    words: &'static [[i8; WIDTH]],
    shapes: &'static [[i8; WIDTH]],
    lstm: Lstm,
    output: Scaled<LABELS>,
    bias: [f32; LABELS],
}

impl Tagger {
    pub fn read(file: &mut Sections) -> Self {
        let [words, shapes] = [(); 2].map(|()| file.signed().as_chunks().0);
        let lstm = Lstm::read(file, LAYERS);
        Self { words, shapes, lstm, output: read_scaled(file, 2 * HIDDEN), bias: read_array(file) }
    }

    /// Each word of a sentence whose likeliest label is not the first: its place, that label and its probability.
    pub fn label(&self, sentence: &[Word]) -> Vec<(usize, usize, f32)> {
        let cpu = Cpu::detect();
        let embeddings: Vec<u8> = sentence.iter().flat_map(|word| self.embed(word)).collect();
        let mut states = vec![0; sentence.len() * 2 * HIDDEN];
        let mut products = [(); 2].map(|()| vec![0; sentence.len() * GATES]);
        cpu.vectorised(
            #[inline(always)]
            || {
                self.lstm.project(cpu, &embeddings, products.each_mut().map(Vec::as_mut_slice));
                self.lstm.apply(cpu, std::slice::from_ref(&(0..sentence.len())), &mut products, &mut states);
                let products = first_of(&mut products[0], sentence.len() * LABELS, 0);
                self.output.matrix.multiply(cpu, &states, products);
                let mut labelled = Vec::new();
                for (at, products) in products.as_chunks::<LABELS>().0.iter().enumerate() {
                    let scores = std::array::from_fn(|n| f32::from(products[n]) * self.output.scales[n] + self.bias[n]);
                    labelled.extend(unusual(&scores).map(|(label, probability)| (at, label, probability)));
                }
                labelled
            },
        )
    }

    fn embed(&self, word: &Word) -> [u8; WIDTH] {
        input_of([&self.words[self.row(word)], &self.shapes[word.shape as usize]])
    }

    /// Mirrors `Vocabulary.id` in `training/errors.py`.
    fn row(&self, word: &Word) -> usize {
        let key = word.key();
        let entry = match key.as_str() {
            number if word.shape == Shape::Numeric && number != "1" => Entry::find("00"),
            "an" => Entry::find("a"),
            _ => key.entry,
        };
        let vocabulary = self.words.len() - ENDINGS.len();
        let by_ending = || vocabulary + ENDINGS.iter().take_while(|end| !key.as_str().ends_with(**end)).count();
        entry.map(Entry::rank).filter(|rank| *rank < vocabulary).unwrap_or_else(by_ending)
    }
}

#[inline(always)]
fn unusual(scores: &[f32; LABELS]) -> Option<(usize, f32)> {
    if !scores.iter().fold(false, |is_beaten, score| is_beaten | (*score > scores[0])) {
        return None;
    }
    let (label, best) = scores.iter().enumerate().max_by(|one, other| one.1.total_cmp(other.1))?;
    Some((label, scores.iter().map(|score| (score - best).exp()).sum::<f32>().recip()))
}
