//! What the service answers and the command line prints.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::{Advisory, Essay, Score};
use crate::nli::{LanguageEvidence, NativeLanguage};
use crate::scoring::{Contribution, PredictedScore};
use crate::similarity::{Similarity, SimilarityEvidence};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct EssayResult {
    pub id: String,
    pub prompt: Option<String>,
    pub prompt_version: Option<i32>,
    #[serde(flatten)]
    pub details: Details,
    /// The batch that brought the essay, and its row there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<i32>,
    #[serde(flatten)]
    pub analysis: Analysis,
    /// With `evidence=true`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// With `include=text`, unless retention has removed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Beside `text`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<crate::text::Format>,
}

impl EssayResult {
    pub fn new(id: String, essay: &Essay, prompt_version: Option<i32>, analysis: Analysis) -> Self {
        let (prompt, details) = (essay.prompt.clone(), Details::of(essay));
        Self {
            id,
            prompt,
            prompt_version,
            details,
            batch: None,
            row: None,
            analysis,
            evidence: None,
            text: None,
            format: None,
        }
    }

    /// Adds the analyses that this lacks.
    pub fn complete(&mut self, (analysis, evidence): (Analysis, Evidence)) {
        let (own, own_evidence) = (&mut self.analysis, self.evidence.get_or_insert_default());
        if own.similarity.is_none() {
            (own.similarity, own_evidence.similarity) = (analysis.similarity, evidence.similarity);
        }
        if own.native_language.is_none() {
            (own.native_language, own_evidence.native_language) = (analysis.native_language, evidence.native_language);
        }
        if own.predicted_score.is_none() {
            (own.predicted_score, own_evidence.predicted_score) = (analysis.predicted_score, evidence.predicted_score);
        }
        let is_new = |advisory: &Advisory| own.advisories.iter().all(|known| known.code != advisory.code);
        own.advisories.extend(analysis.advisories.into_iter().filter(is_new).collect::<Vec<_>>());
        own.advisories.sort_by_key(|advisory| advisory.code as usize);
    }

    /// The essay as it stands now, for a result that was read with its text.
    pub fn into_essay(self) -> Essay {
        let Details { author, group, l1, score, score1, score2, metadata, submitted_at } = self.details;
        let (id, text, metadata) = (Some(self.id), self.text.unwrap_or_default(), Some(metadata));
        Essay {
            id,
            text,
            format: self.format,
            prompt: self.prompt,
            author,
            group,
            l1,
            score,
            score1,
            score2,
            metadata,
            submitted_at,
            ..Essay::default()
        }
    }
}

/// What was declared about an essay. No analysis reads it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Details {
    pub author: Option<String>,
    pub group: Option<String>,
    pub l1: Option<String>,
    pub score: Option<Score>,
    pub score1: Option<Score>,
    pub score2: Option<Score>,
    #[serde(default)]
    #[schema(value_type = Object)]
    pub metadata: Map<String, Value>,
    /// The service fills in the time of receipt.
    pub submitted_at: Option<DateTime<Utc>>,
}

impl Details {
    pub fn of(essay: &Essay) -> Self {
        let Essay { score, score1, score2, submitted_at, .. } = *essay;
        let [author, group, l1] = [&essay.author, &essay.group, &essay.l1].map(Clone::clone);
        Self {
            author,
            group,
            l1,
            score,
            score1,
            score2,
            metadata: essay.metadata.clone().unwrap_or_default(),
            submitted_at,
        }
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
