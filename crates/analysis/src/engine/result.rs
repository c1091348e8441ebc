//! What the service answers and the command line prints.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Evidence, Findings};
use crate::advisories::advise_on_reading;
use crate::engine::REGISTERED;
use crate::essay::{Details, Essay};
use crate::feedback;
use text::Format;

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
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
    pub findings: Findings,
    /// With `evidence=true`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// With `include=text`, unless retention has removed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Beside `text`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<Format>,
}

impl EssayResult {
    pub fn new(id: String, essay: &Essay, prompt_version: Option<i32>, mut findings: Findings) -> Self {
        advise_on_reading(&essay.file_reading, &mut findings.advisories);
        let prompt = essay.prompt.clone();
        let details = Details::of(essay);
        Self {
            id,
            prompt,
            prompt_version,
            details,
            batch: None,
            row: None,
            findings,
            evidence: None,
            text: None,
            format: None,
        }
    }

    /// Adds the analyses that this lacks, and keeps all that it has.
    pub fn complete(&mut self, (mut findings, mut evidence): (Findings, Evidence)) {
        for analysis in REGISTERED {
            let name = analysis.name();
            if findings.has(name) && !self.findings.has(name) {
                self.findings.set(name, analysis.version(), findings.take(name));
                self.evidence.get_or_insert_default().set(name, evidence.take(name));
            }
        }
        if evidence.has(feedback::NAME) {
            self.evidence.get_or_insert_default().set(feedback::NAME, evidence.take(feedback::NAME));
        }
        for advisory in findings.advisories.known() {
            self.findings.advisories.add(advisory.code, &advisory.detail);
        }
    }

    /// The essay as it stands now, for a result that was read with its text.
    pub fn into_essay(self) -> Essay {
        let Details { author, group, l1, score, score1, score2, traits, metadata, submitted_at, .. } = self.details;
        let id = Some(self.id);
        let text = self.text.unwrap_or_default();
        let metadata = Some(metadata);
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
            traits: Some(traits),
            metadata,
            submitted_at,
            ..Essay::default()
        }
    }
}
