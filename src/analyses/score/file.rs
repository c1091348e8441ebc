//! Scorers as a file holds them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Scorer;
use crate::features::Features;
use crate::learn::{Content, Manifest, ModelKind, OpenError, Part, read_weights, write_weights};

/// Scorers by the id of their prompt.
#[derive(Default, Serialize, Deserialize)]
pub struct ScorerFile(pub BTreeMap<String, Scorer>);

impl ScorerFile {
    /// As [`Self::open`], with every reason that a file can be refused for.
    pub fn read(file: &[u8]) -> Result<Self, OpenError> {
        let scorers = match ModelKind::Scorer.open(file)?.0 {
            Content::Format1(weights) => read_weights(weights)?,
            Content::Parts(parts) => Self(parts.into_iter().map(read_part).collect::<Result<_, _>>()?),
        };
        if !scorers.0.values().all(Scorer::is_sound) {
            return Err(OpenError::Damaged("its parts do not fit together"));
        }
        Ok(scorers)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let weights: Vec<_> = self.0.values().map(write_weights).collect();
        let parts = self.0.iter().zip(&weights).map(|((prompt, scorer), weights)| {
            let fitted = scorer.provenance();
            let manifest = Manifest {
                engine: fitted.engine.clone(),
                recipe: Scorer::RECIPE.into(),
                features: fitted.features.names(),
            };
            Part { name: prompt, manifest, weights }
        });
        ModelKind::Scorer.seal(&parts.collect::<Vec<_>>())
    }
}

fn read_part(Part { name, manifest, weights }: Part) -> Result<(String, Scorer), OpenError> {
    if manifest.recipe != Scorer::RECIPE {
        return Err(OpenError::UnknownRecipe(manifest.recipe));
    }
    let features = Features::named(&manifest.features)?;
    let scorer: Scorer = read_weights(weights)?;
    Ok((name.to_owned(), scorer.fitted_with(manifest.engine, features)))
}
