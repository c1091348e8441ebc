//! A grade, as raters give it.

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
