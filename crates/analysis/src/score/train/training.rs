//! Reads rated essays, fits a scorer on them, and validates it on held-out folds.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::calibrate::{self, Trial};
use super::curves;
use super::design::{Design, Solution};
use super::folds::{FOLDS, Folds};
use super::validate::{HeldOut, pick};
use crate::essay::Essay;
use crate::score::concern::Norms;
use crate::score::model::{Estimator, Model, Target};
use crate::score::padding::{LONG_COPY, Padding, Topic, longest_copy};
use crate::score::{Encoding, Flag, Priors, Reading, Scorer, TraitAgreement, Validation};
use crate::sources::Models;
use crate::subject::{Prompt, Subject};
use learn::learners::{Bags, Progress, shuffled};
use learn::statistics::{Agreement, deviation, extremes, kappa_interval, quantile};
use text::{Document, Encoder, Format};

pub const FEWEST_ESSAYS: usize = 6;
/// The share of the essays, at either end, that set no norm.
const ODD: f64 = 0.01;

/// An essay with its human scores. The group is read by the fairness report alone.
#[derive(Clone, Debug, Default)]
pub struct Rated {
    pub text: String,
    pub format: Format,
    pub score: f64,
    pub traits: BTreeMap<String, f64>,
    pub raters: Option<[f64; 2]>,
    pub author: Option<String>,
    pub group: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "a scorer needs at least {FEWEST_ESSAYS} essays with a `score`, by several authors, not duplicates and not all scored alike, and there are {0}"
)]
pub struct TooFewScores(usize);

impl Essay {
    /// For training a scorer, if it has a score.
    pub fn into_rated(self) -> Option<Rated> {
        Some(Rated {
            score: self.score?.0,
            raters: self.score1.zip(self.score2).map(|(first, second)| [first.0, second.0]),
            traits: self.traits.into_iter().flatten().map(|(name, score)| (name, score.0)).collect(),
            text: self.text,
            format: self.format.unwrap_or_default(),
            author: self.author,
            group: self.group,
        })
    }
}

pub struct ScorerTraining<'a> {
    pub of: &'a Prompt,
    pub models: &'a Models,
    pub priors: &'a Priors,
    pub with_similarity: bool,
    /// With one, the recipe is `deep`.
    pub encoder: Option<Encoding<'a>>,
    pub seed: u64,
}

impl Prompt {
    pub fn scorer_training(&self) -> ScorerTraining<'_> {
        ScorerTraining {
            of: self,
            models: Models::bundled(),
            priors: Priors::bundled(),
            with_similarity: true,
            encoder: None,
            seed: 0,
        }
    }
}

