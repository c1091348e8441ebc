//! Whether a text is English prose at all: its vocabulary, its word order and its repetitions.

use foldhash::{HashSet, HashSetExt};

use super::{Document, Kind};
use crate::Fluency;
use learn::Term;

/// A phrase of this many words that comes again was pasted, not rephrased.
const REPEATED_PHRASE: usize = 7;

pub struct Signals {
    pub words: usize,
    /// The share of the letters that stand in English words.
    pub english: f64,
    /// How naturally neighbouring words follow each other: about 0.5 for prose, below 0 for shuffled words.
    pub fluency: f64,
    /// The share of the words in phrases that came before.
    pub repeated: f64,
    /// For each token, whether it is in such a phrase.
    pub is_repeat: Vec<bool>,
}

impl Signals {
    /// In a shorter text the measures are unsteady, and fluency is mostly chance.
    pub const FEWEST_WORDS: usize = 20;
    pub const LEAST_ENGLISH: f64 = 0.5;
    pub const MOST_REPEATED: f64 = 0.3;

    pub fn new(document: &Document, fluency: &Fluency) -> Self {
        let tokens = &document.tokens;
        let words: Vec<_> = (0..tokens.len()).filter(|&token| tokens[token].kind.is_word()).collect();
        let mut seen = HashSet::with_capacity(words.len());
        let mut is_repeat = vec![false; tokens.len()];
        for phrase in words.windows(REPEATED_PHRASE) {
            if !seen.insert(phrase.iter().map(|&token| tokens[token].term).collect::<Term>()) {
                is_repeat[phrase[0]..=phrase[REPEATED_PHRASE - 1]].fill(true);
            }
        }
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
            words: words.len(),
            english: english_letters as f64 / letters.max(1) as f64,
            fluency: associations.sum::<f64>() / (tokens.len().max(2) - 1) as f64,
            repeated: words.iter().filter(|&&token| is_repeat[token]).count() as f64 / words.len().max(1) as f64,
            is_repeat,
        }
    }
}

fn is_contraction(word: &str) -> bool {
    ["n't", "'s", "'re", "'ve", "'ll", "'m", "'d"].iter().any(|ending| word.ends_with(ending))
}
