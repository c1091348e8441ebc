//! The ways in which a scorer can be fitted.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum ScorerRecipe {
    /// Needs nothing else
    #[default]
    Fast,
    /// Adds a pretrained encoder, which `essaylens encoder install` fetches
    Deep,
}

impl ScorerRecipe {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fast => "fast",
            Self::Deep => "deep",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Fast, Self::Deep].into_iter().find(|recipe| recipe.name() == name)
    }
}
