//! What a model's training texts were about: their less common words.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::subject::{Extract, FeatureSet};
use learn::{Term, TermTable};
use text::{Document, Entry};

pub static VOCABULARY: FeatureSet =
    FeatureSet { name: "training_vocabulary", version: 2, extract: Extract::ByTheModel };

/// Commoner words are the register's, and rarer ones mostly names.
const RANKS: std::ops::Range<usize> = 300..30_000;
const FEWEST_TEXTS: u32 = 3;
/// The share of general English that is mixed into the training text. It sets what an unseen word costs.
const GENERAL_SHARE: f32 = 0.2;
/// No single word may vouch for a text.
const GREATEST_RATIO: f32 = 3.0;

#[derive(Serialize, Deserialize)]
pub struct Vocabulary {
    /// How much likelier each is in the training text than in English at large, as a logarithm.
    words: Vec<(Term, f32)>,
    #[serde(skip)]
    ratios: OnceLock<TermTable<f32>>,
}

/// A text's less common words, each with its count.
pub struct ContentWords {
    counts: Vec<(Entry, u32)>,
    all_words: usize,
}

impl ContentWords {
    pub fn of(document: &Document) -> Self {
        let mut entries: Vec<_> =
            document.words().filter_map(|word| word.entry).filter(|entry| RANKS.contains(&entry.rank())).collect();
        entries.sort_unstable();
        let counts = entries.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32)).collect();
        Self { counts, all_words: document.words().count() }
    }

    fn mean(&self, ratio: impl Fn(Entry, u32) -> f32) -> f32 {
        let total: u32 = self.counts.iter().map(|(_, count)| count).sum();
        self.counts.iter().map(|&(entry, count)| count as f32 * ratio(entry, count)).sum::<f32>() / total.max(1) as f32
    }
}

#[derive(Clone, Copy, Default)]
struct Usage {
    texts: u32,
    count: u32,
}

impl Usage {
    fn ratio(self, entry: Entry, all_words: usize) -> f32 {
        let share = if self.texts < FEWEST_TEXTS { 0.0 } else { self.count as f32 / all_words as f32 };
        ((1.0 - GENERAL_SHARE) * share * entry.surprisal().exp() + GENERAL_SHARE).ln().min(GREATEST_RATIO)
    }
}

impl Vocabulary {
    /// It comes with each text's familiarity among the others.
    pub fn new(texts: &[&ContentWords]) -> (Self, Vec<f32>) {
        let mut usages = vec![Usage::default(); RANKS.end];
        let mut known = Vec::new();
        for &(entry, count) in texts.iter().flat_map(|text| &text.counts) {
            let usage = &mut usages[entry.rank()];
            *usage = Usage { texts: usage.texts + 1, count: usage.count + count };
            known.extend((usage.texts == FEWEST_TEXTS).then_some(entry));
        }
        known.sort_unstable();
        let all_words: usize = texts.iter().map(|text| text.all_words).sum();
        let among_others = |text: &&ContentWords| {
            text.mean(|entry, count| {
                let usage = usages[entry.rank()];
                Usage { texts: usage.texts - 1, count: usage.count - count }.ratio(entry, all_words - text.all_words)
            })
        };
        let word = |&entry: &Entry| (Term::of(entry.text()), usages[entry.rank()].ratio(entry, all_words));
        (
            Self { words: known.iter().map(word).collect(), ratios: OnceLock::new() },
            texts.iter().map(among_others).collect(),
        )
    }

    /// The mean of its words' ratios: above 0, it is more like the training texts than like English at large.
    pub fn familiarity(&self, text: &ContentWords) -> f32 {
        let ratios = self.ratios.get_or_init(|| TermTable::new(self.words.iter().copied()));
        text.mean(|entry, _| ratios.get(Term::of(entry.text())).unwrap_or(GENERAL_SHARE.ln()))
    }
}
