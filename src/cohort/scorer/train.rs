//! Fits a ridge regression and boosted trees on human-scored essays, and validates them on held-out folds.

use std::sync::OnceLock;

use ndarray::Array2;
use rayon::prelude::*;

use crate::analyses::score::{Guards, Profile, QUALITY_WEIGHT, Regression, Scale, Scorer, Validation, wording_scale};
use crate::engine::ENGINE_VERSION;
use crate::essay::Essay;
use crate::features::{Features, Subject, View, format_1};
use crate::language::Format;
use crate::learn::{Bags, Forest, Loss, Progress, Standardiser, Weighting, assign_folds, fit_linear, sparse_from_rows};
use crate::matching::{Models, Prompt};
use crate::stats::{deviation, mean};

const FOLDS: usize = 5;
pub const FEWEST_ESSAYS: usize = 20;
const COST: f32 = 0.35;
const MOST_FEATURES: usize = 200_000;
/// For words, characters, tags, word pairs, and the source passages drawn on.
const WEIGHTING: Weighting = Weighting::TfIdf([0.3, 0.5, 0.15, 0.3, 0.08, 0.0, 0.0, 0.0]);

/// An essay with its human scores. The group is read by the fairness report alone.
#[derive(Clone, Debug, Default)]
pub struct Rated {
    pub text: String,
    pub format: Format,
    pub score: f64,
    pub raters: Option<[f64; 2]>,
    pub author: Option<String>,
    pub group: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "a scorer needs at least {FEWEST_ESSAYS} essays with a `score`, by several authors and not all scored alike, and there are {0}"
)]
pub struct TooFewScores(usize);

impl Essay {
    /// For training a scorer, if it has a score.
    pub fn into_rated(self) -> Option<Rated> {
        Some(Rated {
            score: self.score?.0,
            raters: self.score1.zip(self.score2).map(|(first, second)| [first.0, second.0]),
            text: self.text,
            format: self.format.unwrap_or_default(),
            author: self.author,
            group: self.group,
        })
    }
}

pub struct ScorerTraining<'a> {
    pub(crate) of: &'a Prompt,
    pub(crate) models: &'a Models,
    /// The prompt's fingerprint and its declared scale.
    pub prompt: &'a str,
    pub scale: Option<[f64; 2]>,
    pub with_similarity: bool,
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
            seed: 0,
        }
    }
}

struct Example {
    qualities: Vec<f32>,
    profile: Profile,
    score: f32,
}

impl ScorerTraining<'_> {
    pub fn train(&self, essays: &[Rated], progress: Progress) -> Result<Scorer, TooFewScores> {
        Ok(self.fit(essays, progress)?.0)
    }

    /// The scorer, and the score that each essay got while it was held out.
    pub fn fit(&self, essays: &[Rated], progress: Progress) -> Result<(Scorer, Vec<f64>), TooFewScores> {
        let human: Vec<_> = essays.iter().map(|essay| essay.score).collect();
        let strata: Vec<_> =
            essays.iter().map(|essay| (essay.score.round().abs() as usize, essay.author.as_deref())).collect();
        let folds = assign_folds(&strata, FOLDS, self.seed);
        if essays.len() < FEWEST_ESSAYS || deviation(&human) == 0.0 || folds.iter().all(|fold| *fold == folds[0]) {
            return Err(TooFewScores(essays.len()));
        }
        let features = self.features();
        let (bags, examples) = Bags::new(essays.len(), |at, terms| {
            let subject = Subject::new(&essays[at].text, essays[at].format, Some(self.of), self.models);
            let view = View::without_repeats(&subject);
            features.add_terms(&view, terms);
            progress("reading", essays.len());
            Example { qualities: features.numbers(&view), profile: Profile::new(&view), score: essays[at].score as f32 }
        });
        // The last fold holds nothing out, and is the model that is kept.
        let fit_fold = |fold: usize| {
            let (held_out, known): (Vec<_>, Vec<_>) = (0..essays.len()).partition(|&at| folds[at] == fold);
            let fitted = fit(&bags, &examples, &known, &held_out, self.seed);
            progress("fitting", FOLDS + 1);
            fitted
        };
        let mut fits: Vec<_> = (0..=FOLDS).into_par_iter().map(fit_fold).collect();
        let (regression, _) = fits.pop().expect("there is a last fold");
        let mut held_out: Vec<_> = fits
            .iter()
            .flat_map(|(fitted, distances)| distances.iter().map(move |&(at, distance)| (at, fitted, distance)))
            .collect();
        held_out.sort_by_key(|(at, ..)| *at);

        let scale = self.scale(
            &human,
            &held_out.iter().map(|&(_, fitted, distance)| f64::from(fitted.mean + distance)).collect::<Vec<_>>(),
        );
        let judged = held_out.iter().map(|&(at, fitted, distance)| {
            let (credit, concerns) = fitted.guards.judge(&examples[at].profile);
            (scale.place(fitted.mean + distance, credit)[2], !concerns.is_empty())
        });
        let (machine, flagged): (Vec<_>, Vec<_>) = judged.unzip();
        let validation = Validation::new(essays, &machine, &flagged, scale.range);
        let validation = serde_json::to_string(&validation).expect("a report is plain data");
        let scorer = Scorer {
            version: 1,
            prompt: self.prompt.to_owned(),
            validation,
            with_similarity: self.with_similarity,
            regression,
            scale,
            provenance: OnceLock::new(),
        };
        Ok((scorer.fitted_with(ENGINE_VERSION.to_owned(), features), machine))
    }

    fn features(&self) -> Features {
        let mut features = format_1::scorer_features(self.with_similarity);
        features.0.retain(|set| self.with_similarity || set.name != format_1::SOURCE_USE.name);
        features
    }

    fn scale(&self, human: &[f64], estimates: &[f64]) -> Scale {
        /// A model that has learned nothing should not have its noise blown up to the raters' spread.
        const MOST_STRETCH: f64 = 2.0;

        let observed = [human.iter().copied().fold(f64::MAX, f64::min), human.iter().copied().fold(f64::MIN, f64::max)];
        let is_usual = |step: &f64| {
            human.iter().filter(|score| (*score / step - (*score / step).round()).abs() < 1e-6).count() * 4
                >= human.len() * 3
        };
        let step = [1.0, 0.5].into_iter().find(is_usual).unwrap_or(0.1);
        let stretch = (deviation(human) / deviation(estimates)).min(MOST_STRETCH);
        Scale { range: self.scale.unwrap_or(observed), step, stretch, shift: mean(human) - stretch * mean(estimates) }
    }
}

