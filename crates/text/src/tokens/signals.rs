//! Whether a text is English prose at all: its vocabulary and its word order.

use super::{Document, Kind};
use crate::Fluency;

pub struct Signals {
    pub words: usize,
    /// The share of the letters that stand in English words.
    pub english: f64,
    /// How naturally neighbouring words follow each other: about 0.5 for prose, below 0 for shuffled words.
    pub fluency: f64,
}

impl Signals {
    /// In a shorter text the measures are unsteady, and fluency is mostly chance.
    pub const FEWEST_WORDS: usize = 20;
    pub const LEAST_ENGLISH: f64 = 0.5;

    pub fn new(document: &Document, fluency: &Fluency) -> Self {
        let tokens = &document.tokens;
        let mut letters = 0;
        let mut english_letters = 0;
        for token in tokens.iter().filter(|token| token.kind == Kind::Word) {
            let word = document.folded(token);
            letters += word.len();
            english_letters += word.len()
                * usize::from(token.entry.is_some_and(|entry| entry.is_spelled_right()) || is_contraction(word));
        }
        let associations = tokens.windows(2).map(|pair| f64::from(fluency.association(pair[0].entry, pair[1].entry)));
        Self {
            words: document.words().count(),
            english: english_letters as f64 / letters.max(1) as f64,
            fluency: associations.sum::<f64>() / (tokens.len().max(2) - 1) as f64,
        }
    }
}

fn is_contraction(word: &str) -> bool {
    ["n't", "'s", "'re", "'ve", "'ll", "'m", "'d"].iter().any(|ending| word.ends_with(ending))
}