impl ScorerTraining<'_> {
    pub fn train(&self, essays: &[Rated], progress: Progress) -> Result<Scorer, TooFewScores> {
        self.fit(essays, progress).map(|(scorer, _)| scorer)
    }

    /// As [`Self::fit`], by the recipe `deep` if there is an encoder.
    pub fn fit_with(
        self,
        encoder: Option<&Encoder>,
        essays: &[Rated],
        progress: Progress,
    ) -> Result<(Scorer, Vec<f64>), TooFewScores> {
        let Some(encoder) = encoder else { return self.fit(essays, progress) };
        let encoding = Encoding { name: Encoder::NAME, encode: &|text| encoder.encode(text) };
        ScorerTraining { encoder: Some(encoding), ..self }.fit(essays, progress)
    }

    /// The scorer, and the score that each essay was given while it was held out.
    pub fn fit(&self, essays: &[Rated], progress: Progress) -> Result<(Scorer, Vec<f64>), TooFewScores> {
        let folds = Folds::new(essays, self.of, self.seed);
        let distinct = folds.distinct();
        let human: Vec<_> = essays.iter().map(|essay| essay.score).collect();
        if !can_learn(&human, &folds) {
            return Err(TooFewScores(distinct.len()));
        }
        let scores_of =
            |name: &String| essays.iter().map(|essay| *essay.traits.get(name).unwrap_or(&f64::NAN)).collect::<Vec<_>>();
        let traits = self.of.rubric.traits.keys().map(|name| (name, scores_of(name)));
        let (traits, left_out): (Vec<_>, Vec<_>) = traits.partition(|(_, scores)| can_learn(scores, &folds));
        let targets: Vec<_> =
            [human.clone()].into_iter().chain(traits.iter().map(|(_, scores)| scores.clone())).collect();

        let Class { topic, norms, paddings, design } = self.read(essays, &distinct, progress);
        let sizes = curves::learning_sizes(distinct.len());
        let step = || progress("fitting", FOLDS + 1 + sizes.len());
        let (solutions, trials) = cross_validate(&design, &targets, &folds, &step);
        let (score, estimates) = calibrate::target(&human, &trials[0], self.of.scale, self.step());
        let estimates: Vec<_> = paddings.iter().zip(estimates).map(|(own, estimate)| own.earned(estimate)).collect();
        let doubt = calibrate::doubt(&pick(&human, &distinct), &pick(&estimates, &distinct), &score.scale);
        let calibrated = traits
            .iter()
            .zip(&trials[1..])
            .map(|((name, scores), own)| self.calibrate_trait(name, scores, own, &folds));
        let (traits, trait_agreements) = calibrated.unzip();

        let scale = &score.scale;
        let is_flagged = |(padding, &estimate)| !norms.concerns(padding, scale, estimate).is_empty();
        let held_out = HeldOut {
            values: estimates.iter().map(|&estimate| scale.place(estimate).1).collect(),
            confidences: estimates.iter().map(|&estimate| doubt.confidence(scale, scale.place(estimate))).collect(),
            flagged: paddings.iter().zip(&estimates).map(is_flagged).collect(),
        };
        let mut validation = Validation::new(essays, &held_out, &distinct, scale);
        validation.traits = trait_agreements;
        validation.flags.extend(left_out.iter().map(|(name, _)| trait_left_out(name)));
        validation.length_only_qwk = curves::length_only_kappa(&paddings, &human, scale);
        let point = |size| curves::learning_point(&design, &human, &folds, scale, size, self.seed);
        validation.learning_curve.splice(..0, sizes.iter().copied().map(point).inspect(|_| step()));
        validation.gain_from_ten_more = Some(curves::gain_from_ten_more(doubt.slope, distinct.len()));
        validation.verdict = validation.judge();

        let model = Model {
            with_similarity: self.with_similarity,
            encoder: self.encoder.map(|encoding| encoding.name.to_owned()),
            topic: Some(topic),
            norms,
            estimator: Estimator::Fitted(design.into_regression(&solutions)),
            score,
            traits,
            doubt: Some(doubt),
        };
        let report = serde_json::to_string(&validation).expect("a report is plain data");
        Ok((Scorer::of_parts(1, self.of.fingerprint.clone(), report, model), held_out.values))
    }

    fn step(&self) -> Option<f64> {
        self.of.rubric.step.map(|step| step.0)
    }

    fn read(&self, essays: &[Rated], distinct: &[usize], progress: Progress) -> Class {
        let mut known = pick(distinct, &shuffled(distinct.len(), self.seed));
        known.truncate(Topic::MOST_ESSAYS);
        let documents: Vec<_> =
            known.par_iter().map(|&at| Document::of_essay(&essays[at].text, essays[at].format)).collect();
        let topic = Topic::new(&Vec::from_iter(&documents), self.of, &self.models.thesaurus);
        let scores: Vec<_> = essays.iter().map(|essay| essay.score).collect();
        let longest_copy = self.longest_rewarded_copy(&documents, &pick(&scores, &known));
        let (bags, read) = Bags::new(essays.len(), |at, terms| {
            let subject = Subject::new(&essays[at].text, essays[at].format, Some(self.of), self.models);
            let padding = Padding::new(&subject, Some(&topic), known.contains(&at), longest_copy);
            let reading = Reading::new(&subject, &padding, self.with_similarity, self.encoder, terms);
            progress("reading", essays.len());
            (padding, reading)
        });
        let (paddings, readings): (Vec<_>, Vec<_>) = read.into_iter().unzip();
        let words: Vec<_> = paddings.iter().map(|padding| padding.words as f64).collect();
        let lengths = [ODD, 1.0 - ODD].map(|share| quantile(&words, share).unwrap_or(0.0));
        let norms = Norms { longest_copy, ..Norms::new(extremes(&scores), lengths) };
        let design =
            Design::new(bags, &readings, self.priors, self.with_similarity && self.of.has_sources(), self.seed);
        Class { topic, norms, paddings, design }
    }

    /// Where the task is to find the answer in a source, raters may give good marks for copying it out.
    fn longest_rewarded_copy(&self, essays: &[Document], scores: &[f64]) -> usize {
        let median = quantile(scores, 0.5).unwrap_or(0.0);
        let rewarded = essays.iter().zip(scores).filter(|(_, score)| **score >= median);
        let lengths: Vec<_> = rewarded.map(|(essay, _)| longest_copy(essay, self.of) as f64).collect();
        LONG_COPY.max(quantile(&lengths, 1.0 - ODD).unwrap_or(0.0).ceil() as usize)
    }

    fn calibrate_trait(
        &self,
        name: &str,
        scores: &[f64],
        trials: &[Trial],
        folds: &Folds,
    ) -> ((String, Target), TraitAgreement) {
        let rated: Vec<_> = (0..scores.len()).filter(|&at| !scores[at].is_nan()).collect();
        let human = pick(scores, &rated);
        let (target, estimates) =
            calibrate::target(&human, &pick(trials, &rated), self.of.rubric.traits[name], self.step());
        let machine: Vec<_> = estimates.iter().map(|&estimate| target.scale.place(estimate).1).collect();
        let distinct: Vec<_> = (0..rated.len()).filter(|&at| folds.originals[rated[at]] == rated[at]).collect();
        let agreement = TraitAgreement {
            name: name.to_owned(),
            essays: rated.len(),
            scale: target.scale.range,
            agreement: Agreement::in_steps(&human, &machine, &human, target.scale.step),
            qwk_interval: kappa_interval(&pick(&human, &distinct), &pick(&machine, &distinct)),
        };
        ((name.to_owned(), target), agreement)
    }
}

