//! Frozen: the scorers that format 1 stored. `tests/service/compatibility.rs` holds their predictions to the last digit.

use serde::{Deserialize, Serialize};

use super::estimator::wording_scale;
use super::{Contribution, Factor, Guards, PredictedScore, Profile, Scale};
use crate::subject::{Features, Subject, View};
use learn::learners::{Forest, Space, Standardiser};

/// What one standard deviation of a quality counts for, beside the wording's length of about 1.
const QUALITY_WEIGHT: f32 = 0.03;
/// The trees' share of a prediction; the ridge regression has the rest.
const FOREST_SHARE: f32 = 0.3;

#[derive(Serialize, Deserialize)]
pub struct Stored {
    pub version: i32,
    pub prompt: String,
    pub validation: String,
    pub model: Model,
}

#[derive(Serialize, Deserialize)]
pub struct Model {
    pub with_similarity: bool,
    regression: Regression,
    pub scale: Scale,
}

#[derive(Serialize, Deserialize)]
struct Regression {
    space: Space,
    standardiser: Standardiser,
    /// For each feature of the space, then each quality.
    weights: Vec<f32>,
    /// The mean human score, and the mean of what the wording adds to it.
    mean: f32,
    mean_wording: f32,
    forest: Forest,
    guards: Guards,
}

impl Regression {
    /// The distance from the mean score, as the wording's part and each quality's.
    fn explain(&self, wording: &[(u32, f32)], qualities: &[f32]) -> (f32, Vec<f32>) {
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

impl Model {
    /// On `range`, if that is not the scale that it was fitted on.
    pub fn predict(
        &self,
        subject: &Subject,
        features: &Features,
        range: Option<[f64; 2]>,
    ) -> (PredictedScore, Vec<Contribution>) {
        let Regression { space, mean, guards, .. } = &self.regression;
        let scale = range.map_or_else(|| self.scale.clone(), |range| self.scale.onto(range));
        let view = View::without_repeats(subject);
        let mut found = Vec::new();
        features.add_terms(&view, &mut found);
        let measured = features.named_numbers(&view).into_iter();
        let (factors, qualities): (Vec<_>, Vec<_>) =
            measured.map(|(set, value)| (Factor::of_features(set), value)).unzip();
        let (from_wording, parts) = self.regression.explain(&space.vector(&found).0, &qualities);
        let (credit, concerns) = guards.judge(&Profile::new(&view));
        let distance = from_wording + parts.iter().sum::<f32>();
        let [earned, raw, value] = scale.place(mean + distance, credit);

        let mut contributions = Contribution::gather(from_wording, factors.into_iter().zip(parts), scale.stretch);
        contributions.extend((credit < 1.0).then(|| Contribution::new(Factor::Concerns, (raw - earned) as f32)));
        (PredictedScore::new(value, raw, concerns), contributions)
    }

    pub fn is_sound(&self) -> bool {
        let Regression { space, standardiser, weights, forest, .. } = &self.regression;
        space.is_sound()
            && weights.len() == space.len() + standardiser.len()
            && forest.is_sound(standardiser.len())
            && self.scale.is_sound()
    }
}
