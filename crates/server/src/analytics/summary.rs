//! Counts, histograms and means for dashboards.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use indexmap::IndexMap;
use serde::Serialize;
use utoipa::ToSchema;

use analysis::engine::{EssayResult, FirstLanguage, KeyPointsMade, ScorePrediction, SourceUse};
use analysis::essay::TraitScores;
use analysis::key_points::{PointResult, PointStatus};
use analysis::score::PredictedScore;
use analysis::sources::MEASURES;
use learn::statistics::{self, Bands};

use crate::essays::{Filter, VersionCount};
use crate::prompts::StoredPrompt;

const BINS: usize = 10;

/// A tenant's essays, counted.
#[derive(Serialize, ToSchema)]
pub struct Overview {
    pub essays: i64,
    pub versions: Vec<VersionCount>,
    /// By UTC day of `submitted_at`.
    pub days: BTreeMap<String, i64>,
}

impl Overview {
    pub fn new(versions: Vec<VersionCount>, days: Vec<(NaiveDate, i64)>) -> Self {
        Self {
            essays: versions.iter().map(|count| count.essays).sum(),
            versions,
            days: days.into_iter().map(|(day, n)| (day.to_string(), n)).collect(),
        }
    }
}

/// One version of a prompt, or all on its scale, under one engine.
#[derive(Serialize, ToSchema)]
pub struct Summary {
    pub prompt: String,
    pub prompt_version: i32,
    /// The versions that it covers.
    pub prompt_versions: Vec<i32>,
    pub engine: String,
    pub essays: usize,
    /// The essays of every version, this one included.
    pub versions: Vec<VersionCount>,
    /// A cell with fewer essays shows no figures.
    pub smallest_cell: usize,
    pub overall: Cell,
    /// The width of a level in `by_score`.
    pub band: f64,
    /// A level is named by its lower end.
    pub by_score: Vec<Cell>,
    pub by_group: Vec<Cell>,
    /// By UTC day of `submitted_at`.
    pub by_day: Vec<Cell>,
    /// For each combined measure, the essays in each tenth from 0 to 1.
    pub histograms: IndexMap<String, [usize; BINS]>,
    /// For each scorer's version, or `provisional`, the essays given each score. Bands wider than a point apply too.
    pub predicted_scores: BTreeMap<String, BTreeMap<String, usize>>,
    /// For each model, as name@version, the essays of each predicted language. An abstention is `unknown`,
    /// and languages with too few essays are `other`.
    pub languages: BTreeMap<String, BTreeMap<String, usize>>,
    pub declared_languages: BTreeMap<String, usize>,
    pub advisories: BTreeMap<String, usize>,
    /// In the prompt's order; empty with too few essays.
    pub key_points: Vec<PointShares>,
    /// In the prompt's order.
    pub traits: Vec<TraitMeans>,
}

/// A mean is null with too few essays.
#[derive(Serialize, ToSchema)]
pub struct TraitMeans {
    pub name: String,
    /// Those that raters have scored on it.
    pub essays: usize,
    pub mean: Option<f64>,
    /// Of all the essays that a fitted scorer has scored on it.
    pub predicted_mean: Option<f64>,
}

/// The shares of the essays that were checked for a key point.
#[derive(Serialize, ToSchema)]
pub struct PointShares {
    pub name: String,
    pub essays: usize,
    pub made: f64,
    pub missed: f64,
    pub contradicted: f64,
}

#[derive(Serialize, ToSchema)]
pub struct Cell {
    /// The score, group or day; null for essays that have none.
    pub key: Option<String>,
    /// Null where suppressed.
    pub n: Option<usize>,
    pub suppressed: bool,
    /// The means of `score`, `words`, `amc_difference` and the combined measures.
    pub means: Option<IndexMap<String, Option<f64>>>,
}

/// What a summary reads of one result.
pub struct Essentials {
    group: Option<String>,
    l1: Option<String>,
    day: Option<NaiveDate>,
    /// The score, the words, the AMC difference, then [`MEASURES`].
    figures: Vec<Option<f64>>,
    traits: TraitScores,
    predicted: Option<PredictedScore>,
    language: Option<(String, String)>,
    advisories: Vec<String>,
    key_points: Vec<PointResult>,
}

const OWN_FIGURES: [&str; 3] = ["score", "words", "amc_difference"];

impl Essentials {
    pub fn of(EssayResult { details, findings, .. }: EssayResult) -> Self {
        let similarity = findings.get::<SourceUse>();
        let similarity = similarity.as_ref();
        let own = [
            details.score.map(|score| score.0),
            Some(findings.words as f64),
            similarity.and_then(|found| found.amc_difference),
        ];
        Self {
            figures: own
                .into_iter()
                .chain(similarity.map_or([None; MEASURES.len()], |found| found.combined.all()))
                .collect(),
            group: details.group,
            l1: details.l1,
            day: details.submitted_at.map(|at| at.date_naive()),
            traits: details.traits,
            predicted: findings.get::<ScorePrediction>(),
            language: findings.get::<FirstLanguage>().map(|found| {
                (format!("{}@{}", found.model, found.version), found.language.unwrap_or_else(|| "unknown".to_owned()))
            }),
            advisories: findings.advisories.codes(),
            key_points: findings.get::<KeyPointsMade>().unwrap_or_default(),
        }
    }
}

