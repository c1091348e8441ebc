//! Which essays a study reads, in which groups, and their figures as columns.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::engine::{EssayResult, SourceUse};
use crate::essay::Invalid;
use crate::sources::{MEASURES, Similarity};
use learn::Term;
use learn::statistics::{Bands, Correlation};

/// How many of the essays left out are named.
const NAMED: usize = 100;
const MOST_COVARIATES: usize = 32;
const MOST_GROUPS: usize = 1000;

#[derive(Clone, Debug, Default)]
pub struct Design {
    pub prompt: String,
    pub prompt_version: i32,
    pub engine: String,
    pub scale: Option<[f64; 2]>,
    /// The width of a score level; one that suits the scale, unless given.
    pub band: Option<f64>,
    /// `group`, `l1`, or a metadata key, bare or after `metadata.`.
    pub group_by: String,
    /// Metadata keys to rank beside the measures.
    pub covariates: Vec<String>,
    /// The seed by which a third of each group is held back.
    pub holdout: Option<u64>,
    pub smallest_cell: usize,
    /// Whether the reader may learn single essays' ids.
    pub names_essays: bool,
}

/// What a study needs of one result.
pub struct Observation {
    id: String,
    version: Option<i32>,
    group: Option<String>,
    score: Option<f64>,
    words: f64,
    /// Each source's measures, the combined ones, the AMC difference and the relevance.
    measures: Vec<Option<f64>>,
    /// The names of the sources, and the contrast; absent if the essay was not compared.
    layout: Option<(Vec<String>, Option<[String; 2]>)>,
    covariates: Vec<Value>,
}

impl Design {
    /// A key that is named twice is taken once.
    pub fn read_covariates<'a>(keys: impl Iterator<Item = &'a str>) -> Result<Vec<String>, Invalid> {
        let mut covariates = Vec::new();
        for (at, key) in keys.enumerate() {
            if at == MOST_COVARIATES {
                return Err(Invalid::new("covariates", format!("has more than the limit of {MOST_COVARIATES}")));
            }
            if !covariates.iter().any(|earlier| earlier == key) {
                covariates.push(key.to_owned());
            }
        }
        Ok(covariates)
    }

    /// Each group has a trend for each measure of each source.
    pub fn check_groups(observations: &[Observation]) -> Result<(), Invalid> {
        let scored = observations.iter().filter(|essay| essay.score.is_some());
        let groups: foldhash::HashSet<_> = scored.filter_map(|essay| essay.group.as_ref()).collect();
        if groups.len() > MOST_GROUPS {
            return Err(Invalid::new("group_by", format!("makes more than the limit of {MOST_GROUPS} groups")));
        }
        Ok(())
    }

    pub fn check_measure(measure: &str) -> Result<(), Invalid> {
        let known: Vec<_> = MEASURES.into_iter().chain(["amc_difference", "relevance"]).collect();
        known
            .contains(&measure)
            .then_some(())
            .ok_or_else(|| Invalid::new("measure", format!("must be one of {}", known.join(", "))))
    }

    pub fn check_band(band: Option<f64>) -> Result<(), Invalid> {
        let is_sound = band.is_none_or(|band| (0.001..=1e6).contains(&band));
        is_sound.then_some(()).ok_or_else(|| Invalid::new("band", "must lie between 0.001 and 1000000"))
    }

    pub fn observe(&self, result: EssayResult) -> Observation {
        let details = &result.details;
        let similarity = result.findings.get::<SourceUse>();
        let similarity = similarity.as_ref();
        let metadata =
            |key: &str| details.metadata.get(key.strip_prefix("metadata.").unwrap_or(key)).cloned().unwrap_or_default();
        let measures = |similarity: &Similarity| {
            similarity
                .columns()
                .flat_map(|(_, measures)| measures.all())
                .chain([similarity.amc_difference, similarity.relevance])
                .collect()
        };
        Observation {
            group: match self.group_by.as_str() {
                "group" => details.group.clone(),
                "l1" => details.l1.clone(),
                key => category(&metadata(key)),
            },
            score: details.score.map(|score| score.0),
            words: result.findings.words as f64,
            measures: similarity.map_or_else(Vec::new, measures),
            layout: similarity.map(|similarity| {
                (similarity.columns().map(|(name, _)| name.to_owned()).collect(), similarity.contrast.clone())
            }),
            covariates: self.covariates.iter().map(|key| metadata(key)).collect(),
            version: result.prompt_version,
            id: result.id,
        }
    }
}

