//! When a model keeps its answer to itself.

use serde::{Deserialize, Serialize};

use super::Abstention;
use crate::first_language::features::vocabulary::{ContentWords, Vocabulary};
use learn::learners::{argmax, softmax};
use text::Document;

const LEAST_PROBABILITY: f64 = 0.3;
const LEAST_LEAD: f64 = 0.1;

/// How clearly the likeliest language stands out.
#[derive(Clone, Copy)]
pub struct Confidence {
    pub class: usize,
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
        let class = argmax(margins);
        Self {
            class,
            probability: probabilities[0],
            lead: probabilities[0] - probabilities[1],
            strength: Self::strength_of(class, margins, sharpness),
        }
    }

    pub fn strength_of(class: usize, margins: &[f32], sharpness: f32) -> f32 {
        sharpness * (margins[class] - margins.iter().sum::<f32>() / margins.len() as f32)
    }
}

/// The confidence that an answer needs. The default is that of files that hold none.
#[derive(Default, Serialize, Deserialize)]
pub struct Caution {
    /// The least probability, which is calibrated.
    pub precision: f64,
    /// For each class. A distinctive language needs more, since it draws the writers of its relatives.
    pub least_strengths: Vec<f32>,
}

impl Caution {
    /// `precision` replaces its own.
    pub fn doubt(&self, confidence: Confidence, precision: Option<f64>) -> Option<Abstention> {
        if self.least_strengths.get(confidence.class).is_some_and(|least| confidence.strength < *least) {
            return Some(Abstention::OtherLanguage);
        }
        let least_probability = precision.unwrap_or(self.precision).max(LEAST_PROBABILITY);
        (confidence.probability < least_probability || confidence.lead < LEAST_LEAD).then_some(Abstention::Unsure)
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
