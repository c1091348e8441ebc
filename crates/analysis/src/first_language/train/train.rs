//! From labelled texts to a calibrated model file with its card.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::Sample;
use super::caution::{self, Trial};
use super::fit::{Corpus, Excerpt, LENGTHS};
use super::top_features::top_features;
use crate::first_language::features::register::Register;
use crate::first_language::features::vocabulary::VOCABULARY;
use crate::first_language::{
    Accuracy, Adaptation, Anchor, Card, Confidence, Judgement, LearnedFrom, LengthAccuracy, Recipe, Weights,
};
use crate::sources::Models;
use crate::subject::{ENGINE_VERSION, Features};
use learn::learners::{
    Discriminant, Manifest, ModelKind, MsdaSettings, Part, Progress, argmax, assign_folds, calibration_error,
    fit_temperature, write_weights,
};
use learn::statistics;

pub(super) const FOLDS: usize = 3;
/// No word from the essays is shown unless this many authors use it.
pub(super) const FEWEST_AUTHORS: usize = 5;
/// With fewer texts, what their margins show of like languages is mostly chance.
const FEWEST_TO_DISCRIMINATE: usize = 200;
/// A text this far below the usual typicality is of another kind.
const UNUSUAL_DEVIATIONS: f64 = 3.0;

#[derive(Clone)]
pub struct Training {
    pub models: &'static Models,
    pub recipe: Recipe,
    /// With a source and no method, the best is found by cross-validation.
    pub adaptation: Option<Adaptation>,
    pub msda: MsdaSettings,
    pub keep_names: bool,
    pub seed: u64,
    /// A label with fewer texts is left out, and the card says so.
    pub fewest_texts: usize,
    pub most_features: usize,
    /// The probability that an answer needs by default. Unless given, the held-out texts set it.
    pub precision: Option<f64>,
    /// For the card: what the labels are, what the data is, and its terms.
    pub label: String,
    pub data: Option<String>,
    pub licence: Option<String>,
    /// For the card: which stored essays these are, and whether the samples may be among them.
    pub selection: Option<String>,
    pub with_samples: bool,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            models: Models::bundled(),
            recipe: Recipe::Best,
            adaptation: None,
            msda: MsdaSettings::default(),
            keep_names: false,
            seed: 0,
            fewest_texts: 3,
            most_features: 500_000,
            precision: None,
            label: "l1".to_owned(),
            data: None,
            licence: None,
            selection: None,
            with_samples: false,
        }
    }
}

pub struct Trained {
    pub file: Vec<u8>,
    /// How many test texts the exact model gets right, before it is made compact for the file.
    pub right_on_test: usize,
}

/// What there is to learn one label from.
#[derive(Clone, Copy, Debug)]
pub struct Supply {
    pub essays: usize,
    /// An essay without an author counts as one.
    pub authors: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum TooLittleData {
    #[error(
        "training needs at least {needed} essays for each of at least two values of `{label}`, and there are {}",
        list(found)
    )]
    Essays { needed: usize, label: String, found: BTreeMap<String, Supply> },
    #[error(
        "training needs more than one author for each of at least two values of `{label}`, or the model would learn the writers \
        themselves; one `author` wrote everything for {}",
        alone.join(", and another for ")
    )]
    Authors { label: String, alone: Vec<String> },
}

fn list(found: &BTreeMap<String, Supply>) -> String {
    let each: Vec<_> = found.iter().map(|(label, supply)| format!("{} for {label}", supply.essays)).collect();
    if each.is_empty() { "none".to_owned() } else { each.join(", ") }
}

impl Training {
    /// The labels that have enough texts and authors. Folds split no author, so a label with one could never be validated.
    pub fn usable(&self, found: BTreeMap<String, Supply>) -> Result<BTreeSet<String>, TooLittleData> {
        let label = self.label.clone();
        let plentiful: Vec<_> = found.iter().filter(|(_, supply)| supply.essays >= self.fewest_texts).collect();
        if plentiful.len() < 2 {
            return Err(TooLittleData::Essays { needed: self.fewest_texts, label, found });
        }
        let (kept, alone): (Vec<_>, Vec<_>) = plentiful.into_iter().partition(|(_, supply)| supply.authors > 1);
        if kept.len() < 2 {
            let alone = alone.into_iter().map(|(label, _)| label.clone()).collect();
            return Err(TooLittleData::Authors { label, alone });
        }
        Ok(kept.into_iter().map(|(label, _)| label.clone()).collect())
    }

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
        let from_source = source.iter().filter(is_kept).count();
        let known = from_source + target.iter().filter(is_kept).count();
        let corpus = Corpus::new(source.iter().chain(target).chain(test).filter(is_kept).collect(), self, progress);
        let tested: Vec<_> = (known..corpus.samples.len()).map(|text| (text, None)).collect();
        let run = Run {
            settings: self,
            corpus: &corpus,
            source: (0..from_source).collect(),
            target: (from_source..known).collect(),
            progress,
        };

