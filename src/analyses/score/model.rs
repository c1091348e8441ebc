//! A fitted score model: its stored form, and its predictions.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Concern, Guards, Profile, Validation};
use crate::essay::whole_if_possible;
use crate::features::{Features, Subject, View, format_1};
use crate::learn::{Forest, Space, Standardiser};

/// What one standard deviation of a quality counts for, beside the wording's length of about 1.
pub const QUALITY_WEIGHT: f32 = 0.03;
/// The trees' share of a prediction; the ridge regression has the rest.
const FOREST_SHARE: f32 = 0.3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct PredictedScore {
    /// On the prompt's scale.
    #[serde(serialize_with = "whole_if_possible")]
    pub value: f64,
    /// Before rounding.
    pub raw: f64,
    /// The version of the scorer.
    pub scorer: i32,
    /// Whether a person should read this essay.
    pub needs_review: bool,
    pub concerns: Vec<Concern>,
}

/// How far one group of features moved the raw score from the average essay's, in points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Contribution {
    pub factor: Factor,
    pub points: f32,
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
}

impl Factor {
    fn of_features(name: &str) -> Self {
        match name {
            "length" => Self::Length,
            "vocabulary" => Self::Vocabulary,
            "mechanics" => Self::Mechanics,
            "sentences" => Self::Sentences,
            _ => Self::SourceUse,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Scorer {
    pub version: i32,
    /// The fingerprint of the prompt that it was fitted on.
    pub prompt: String,
    /// JSON, so that a later release can add to it.
    pub(crate) validation: String,
    pub(crate) with_similarity: bool,
    pub(crate) regression: Regression,
    pub(crate) scale: Scale,
    /// From the file's manifest. Format 1 had none.
    #[serde(skip)]
    pub(crate) provenance: OnceLock<Provenance>,
}

pub struct Provenance {
    pub engine: String,
    pub features: Features,
}

#[derive(Serialize, Deserialize)]
pub struct Regression {
    pub space: Space,
    pub standardiser: Standardiser,
    /// For each feature of the space, then each quality.
    pub weights: Vec<f32>,
    /// The mean human score, and the mean of what the wording adds to it.
    pub mean: f32,
    pub mean_wording: f32,
    pub forest: Forest,
    pub guards: Guards,
}

impl Regression {
    /// The distance from the mean score, as the wording's part and each quality's.
    pub fn explain(&self, wording: &[(u32, f32)], qualities: &[f32]) -> (f32, Vec<f32>) {
        let standard: Vec<_> = self.standardiser.apply(qualities).collect();
        let mut parts = vec![0.0; standard.len()];
        self.forest.predict(&standard, &mut parts);
        for ((part, value), weight) in parts.iter_mut().zip(&standard).zip(&self.weights[self.space.len()..]) {
            *part = FOREST_SHARE * *part + (1.0 - FOREST_SHARE) * QUALITY_WEIGHT * value * weight;
        }
        let from_wording = wording_scale(&standard)
            * wording.iter().map(|&(column, value)| value * self.weights[column as usize]).sum::<f32>();
        ((1.0 - FOREST_SHARE) * (from_wording - self.mean_wording), parts)
    }
}

/// A longer essay's wording counts for more, as each good point adds to a grade. The first quality is the length.
pub fn wording_scale(standard: &[f32]) -> f32 {
    (0.25 * standard.first().unwrap_or(&0.0)).exp()
}

/// Turns a regression's cautious estimates into scores with the raters' mean and spread.
#[derive(Clone, Serialize, Deserialize)]
pub struct Scale {
    pub range: [f64; 2],
    pub step: f64,
    pub stretch: f64,
    pub shift: f64,
}

impl Scale {
    /// The raw score, before and after credit is withheld, and the rounded one.
    pub fn place(&self, estimate: f32, credit: f64) -> [f64; 3] {
        let [lowest, highest] = self.range;
        let estimate = if estimate.is_finite() { f64::from(estimate) } else { 0.0 };
        // As RSMTool trims: just short of what would round off the scale.
        let margin = 0.4998 * self.step;
        let earned = (self.shift + self.stretch * estimate).max(lowest - margin).min(highest + margin);
        let raw = ((lowest - margin + credit * (earned - lowest + margin)) * 1e4).round() / 1e4;
        let rounded = (raw / self.step).round() * self.step;
        [earned, raw, ((rounded * 1e6).round() / 1e6).clamp(lowest, highest)]
    }
}

impl Scorer {
    pub(crate) const RECIPE: &str = "ridge-and-trees";

    pub(crate) fn fitted_with(self, engine: String, features: Features) -> Self {
        Self { provenance: Provenance { engine, features }.into(), ..self }
    }

    pub(crate) fn provenance(&self) -> &Provenance {
        let of_format_1 =
            || Provenance { engine: "1".to_owned(), features: format_1::scorer_features(self.with_similarity) };
        self.provenance.get_or_init(of_format_1)
    }

    pub fn validation(&self) -> Validation {
        serde_json::from_str(&self.validation).expect("checked when the file was opened")
    }

    pub fn predict(&self, subject: &Subject) -> (PredictedScore, Vec<Contribution>) {
        let Regression { space, mean, guards, .. } = &self.regression;
        let features = &self.provenance().features;
        let view = View::without_repeats(subject);
        let mut found = Vec::new();
        features.add_terms(&view, &mut found);
        let measured = features.named_numbers(&view).into_iter();
        let (factors, qualities): (Vec<_>, Vec<_>) =
            measured.map(|(set, value)| (Factor::of_features(set), value)).unzip();
        let (from_wording, parts) = self.regression.explain(&space.vector(&found).0, &qualities);
        let (credit, concerns) = guards.judge(&Profile::new(&view));
        let distance = from_wording + parts.iter().sum::<f32>();
        let [earned, raw, value] = self.scale.place(mean + distance, credit);

        let mut contributions = vec![Contribution { factor: Factor::Content, points: from_wording }];
        for (factor, points) in factors.into_iter().zip(parts) {
            match contributions.last_mut().filter(|last| last.factor == factor) {
                Some(last) => last.points += points,
                None => contributions.push(Contribution { factor, points }),
            }
        }
        contributions.iter_mut().for_each(|contribution| contribution.points *= self.scale.stretch as f32);
        contributions
            .extend((credit < 1.0).then_some(Contribution { factor: Factor::Concerns, points: (raw - earned) as f32 }));
        contributions.sort_by(|a, b| b.points.abs().total_cmp(&a.points.abs()));
        (
            PredictedScore { value, raw, scorer: self.version, needs_review: !concerns.is_empty(), concerns },
            contributions,
        )
    }

    pub(super) fn is_sound(&self) -> bool {
        let Regression { space, standardiser, weights, forest, .. } = &self.regression;
        let Scale { range, step, .. } = &self.scale;
        space.is_sound()
            && weights.len() == space.len() + standardiser.len()
            && forest.is_sound(standardiser.len())
            && (-1e6..=range[1]).contains(&range[0])
            && (1e-6..=1e6).contains(step)
            && range[1] <= 1e6
            && serde_json::from_str::<Validation>(&self.validation).is_ok()
    }
}
