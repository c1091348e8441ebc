//! Reads human-scored essays, fits a scorer on them, and validates it on held-out folds.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::fit::{Examples, Opinions};
use super::folds::{FOLDS, Folds};
use super::validate::{HeldOut, pick};
use super::{calibrate, curves};
use crate::essay::Essay;
use crate::score::padding::Topic;
use crate::score::{
    Blend, Concern, Encoding, Estimator, Flag, Guards, LearningPoint, Prior, Reader, Reading, Scorer, Target,
    TraitAgreement, Validation, scorer_features,
};
use crate::sources::Models;
use crate::subject::{ENGINE_VERSION, Features, Prompt, Subject};
use learn::learners::{Bags, Progress, shuffled};
use learn::statistics::{Agreement, deviation, kappa_interval, quantile};
use text::{Document, Format};

pub const FEWEST_ESSAYS: usize = 10;
/// An essay is padded if more of it is set aside than of this share of the training essays, within these bounds.
const UNPADDED_ESSAYS: f64 = 0.99;
const MOST_SET_ASIDE: [f64; 2] = [0.25, 0.6];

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
    /// The prompt's fingerprint and its declared scale.
    pub prompt: &'a str,
    pub scale: Option<[f64; 2]>,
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
            prompt: &self.fingerprint,
            scale: self.scale,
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

        let features = scorer_features(self.with_similarity);
        let (topic, examples) = self.read(essays, &distinct, &features, progress);
        let sizes = curves::learning_sizes(distinct.len());
        let step = || progress("fitting", FOLDS + 1 + sizes.len());
        let crossed = CrossValidation::new(&examples, &targets, &folds, &step);

        let (score, estimates) = calibrate::target(&human, &crossed.opinions[0], self.scale);
        let doubt = calibrate::doubt(&pick(&human, &distinct), &pick(&estimates, &distinct), &score.scale);
        let mut held_out = HeldOut::default();
        for (&estimate, (credit, concerns)) in estimates.iter().zip(&crossed.judged) {
            let [.., value] = score.scale.place(estimate, *credit);
            held_out.values.push(value);
            held_out.confidences.push(doubt.confidence(&score.scale, estimate, value));
            held_out.flagged.push(!concerns.is_empty());
        }
        let calibrated = traits.iter().zip(&crossed.opinions[1..]).map(|((name, scores), opinions)| {
            let (target, agreement) = self.calibrate_trait(name, scores, opinions, &crossed.judged, &folds);
            (((*name).clone(), target), agreement)
        });
        let (traits, trait_agreements) = calibrated.unzip();

        let mut validation = Validation::new(essays, &held_out, &distinct, &score.scale);
        validation.traits = trait_agreements;
        validation.flags.extend(left_out.iter().map(|(name, _)| trait_left_out(name)));
        validation.length_only_qwk = curves::length_only_kappa(&examples.readings, &human, &score.scale);
        for &size in &sizes {
            validation.learning_curve.push(curves::learning_point(&examples, &human, &folds, &score.scale, size));
            step();
        }
        let all = LearningPoint { essays: distinct.len() * (FOLDS - 1) / FOLDS, qwk: validation.agreement.qwk };
        validation.learning_curve.push(all);
        validation.verdict = validation.judge();

        let CrossValidation { estimator, guards, most_set_aside, .. } = crossed;
        let encoder = self.encoder.map(|encoding| encoding.name.to_owned());
        let with_similarity = self.with_similarity;
        let blend = Blend { with_similarity, encoder, topic, most_set_aside, guards, estimator, score, traits, doubt };
        let scorer = Scorer::new(self.prompt, blend, &validation);
        Ok((scorer.fitted_with(ENGINE_VERSION.to_owned(), features), held_out.values))
    }

    fn read(
        &self,
        essays: &[Rated],
        distinct: &[usize],
        features: &Features,
        progress: Progress,
    ) -> (Topic, Examples<'static>) {
        let mut known = pick(distinct, &shuffled(distinct.len(), self.seed));
        known.truncate(Topic::MOST_ESSAYS);
        let documents: Vec<_> =
            known.par_iter().map(|&at| Document::new(&essays[at].text, essays[at].format)).collect();
        let scored: Vec<_> = documents.iter().zip(&known).map(|(document, &at)| (document, essays[at].score)).collect();
        let topic = Topic::new(&scored, self.of, &self.models.thesaurus);
        let reader = Reader { features, topic: &topic, encoding: self.encoder };
        let (bags, readings) = Bags::new(essays.len(), |at, terms| {
            let subject = Subject::new(&essays[at].text, essays[at].format, Some(self.of), self.models);
            let reading = reader.read(&subject, known.contains(&at), terms);
            progress("reading", essays.len());
            reading
        });
        let prior = Prior::bundled(self.with_similarity && self.of.has_sources());
        (topic, Examples { bags, readings, prior, seed: self.seed })
    }

    fn calibrate_trait(
        &self,
        name: &str,
        scores: &[f64],
        opinions: &[Opinions],
        judged: &[Judgement],
        folds: &Folds,
    ) -> (Target, TraitAgreement) {
        let rated: Vec<_> = (0..scores.len()).filter(|&at| !scores[at].is_nan()).collect();
        let human = pick(scores, &rated);
        let (target, estimates) = calibrate::target(&human, &pick(opinions, &rated), self.of.rubric.traits[name]);
        let place = |(&at, estimate): (&usize, f32)| target.scale.place(estimate, judged[at].0)[2];
        let machine: Vec<_> = rated.iter().zip(estimates).map(place).collect();
        let distinct: Vec<_> = (0..rated.len()).filter(|&at| folds.originals[rated[at]] == rated[at]).collect();
        let agreement = TraitAgreement {
            name: name.to_owned(),
            essays: rated.len(),
            scale: target.scale.range,
            agreement: Agreement::in_steps(&human, &machine, &human, target.scale.step),
            qwk_interval: kappa_interval(&pick(&human, &distinct), &pick(&machine, &distinct)),
        };
        (target, agreement)
    }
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

