//! Learning when to abstain, from how held-out training texts fared.

use super::fit::Corpus;
use crate::analyses::first_language::{Answers, Caution, Confidence, SubjectRange, Territory};
use crate::features::vocabulary::Vocabulary;
use crate::stats::{deviation, mean, quantile};

/// The share of the training texts, at either end, that count as unusual.
const UNUSUAL: f64 = 0.03;
/// A model of a few prompts finds its own texts far more familiar than it may ask of those on a new prompt.
const FAMILIAR_ENOUGH: f64 = 0.1;
/// A short text must be more familiar than this share of the training texts.
const SHORT_TEXTS_BAR: f64 = 0.35;
/// A language this many times as common on a subject as overall is favoured by it.
const FAVOURED: f64 = 1.5;

/// The share of the right answers that the default precision keeps. Writers of other languages get the weak answers.
const KEPT_BY_DEFAULT: f64 = 0.78;
const GREATEST_DEFAULT_PRECISION: f64 = 0.75;
/// The share of the right answers that may be mistaken for another language's.
const LOST_TO_OTHER_LANGUAGE: f64 = 0.1;
/// An answer this near to the usual strength is never mistaken so.
const STRONG_ENOUGH: f64 = 0.5;
const LISTED_PRECISIONS: [f64; 8] = [0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95];

pub fn territory(corpus: &Corpus, texts: &[usize], seed: u64) -> Territory {
    let content: Vec<_> = texts.iter().map(|&text| &corpus.texts[text].content).collect();
    let (vocabulary, likenesses) = Vocabulary::new(&content, seed);
    let share = |texts: &[usize], class: usize| {
        texts.iter().filter(|&&text| corpus.classes[text] == class).count() as f64 / texts.len().max(1) as f64
    };
    let range = |subject: usize| {
        let members = texts.iter().zip(&likenesses).filter(|(_, likeness)| likeness.subject == subject);
        let members: Vec<_> = members.map(|(&text, _)| text).collect();
        let lengths: Vec<_> = members.iter().map(|&text| corpus.texts[text].ranks.len() as f64).collect();
        let is_favoured = |&class: &usize| share(&members, class) >= FAVOURED * share(texts, class);
        SubjectRange {
            fewest_words: quantile(&lengths, UNUSUAL).unwrap_or(0.0) as usize,
            most_words: quantile(&lengths, 1.0 - UNUSUAL).unwrap_or(0.0) as usize,
            favoured: (0..corpus.labels.len()).filter(is_favoured).collect(),
        }
    };
    let familiarities: Vec<_> = likenesses.iter().map(|likeness| f64::from(likeness.familiarity)).collect();
    let at = |share: f64| quantile(&familiarities, share).unwrap_or(0.0);
    // Among a few dozen texts, the least familiar one is no safe bound.
    let margin = deviation(&familiarities).max(0.1) * (10.0 / texts.len() as f64).min(1.0);
    Territory {
        subjects: (0..vocabulary.subject_count()).map(range).collect(),
        vocabulary,
        least_familiarity: (at(UNUSUAL) - margin).min(FAMILIAR_ENOUGH) as f32,
        least_familiarity_if_short: (at(SHORT_TEXTS_BAR) - margin) as f32,
    }
}

/// `held_out` says of each prediction whether it was right.
pub fn default_caution(held_out: &[(Confidence, bool)]) -> Caution {
    let is_right_answer =
        |(confidence, is_right): &&(Confidence, bool)| *is_right && Caution::default().doubt(*confidence).is_none();
    let right: Vec<_> = held_out.iter().filter(is_right_answer).map(|(confidence, _)| confidence).collect();
    let strengths: Vec<_> = right.iter().map(|confidence| f64::from(confidence.strength)).collect();
    let probabilities: Vec<_> = right.iter().map(|confidence| confidence.probability).collect();
    let at = |values: &[f64], share: f64| quantile(values, share).unwrap_or(0.0);
    let precision = at(&probabilities, 1.0 - KEPT_BY_DEFAULT).clamp(LISTED_PRECISIONS[0], GREATEST_DEFAULT_PRECISION);
    Caution {
        precision: (100.0 * precision).floor() / 100.0,
        least_strength: at(&strengths, LOST_TO_OTHER_LANGUAGE).min(STRONG_ENOUGH * at(&strengths, 0.5)) as f32,
    }
}

/// At the default precision and at round ones.
pub fn answers(held_out: &[(Confidence, bool)], default: Caution) -> Vec<Answers> {
    let mut precisions: Vec<_> = LISTED_PRECISIONS.into_iter().chain([default.precision]).collect();
    precisions.sort_by(f64::total_cmp);
    precisions.dedup();
    let at = |precision: f64| {
        let caution = Caution { precision, ..default };
        let answered = held_out.iter().filter(|(confidence, _)| caution.doubt(*confidence).is_none());
        let rights: Vec<_> = answered.map(|(_, is_right)| f64::from(*is_right)).collect();
        Answers {
            precision,
            answered: rights.len() as f64 / held_out.len().max(1) as f64,
            right: (!rights.is_empty()).then(|| mean(&rights)),
        }
    };
    precisions.into_iter().map(at).collect()
}
