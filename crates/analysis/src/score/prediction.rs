//! A predicted score, and the evidence for it.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::padding::Padding;
use super::regression::Parts;
use super::{Concern, SetAside};
use crate::essay::whole_if_possible;

pub struct Prediction {
    pub score: PredictedScore,
    pub contributions: Vec<Contribution>,
    pub padding: Padding,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct PredictedScore {
    /// On the prompt's scale.
    #[serde(serialize_with = "whole_if_possible")]
    pub value: f64,
    /// Before rounding.
    pub raw: f64,
    /// The version of the scorer; 0 for a provisional score.
    pub scorer: i32,
    /// Whether a person should read this essay.
    pub needs_review: bool,
    pub concerns: Vec<Concern>,
    /// The probability that a rater gives `value`. This and `interval` are null from a scorer of format 1.
    pub confidence: Option<f64>,
    /// Holds a rater's score four times in five. Both ends are included.
    pub interval: Option<[f64; 2]>,
    #[serde(default)]
    pub traits: IndexMap<String, TraitScore>,
    /// Whether it comes from the general prior, and from no rater of this prompt.
    #[serde(default)]
    pub provisional: bool,
    /// The share of the words that were not counted.
    pub set_aside: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct TraitScore {
    /// On the trait's scale.
    #[serde(serialize_with = "whole_if_possible")]
    pub value: f64,
    /// Before rounding.
    pub raw: f64,
}

/// How far one group of features moved the raw score from the average essay's, in points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Contribution {
    pub factor: Factor,
    pub points: f32,
    /// For the factor `set_aside`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passages: Vec<SetAside>,
    /// For the factor `concerns`: where a person should look. It is not for the student.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suspected: Vec<SetAside>,
}

impl Contribution {
    pub(super) fn new(factor: Factor, points: f32) -> Self {
        Self { factor, points, passages: Vec::new(), suspected: Vec::new() }
    }

    /// Sums the parts of an estimate by factor, and turns them into points. The greatest comes first.
    pub(super) fn gather(parts: Parts, stretch: f64) -> Vec<Self> {
        let mut contributions = Vec::<Self>::new();
        for (factor, part) in parts.into_iter().filter(|(_, part)| *part != 0.0) {
            let points = part * stretch as f32;
            match contributions.iter_mut().find(|known| known.factor == factor) {
                Some(known) => known.points += points,
                None => contributions.push(Self::new(factor, points)),
            }
        }
        contributions.sort_by(|a, b| b.points.abs().total_cmp(&a.points.abs()));
        contributions
    }
}

/// The groups under which a score's contributions are reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Factor {
    Length,
    Vocabulary,
    Mechanics,
    Sentences,
    SourceUse,
    /// The words and phrases that raters rewarded on this prompt.
    Content,
    /// Passages that are only suspected, and cost nothing. An earlier release withheld points under this name.
    Concerns,
    KeyPoints,
    /// What the encoder of the recipe `deep` read.
    LanguageModel,
    /// Passages that earned nothing.
    SetAside,
}

impl Factor {
    pub(super) fn of_features(name: &str) -> Self {
        match name {
            "length" => Self::Length,
            "vocabulary" | "variety" => Self::Vocabulary,
            "mechanics" | "slips" => Self::Mechanics,
            "sentences" | "structures" | "cohesion" => Self::Sentences,
            "content" => Self::Content,
            "key_points" => Self::KeyPoints,
            _ => Self::SourceUse,
        }
    }
}
