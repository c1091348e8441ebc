//! A model as its file holds it: the weights, and then the caution.

use serde::{Deserialize, Serialize};

use super::Recipe;
use super::caution::{Caution, Territory};
use super::features::register::Register;
use super::features::vocabulary::{VOCABULARY, Vocabulary};
use super::features::{SERVED, format_1};
use crate::subject::{ENGINE_VERSION, Features};
use learn::learners::{
    Content, Hidden, Manifest, ModelKind, OpenError, Packed, Part, Space, Standardiser, read_weights, write_weights,
};

const CAUTION: &str = "caution";

/// A model as its file holds it, under every recipe.
#[derive(Serialize, Deserialize)]
pub struct Weights {
    /// JSON, so that a later release can add to it.
    pub card: String,
    pub labels: Vec<String>,
    pub recipe: Recipe,
    pub keep_names: bool,
    pub classifier: Classifier,
    pub register: Register,
    pub anchors: Vec<Anchor>,
}

#[derive(Serialize, Deserialize)]
pub struct Classifier {
    pub space: Space,
    pub standardiser: Standardiser,
    /// A row for each feature of the space, then for each measure.
    pub weights: Packed,
    pub bias: Vec<f32>,
    pub hidden: Option<Hidden>,
}

/// What held-out texts of one length showed.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Anchor {
    pub words: f32,
    pub sharpness: f32,
    pub least_typicality: f32,
}

impl Weights {
    pub fn is_sound(&self) -> bool {
        let Classifier { space, standardiser, weights, bias, hidden } = &self.classifier;
        let classes = self.labels.len();
        let is_sound = |anchor: &Anchor| (0.0..=1e3).contains(&anchor.sharpness) && (0.0..1e9).contains(&anchor.words);
        classes >= 2
            && self.labels.is_sorted_by(|a, b| a < b)
            && !self.labels.iter().any(|label| label.contains('\0'))
            && space.is_sound()
            && weights.has_shape(space.len() + standardiser.len(), classes)
            && bias.len() == classes
            && bias.iter().all(|bias| bias.abs() < 1e6)
            && hidden.as_ref().is_none_or(Hidden::is_sound)
            && !self.anchors.is_empty()
            && self.anchors.iter().all(is_sound)
    }
}

impl Anchor {
    /// Interpolates between anchors that ascend by length.
    pub fn at(anchors: &[Self], words: usize) -> Self {
        let words = words as f32;
        let next = anchors.partition_point(|anchor| anchor.words < words);
        let shorter = anchors[next.saturating_sub(1)];
        let longer = anchors[next.min(anchors.len() - 1)];
        let share =
            if longer.words > shorter.words { (words - shorter.words) / (longer.words - shorter.words) } else { 0.0 };
        let between = |a: f32, b: f32| a + share * (b - a);
        Self {
            words,
            sharpness: between(shorter.sharpness, longer.sharpness),
            least_typicality: between(shorter.least_typicality, longer.least_typicality),
        }
    }
}

/// The start of the second part of a file of format 2.
#[derive(Deserialize)]
struct EarlierCaution {
    _thresholds: (f64, Vec<f32>),
    vocabulary: Vocabulary,
    _subjects: (Packed, usize),
    least_familiarity: f32,
}

pub fn seal(weights: &Weights, caution: &Caution) -> Vec<u8> {
    let manifest = |features: Features| Manifest {
        engine: ENGINE_VERSION.to_owned(),
        recipe: weights.recipe.name().to_owned(),
        features: features.names(),
    };
    let features = weights.recipe.features(!weights.classifier.standardiser.is_empty());
    ModelKind::NativeLanguage.seal(&[
        Part { name: "", manifest: manifest(features), weights: &write_weights(weights) },
        Part { name: CAUTION, manifest: manifest(Features(vec![&VOCABULARY])), weights: &write_weights(caution) },
    ])
}

pub fn read(content: Content) -> Result<(Features, Weights, Caution), OpenError> {
    let parts = match content {
        Content::Parts(parts) => parts,
        Content::Format1(bytes) => {
            let weights: Weights = read_weights(bytes)?;
            let with_similarity = !weights.classifier.standardiser.is_empty();
            let features = format_1::language_features(weights.recipe.name(), with_similarity);
            return Ok((features, weights, read_caution(None)?));
        }
    };
    let ([part] | [part, _]) = &parts[..] else { return Err(OpenError::Damaged("it does not hold one model")) };
    if Recipe::ALL.iter().all(|recipe| recipe.name() != part.manifest.recipe) {
        return Err(OpenError::UnknownRecipe(part.manifest.recipe.clone()));
    }
    Ok((Features::named(&part.manifest.features, SERVED)?, read_weights(part.weights)?, read_caution(parts.get(1))?))
}

fn read_caution(part: Option<&Part>) -> Result<Caution, OpenError> {
    let Some(part) = part else { return Ok(Caution { territory: None, least_candidate: None }) };
    if part.name == CAUTION {
        return Features::named(&part.manifest.features, SERVED).and_then(|_| read_weights(part.weights));
    }
    let EarlierCaution { vocabulary, least_familiarity, .. } = read_weights(part.weights)?;
    Ok(Caution { territory: Some(Territory { vocabulary, least_familiarity }), least_candidate: None })
}
