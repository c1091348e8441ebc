//! Reads rated essays, fits a scorer on them, and validates it on held-out folds.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::calibrate::{self, Trial};
use super::curves;
use super::design::Design;
use super::folds::Folds;
use super::validate::{HeldOut, pick};
use crate::essay::Essay;
use crate::score::concern::Norms;
use crate::score::model::{Estimator, Model, Target};
use crate::score::padding::{LONG_COPY, Padding, Topic, longest_copy};
use crate::score::regression::Regression;
use crate::score::{Encoding, Flag, Priors, Reading, Scorer, TraitAgreement, Validation};
use crate::sources::Models;
use crate::subject::{Prompt, Subject};
use learn::learners::{Bags, Progress, shuffled};
use learn::statistics::{Agreement, deviation, extremes, kappa_interval, quantile};
use text::{Document, Encoder, Format};

pub const FEWEST_ESSAYS: usize = 6;
/// The share of the essays, at either end, that set no norm.
const ODD: f64 = 0.01;
/// No more straying than in this share of the good essays is a concern.
const USUAL_STRAYING: f64 = 0.9;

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
    pub priors: &'a Priors,
    pub with_similarity: bool,
    /// With one, the recipe is `deep`.
    pub encoder: Option<Encoding<'a>>,
    pub seed: u64,
}

