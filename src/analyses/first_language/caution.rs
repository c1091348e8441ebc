//! When a model keeps its answer to itself.

use serde::{Deserialize, Serialize};

use super::Abstention;
use crate::features::vocabulary::{ContentWords, Vocabulary};
use crate::language::Document;
use crate::learn::softmax;

const LEAST_PROBABILITY: f64 = 0.3;
const LEAST_LEAD: f64 = 0.1;

/// How clearly the likeliest language stands out.
#[derive(Clone, Copy)]
pub struct Confidence {
    pub probability: f64,
    /// Over the next language.
    pub lead: f64,
    /// Over the average language, in log-odds. It stays high when two related languages share the probability.
    pub strength: f32,
}

impl Confidence {
    pub fn new(margins: &[f32], sharpness: f32) -> Self {
        let mut probabilities = softmax(margins, sharpness);
        probabilities.sort_by(|a, b| b.total_cmp(a));
        let top = margins.iter().copied().fold(f32::MIN, f32::max);
        let mean = margins.iter().sum::<f32>() / margins.len() as f32;
        Self {
            probability: probabilities[0],
            lead: probabilities[0] - probabilities[1],
            strength: sharpness * (top - mean),
        }
    }
}

/// The confidence that an answer needs. The default is that of files that hold none.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Caution {
    /// The least probability, which is calibrated.
    pub precision: f64,
    pub least_strength: f32,
}

impl Caution {
    pub fn doubt(self, confidence: Confidence) -> Option<Abstention> {
        if confidence.strength < self.least_strength {
            return Some(Abstention::OtherLanguage);
        }
        let is_unsure = confidence.probability < self.precision.max(LEAST_PROBABILITY) || confidence.lead < LEAST_LEAD;
        is_unsure.then_some(Abstention::Unsure)
    }
}

/// The texts that a model can speak for.
#[derive(Serialize, Deserialize)]
pub struct Territory {
    pub vocabulary: Vocabulary,
    pub least_familiarity: f32,
    /// For a text shorter than those on its subject, whose few words could be familiar by chance.
    pub least_familiarity_if_short: f32,
    pub subjects: Vec<SubjectRange>,
}

/// The training texts on one subject.
#[derive(Serialize, Deserialize)]
pub struct SubjectRange {
    pub fewest_words: usize,
    pub most_words: usize,
    /// The classes that are so common on this subject that the subject itself speaks for them.
    pub favoured: Vec<usize>,
}

impl Territory {
    /// A text longer than any of its subject is of another genre, in which that subject's languages prove nothing.
    pub fn holds(&self, document: &Document, words: usize, likeliest: usize) -> bool {
        let likeness = self.vocabulary.likeness(&ContentWords::of(document));
        let subject = &self.subjects[likeness.subject];
        let least = if words < subject.fewest_words { self.least_familiarity_if_short } else { self.least_familiarity };
        let rests_on_subject = words > subject.most_words && subject.favoured.contains(&likeliest);
        likeness.familiarity >= least && !rests_on_subject
    }

    pub fn is_sound(&self) -> bool {
        self.vocabulary.is_sound() && self.subjects.len() == self.vocabulary.subject_count()
    }
}
