//! A prompt's score model, whichever release or recipe fitted it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::model::{Estimator, Model};
use super::{Encoding, Prediction, Validation, prior};
use crate::subject::{Prompt, Subject};
use text::{Encoder, EncoderError};

#[derive(Serialize, Deserialize)]
pub struct Scorer {
    pub version: i32,
    /// The fingerprint of the prompt that it was fitted on.
    pub prompt: String,
    /// JSON, so that a later release can add to it. Empty for a provisional scorer, which saw no essay.
    validation: String,
    model: Model,
    #[serde(skip)]
    given_encoder: Option<Arc<Encoder>>,
}

impl Scorer {
    pub(super) fn of_parts(version: i32, prompt: String, validation: String, model: Model) -> Self {
        Self { version, prompt, validation, model, given_encoder: None }
    }

    /// The general prior on the prompt's scale, if it has one.
    pub fn provisional(prompt: &Prompt) -> Option<Self> {
        let model = prior::alone(prompt.has_sources(), !prompt.rubric.key_points.is_empty(), prompt.scale?);
        Some(Self::of_parts(0, prompt.fingerprint.clone(), String::new(), model))
    }

    /// Whether an earlier release fitted it, on features that have changed since.
    pub fn is_outdated(&self) -> bool {
        matches!(self.model.estimator, Estimator::Earlier(_))
    }

    /// `fast`, `deep` or `format-1`.
    pub fn recipe(&self) -> &'static str {
        match &self.model.estimator {
            Estimator::Earlier(blend) if blend.is_of_format_1 => "format-1",
            _ if self.encoder().is_some() => "deep",
            _ => "fast",
        }
    }

    /// The name of the encoder that it needs, if any.
    pub fn encoder(&self) -> Option<&str> {
        self.model.encoder.as_deref()
    }

    /// Whether it is of the recipe `deep`, and gives no score until [`Self::use_encoder`].
    pub fn lacks_encoder(&self) -> bool {
        self.encoder().is_some() && self.given_encoder.is_none()
    }

    pub fn use_encoder(&mut self, encoder: Arc<Encoder>) -> Result<(), EncoderError> {
        if self.encoder().is_some_and(|name| name != Encoder::NAME) {
            return Err(EncoderError::Unknown);
        }
        self.given_encoder = Some(encoder);
        Ok(())
    }

    /// The lowest and the highest score that it was fitted to give.
    pub fn scale(&self) -> [f64; 2] {
        self.model.score.scale.range
    }

    /// Not for a provisional scorer.
    pub fn validation(&self) -> Validation {
        serde_json::from_str(&self.validation).expect("checked when the file was opened")
    }

    pub fn predict(&self, subject: &Subject) -> Prediction {
        let Some(encoder) = &self.given_encoder else { return self.predict_with(subject, None) };
        self.predict_with(subject, Some(&|text| encoder.encode(text)))
    }

    /// On the scale of the essay's own prompt. A scorer with an [`Self::encoder`] must be given it.
    pub fn predict_with(&self, subject: &Subject, encoding: Option<Encoding>) -> Prediction {
        let changed = subject.prompt.filter(|prompt| prompt.fingerprint != self.prompt);
        let mut prediction = self.model.predict(subject, encoding, changed.map(|prompt| &prompt.rubric));
        prediction.score.scorer = self.version;
        prediction
    }

    pub(super) fn is_sound(&self) -> bool {
        self.model.is_sound() && serde_json::from_str::<Validation>(&self.validation).is_ok()
    }
}