impl Prompt {
    pub fn scorer_training(&self) -> ScorerTraining<'_> {
        ScorerTraining { of: self, priors: Priors::bundled(), with_similarity: true, encoder: None, seed: 0 }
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
        let encode = encoder.map(|encoder| |text: &str| encoder.encode(text));
        ScorerTraining { encoder: encode.as_ref().map(|encode| encode as Encoding), ..self }.fit(essays, progress)
    }

    /// The scorer, and the score that each essay was given while it was held out.
    pub fn fit(&self, essays: &[Rated], progress: Progress) -> Result<(Scorer, Vec<f64>), TooFewScores> {
        let folds = Folds::new(essays, self.seed);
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

        let order = pick(&distinct, &shuffled(distinct.len(), self.seed));
        let (topic, norms, paddings, design) =
            self.read(essays, &order[..order.len().min(Topic::MOST_ESSAYS)], progress);
        let sizes: Vec<_> = curves::SIZES.into_iter().filter(|size| 2 * size <= distinct.len()).collect();
        let step = || progress("fitting", 2 + sizes.len());
        let all = Vec::from_iter(0..essays.len());
        let solutions = design.fit(&targets, &all);
        step();
        let trials = calibrate::trials(&design, &targets, &folds, &all, all.len());
        step();
        let (score, estimates) = calibrate::target(&human, &trials[0], self.of.scale, self.step());
        let estimates: Vec<_> = paddings.iter().zip(estimates).map(|(own, estimate)| own.earned(estimate)).collect();
        let doubt = calibrate::doubt(&pick(&human, &distinct), &pick(&estimates, &distinct), &score.scale);
        let calibrate =
            |((name, scores), own): (&(&String, Vec<_>), &Vec<_>)| self.calibrate_trait(name, scores, own, &folds);
        let (traits, trait_agreements) = traits.iter().zip(&trials[1..]).map(calibrate).unzip();

        let scale = &score.scale;
        let is_flagged = |(padding, &estimate)| !norms.concerns(padding, scale, estimate).0.is_empty();
        let held_out = HeldOut {
            values: estimates.iter().map(|&estimate| scale.place(estimate).1).collect(),
            confidences: estimates.iter().map(|&estimate| doubt.confidence(scale, scale.place(estimate))).collect(),
            flagged: paddings.iter().zip(&estimates).map(is_flagged).collect(),
        };
        let mut validation = Validation::new(essays, &held_out, &distinct, scale);
        validation.traits = trait_agreements;
        validation.flags.extend(left_out.iter().map(|(name, _)| trait_left_out(name)));
        validation.length_only_qwk = curves::length_only_kappa(&paddings, &human, scale);
        let point = |size| curves::learning_point(&design, &human, &folds, scale, &order, size);
        validation.learning_curve.splice(..0, sizes.iter().copied().map(point).inspect(|_| step()));
        validation.gain_from_ten_more = Some(curves::gain_from_ten_more(doubt.slope, distinct.len()));
        validation.verdict = validation.judge();

        let model = Model {
            with_similarity: self.with_similarity,
            encoder: self.encoder.map(|_| Encoder::NAME.to_owned()),
            topic: Some(topic),
            norms,
            estimator: Estimator::Fitted {
                prior: self.prior().clone().into(),
                regression: design.into_regression(&solutions),
            },
            score,
            traits,
            doubt: Some(doubt),
        };
        let report = serde_json::to_string(&validation).expect("a report is plain data");
        Ok((Scorer::of_parts(1, self.of.fingerprint.clone(), report, model), held_out.values))
    }

    fn prior(&self) -> &Regression {
        &self.priors.of(self.with_similarity && self.of.has_sources()).regression
    }

    fn step(&self) -> Option<f64> {
        self.of.rubric.step.map(|step| step.0)
    }

    /// Once for all the fits. The topic is learned from the `known` essays.
    fn read(&self, essays: &[Rated], known: &[usize], progress: Progress) -> (Topic, Norms, Vec<Padding>, Design) {
        let documents: Vec<_> =
            known.par_iter().map(|&at| Document::of_essay(&essays[at].text, essays[at].format)).collect();
        let topic = Topic::new(&Vec::from_iter(&documents), self.of, &Models::bundled().thesaurus);
        let scores: Vec<_> = essays.iter().map(|essay| essay.score).collect();
        // Where the task is to find the answer in a source, raters may give good marks for copying it out.
        let copies: Vec<_> = documents.iter().map(|essay| longest_copy(essay, self.of) as f64).collect();
        let longest_copy = LONG_COPY.max(rewarded(&copies, &pick(&scores, known), 1.0 - ODD).ceil() as usize);
        let (bags, read) = Bags::new(essays.len(), |at, terms| {
            let subject = Subject::new(&essays[at].text, essays[at].format, Some(self.of), Models::bundled());
            let padding = Padding::new(&subject, Some(&topic), known.contains(&at), longest_copy);
            let peers = Some(topic.peers(known.contains(&at)));
            let reading = Reading::new(&subject, &padding, peers, self.with_similarity, self.encoder, terms);
            progress("reading", essays.len());
            (padding, reading.guided(self.prior()))
        });
        let (paddings, readings): (Vec<_>, Vec<_>) = read.into_iter().unzip();
        let words: Vec<_> = paddings.iter().map(|padding| padding.words as f64).collect();
        let lengths = [ODD, 1.0 - ODD].map(|share| quantile(&words, share).unwrap_or(0.0));
        let strayings: Vec<_> = paddings.iter().map(|padding| padding.straying.into()).collect();
        let mut norms = Norms { longest_copy, ..Norms::new(extremes(&scores), lengths) };
        norms.straying = norms.straying.max(rewarded(&strayings, &scores, USUAL_STRAYING) as f32);
        (topic, norms, paddings, Design::new(bags, &readings, self.seed))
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

/// The value that `share` of the essays rated at or above the median keep within.
fn rewarded(values: &[f64], scores: &[f64], share: f64) -> f64 {
    let median = quantile(scores, 0.5).unwrap_or(0.0);
    let of_good = values.iter().zip(scores).filter(|(_, score)| **score >= median).map(|(value, _)| *value);
    quantile(&Vec::from_iter(of_good), share).unwrap_or(0.0)
}

/// NaN marks an essay without a score.
fn can_learn(scores: &[f64], folds: &Folds) -> bool {
    let rated: Vec<_> = (0..scores.len()).filter(|&at| !scores[at].is_nan()).collect();
    let distinct = |labels: &[usize]| BTreeSet::from_iter(pick(labels, &rated)).len();
    distinct(&folds.originals) >= FEWEST_ESSAYS
        && distinct(&folds.of_essay) > 1
        && deviation(&pick(scores, &rated)) > 0.0
}

fn trait_left_out(name: &str) -> Flag {
    let detail =
        format!("`{name}` is not predicted: it needs {FEWEST_ESSAYS} essays with scores that are not all alike");
    Flag { code: "trait_left_out".to_owned(), group: None, detail }
}