        let folds = run.folds(|text| (corpus.classes[text], corpus.samples[text].author.as_deref()));
        let (method, methods_tried) = run.choose_method(&folds);
        let final_fit = || corpus.fit(self, method, [&run.source, &run.target], &tested, true);
        let validate = || run.cross_validate(method, &folds, true);
        let (Validation { held_out, discriminant }, mut fit) =
            if run.is_heavy(method) { (validate(), final_fit()) } else { rayon::join(validate, final_fit) };
        if let Some(discriminant) = &discriminant {
            fit.pass_through(discriminant);
        }
        let register = Register::new(run.target.iter().map(|&text| &corpus.texts[text].ranks[..]));
        let (anchors, by_length) = run.anchors(&held_out, &register);
        let trials = run.trials(&held_out, &anchors);
        let caution = caution::default_caution(&trials, corpus.labels.len(), self.precision);
        let judgement = Judgement { caution, territory: caution::territory(&corpus, &run.target, self.seed) };
        let used: Vec<_> = (if method == Adaptation::TargetOnly { from_source } else { 0 }..known).collect();
        let used_samples = || used.iter().map(|&text| corpus.samples[text]);
        let probabilities: Vec<_> =
            trials.iter().map(|trial| (trial.confidence.probability, trial.is_right())).collect();
        let described = || format!("{} {}", used.len(), self.selection.as_deref().unwrap_or("essays"));
        let card = Card {
            label: self.label.clone(),
            data: Some(self.data.clone().unwrap_or_else(described)),
            licence: self.licence.clone(),
            recipe: self.recipe,
            adaptation: (from_source > 0 || method == Adaptation::Msda).then_some(method),
            methods_tried,
            keeps_names: self.keep_names,
            uses_similarity: fit.classifier.standardiser.len() > 0,
            features: fit.classifier.space.len(),
            languages: count_labels(used_samples()),
            left_out: count_labels(source.iter().chain(target).filter(|sample| !is_kept(sample))),
            cross_validation: run.accuracy(&held_out),
            calibration_error: calibration_error(&probabilities),
            by_length,
            held_out_prompts: run.across_prompts(method),
            top_features: top_features(&corpus, &fit, &used, self),
            learned_from: Some(LearnedFrom {
                essays: used.len(),
                authors: count_authors(used_samples()).into_values().sum(),
                selection: self.selection.clone(),
                samples: self.with_samples,
                trained_at: None,
            }),
            precision: Some(judgement.caution.precision),
            answers: caution::answers(&trials, &judgement.caution),
        };
        let card = serde_json::to_string(&card).expect("a card is plain data");
        let Self { recipe, keep_names, .. } = *self;
        let features = recipe.features(fit.classifier.standardiser.len() > 0);
        let weights = Weights {
            card,
            labels: corpus.labels.clone(),
            recipe,
            keep_names,
            classifier: fit.classifier,
            register,
            anchors,
        };
        let right = tested
            .iter()
            .zip(&fit.margins)
            .filter(|((text, _), margins)| argmax(margins) == corpus.classes[*text])
            .count();
        Ok(Trained { file: seal(&weights, &features, &judgement), right_on_test: right })
    }
}

fn seal(weights: &Weights, features: &Features, judgement: &Judgement) -> Vec<u8> {
    let manifest = |features: &Features| Manifest {
        engine: ENGINE_VERSION.to_owned(),
        recipe: weights.recipe.name().to_owned(),
        features: features.names(),
    };
    ModelKind::NativeLanguage.seal(&[
        Part { name: "", manifest: manifest(features), weights: &write_weights(weights) },
        Part {
            name: "judgement",
            manifest: manifest(&Features(vec![&VOCABULARY])),
            weights: &write_weights(judgement),
        },
    ])
}

pub(super) fn count_labels<'a>(samples: impl IntoIterator<Item = &'a Sample>) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    samples.into_iter().for_each(|sample| *counts.entry(sample.label.clone()).or_default() += 1);
    counts
}

