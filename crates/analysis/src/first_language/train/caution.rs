//! Learning when to abstain, from how held-out training texts fared.

use super::fit::Corpus;
use crate::first_language::features::vocabulary::Vocabulary;
use crate::first_language::{Answers, Caution, Confidence, SubjectRange, Territory};
use learn::statistics::{deviation, mean, quantile};

/// The share of the training texts, at either end, that count as unusual.
const UNUSUAL: f64 = 0.03;
/// A model of a few prompts finds its own texts far more familiar than it may ask of those on a new prompt.
const FAMILIAR_ENOUGH: f64 = 0.1;
/// A short text must be more familiar than this share of the training texts.
const SHORT_TEXTS_BAR: f64 = 0.35;
/// A language this many times as common on a subject as overall is favoured by it.
const FAVOURED: f64 = 1.5;

/// The share of the right answers that the default precision keeps.
const PRECISE_ENOUGH: f64 = 0.92;
const GREATEST_DEFAULT_PRECISION: f64 = 0.75;
/// The share that is left when the weak ones go too, which are those that writers of other languages get.
const KEPT: f64 = 0.75;
/// The share that counts as weak however few the precision has left.
const FEWEST_WEAK: f64 = 0.1;
/// This share of a language's usual strength is never weak for a flawless model, whose writers lie far from strangers.
const STRONG_ENOUGH: f64 = 0.5;
/// How fast that share rises with the model's errors.
const STRONGER_BY_ERROR: f64 = 1.6;
/// Imagined texts of the average strength, so that a rare language's is no accident.
const IMAGINED_TEXTS: f64 = 3.0;
const LISTED_PRECISIONS: [f64; 8] = [0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95];

/// How a text fared while it was held out.
pub struct Trial {
    pub confidence: Confidence,
    pub class: usize,
    /// That of its true class.
    pub own_strength: f32,
}

impl Trial {
    pub fn is_right(&self) -> bool {
        self.confidence.class == self.class
    }
}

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

/// `precision` is the trainer's choice, if any.
pub fn default_caution(trials: &[Trial], classes: usize, precision: Option<f64>) -> Caution {
    let is_right_answer =
        |trial: &&Trial| trial.is_right() && Caution::default().doubt(trial.confidence, None).is_none();
    let right: Vec<_> = trials.iter().filter(is_right_answer).map(|trial| trial.confidence).collect();
    let at = |values: Vec<f64>, share: f64| quantile(&values, share).unwrap_or(0.0);
    let precision = precision.unwrap_or_else(|| {
        let probability = at(right.iter().map(|answer| answer.probability).collect(), 1.0 - PRECISE_ENOUGH);
        (100.0 * probability.clamp(LISTED_PRECISIONS[0], GREATEST_DEFAULT_PRECISION)).floor() / 100.0
    });

    let usual = usual_strengths(trials, classes);
    let relative = |answer: &Confidence| f64::from(answer.strength) / usual[answer.class];
    let if_precise = |answer: &Confidence| if answer.probability < precision { 0.0 } else { relative(answer) };
    let weak = at(right.iter().map(if_precise).collect(), 1.0 - KEPT)
        .max(at(right.iter().map(relative).collect(), FEWEST_WEAK));
    let errors = trials.iter().filter(|trial| !trial.is_right()).count() as f64 / trials.len().max(1) as f64;
    let least = weak.min(STRONG_ENOUGH + STRONGER_BY_ERROR * errors);
    Caution { precision, least_strengths: usual.iter().map(|usual| (least * usual) as f32).collect() }
}

/// How strongly each class shows in its own texts. All are above 0.
fn usual_strengths(trials: &[Trial], classes: usize) -> Vec<f64> {
    let strength = |trial: &Trial| f64::from(trial.own_strength);
    let overall = (trials.iter().map(strength).sum::<f64>() / trials.len().max(1) as f64).max(1e-6);
    let usual = |class: usize| {
        let own: Vec<_> = trials.iter().filter(|trial| trial.class == class).map(strength).collect();
        let smoothed = (own.iter().sum::<f64>() + IMAGINED_TEXTS * overall) / (own.len() as f64 + IMAGINED_TEXTS);
        smoothed.max(0.25 * overall)
    };
    (0..classes).map(usual).collect()
}

/// At the default precision and at round ones.
pub fn answers(trials: &[Trial], default: &Caution) -> Vec<Answers> {
    let mut precisions: Vec<_> = LISTED_PRECISIONS.into_iter().chain([default.precision]).collect();
    precisions.sort_by(f64::total_cmp);
    precisions.dedup();
    let at = |precision: f64| {
        let answered = trials.iter().filter(|trial| default.doubt(trial.confidence, Some(precision)).is_none());
        let rights: Vec<_> = answered.map(|trial| f64::from(trial.is_right())).collect();
        Answers {
            precision,
            answered: rights.len() as f64 / trials.len().max(1) as f64,
            right: (!rights.is_empty()).then(|| mean(&rights)),
        }
    };
    precisions.into_iter().map(at).collect()
}
