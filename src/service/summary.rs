//! Counts, histograms and means for dashboards.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use indexmap::IndexMap;
use serde::Serialize;
use utoipa::ToSchema;

use crate::analyses::first_language::FirstLanguage;
use crate::analyses::key_points::KeyPointsMade;
use crate::analyses::score::ScorePrediction;
use crate::analyses::sources::SourceUse;
use crate::engine::EssayResult;
use crate::matching::{MEASURES, PointResult, PointStatus};
use crate::stats;
use crate::store::{StoredPrompt, VersionCount};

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
    pub(super) fn new(versions: Vec<VersionCount>, days: Vec<(NaiveDate, i64)>) -> Self {
        Self {
            essays: versions.iter().map(|count| count.essays).sum(),
            versions,
            days: days.into_iter().map(|(day, n)| (day.to_string(), n)).collect(),
        }
    }
}

/// One version of a prompt, under one engine.
#[derive(Serialize, ToSchema)]
pub struct Summary {
    pub prompt: String,
    pub prompt_version: i32,
    pub engine: String,
    pub essays: usize,
    /// The essays of every version, this one included.
    pub versions: Vec<VersionCount>,
    /// A cell with fewer essays shows no figures.
    pub smallest_cell: usize,
    pub overall: Cell,
    /// Half grades are rounded down.
    pub by_score: Vec<Cell>,
    pub by_group: Vec<Cell>,
    /// By UTC day of `submitted_at`.
    pub by_day: Vec<Cell>,
    /// For each combined measure, the essays in each tenth from 0 to 1.
    pub histograms: IndexMap<String, [usize; BINS]>,
    /// For each scorer's version, the essays given each score.
    pub predicted_scores: BTreeMap<String, BTreeMap<String, usize>>,
    /// For each model, as name@version, the essays of each predicted language. An abstention is `unknown`,
    /// and languages with too few essays are `other`.
    pub languages: BTreeMap<String, BTreeMap<String, usize>>,
    pub declared_languages: BTreeMap<String, usize>,
    pub advisories: BTreeMap<String, usize>,
    /// In the prompt's order; empty with too few essays.
    pub key_points: Vec<PointShares>,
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
pub(super) struct Essentials {
    group: Option<String>,
    l1: Option<String>,
    day: Option<NaiveDate>,
    /// The score, the words, the AMC difference, then [`MEASURES`].
    figures: Vec<Option<f64>>,
    predicted: Option<(i32, f64)>,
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
            predicted: findings.get::<ScorePrediction>().map(|score| (score.scorer, score.value)),
            language: findings.get::<FirstLanguage>().map(|found| {
                (format!("{}@{}", found.model, found.version), found.language.unwrap_or_else(|| "unknown".to_owned()))
            }),
            advisories: findings.advisories.codes(),
            key_points: findings.get::<KeyPointsMade>().unwrap_or_default(),
        }
    }
}

impl Summary {
    pub(super) fn new(
        prompt: &StoredPrompt,
        engine: String,
        versions: Vec<VersionCount>,
        essays: &[Essentials],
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
        let by_model = nested(essays.iter().filter_map(|essay| essay.language.clone()));
        Self {
            prompt: prompt.id.clone(),
            prompt_version: prompt.version,
            engine,
            essays: total,
            versions,
            smallest_cell: smallest,
            overall: cell(None, &essays.iter().collect::<Vec<_>>(), smallest),
            by_score: cells(essays, smallest, |essay| essay.figures[0].map(|score| score.floor() as i64)),
            by_group: cells(essays, smallest, |essay| essay.group.clone()),
            by_day: cells(essays, smallest, |essay| essay.day),
            histograms: MEASURES.into_iter().enumerate().filter(|_| essays.len() >= smallest).map(histogram).collect(),
            predicted_scores: nested(
                essays
                    .iter()
                    .filter_map(|essay| essay.predicted)
                    .map(|(scorer, value)| (scorer.to_string(), value.to_string())),
            ),
            languages: by_model.into_iter().map(|(model, counts)| (model, pool_small(counts, smallest))).collect(),
            declared_languages: pool_small(count(essays.iter().filter_map(|essay| essay.l1.clone())), smallest),
            advisories: count(essays.iter().flat_map(|essay| essay.advisories.clone())),
            key_points: (prompt.spec.key_points.iter())
                .filter_map(|point| point_shares(&point.name, essays, smallest))
                .collect(),
        }
    }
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

fn cells<K: Ord + ToString>(
    essays: &[Essentials],
    smallest: usize,
    key: impl Fn(&Essentials) -> Option<K>,
) -> Vec<Cell> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    essays.iter().for_each(|essay| members.entry(key(essay)).or_default().push(essay));
    members.into_iter().map(|(key, essays)| cell(key.map(|key| key.to_string()), &essays, smallest)).collect()
}

fn cell(key: Option<String>, essays: &[&Essentials], smallest: usize) -> Cell {
    let mean = |(at, name): (usize, &str)| {
        let values: Vec<_> = essays.iter().filter_map(|essay| essay.figures[at]).collect();
        (name.to_owned(), (values.len() >= smallest.max(1)).then(|| stats::mean(&values)))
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
