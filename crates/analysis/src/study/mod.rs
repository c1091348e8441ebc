//! Gurevich and Deane's study: whether a measure tracks the raters, and for whom.

mod finding;
mod ranking;
mod sample;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use finding::measure_title;
pub use ranking::Ranking;
use sample::{Column, LeftOut, Sample};
pub use sample::{Design, Observation};

use learn::statistics::{self, Correlation, FTest, Trend};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Study {
    /// The result, in a sentence.
    pub finding: String,
    pub prompt: String,
    pub prompt_version: i32,
    /// The versions whose essays were read.
    pub prompt_versions: Vec<i32>,
    /// The width of a score level. A level is named by its lower end.
    pub band: f64,
    pub engine: String,
    pub group_by: String,
    /// The essays behind the trends.
    pub essays: usize,
    /// The essays held back, on which the rankings are checked.
    pub held_back: usize,
    pub left_out: Vec<LeftOut>,
    /// The two sources of `amc_difference`.
    pub contrast: Option<[String; 2]>,
    /// Groups and cells with fewer essays than this show no figures.
    pub smallest_cell: usize,
    pub distributions: Vec<Distribution>,
    pub trends: Vec<MeasureTrends>,
    pub rankings: Vec<Ranking>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Distribution {
    pub group: String,
    pub n: usize,
    /// Each score with its number of essays, which is null where it is suppressed.
    pub scores: Vec<(f64, Option<usize>)>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct MeasureTrends {
    pub measure: String,
    /// Null for `amc_difference` and `relevance`.
    pub source: Option<String>,
    /// Over all essays, with or without a group.
    pub overall: GroupTrend,
    pub groups: Vec<GroupTrend>,
    /// The test that the groups' slopes differ; null with fewer than two that have one.
    pub slopes_differ: Option<FTest>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct GroupTrend {
    pub group: Option<String>,
    #[serde(flatten)]
    pub trend: Trend,
    /// Essays for which this measure is null.
    pub undefined: usize,
    pub correlation: Option<Correlation>,
    /// With the number of words held constant.
    pub partial_correlation: Option<Correlation>,
}

/// Narrows a study's trends to one measure or one source.
#[derive(Default)]
pub struct Focus<'a> {
    pub measure: Option<&'a str>,
    pub source: Option<&'a str>,
}

impl Study {
    /// `observations` are of one scale and engine; `left_out` counts those that the caller set aside.
    pub fn new(design: &Design, focus: &Focus, observations: Vec<Observation>, left_out: Vec<(String, usize)>) -> Self {
        let sample = Sample::new(design, observations, left_out);
        let is_wanted = |column: &&Column| {
            let source_fits = focus
                .source
                .is_none_or(|source| column.source.as_deref().map_or(focus.measure.is_some(), |own| own == source));
            source_fits && focus.measure.is_none_or(|measure| measure == column.measure)
        };
        let distribution = |(group, members): (&String, &Vec<usize>)| {
            let mut levels: Vec<_> = members.iter().map(|&at| sample.level(at)).collect();
            levels.sort_by(f64::total_cmp);
            let count = |same: &[f64]| (same[0], Some(same.len()).filter(|n| *n >= design.smallest_cell));
            let scores = levels.chunk_by(|a, b| a == b).map(count);
            Distribution {
                group: group.clone(),
                n: members.len(),
                scores: scores.filter(|_| members.len() >= design.smallest_cell).collect(),
            }
        };
        let everyone = BTreeMap::from([("all essays".to_owned(), sample.everyone.clone())]);
        let study = Self {
            finding: String::new(),
            prompt_versions: sample.versions(),
            band: sample.bands.width,
            prompt: design.prompt.clone(),
            prompt_version: design.prompt_version,
            engine: design.engine.clone(),
            group_by: design.group_by.clone(),
            essays: sample.everyone.len(),
            held_back: sample.essays.len() - sample.everyone.len(),
            contrast: sample.contrast.clone(),
            smallest_cell: design.smallest_cell,
            distributions: if sample.groups.is_empty() { &everyone } else { &sample.groups }
                .iter()
                .map(distribution)
                .collect(),
            trends: sample
                .measures
                .iter()
                .filter(is_wanted)
                .map(|column| measure_trends(&sample, column, design.smallest_cell))
                .collect(),
            rankings: ranking::rank(&sample, design.smallest_cell),
            left_out: sample.left_out,
        };
        Self { finding: study.state_finding(), ..study }
    }
}

fn measure_trends(sample: &Sample, column: &Column, smallest: usize) -> MeasureTrends {
    let points = |members: &[usize]| {
        members.iter().filter_map(|&at| Some((sample.level(at), column.values[at]?))).collect::<Vec<_>>()
    };
    let trend = |group: Option<&String>, members: &[usize]| {
        let mut trend = Trend::new(&points(members));
        let undefined = members.len() - trend.n;
        let is_shown = trend.n >= smallest || trend.n == 0;
        if !is_shown {
            trend = Trend {
                n: trend.n,
                reason: Some(format!("suppressed: fewer than {smallest} essays")),
                ..Trend::default()
            };
        }
        trend
            .levels
            .iter_mut()
            .filter(|level| level.n < smallest)
            .for_each(|level| (level.mean, level.interval) = (None, None));
        let [correlation, partial_correlation] = sample.correlations(column, members);
        GroupTrend { group: group.cloned(), trend, undefined, correlation, partial_correlation }
    };
    let shown: Vec<_> =
        sample.groups.values().map(|members| points(members)).filter(|points| points.len() >= smallest).collect();
    MeasureTrends {
        measure: column.measure.clone(),
        source: column.source.clone(),
        overall: trend(None, &sample.everyone),
        groups: sample.groups.iter().map(|(group, members)| trend(Some(group), members)).collect(),
        slopes_differ: statistics::slopes_differ(&shown),
    }
}

#[cfg(test)]
mod tests;