fn category(value: &Value) -> Option<String> {
    (!value.is_null()).then(|| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}

fn number(value: &Value) -> Option<f64> {
    let parsed =
        value.as_f64().or(value.as_bool().map(f64::from)).or_else(|| value.as_str()?.replace(',', ".").parse().ok());
    parsed.filter(|number| number.abs() < 1e100)
}

impl Observation {
    /// By name, since versions of a prompt may differ in their sources.
    fn of_source(&self, source: &str, measure: usize) -> Option<f64> {
        let place = self.layout.as_ref()?.0.iter().position(|own| own == source)?;
        self.measures[place * MEASURES.len() + measure]
    }

    fn amc_difference(&self, contrast: &[String; 2]) -> Option<f64> {
        let is_same_contrast = self.layout.as_ref()?.1.as_ref() == Some(contrast);
        self.measures[self.measures.len() - 2].filter(|_| is_same_contrast)
    }

    fn relevance(&self) -> Option<f64> {
        *self.measures.last()?
    }
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct LeftOut {
    pub reason: String,
    pub n: usize,
    /// The first hundred.
    pub ids: Vec<String>,
}

pub struct Column {
    pub measure: String,
    pub source: Option<String>,
    pub values: Vec<Option<f64>>,
}

/// Essays are referred to by their place in `essays`.
pub struct Sample {
    pub essays: Vec<Observation>,
    pub bands: Bands,
    pub everyone: Vec<usize>,
    pub groups: BTreeMap<String, Vec<usize>>,
    held_back: Vec<usize>,
    smallest_cell: usize,
    pub measures: Vec<Column>,
    /// The length and the covariates.
    pub others: Vec<Column>,
    pub contrast: Option<[String; 2]>,
    pub left_out: Vec<LeftOut>,
}

impl Sample {
    pub fn new(design: &Design, mut essays: Vec<Observation>, set_aside: Vec<(String, usize)>) -> Self {
        // A fixed order makes the sums, and the third held back, the same however the essays arrived.
        let seed = Term(design.holdout.unwrap_or(0));
        essays.sort_by_cached_key(|essay| (essay.group.clone(), seed.then(Term::of(&essay.id))));
        let mut left_out: Vec<_> =
            set_aside.into_iter().map(|(reason, n)| LeftOut { reason, n, ids: Vec::new() }).collect();
        let mut note = |reason: String, essays: Vec<&Observation>| {
            let ids =
                essays.iter().take(if design.names_essays { NAMED } else { 0 }).map(|essay| essay.id.clone()).collect();
            left_out.extend((!essays.is_empty()).then_some(LeftOut { reason, n: essays.len(), ids }));
        };
        note("no human score".to_owned(), essays.iter().filter(|essay| essay.score.is_none()).collect());
        essays.retain(|essay| essay.score.is_some());
        note(
            "not compared with the sources".to_owned(),
            essays.iter().filter(|essay| essay.layout.is_none()).collect(),
        );
        essays.retain(|essay| essay.layout.is_some());
        note(
            format!("no `{}`: counted overall, and in no group", design.group_by),
            essays.iter().filter(|essay| essay.group.is_none()).collect(),
        );

        // A small group's very name may be one student's.
        if !design.names_essays {
            essays
                .chunk_by_mut(|a, b| a.group == b.group)
                .filter(|group| group.len() < design.smallest_cell)
                .flatten()
                .for_each(|essay| essay.group = None);
        }

        let mut everyone = Vec::new();
        let mut held_back = Vec::new();
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (at, essay) in essays.iter().enumerate() {
            if design.holdout.is_some() && at % 3 == 2 {
                held_back.push(at);
            } else {
                everyone.push(at);
                essay.group.iter().for_each(|group| groups.entry(group.clone()).or_default().push(at));
            }
        }
        let (measures, contrast) = measure_columns(&essays);
        let words = Column {
            measure: "words".to_owned(),
            source: None,
            values: essays.iter().map(|essay| Some(essay.words)).collect(),
        };
        let covariates = design.covariates.iter().enumerate().flat_map(|(at, key)| {
            covariate(key, design.smallest_cell, essays.iter().map(|essay| &essay.covariates[at]).collect())
        });
        let others = std::iter::once(words).chain(covariates).collect();
        Self {
            bands: Bands::new(design.scale, essays.iter().filter_map(|essay| essay.score), design.band),
            essays,
            everyone,
            groups,
            held_back,
            smallest_cell: design.smallest_cell,
            measures,
            others,
            contrast,
            left_out,
        }
    }

    /// Where a level is a point, half grades are rounded down, as in the paper.
    pub fn level(&self, essay: usize) -> f64 {
        self.bands.level(self.essays[essay].score.unwrap_or_default())
    }

    pub fn versions(&self) -> Vec<i32> {
        self.essays.iter().filter_map(|essay| essay.version).collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn held_back(&self, group: Option<&String>) -> Vec<usize> {
        self.held_back
            .iter()
            .copied()
            .filter(|&at| group.is_none() || self.essays[at].group.as_ref() == group)
            .collect()
    }

    /// A column's correlation with the score among some essays: plain, and with length held constant.
    pub fn correlations(&self, column: &Column, members: &[usize]) -> [Option<Correlation>; 2] {
        let defined =
            members.iter().filter_map(|&at| Some((column.values[at]?, self.essays[at].score?, self.essays[at].words)));
        let (values, scores, words): (Vec<_>, Vec<_>, Vec<_>) = defined.collect();
        if values.len() < self.smallest_cell {
            return [None; 2];
        }
        [Correlation::of(&values, &scores), Correlation::partial(&values, &scores, &words)]
    }
}

/// The newest version's sources and contrast, and after them the sources that only older ones have.
fn measure_columns(essays: &[Observation]) -> (Vec<Column>, Option<[String; 2]>) {
    let layouts: BTreeMap<_, _> =
        essays.iter().filter_map(|essay| Some((essay.version, essay.layout.as_ref()?))).collect();
    let Some((_, (_, contrast))) = layouts.last_key_value() else { return (Vec::new(), None) };
    let sources: IndexSet<_> = layouts.values().rev().flat_map(|(sources, _)| sources).collect();
    let column = |measure: &str, source: Option<&String>, value: &dyn Fn(&Observation) -> Option<f64>| Column {
        measure: measure.to_owned(),
        source: source.cloned(),
        values: essays.iter().map(value).collect(),
    };
    let mut columns = Vec::new();
    for source in sources {
        for (at, measure) in MEASURES.into_iter().enumerate() {
            columns.push(column(measure, Some(source), &|essay| essay.of_source(source, at)));
        }
    }
    if let Some(contrast) = contrast {
        columns.push(column("amc_difference", None, &|essay| essay.amc_difference(contrast)));
    }
    columns.push(column("relevance", None, &Observation::relevance));
    (columns, contrast.clone())
}

/// A numeric covariate as it is; any other as one indicator for each of its commonest values.
fn covariate(key: &str, smallest: usize, values: Vec<&Value>) -> Vec<Column> {
    const CATEGORIES: usize = 12;
    let key = key.strip_prefix("metadata.").unwrap_or(key);
    if values.iter().all(|value| value.is_null() || number(value).is_some()) {
        return vec![Column {
            measure: format!("metadata.{key}"),
            source: None,
            values: values.into_iter().map(number).collect(),
        }];
    }
    let mut counts = BTreeMap::<String, usize>::new();
    values.iter().filter_map(|value| category(value)).for_each(|name| *counts.entry(name).or_default() += 1);
    let mut names: Vec<_> = counts.keys().filter(|name| counts[*name] >= smallest).collect();
    names.sort_by_key(|name| std::cmp::Reverse(counts[*name]));
    let indicator = |name: &String| Column {
        measure: format!("metadata.{key}={name}"),
        source: None,
        values: values.iter().map(|value| category(value).map(|own| f64::from(own == *name))).collect(),
    };
    names.into_iter().take(CATEGORIES).map(indicator).collect()
}