/// The credit that an essay keeps, and the concerns about it.
type Judgement = (f64, Vec<Concern>);

/// The fit on all the essays, and what the fits without each essay made of it.
struct CrossValidation {
    estimator: Estimator,
    guards: Guards,
    most_set_aside: f64,
    /// By target, then by essay.
    opinions: Vec<Vec<Opinions>>,
    judged: Vec<Judgement>,
}

impl CrossValidation {
    fn new(examples: &Examples, targets: &[Vec<f64>], folds: &Folds, step: &(dyn Fn() + Sync)) -> Self {
        let readings = &examples.readings;
        let set_aside: Vec<_> = readings.iter().map(Reading::share_set_aside).collect();
        let most_set_aside =
            quantile(&set_aside, UNPADDED_ESSAYS).unwrap_or(0.0).clamp(MOST_SET_ASIDE[0], MOST_SET_ASIDE[1]);
        // The last fold holds nothing out, and is the model that is kept.
        let fit_fold = |fold: usize| {
            let (held_out, known) = folds.split(fold);
            let (estimator, opinions) = examples.fit(targets, &known, &held_out);
            let profiles: Vec<_> = known.iter().map(|&at| &readings[at].kept).collect();
            let guards = Guards::new(&profiles, &known.iter().map(|&at| targets[0][at] as f32).collect::<Vec<_>>());
            step();
            (held_out, opinions, guards, (fold == FOLDS).then_some(estimator))
        };
        let mut fits: Vec<_> = (0..=FOLDS).into_par_iter().map(fit_fold).collect();
        let Some((.., guards, Some(estimator))) = fits.pop() else { unreachable!("the last fold is kept") };
        let mut opinions = vec![vec![Opinions::default(); readings.len()]; targets.len()];
        let mut judged = vec![Judgement::default(); readings.len()];
        for (held_out, found, guards, _) in fits {
            for (place, at) in held_out.into_iter().enumerate() {
                opinions.iter_mut().zip(&found).for_each(|(all, found)| all[at] = found[place]);
                judged[at] = readings[at].judge(&guards, most_set_aside);
            }
        }
        Self { estimator, guards, most_set_aside, opinions, judged }
    }
}
