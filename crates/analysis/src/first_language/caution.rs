//! When a model keeps its answer to itself, and what it says in its place.

use serde::{Deserialize, Serialize};

use super::features::vocabulary::Vocabulary;

/// The share of named languages that are right, and of writers whose language is among the candidates.
pub const RELIABILITY: f64 = 0.9;
pub const FEWEST_WORDS: usize = 40;
/// Typicality is a mean over all words, and familiarity over the less common ones, which are about one in four.
const WORDS_PER_CONTENT_WORD: f32 = 4.0;

/// What held-out texts showed of the texts that a model can speak for, and of its probabilities.
#[derive(Serialize, Deserialize)]
pub struct Caution {
    /// Format 1 stored none.
    pub territory: Option<Territory>,
    /// The least probability of a candidate. Formats 1 and 2 stored none.
    pub least_candidate: Option<f64>,
}

#[derive(Serialize, Deserialize)]
pub struct Territory {
    pub vocabulary: Vocabulary,
    pub least_familiarity: f32,
}

/// The probabilities that an answer and a candidate need.
#[derive(Clone, Copy)]
pub struct Standard {
    pub precision: f64,
    pub least_candidate: Option<f64>,
}

impl Territory {
    /// A new prompt brings new words to a familiar kind of text, so a typical register makes up for them.
    pub fn holds(&self, familiarity: f32, typicality: f32) -> bool {
        familiarity + WORDS_PER_CONTENT_WORD * typicality.max(0.0) >= self.least_familiarity
    }
}

/// How many of the languages are candidates, given their probabilities from the greatest down.
pub fn count_candidates(ranked: &[f64], least: Option<f64>) -> usize {
    let count = match least {
        Some(least) => ranked.partition_point(|probability| *probability >= least),
        None => {
            (1..ranked.len()).find(|&count| ranked[..count].iter().sum::<f64>() >= RELIABILITY).unwrap_or(ranked.len())
        }
    };
    count.max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_likeliest_is_always_a_candidate_and_others_are_if_likely_enough() {
        for (least, count) in [(Some(0.7), 1), (Some(0.1), 2), (Some(0.0), 4), (None, 3)] {
            assert_eq!(count_candidates(&[0.6, 0.25, 0.09, 0.06], least), count, "{least:?}");
        }
    }
}
