//! Scorers as a file holds them.

use std::collections::BTreeMap;

use super::earlier::{EitherFormat, FileOfFormat1, Format1, Stored};
use super::{Scorer, features};
use crate::subject::{ENGINE_VERSION, Features};
use learn::learners::{Content, Manifest, ModelKind, OpenError, Part, read_weights, write_weights};

/// The manifest's name for the layout of [`Scorer`].
const LAYOUT: &str = "guided-process";

/// Scorers by the id of their prompt.
#[derive(Default)]
pub struct ScorerFile(pub BTreeMap<String, Scorer>);

impl ScorerFile {
    pub fn read(file: &[u8]) -> Result<Self, OpenError> {
        let scorers = match ModelKind::Scorer.open(file)?.0 {
            Content::Format1(weights) => {
                let stored: FileOfFormat1 = read_weights(weights)?;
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
        let manifest = Manifest {
            engine: ENGINE_VERSION.to_owned(),
            recipe: LAYOUT.to_owned(),
            features: features::all().names(),
        };
        let weights: Vec<_> = self.0.values().map(write_weights).collect();
        let parts =
            self.0.keys().zip(&weights).map(|(name, weights)| Part { name, manifest: manifest.clone(), weights });
        ModelKind::Scorer.seal(&parts.collect::<Vec<_>>())
    }
}

fn read_part(Part { name, manifest, weights }: Part) -> Result<(String, Scorer), OpenError> {
    let scorer = match manifest.recipe.as_str() {
        LAYOUT => Features::named(&manifest.features, &features::all().0).and_then(|_| read_weights(weights))?,
        "fast" | "deep" => read_weights::<Stored<EitherFormat>>(weights)?.into(),
        "ridge-and-trees" => read_weights::<Stored<Format1>>(weights)?.into(),
        "gaussian-process" => return Err(OpenError::Damaged("a build between releases fitted it, so fit it again")),
        _ => return Err(OpenError::UnknownRecipe(manifest.recipe)),
    };
    Ok((name.to_owned(), scorer))
}
