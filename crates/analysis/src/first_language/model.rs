//! A trained model: its stored form, and its predictions.

use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::features::{SERVED, format_1};
use super::{Card, Caution, Confidence, Recipe, Territory};
use crate::first_language::features::habits::hidden_names;
use crate::first_language::features::register::{self, Register};
use crate::subject::{Features, Subject, View};
use learn::learners::{
    Content, Hidden, ModelKind, OpenError, Packed, Part, Space, Standardiser, argmax, read_weights, softmax,
};
use text::{Document, Span};

/// What one standard deviation of a measure counts for, beside a text's features of length 1.
pub const MEASURE_WEIGHT: f32 = 0.03;
const FEWEST_WORDS: usize = 40;
const EVIDENCE_SPANS: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct NativeLanguage {
    pub model: String,
    pub version: String,
    /// Null when the model abstains.
    pub language: Option<String>,
    pub abstained: Option<Abstention>,
    /// Likeliest first. They sum to 1, and mean little when the model abstains.
    pub probabilities: IndexMap<String, f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Abstention {
    TooShort,
    NotEnglish,
    UnlikeTrainingText,
    Unsure,
    /// None of the model's languages fits.
    OtherLanguage,
    /// A reason that a later release stored.
    #[serde(other, skip_serializing)]
    Unrecognised,
}

/// Words that spoke for the likeliest language against the next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct LanguageEvidence {
    pub start: u32,
    pub end: u32,
    /// In log-odds.
    pub weight: f32,
}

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

/// A file's second part: when to answer. Files of format 1 lack it.
#[derive(Serialize, Deserialize)]
pub struct Judgement {
    pub caution: Caution,
    pub territory: Territory,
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
    fn is_sound(&self) -> bool {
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

pub struct Model {
    pub name: String,
    /// The start of the file's checksum.
    pub version: String,
    pub card: Card,
    features: Features,
    weights: Weights,
    judgement: Option<Judgement>,
}

impl Model {
    pub const BUNDLED_NAME: &str = "default";
    pub const BUNDLED_FILE: &[u8] = include_bytes!("../../models/default.nli");

    /// As [`Self::open`], with every reason that a file can be refused for.
    pub fn read(name: &str, file: &[u8]) -> Result<Self, OpenError> {
        let (content, version) = ModelKind::NativeLanguage.open(file)?;
        let (features, weights, judgement) = read_content(content)?;
        let card = serde_json::from_str(&weights.card).map_err(|_| OpenError::Damaged("its card cannot be read"))?;
        if !weights.is_sound() || judgement.as_ref().is_some_and(|judgement| !judgement.territory.is_sound()) {
            return Err(OpenError::Damaged("its parts do not fit together"));
        }
        Ok(Self { name: name.to_owned(), version, card, features, weights, judgement })
    }

    /// The model that ships with the binary. It knows academic prose only.
    pub fn bundled() -> Arc<Self> {
        static MODEL: LazyLock<Arc<Model>> = LazyLock::new(|| {
            Arc::new(Model::read(Model::BUNDLED_NAME, Model::BUNDLED_FILE).expect("the bundled model is sound"))
        });
        MODEL.clone()
    }

    /// `measures` stand in for the subject's own, for a text whose prompt is no longer at hand.
    /// `precision` replaces the model's own.
    pub fn identify(
        &self,
        subject: &Subject,
        measures: Option<&[f32]>,
        precision: Option<f64>,
    ) -> (NativeLanguage, Vec<LanguageEvidence>) {
        let Weights { labels, keep_names, classifier, register, anchors, .. } = &self.weights;
        let document = &subject.document;
        let view = View { subject, hidden: &hidden_names(document, *keep_names) };
        let measures = &measures.map_or_else(|| self.features.numbers(&view), <[f32]>::to_vec);
        let mut found = Vec::new();
        self.features.add_terms(&view, &mut found);
        let (mut vector, tokens) = classifier.space.vector(&found);
        vector.extend(
            (classifier.space.len() as u32..)
                .zip(classifier.standardiser.apply(measures).map(|value| value * MEASURE_WEIGHT)),
        );
        let mut margins = classifier.bias.clone();
        classifier.weights.accumulate(&vector, &mut margins);
        classifier.hidden.as_ref().inspect(|hidden| hidden.add_margins(&vector, &mut margins));

        let ranks = register::ranks(document);
        let anchor = Anchor::at(anchors, ranks.len());
        let mut ranked: Vec<_> = softmax(&margins, anchor.sharpness).into_iter().enumerate().collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let median_words = anchors.last().map_or(0.0, |anchor| anchor.words);
        let judgement = self.judgement.as_ref();
        let is_foreign = |judgement: &Judgement| !judgement.territory.holds(document, ranks.len(), ranked[0].0);
        let abstained = if ranks.len() < FEWEST_WORDS.min((median_words / 2.0) as usize).max(1) {
            Some(Abstention::TooShort)
        } else if register.typicality(&ranks) < anchor.least_typicality || judgement.is_some_and(is_foreign) {
            Some(Abstention::UnlikeTrainingText)
        } else {
            let confidence = Confidence::new(&margins, anchor.sharpness);
            judgement.map_or(&Caution::default(), |judgement| &judgement.caution).doubt(confidence, precision)
        };
        let prediction = NativeLanguage {
            model: self.name.clone(),
            version: self.version.clone(),
            language: abstained.is_none().then(|| labels[ranked[0].0].clone()),
            abstained,
            probabilities: ranked.iter().map(|&(class, probability)| (labels[class].clone(), probability)).collect(),
        };
        let mut support = vec![0.0; document.tokens.len()];
        for (&(column, value), token) in vector.iter().zip(tokens) {
            let weight = |class: usize| classifier.weights.get(column as usize, class);
            support[token as usize] += anchor.sharpness * value * (weight(ranked[0].0) - weight(ranked[1].0));
        }
        (prediction, strongest_spans(document, support))
    }
}

fn read_content(content: Content) -> Result<(Features, Weights, Option<Judgement>), OpenError> {
    match content {
        Content::Format1(bytes) => {
            let weights: Weights = read_weights(bytes)?;
            let with_similarity = weights.classifier.standardiser.len() > 0;
            Ok((format_1::language_features(weights.recipe.name(), with_similarity), weights, None))
        }
        Content::Parts(parts) => {
            let ([part] | [part, _]) = &parts[..] else { return Err(OpenError::Damaged("it does not hold one model")) };
            if Recipe::ALL.iter().all(|recipe| recipe.name() != part.manifest.recipe) {
                return Err(OpenError::UnknownRecipe(part.manifest.recipe.clone()));
            }
            let features = Features::named(&part.manifest.features, SERVED)?;
            let judgement =
                |part: &Part| Features::named(&part.manifest.features, SERVED).and_then(|_| read_weights(part.weights));
            Ok((features, read_weights(part.weights)?, parts.get(1).map(judgement).transpose()?))
        }
    }
}

/// A feature is credited to the token at which it ends, so each span takes in the token before.
fn strongest_spans(document: &Document, mut support: Vec<f32>) -> Vec<LanguageEvidence> {
    let next = || {
        let token = argmax(&support);
        let weight = Some(std::mem::take(support.get_mut(token)?)).filter(|weight| *weight > 0.0)?;
        let Span { start, end } = document.tokens[token.saturating_sub(1)].span.through(document.tokens[token].span);
        Some(LanguageEvidence { start, end, weight })
    };
    std::iter::from_fn(next).take(EVIDENCE_SPANS).collect()
}
