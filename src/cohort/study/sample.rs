//! Which essays a study reads, in which groups, and their figures as columns.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::analyses::sources::SourceUse;
use crate::compute::Term;
use crate::engine::EssayResult;
use crate::essay::Invalid;
use crate::matching::{MEASURES, Similarity};
use crate::stats::Correlation;

/// How many of the essays left out are named.
const NAMED: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct Design {
    pub prompt: String,
    pub prompt_version: i32,
    pub engine: String,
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
    pub fn check_measure(measure: &str) -> Result<(), Invalid> {
        let known: Vec<_> = MEASURES.into_iter().chain(["amc_difference", "relevance"]).collect();
        known
            .contains(&measure)
            .then_some(())
            .ok_or_else(|| Invalid::new("measure", format!("must be one of {}", known.join(", "))))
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
    /// Half grades are rounded down, as in the paper.
    pub fn level(&self) -> f64 {
        self.score.unwrap_or_default().floor()
    }
}

#[derive(Debug, Serialize, ToSchema)]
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
        let (sources, contrast) = essays.first().and_then(|essay| essay.layout.clone()).unwrap_or_default();
        let by_source = sources.iter().flat_map(|source| MEASURES.map(|measure| (measure, Some(source.clone()))));
        let names = by_source.chain([("amc_difference", None), ("relevance", None)]).filter(|_| !sources.is_empty());
        let column = |(at, (measure, source)): (usize, (&str, _))| Column {
            measure: measure.to_owned(),
            source,
            values: essays.iter().map(|essay| essay.measures.get(at).copied().flatten()).collect(),
        };
        let measures = names
            .enumerate()
            .map(column)
            .filter(|column| column.measure != "amc_difference" || contrast.is_some())
            .collect();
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
