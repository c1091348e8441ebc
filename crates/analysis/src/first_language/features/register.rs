//! Whether a text is of the kind that a model was trained on. It reads only the commonest words, so a new topic passes.

use serde::{Deserialize, Serialize};

use crate::subject::{Extract, FeatureSet};
use learn::Term;
use text::{Document, lexicon};

pub static REGISTER: FeatureSet = FeatureSet { name: "register", version: 1, extract: Extract::ByTheModel };

const COMMON_WORDS: usize = 300;
/// Imagined words of general English, mixed into a corpus so that a small one is not taken too literally.
const PRIOR_WORDS: f32 = 2000.0;

/// For each common word, how much likelier it is in the training text than in English at large, as a logarithm.
#[derive(Clone, Serialize, Deserialize)]
pub struct Register {
    words: Vec<(Term, f32)>,
    other: f32,
    #[serde(skip)]
    by_rank: std::sync::OnceLock<Vec<f32>>,
}

/// A text's words as their ranks in the lexicon, all rare ones alike.
pub fn ranks(document: &Document) -> Vec<u16> {
    document
        .words()
        .map(|word| word.entry.map_or(COMMON_WORDS, |entry| entry.rank().min(COMMON_WORDS)) as u16)
        .collect()
}

impl Register {
    pub fn new<'a>(texts: impl Iterator<Item = &'a [u16]>) -> Self {
        let mut counts = [0u64; COMMON_WORDS + 1];
        texts.flatten().for_each(|&rank| counts[usize::from(rank)] += 1);
        let total = counts.iter().sum::<u64>() as f32 + PRIOR_WORDS;
        let is_word = |entry: &lexicon::Entry| entry.text().contains(char::is_alphabetic);
        let common: Vec<_> =
            lexicon::commonest(COMMON_WORDS).filter(is_word).map(|entry| (entry, (-entry.surprisal()).exp())).collect();
        let ratio = |count: u64, share: f32| ((count as f32 / share + PRIOR_WORDS) / total).ln();
        Self {
            words: common
                .iter()
                .map(|&(entry, share)| (Term::of(entry.text()), ratio(counts[entry.rank()], share)))
                .collect(),
            other: ratio(counts[COMMON_WORDS], 1.0 - common.iter().map(|(_, share)| share).sum::<f32>()),
            by_rank: std::sync::OnceLock::new(),
        }
    }

    pub fn typicality(&self, ranks: &[u16]) -> f32 {
        // The file names the words, since a later lexicon may rank them otherwise.
        let by_rank = self.by_rank.get_or_init(|| {
            let ratio = |entry: lexicon::Entry| {
                self.words.iter().find(|word| word.0 == Term::of(entry.text())).map_or(0.0, |word| word.1)
            };
            lexicon::commonest(COMMON_WORDS).map(ratio).chain([self.other]).collect()
        });
        ranks.iter().map(|&rank| by_rank[usize::from(rank)]).sum::<f32>() / ranks.len().max(1) as f32
    }
}