/// The regression, and each held-out essay with its distance from the mean score.
fn fit(
    bags: &Bags,
    examples: &[Example],
    known: &[usize],
    held_out: &[usize],
    seed: u64,
) -> (Regression, Vec<(usize, f32)>) {
    let space = bags.space(&known.iter().map(|&at| (at, 0)).collect::<Vec<_>>(), 2, MOST_FEATURES, WEIGHTING);
    let standardiser = Standardiser::new(&known.iter().map(|&at| &examples[at].qualities[..]).collect::<Vec<_>>());
    let standard: Vec<Vec<f32>> =
        known.iter().map(|&at| standardiser.apply(&examples[at].qualities).collect()).collect();
    let mean = known.iter().map(|&at| examples[at].score).sum::<f32>() / known.len() as f32;
    let targets: Vec<_> = known.iter().map(|&at| examples[at].score - mean).collect();
    let row = |(&at, standard): (&usize, &Vec<f32>)| {
        let qualities = standard.iter().map(|value| value * QUALITY_WEIGHT).chain([1.0]);
        let scale = wording_scale(standard);
        bags.vector(at, &space, None)
            .into_iter()
            .map(move |(column, value)| (column, value * scale))
            .chain((space.0.len() as u32..).zip(qualities.collect::<Vec<_>>()))
    };
    let rows = sparse_from_rows(space.0.len() + standardiser.len() + 1, known.iter().zip(&standard).map(row));
    let column = Array2::from_shape_fn((known.len(), 1), |(at, _)| targets[at]);
    let spread = (targets.iter().map(|target| target * target).sum::<f32>() / targets.len() as f32).sqrt();
    let mut weights = fit_linear(&rows, column.view(), Loss::Squared, COST, 0.02 * spread + 1e-6).column(0).to_vec();
    let intercept = weights.pop().unwrap_or(0.0);
    let regression = Regression {
        space: space.0.clone(),
        standardiser,
        weights,
        mean,
        mean_wording: -intercept,
        forest: Forest::new(&standard, &targets, seed),
        guards: Guards::new(&known.iter().map(|&at| &examples[at].profile).collect::<Vec<_>>(), &targets),
    };
    let distance = |&at: &usize| {
        let (from_wording, parts) = regression.explain(&bags.vector(at, &space, None), &examples[at].qualities);
        (at, from_wording + parts.iter().sum::<f32>())
    };
    let distances = held_out.iter().map(distance).collect();
    (regression, distances)
}
