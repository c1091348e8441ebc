//! A prompt's score model, whichever release or recipe fitted it.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::{Blend, Contribution, Encoding, PredictedScore, Prior, Validation, features, format_1, scorer_features};
use crate::subject::{Features, Prompt, Subject};
use text::{Encoder, EncoderError};

#[derive(Serialize, Deserialize)]
pub struct Scorer {
    pub version: i32,
    /// The fingerprint of the prompt that it was fitted on.
    pub prompt: String,
    /// JSON, so that a later release can add to it. Empty for a provisional scorer, which saw no essay.
    pub(super) validation: String,
    pub(super) fitted: Fitted,
    /// From the file's manifest. Format 1 had none.
    #[serde(skip)]
    provenance: OnceLock<Provenance>,
    #[serde(skip)]
    given_encoder: Option<Arc<Encoder>>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Fitted {
    Format1(Box<format_1::Model>),
    Blend(Box<Blend>),
}

pub struct Provenance {
    pub engine: String,
    pub features: Features,
}

impl Scorer {
    pub fn new(prompt: &str, blend: Blend, validation: &Validation) -> Self {
        let validation = serde_json::to_string(validation).expect("a report is plain data");
        let fitted = Fitted::Blend(Box::new(blend));
        Self {
            version: 1,
            prompt: prompt.to_owned(),
            validation,
            fitted,
            provenance: OnceLock::new(),
            given_encoder: None,
        }
    }

    /// The general prior on the prompt's scale, if it has one.
    pub fn provisional(prompt: &Prompt) -> Option<Self> {
        let blend = Prior::bundled(prompt.has_sources()).alone(prompt, prompt.scale?);
        Some(Self {
            version: 0,
            prompt: prompt.fingerprint.clone(),
            validation: String::new(),
            fitted: Fitted::Blend(Box::new(blend)),
            provenance: OnceLock::new(),
            given_encoder: None,
        })
    }

    pub fn fitted_with(self, engine: String, features: Features) -> Self {
        Self { provenance: Provenance { engine, features }.into(), ..self }
    }

    pub fn provenance(&self) -> &Provenance {
        self.provenance.get_or_init(|| {
            let features = match &self.fitted {
                Fitted::Format1(model) => features::format_1::scorer_features(model.with_similarity),
                Fitted::Blend(blend) => scorer_features(blend.with_similarity),
            };
            Provenance { engine: "1".to_owned(), features }
        })
    }

    /// `fast`, `deep` or `format-1`.
    pub fn recipe(&self) -> &'static str {
        match &self.fitted {
            Fitted::Format1(_) => "format-1",
            Fitted::Blend(blend) => blend.recipe(),
        }
    }

    /// The name of the encoder that it needs, if any.
    pub fn encoder(&self) -> Option<&str> {
        match &self.fitted {
            Fitted::Format1(_) => None,
            Fitted::Blend(blend) => blend.encoder.as_deref(),
        }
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
        match &self.fitted {
            Fitted::Format1(model) => model.scale.range,
            Fitted::Blend(blend) => blend.score.scale.range,
        }
    }

    /// Not for a provisional scorer.
    pub fn validation(&self) -> Validation {
        serde_json::from_str(&self.validation).expect("checked when the file was opened")
    }

    pub fn predict(&self, subject: &Subject) -> (PredictedScore, Vec<Contribution>) {
        let Some(encoder) = &self.given_encoder else { return self.predict_with(subject, None) };
        self.predict_with(subject, Some(Encoding { name: Encoder::NAME, encode: &|text| encoder.encode(text) }))
    }

    /// On the scale of the essay's own prompt. A scorer with an [`Self::encoder`] must be given it.
    pub fn predict_with(&self, subject: &Subject, encoding: Option<Encoding>) -> (PredictedScore, Vec<Contribution>) {
        let features = &self.provenance().features;
        let changed = subject.prompt.filter(|prompt| prompt.fingerprint != self.prompt);
        let (score, mut contributions) = match &self.fitted {
            Fitted::Format1(model) => {
                let range = changed.and_then(|prompt| prompt.scale).filter(|range| *range != model.scale.range);
                model.predict(subject, features, range)
            }
            Fitted::Blend(blend) => blend.predict(subject, features, encoding, changed.map(|prompt| &prompt.rubric)),
        };
        contributions.sort_by(|a, b| b.points.abs().total_cmp(&a.points.abs()));
        (PredictedScore { scorer: self.version, provisional: self.validation.is_empty(), ..score }, contributions)
    }

    pub(super) fn is_sound(&self) -> bool {
        let fits_together = match &self.fitted {
            Fitted::Format1(model) => model.is_sound(),
            Fitted::Blend(blend) => blend.is_sound(),
        };
        fits_together && serde_json::from_str::<Validation>(&self.validation).is_ok()
    }
}

impl From<format_1::Stored> for Scorer {
    fn from(format_1::Stored { version, prompt, validation, model }: format_1::Stored) -> Self {
        Self {
            version,
            prompt,
            validation,
            fitted: Fitted::Format1(Box::new(model)),
            provenance: OnceLock::new(),
            given_encoder: None,
        }
    }
}