/// The essays, read once for all the fits.
struct Class {
    topic: Topic,
    norms: Norms,
    paddings: Vec<Padding>,
    design: Design,
}

/// By target: the fit on all the essays, and what a fit without each essay made of it.
fn cross_validate(
    design: &Design,
    targets: &[Vec<f64>],
    folds: &Folds,
    step: &(dyn Fn() + Sync),
) -> (Vec<Solution>, Vec<Vec<Trial>>) {
    // The last fold holds nothing out, and is the fit that is kept.
    let fit = |fold: usize| design.fit(targets, &folds.split(fold).1);
    let mut fits: Vec<_> = (0..=FOLDS).into_par_iter().map(fit).inspect(|_| step()).collect();
    let kept = fits.pop().expect("there are folds");
    let mut trials = vec![vec![Trial::default(); folds.of_essay.len()]; targets.len()];
    for (fold, solutions) in fits.iter().enumerate() {
        let (held_out, known) = folds.split(fold);
        for ((all, solution), scores) in trials.iter_mut().zip(solutions).zip(targets) {
            let found = calibrate::trials(design, solution, scores, &known, &held_out);
            held_out.iter().zip(found).for_each(|(&at, trial)| all[at] = trial);
        }
    }
    (kept, trials)
}

/// NaN marks an essay without a score.
fn can_learn(scores: &[f64], folds: &Folds) -> bool {
    let rated: Vec<_> = (0..scores.len()).filter(|&at| !scores[at].is_nan()).collect();
    let mut originals = pick(&folds.originals, &rated);
    originals.sort_unstable();
    originals.dedup();
    originals.len() >= FEWEST_ESSAYS && deviation(&pick(scores, &rated)) > 0.0 && folds.can_test(&rated)
}

fn trait_left_out(name: &str) -> Flag {
    let detail =
        format!("`{name}` is not predicted: it needs {FEWEST_ESSAYS} essays with scores that are not all alike");
    Flag { code: "trait_left_out".to_owned(), group: None, detail }
}
