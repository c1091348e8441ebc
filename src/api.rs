//! The library's first interface, field for field. Callers may name every field of these types, so none is ever added.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::analyses::first_language::{FirstLanguage, LanguageEvidence, Model, NativeLanguage};
use crate::analyses::score::{Contribution, PredictedScore, ScorePrediction, Scorer, ScorerFile};
use crate::analyses::sources::SourceUse;
use crate::analyses::{self, Advisory};
use crate::essay::{self, Invalid, KeyPoint, Limits, Passage, Score};
use crate::features::Subject;
use crate::language::{Document, Format, Syntax};
use crate::learn::OpenError;
use crate::matching::{Models, Prompt, Similarity, SimilarityEvidence};

/// Which analyses to run, and with what.
#[derive(Clone, Copy, Default)]
pub struct Task<'a> {
    pub prompt: Option<&'a Prompt>,
    pub similarity: bool,
    pub model: Option<&'a Model>,
    pub scorer: Option<&'a Scorer>,
}

impl<'a> Task<'a> {
    /// Never fails: what cannot be measured is null, and an advisory says why.
    pub fn analyse(&self, text: &str, format: Format) -> (Analysis, Evidence) {
        let (findings, evidence) = self.for_engine().analyse(text, format);
        let analysis = Analysis {
            similarity: findings.get::<SourceUse>(),
            native_language: findings.get::<FirstLanguage>(),
            predicted_score: findings.get::<ScorePrediction>(),
            advisories: findings.advisories.known().cloned().collect(),
            engine: findings.engine,
            words: findings.words,
        };
        let evidence = Evidence {
            similarity: evidence.get::<SourceUse>(),
            native_language: evidence.get::<FirstLanguage>(),
            predicted_score: evidence.get::<ScorePrediction>(),
        };
        (analysis, evidence)
    }

    /// Every section as the service answers it, with `evidence`: also those that [`Analysis`] has no field for.
    pub fn analyse_to_json(&self, text: &str, format: Format) -> serde_json::Value {
        let (findings, evidence) = self.for_engine().analyse(text, format);
        let mut result = serde_json::json!(findings);
        result["evidence"] = serde_json::json!(evidence);
        result
    }

    fn for_engine(&self) -> analyses::Task<'a> {
        let Self { prompt, similarity, model, scorer } = *self;
        analyses::Task { prompt, similarity, model, scorer, ..analyses::Task::default() }
    }
}

/// What the engine found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Analysis {
    pub engine: String,
    pub words: usize,
    pub similarity: Option<Similarity>,
    pub native_language: Option<NativeLanguage>,
    pub predicted_score: Option<PredictedScore>,
    pub advisories: Vec<Advisory>,
}

/// Where in the texts the figures come from. It holds offsets and no words.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Evidence {
    pub similarity: Option<SimilarityEvidence>,
    pub native_language: Option<Vec<LanguageEvidence>>,
    pub predicted_score: Option<Vec<Contribution>>,
}

/// A prompt as its author writes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PromptSpec {
    pub title: Option<String>,
    /// The question. An essay that repeats its wording is not copying.
    pub instructions: Option<String>,
    #[serde(default)]
    pub sources: Vec<Passage>,
    /// The two sources whose AMC difference is reported; the first two, unless given.
    pub contrast: Option<[String; 2]>,
    pub score_min: Option<Score>,
    pub score_max: Option<Score>,
}

impl PromptSpec {
    pub fn check(&self, limits: &Limits) -> Result<(), Invalid> {
        self.for_engine().check(limits)
    }

    pub fn scale(&self) -> Option<[f64; 2]> {
        Some([self.score_min?.0, self.score_max?.0])
    }

    /// Whether every essay would get the same result under both. Only the title never matters.
    pub fn scores_like(&self, other: &Self) -> bool {
        self.for_engine().scores_like(&other.for_engine())
    }

    fn for_engine(&self) -> essay::PromptSpec {
        let Self { title, instructions, sources, contrast, score_min, score_max } = self.clone();
        essay::PromptSpec {
            title,
            instructions,
            sources,
            contrast,
            score_min,
            score_max,
            ..essay::PromptSpec::default()
        }
    }
}

impl Prompt {
    pub fn new(spec: &PromptSpec, version: i32) -> Self {
        Self::with_key_points(spec, &[], version)
    }

    /// [`Task::analyse_to_json`] then says which of them an essay makes.
    pub fn with_key_points(spec: &PromptSpec, key_points: &[KeyPoint], version: i32) -> Self {
        let spec = essay::PromptSpec { key_points: key_points.to_vec(), ..spec.for_engine() };
        Self::prepare(&spec, version, Models::bundled())
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ModelError {
    #[error("is not an essaylens {0} model")]
    Foreign(&'static str),
    #[error("has format {0}, which is newer than this release reads; upgrade essaylens")]
    Newer(u32),
    #[error("is damaged: {0}")]
    Damaged(&'static str),
}

impl From<OpenError> for ModelError {
    fn from(error: OpenError) -> Self {
        match error {
            OpenError::Foreign(kind) => Self::Foreign(kind),
            OpenError::Newer(format) => Self::Newer(format),
            OpenError::Damaged(cause) => Self::Damaged(cause),
            OpenError::UnknownRecipe(_) => Self::Damaged("its recipe is unknown to this release; upgrade essaylens"),
            OpenError::UnknownFeatures(_) => {
                Self::Damaged("its features are unknown to this release; upgrade essaylens")
            }
        }
    }
}

impl Model {
    pub fn open(name: &str, file: &[u8]) -> Result<Self, ModelError> {
        Ok(Self::read(name, file)?)
    }

    /// `measures` are those that it was trained with, or empty.
    pub fn predict<'s>(
        &self,
        document: &Document,
        syntax: impl FnOnce() -> &'s Syntax,
        measures: &[f32],
    ) -> (NativeLanguage, Vec<LanguageEvidence>) {
        let subject = Subject::of_document(document.clone(), None, Models::bundled()).already_parsed(syntax().clone());
        self.identify(&subject, Some(measures), None)
    }
}

impl ScorerFile {
    pub fn open(file: &[u8]) -> Result<Self, ModelError> {
        Ok(Self::read(file)?)
    }
}
