//! From labelled texts to a calibrated model file with its card.

use std::collections::BTreeMap;

use super::calibrate::{self, Guesses, Standards};
use super::corpus::{Corpus, Excerpt};
use super::fit::{Fit, Split};
use super::lengths;
use super::settings::supplies;
use super::subjects::Subjects;
use super::top_features::top_features;
use super::trials::{Bench, Trial};
use super::{TooLittleData, Training};
use crate::first_language::caution::Caution;
use crate::first_language::features::register::Register;
use crate::first_language::file::{self, Anchor, Weights};
use crate::first_language::sample::{count_authors, count_labels};
use crate::first_language::{Accuracy, Adaptation, Card, LearnedFrom, LengthAccuracy, NewSubjects, Sample};
use learn::learners::{Discriminant, Progress, argmax};
use text::Document;

pub struct Trained {
    pub file: Vec<u8>,
    /// How many test texts the exact model gets right, before it is made compact for the file.
    pub right_on_test: usize,
    /// By id, whether each text of the target got its own label while it was held out.
    pub held_out: BTreeMap<String, bool>,
}

/// All that the held-out texts showed.
struct Calibration {
    across_authors: Vec<Trial>,
    on_new_prompts: Option<Accuracy>,
    discriminant: Option<Discriminant>,
    register: Register,
    anchors: Vec<Anchor>,
    by_length: Vec<LengthAccuracy>,
    subjects: Subjects,
    guesses: Guesses,
    standards: Standards,
}

impl Training {
    /// A model for texts like `target`. `source` and `test` may be empty.
    pub fn train(
        &self,
        source: &[Sample],
        target: &[Sample],
        test: &[Sample],
        progress: Progress,
    ) -> Result<Trained, TooLittleData> {
        // A language that the target lacks cannot be validated on it, so the source adds none.
        let wanted = self.usable(supplies(target))?;
        let is_kept = |sample: &&Sample| wanted.contains(&sample.label);
        let left_out = count_labels(source.iter().chain(target).filter(|sample| !is_kept(sample)));
        let [from_source, from_target] = [source, target].map(|samples| samples.iter().filter(is_kept).count());
        let samples = source.iter().chain(target).chain(test).filter(is_kept).collect();
        let corpus = Corpus::new(samples, Document::of_essay, self, progress);
        let texts = Vec::from_iter(0..from_source + from_target);
        let (source, target) = texts.split_at(from_source);
        let tested: Vec<_> = (texts.len()..corpus.samples.len()).map(Excerpt::whole).collect();

        let method = self.adaptation.unwrap_or(Adaptation::TargetOnly);
        let mut bench = Bench { settings: self, corpus: &corpus, source, target, method, progress };
        let methods_tried =
            if self.adaptation.is_none() && !source.is_empty() { choose_method(&mut bench) } else { Vec::new() };
        let calibration = Calibration::new(&bench);
        let mut fit = Fit::new(&corpus, self, bench.method, Split { source, target, held_out: &tested });
        calibration.discriminant.iter().for_each(|discriminant| fit.pass_through(discriminant));

        let is_right = |(excerpt, margins): &(&Excerpt, &Vec<f32>)| argmax(margins) == corpus.classes[excerpt.text];
        let right_on_test = tested.iter().zip(&fit.margins).filter(is_right).count();
        let whole = calibration.across_authors.iter().filter(|trial| trial.is_whole());
        let held_out =
            whole.filter_map(|trial| Some((corpus.samples[trial.excerpt.text].id.clone()?, trial.is_right())));
        let held_out = held_out.collect();
        let card = Card { methods_tried, left_out, ..describe(&bench, &calibration, &fit) };
        let caution = Caution {
            territory: Some(calibration.subjects.territory),
            least_candidate: calibration.standards.familiar.least_candidate,
        };
        let weights = Weights {
            card: serde_json::to_string(&card).expect("a card is plain data"),
            labels: corpus.labels.clone(),
            recipe: self.recipe,
            keep_names: self.keep_names,
            classifier: fit.classifier,
            register: calibration.register,
            anchors: calibration.anchors,
        };
        Ok(Trained { file: file::seal(&weights, &caution), right_on_test, held_out })
    }
}