impl Summary {
    pub fn new(
        prompt: &StoredPrompt,
        filter: Filter,
        versions: Vec<VersionCount>,
        essays: &[Essentials],
        band: Option<f64>,
        smallest: usize,
    ) -> Self {
        let total = essays.len();
        let essays = if essays.len() < smallest { &[] } else { essays };
        let histogram = |(at, measure): (usize, &str)| {
            let mut bins = [0; BINS];
            essays
                .iter()
                .filter_map(|essay| essay.figures[OWN_FIGURES.len() + at])
                .for_each(|value| bins[((value * BINS as f64) as usize).min(BINS - 1)] += 1);
            (measure.to_owned(), bins)
        };
        let bands = Bands::new(prompt.spec.scale(), essays.iter().filter_map(|essay| essay.figures[0]), band);
        let predicted = |score: &PredictedScore| {
            let level = if bands.width > 1.0 { bands.level(score.value) } else { score.value };
            let scorer = if score.provisional { "provisional".to_owned() } else { score.scorer.to_string() };
            (scorer, level.to_string())
        };
        let by_model = nested(essays.iter().filter_map(|essay| essay.language.clone()));
        Self {
            prompt: prompt.id.clone(),
            prompt_version: prompt.version,
            prompt_versions: filter.prompt_versions.unwrap_or_default(),
            engine: filter.engine.unwrap_or_default(),
            band: bands.width,
            essays: total,
            versions,
            smallest_cell: smallest,
            overall: cell(None, &essays.iter().collect::<Vec<_>>(), smallest),
            by_score: cells(essays, smallest, |essay| essay.figures[0].map(|score| bands.level(score))),
            by_group: cells(essays, smallest, |essay| essay.group.clone()),
            by_day: cells(essays, smallest, |essay| essay.day),
            histograms: MEASURES.into_iter().enumerate().filter(|_| essays.len() >= smallest).map(histogram).collect(),
            predicted_scores: nested(essays.iter().filter_map(|essay| essay.predicted.as_ref()).map(predicted)),
            languages: by_model.into_iter().map(|(model, counts)| (model, pool_small(counts, smallest))).collect(),
            declared_languages: pool_small(count(essays.iter().filter_map(|essay| essay.l1.clone())), smallest),
            advisories: count(essays.iter().flat_map(|essay| essay.advisories.clone())),
            key_points: (prompt.spec.key_points.iter())
                .filter_map(|point| point_shares(&point.name, essays, smallest))
                .collect(),
            traits: prompt.spec.traits.iter().map(|own| trait_means(&own.name, essays, smallest)).collect(),
        }
    }
}

fn trait_means(name: &str, essays: &[Essentials], smallest: usize) -> TraitMeans {
    let rated: Vec<_> = essays.iter().filter_map(|essay| Some(essay.traits.get(name)?.0)).collect();
    let mean = |values: &[f64]| (values.len() >= smallest.max(1)).then(|| statistics::mean(values));
    let fitted = essays.iter().filter_map(|essay| essay.predicted.as_ref()).filter(|score| !score.provisional);
    let predicted: Vec<_> = fitted.filter_map(|score| Some(score.traits.get(name)?.value)).collect();
    TraitMeans { name: name.to_owned(), essays: rated.len(), mean: mean(&rated), predicted_mean: mean(&predicted) }
}

fn point_shares(name: &str, essays: &[Essentials], smallest: usize) -> Option<PointShares> {
    let found: Vec<_> = essays.iter().flat_map(|essay| &essay.key_points).filter(|point| point.name == name).collect();
    let share = |status| found.iter().filter(|point| point.status == status).count() as f64 / found.len() as f64;
    (found.len() >= smallest.max(1)).then(|| PointShares {
        name: name.to_owned(),
        essays: found.len(),
        made: share(PointStatus::Made),
        missed: share(PointStatus::Missed),
        contradicted: share(PointStatus::Contradicted),
    })
}

fn cells<K: PartialOrd + ToString>(
    essays: &[Essentials],
    smallest: usize,
    key: impl Fn(&Essentials) -> Option<K>,
) -> Vec<Cell> {
    let mut keyed: Vec<_> = essays.iter().map(|essay| (key(essay), essay)).collect();
    keyed.sort_by(|a, b| a.0.partial_cmp(&b.0).expect("no key is NaN"));
    let of_members = |same: &[(Option<K>, &Essentials)]| {
        let members: Vec<_> = same.iter().map(|(_, essay)| *essay).collect();
        cell(same[0].0.as_ref().map(K::to_string), &members, smallest)
    };
    keyed.chunk_by(|a, b| a.0 == b.0).map(of_members).collect()
}

fn cell(key: Option<String>, essays: &[&Essentials], smallest: usize) -> Cell {
    let mean = |(at, name): (usize, &str)| {
        let values: Vec<_> = essays.iter().filter_map(|essay| essay.figures[at]).collect();
        (name.to_owned(), (values.len() >= smallest.max(1)).then(|| statistics::mean(&values)))
    };
    let is_shown = essays.len() >= smallest;
    let means = is_shown.then(|| OWN_FIGURES.into_iter().chain(MEASURES).enumerate().map(mean).collect());
    Cell { key, n: is_shown.then_some(essays.len()), suppressed: !is_shown, means }
}

fn count(keys: impl Iterator<Item = String>) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    keys.for_each(|key| *counts.entry(key).or_default() += 1);
    counts
}

fn nested(pairs: impl Iterator<Item = (String, String)>) -> BTreeMap<String, BTreeMap<String, usize>> {
    let mut counts = BTreeMap::<_, BTreeMap<_, _>>::new();
    pairs.for_each(|(outer, inner)| *counts.entry(outer).or_default().entry(inner).or_default() += 1);
    counts
}

fn pool_small(counts: BTreeMap<String, usize>, smallest: usize) -> BTreeMap<String, usize> {
    let mut pooled = BTreeMap::new();
    for (language, n) in counts {
        *pooled
            .entry(if n >= smallest || language == "unknown" { language } else { "other".to_owned() })
            .or_default() += n;
    }
    pooled
}