/// For each label. An essay without an author counts as one.
pub(super) fn count_authors<'a>(samples: impl IntoIterator<Item = &'a Sample>) -> BTreeMap<String, usize> {
    let mut seen = foldhash::HashSet::default();
    count_labels(
        samples.into_iter().filter(|sample| sample.author.is_none() || seen.insert((&sample.label, &sample.author))),
    )
}

pub(super) fn supplies(samples: &[Sample]) -> BTreeMap<String, Supply> {
    let counts = count_labels(samples).into_iter().zip(count_authors(samples).into_values());
    counts.map(|((label, essays), authors)| (label, Supply { essays, authors })).collect()
}

type HeldOut = Vec<(Excerpt, Vec<f32>)>;

struct Validation {
    held_out: HeldOut,
    /// For the final fit. The held-out margins have been through others, each fitted without their fold.
    discriminant: Option<Discriminant>,
}

struct Run<'a> {
    settings: &'a Training,
    corpus: &'a Corpus<'a>,
    source: Vec<usize>,
    target: Vec<usize>,
    progress: Progress<'a>,
}

impl<'a> Run<'a> {
    fn folds(&self, describe: impl Fn(usize) -> (usize, Option<&'a str>)) -> Vec<usize> {
        assign_folds(&self.target.iter().map(|&text| describe(text)).collect::<Vec<_>>(), FOLDS, self.settings.seed)
    }

    fn cross_validate(&self, method: Adaptation, folds: &[usize], also_cut_short: bool) -> Validation {
        let fold = |fold: usize| {
            let members = |held: bool| {
                self.target.iter().zip(folds).filter(move |(_, own)| (**own == fold) == held).map(|(&text, _)| text)
            };
            let is_unseen = self.corpus.by_others_than(members(true));
            let source: Vec<_> = self.source.iter().copied().filter(&is_unseen).collect();
            let target: Vec<_> = members(false).filter(&is_unseen).collect();
            let lengths = |text: usize| {
                (0..self.corpus.texts[text].starts.len()).filter(|_| also_cut_short).map(Some).chain([None])
            };
            let excerpts: Vec<_> =
                members(true).flat_map(|text| lengths(text).map(move |length| (text, length))).collect();
            let is_empty = excerpts.is_empty() || target.is_empty();
            let margins = if is_empty {
                Vec::new()
            } else {
                self.corpus.fit(self.settings, method, [&source, &target], &excerpts, false).margins
            };
            (self.progress)("cross-validating", FOLDS);
            excerpts.into_iter().zip(margins).collect()
        };
        let by_fold: Vec<HeldOut> = if self.is_heavy(method) {
            (0..FOLDS).map(fold).collect()
        } else {
            (0..FOLDS).into_par_iter().map(fold).collect()
        };
        self.discriminate(&by_fold)
    }

    fn discriminate(&self, by_fold: &[HeldOut]) -> Validation {
        let is_wanted = self.settings.recipe != Recipe::Paper
            && self.corpus.labels.len() > 2
            && self.target.len() >= FEWEST_TO_DISCRIMINATE;
        let without = |left_out: Option<usize>| {
            let others = (0..FOLDS).filter(|&fold| Some(fold) != left_out).flat_map(|fold| &by_fold[fold]);
            let whole = others.filter(|(excerpt, _)| excerpt.1.is_none());
            let margins = whole.map(|((text, _), margins)| (&margins[..], self.corpus.classes[*text]));
            is_wanted.then(|| Discriminant::fit(&margins.collect::<Vec<_>>())).flatten()
        };
        let Some(of_folds) = (0..FOLDS).map(|fold| without(Some(fold))).collect::<Option<Vec<_>>>() else {
            return Validation { held_out: by_fold.concat(), discriminant: None };
        };
        let mut held_out = Vec::new();
        for (fold, discriminant) in by_fold.iter().zip(of_folds) {
            held_out.extend(fold.iter().map(|(excerpt, margins)| (*excerpt, discriminant.apply(margins))));
        }
        Validation { held_out, discriminant: without(None) }
    }

    /// An autoencoder of many texts takes gigabytes, so its fits run one after another.
    fn is_heavy(&self, method: Adaptation) -> bool {
        method == Adaptation::Msda && self.corpus.samples.len() > 2000
    }

    fn accuracy(&self, held_out: &HeldOut) -> Accuracy {
        let whole = held_out.iter().filter(|(excerpt, _)| excerpt.1.is_none());
        Accuracy::new(
            &self.corpus.labels,
            whole.map(|((text, _), margins)| (self.corpus.classes[*text], argmax(margins))),
        )
    }

    /// Of the whole texts.
    fn trials(&self, held_out: &HeldOut, anchors: &[Anchor]) -> Vec<Trial> {
        let judge = |((text, _), margins): &(Excerpt, Vec<f32>)| {
            let sharpness = Anchor::at(anchors, self.corpus.texts[*text].ranks.len()).sharpness;
            let class = self.corpus.classes[*text];
            let own_strength = Confidence::strength_of(class, margins, sharpness);
            Trial { confidence: Confidence::new(margins, sharpness), class, own_strength }
        };
        held_out.iter().filter(|(excerpt, _)| excerpt.1.is_none()).map(judge).collect()
    }

    /// Of equally accurate methods, the simplest.
    fn choose_method(&self, folds: &[usize]) -> (Adaptation, Vec<(Adaptation, f64)>) {
        if self.source.is_empty() || self.settings.adaptation.is_some() {
            return (self.settings.adaptation.unwrap_or(Adaptation::TargetOnly), Vec::new());
        }
        let methods = [Adaptation::TargetOnly, Adaptation::Concat, Adaptation::Augment, Adaptation::Msda];
        let tried =
            methods.map(|method| (method, self.accuracy(&self.cross_validate(method, folds, false).held_out).accuracy));
        (methods[argmax(&tried.map(|(_, accuracy)| accuracy as f32))], tried.to_vec())
    }

    fn across_prompts(&self, method: Adaptation) -> Option<Accuracy> {
        let prompt = |text: usize| self.corpus.samples[text].prompt.as_deref();
        let has_several = self.target.iter().any(|&text| prompt(text) != prompt(self.target[0]));
        // Where each prompt is one class, holding it out leaves nothing to learn from.
        let first_with = |text: usize| self.target.iter().find(|&&other| prompt(other) == prompt(text));
        let mixes_classes = || {
            self.target.iter().any(|&text| {
                first_with(text).is_some_and(|&other| self.corpus.classes[other] != self.corpus.classes[text])
            })
        };
        (has_several && mixes_classes())
            .then(|| self.accuracy(&self.cross_validate(method, &self.folds(|text| (0, prompt(text))), false).held_out))
    }

    /// The calibration and the least typicality at each length, and the accuracy there.
    fn anchors(&self, held_out: &HeldOut, register: &Register) -> (Vec<Anchor>, Vec<LengthAccuracy>) {
        const FEWEST_EXCERPTS: usize = 30;
        let ranks = |(text, length): Excerpt| {
            &self.corpus.texts[text].ranks
                [..length.map_or(self.corpus.texts[text].ranks.len(), |length| LENGTHS[length])]
        };
        let lengths: Vec<_> = self.target.iter().map(|&text| ranks((text, None)).len() as f64).collect();
        let median = statistics::quantile(&lengths, 0.5).unwrap_or(1.0).max(1.0);
        let mut anchors = Vec::new();
        let mut accuracies = Vec::new();
        for length in (0..LENGTHS.len()).map(Some).chain([None]) {
            let words = length.map_or(median, |length| LENGTHS[length] as f64);
            let own: Vec<_> = held_out.iter().filter(|(excerpt, _)| excerpt.1 == length).collect();
            if length.is_some() && (own.len() < FEWEST_EXCERPTS || words > 0.7 * median) {
                continue;
            }
            let margins: Vec<_> =
                own.iter().map(|((text, _), margins)| (&margins[..], self.corpus.classes[*text])).collect();
            let typicalities: Vec<_> = self
                .target
                .iter()
                .filter(|&&text| length.is_none_or(|length| length < self.corpus.texts[text].starts.len()))
                .map(|&text| f64::from(register.typicality(ranks((text, length)))))
                .collect();
            let least =
                statistics::mean(&typicalities) - UNUSUAL_DEVIATIONS * statistics::deviation(&typicalities).max(0.02);
            anchors.push(Anchor {
                words: words as f32,
                sharpness: fit_temperature(&margins),
                least_typicality: least as f32,
            });
            let right = margins.iter().filter(|(margins, class)| argmax(margins) == *class).count();
            accuracies.push(LengthAccuracy {
                words: words as usize,
                essays: own.len(),
                accuracy: right as f64 / own.len().max(1) as f64,
            });
        }
        (anchors, accuracies)
    }
}
