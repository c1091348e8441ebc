//! The measures and covariates, in order of how well each predicts the score.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::sample::{Column, Sample};
use learn::statistics::Correlation;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Ranking {
    /// Null for all essays.
    pub group: Option<String>,
    /// By the size of the correlation.
    pub predictors: Vec<Predictor>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Predictor {
    pub measure: String,
    pub source: Option<String>,
    pub correlation: Option<Correlation>,
    pub partial_correlation: Option<Correlation>,
    /// The plain correlation among the essays held back.
    pub validation: Option<Correlation>,
}

pub fn rank(sample: &Sample, smallest: usize) -> Vec<Ranking> {
    // With one source, `combined` only repeats it.
    let is_repeat = |column: &&Column| {
        sample.contrast.is_none() && column.source.as_deref() == Some(crate::sources::Similarity::COMBINED)
    };
    let ranking = |(group, members): (Option<&String>, &Vec<usize>)| {
        let held_back = sample.held_back(group);
        let predictor = |column: &Column| {
            let [correlation, partial_correlation] = sample.correlations(column, members);
            let [validation, _] = sample.correlations(column, &held_back);
            Predictor {
                measure: column.measure.clone(),
                source: column.source.clone(),
                correlation,
                partial_correlation,
                validation,
            }
        };
        let mut predictors: Vec<_> =
            sample.measures.iter().filter(|column| !is_repeat(column)).chain(&sample.others).map(predictor).collect();
        let strength = |predictor: &Predictor| predictor.correlation.map_or(-1.0, |correlation| correlation.r.abs());
        predictors.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
        Ranking { group: group.cloned(), predictors }
    };
    let groups = sample.groups.iter().map(|(group, members)| (Some(group), members));
    std::iter::once((None, &sample.everyone))
        .chain(groups)
        .filter(|(_, members)| members.len() >= smallest.max(1))
        .map(ranking)
        .collect()
}
