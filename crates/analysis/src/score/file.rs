//! Scorers as a file holds them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::features::SERVED;
use super::scorer::Fitted;
use super::{Scorer, format_1};
use crate::subject::Features;
use learn::learners::{Content, Manifest, ModelKind, OpenError, Part, read_weights, write_weights};

/// The manifest's name for a scorer of format 1 that was saved again.
const FORMAT_1_RECIPE: &str = "ridge-and-trees";

/// Scorers by the id of their prompt.
#[derive(Default, Serialize, Deserialize)]
pub struct ScorerFile(pub BTreeMap<String, Scorer>);

impl ScorerFile {
    /// As [`Self::open`], with every reason that a file can be refused for.
    pub fn read(file: &[u8]) -> Result<Self, OpenError> {
        let scorers = match ModelKind::Scorer.open(file)?.0 {
            Content::Format1(weights) => {
                let stored: BTreeMap<String, format_1::Stored> = read_weights(weights)?;
                Self(stored.into_iter().map(|(prompt, stored)| (prompt, stored.into())).collect())
            }
            Content::Parts(parts) => Self(parts.into_iter().map(read_part).collect::<Result<_, _>>()?),
        };
        if !scorers.0.values().all(Scorer::is_sound) {
            return Err(OpenError::Damaged("its parts do not fit together"));
        }
        Ok(scorers)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let weights: Vec<_> = self.0.values().map(Scorer::weights).collect();
        let parts = self.0.iter().zip(&weights).map(|((prompt, scorer), weights)| {
            let fitted = scorer.provenance();
            let recipe = if matches!(scorer.fitted, Fitted::Format1(_)) { FORMAT_1_RECIPE } else { scorer.recipe() };
            let manifest =
                Manifest { engine: fitted.engine.clone(), recipe: recipe.into(), features: fitted.features.names() };
            Part { name: prompt, manifest, weights }
        });
        ModelKind::Scorer.seal(&parts.collect::<Vec<_>>())
    }
}

impl Scorer {
    fn weights(&self) -> Vec<u8> {
        match &self.fitted {
            Fitted::Format1(model) => write_weights(&(self.version, &self.prompt, &self.validation, model)),
            Fitted::Blend(_) => write_weights(self),
        }
    }
}

fn read_part(Part { name, manifest, weights }: Part) -> Result<(String, Scorer), OpenError> {
    let read: fn(&[u8]) -> Result<Scorer, OpenError> = match manifest.recipe.as_str() {
        FORMAT_1_RECIPE => |weights| read_weights::<format_1::Stored>(weights).map(Scorer::from),
        "fast" | "deep" => |weights| read_weights(weights),
        _ => return Err(OpenError::UnknownRecipe(manifest.recipe)),
    };
    let features = Features::named(&manifest.features, SERVED)?;
    Ok((name.to_owned(), read(weights)?.fitted_with(manifest.engine, features)))
}