/// Sets the most accurate, or among equals the simplest, and gives the accuracy of each.
fn choose_method(bench: &mut Bench) -> Vec<(Adaptation, f64)> {
    let methods = [Adaptation::TargetOnly, Adaptation::Concat, Adaptation::Augment, Adaptation::Msda];
    let accuracies = methods.map(|method| bench.accuracy(&Bench { method, ..*bench }.across_authors().0).accuracy);
    bench.method = methods[argmax(&accuracies.map(|accuracy| accuracy as f32))];
    methods.into_iter().zip(accuracies).collect()
}

impl Calibration {
    fn new(bench: &Bench) -> Self {
        let Bench { settings, corpus, source, target, .. } = *bench;
        let (across_authors, discriminant) = bench.across_authors();
        let across_prompts = bench.across_prompts(discriminant.as_ref());
        let across_languages = bench.across_languages(&across_authors, discriminant.as_ref());
        let register = Register::new(target.iter().map(|&text| &corpus.texts[text].ranks[..]));
        let (anchors, by_length) = lengths::anchors(corpus, &across_authors, &register);
        let subjects = Subjects::new(bench);
        let is_familiar = |text: usize| Some(subjects.familiarities[text - source.len()]) >= subjects.new_below;
        let guesses = Guesses {
            authors: calibrate::guesses(corpus, &across_authors, &anchors, is_familiar),
            prompts: calibrate::guesses(corpus, &across_prompts, &anchors, |_| subjects.new_below.is_none()),
            languages: calibrate::guesses(corpus, &across_languages, &anchors, is_familiar),
        };
        Self {
            across_authors,
            on_new_prompts: (!across_prompts.is_empty()).then(|| bench.accuracy(&across_prompts)),
            discriminant,
            register,
            anchors,
            by_length,
            subjects,
            standards: guesses.standards(settings.precision),
            guesses,
        }
    }
}

/// All but the methods tried and the labels left out.
fn describe(bench: &Bench, calibration: &Calibration, fit: &Fit) -> Card {
    let Bench { settings, corpus, source, target, method, .. } = *bench;
    let used = if method == Adaptation::TargetOnly { target.to_vec() } else { [source, target].concat() };
    let samples = || used.iter().map(|&text| corpus.samples[text]);
    let in_words = || format!("{} {}", used.len(), settings.selection.as_deref().unwrap_or("essays"));
    let Calibration { guesses, standards, subjects, .. } = calibration;
    Card {
        label: settings.label.clone(),
        data: Some(settings.data.clone().unwrap_or_else(in_words)),
        licence: settings.licence.clone(),
        recipe: settings.recipe,
        adaptation: (!source.is_empty() || method == Adaptation::Msda).then_some(method),
        methods_tried: Vec::new(),
        keeps_names: settings.keep_names,
        uses_similarity: !fit.classifier.standardiser.is_empty(),
        features: fit.classifier.space.len(),
        languages: count_labels(samples()),
        left_out: BTreeMap::new(),
        cross_validation: bench.accuracy(&calibration.across_authors),
        calibration_error: guesses.calibration_error(),
        by_length: calibration.by_length.clone(),
        held_out_prompts: calibration.on_new_prompts.clone(),
        top_features: top_features(corpus, fit, &used, settings),
        learned_from: Some(LearnedFrom {
            essays: used.len(),
            authors: count_authors(samples()).into_values().sum(),
            selection: settings.selection.clone(),
            samples: settings.with_samples,
            trained_at: None,
        }),
        precision: Some(standards.familiar.precision),
        new_subjects: subjects.new_below.map(|below_familiarity| NewSubjects {
            below_familiarity,
            precision: standards.new.precision,
            least_candidate: standards.new.least_candidate,
        }),
        answers: guesses.answers(*standards),
        candidates: Some(guesses.candidates(*standards)),
        comparison: None,
    }
}
