//! A predicted score, and the evidence for it.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Concern, SetAside};
use crate::essay::whole_if_possible;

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
    /// The probability that a rater gives `value`. This, `interval` and `set_aside` are null from a scorer of format 1.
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

impl PredictedScore {
    pub(super) fn new(value: f64, raw: f64, concerns: Vec<Concern>) -> Self {
        Self {
            value,
            raw,
            scorer: 0,
            needs_review: !concerns.is_empty(),
            concerns,
            confidence: None,
            interval: None,
            traits: IndexMap::new(),
            provisional: false,
            set_aside: None,
        }
    }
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
}

impl Contribution {
    pub(super) fn new(factor: Factor, points: f32) -> Self {
        Self { factor, points, passages: Vec::new() }
    }

    /// Sums the parts of an estimate by factor, and turns them into points.
    pub(super) fn gather(from_wording: f32, parts: impl Iterator<Item = (Factor, f32)>, stretch: f64) -> Vec<Self> {
        let mut contributions = vec![Self::new(Factor::Content, from_wording)];
        for (factor, points) in parts {
            match contributions.iter_mut().find(|known| known.factor == factor) {
                Some(known) => known.points += points,
                None => contributions.push(Self::new(factor, points)),
            }
        }
        contributions.iter_mut().for_each(|contribution| contribution.points *= stretch as f32);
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
    /// Credit withheld for copying, repetition, word salad or another topic.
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
            "key_points" => Self::KeyPoints,
            _ => Self::SourceUse,
        }
    }
}
