//! What the reader of a file noticed that an essay's text cannot show.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Set when an essay is read from a file. It raises advisories, and is not stored itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(as = FileReading)]
pub struct Reading {
    /// Words that were left out for being white, tiny or hidden.
    #[serde(skip_serializing_if = "is_default")]
    pub hidden_words: u32,
    /// The words may be out of order, or some of them missing.
    #[serde(skip_serializing_if = "is_default")]
    pub unsure_layout: bool,
    /// The top score, where the file wrote the score as in `4 / 5`.
    #[serde(skip_serializing_if = "is_default")]
    pub score_out_of: Option<f64>,
}

impl Reading {
    pub fn is_empty(&self) -> bool {
        is_default(self)
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
