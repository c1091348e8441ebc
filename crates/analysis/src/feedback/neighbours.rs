//! How alike two essays are in what they talk about.

use learn::Term;
use text::{Document, idf};

/// An essay's words, weighted by their rarity, in order of fingerprint and of length 1.
pub struct Wording(Vec<(Term, f64)>);

impl Wording {
    pub fn new(document: &Document) -> Self {
        let mut words: Vec<_> = document.words().map(|word| (word.term, word.entry)).collect();
        words.sort_unstable();
        let same_words = words.chunk_by(|a, b| a.0 == b.0);
        let weighted: Vec<_> =
            same_words.map(|same| (same[0].0, (same.len() as f64).sqrt() * idf(same[0].1))).collect();
        let length = weighted.iter().map(|(_, weight)| weight * weight).sum::<f64>().sqrt().max(f64::EPSILON);
        Self(weighted.into_iter().map(|(term, weight)| (term, weight / length)).collect())
    }

    /// The cosine, from 0 to 1.
    pub fn similarity(&self, other: &Self) -> f64 {
        let theirs = |term: &Term| other.0.binary_search_by_key(term, |word| word.0).map_or(0.0, |at| other.0[at].1);
        self.0.iter().map(|(term, weight)| weight * theirs(term)).sum::<f64>().clamp(0.0, 1.0)
    }
}
