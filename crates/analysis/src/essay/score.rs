//! A grade, as raters give it, and what it is out of.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize, Serializer};
use utoipa::ToSchema;

use super::Invalid;

/// The scale of an essay whose prompt declares none.
const WIDEST_SCALE: [f64; 2] = [-1e6, 1e6];

/// A grade. A whole one is written without a decimal point.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Deserialize, ToSchema)]
pub struct Score(pub f64);

impl Score {
    pub(super) fn check(self, field: &str, scale: Option<[f64; 2]>) -> Result<(), Invalid> {
        let [lowest, highest] = scale.unwrap_or(WIDEST_SCALE);
        let whose = if scale.is_some() { "the prompt's scale" } else { "the range" };
        let outside = || Invalid::new(field, format!("is {}, outside {whose} of {lowest} to {highest}", self.0));
        (lowest..=highest).contains(&self.0).then_some(()).ok_or_else(outside)
    }

    /// Steps are counted from the scale's lower end.
    pub(super) fn check_step(self, field: &str, scale: Option<[f64; 2]>, step: Option<Score>) -> Result<(), Invalid> {
        match step {
            Some(step) if self.on_step(scale, step) != self.rounded() => {
                Err(Invalid::new(field, format!("is {}, and scores here go in steps of {}", self.0, step.0)))
            }
            _ => Ok(()),
        }
    }

    pub fn on_step(self, scale: Option<[f64; 2]>, step: Self) -> Self {
        let [lowest, highest] = scale.unwrap_or([0.0, f64::INFINITY]);
        Self((lowest + ((self.0 - lowest) / step.0).round() * step.0).min(highest)).rounded()
    }

    /// Without the error that arithmetic leaves in the last places.
    pub fn rounded(self) -> Self {
        Self((self.0 * 1e9).round() / 1e9)
    }

    /// A score of an open scale may be of any that it fits.
    pub fn means_the_same(self, given_on: Option<[f64; 2]>, other: Option<[f64; 2]>) -> bool {
        given_on == other || given_on.is_none() && self.check("", other).is_ok()
    }
}

impl Serialize for Score {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        whole_if_possible(&self.0, serializer)
    }
}

/// Writes a score of 4 as `4`, not `4.0`.
pub fn whole_if_possible<S: serde::Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if value.fract() == 0.0 { serializer.serialize_i64(*value as i64) } else { serializer.serialize_f64(*value) }
}

/// What an essay's scores are out of. `None` is a scale that the prompt leaves open.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scales {
    pub score: Option<[f64; 2]>,
    pub traits: IndexMap<String, Option<[f64; 2]>>,
}

impl Scales {
    pub fn of_trait(&self, name: &str) -> Option<[f64; 2]> {
        *self.traits.get(name)?
    }
}

/// To the same share of the way up. It stays as it is unless both scales are known.
pub fn convert(score: Score, from: Option<[f64; 2]>, to: Option<[f64; 2]>) -> Score {
    match from.zip(to) {
        Some(([low, high], [new_low, new_high])) if from != to => {
            Score(new_low + (score.0 - low) / (high - low) * (new_high - new_low))
        }
        _ => score,
    }
}
