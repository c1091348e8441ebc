//! How sure the tagger must be before a writer is told. Amounts are in log odds.

use super::ErrorKind;

/// A label that is less likely than this is not considered.
pub const LEAST_PROBABILITY: f32 = 0.5;
const LEAST_ODDS: f32 = 0.75;
/// The share of words that are suspect in a learner's text, and for how many words of evidence that counts.
const USUAL_SHARE: f32 = 0.025;
const USUAL_WORDS: f32 = 100.0;
const WEIGHT_OF_SHARE: f32 = 2.0;
const MOST_GAIN: f32 = 0.3;

/// What the rest of a text says of each suspicion: where little else is wrong, an odd wording is more likely meant.
pub struct Standard(f32);

impl Standard {
    pub fn of(suspicions: usize, words: usize) -> Self {
        let share = (suspicions as f32 + USUAL_SHARE * USUAL_WORDS) / (words as f32 + USUAL_WORDS);
        Self(LEAST_ODDS - (WEIGHT_OF_SHARE * (share / USUAL_SHARE).ln()).min(MOST_GAIN))
    }

    pub fn is_met(&self, kind: ErrorKind, probability: f32) -> bool {
        (probability / (1.0 - probability)).ln() >= self.0 + caution(kind)
    }
}

/// Examiners agree with the tagger less often on some kinds.
fn caution(kind: ErrorKind) -> f32 {
    match kind {
        ErrorKind::WordForm | ErrorKind::RunOn => 0.9,
        ErrorKind::Preposition => 0.6,
        ErrorKind::MissingWord => 0.3,
        ErrorKind::NounNumber => -0.2,
        ErrorKind::ConfusedWord => -0.3,
        ErrorKind::Agreement => -0.5,
        _ => 0.0,
    }
}
