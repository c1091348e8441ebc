//! The spans behind the figures, for a rater to check.

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
use utoipa::ToSchema;

use text::Span;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct SimilarityEvidence {
    /// The sentences that draw on a source, in the essay's order.
    #[serde(default)]
    pub marks: Vec<Mark>,
    /// Each clause of the essay. The mean of their strengths, by weight, is the combined `paraphrase`.
    pub clauses: Vec<ClauseMatch>,
    /// The verbatim runs. Their words add up to the combined `copied`, `quoted` and `question_wording`.
    pub copied: Vec<CopiedSpan>,
    /// The source sentences that no mark draws on, in the sources' order.
    pub missed: Vec<SourceSpan>,
    /// Behind the advisory `sources_swapped`, and absent without it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub swapped: Vec<SwappedCredit>,
}

/// A sentence, or part of one, that credits one source with what another says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SwappedCredit {
    pub essay: Span,
    /// The names of the source that it credits, and of the one that says it.
    pub credited: String,
    pub source: String,
}

/// A sentence, or part of a long one, with the source sentences that it draws on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Mark {
    pub kind: MarkKind,
    /// The probability that the mark is right.
    pub confidence: f32,
    pub essay: Span,
    /// The best sentence, or up to four neighbours.
    pub source: SourceSpan,
    /// Further sentences that it draws on.
    pub also: Vec<SourceSpan>,
    /// For a contradiction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub differs: Option<Differs>,
}

impl Mark {
    /// Whether `source` or `also` holds any of the passage.
    pub fn draws_on(&self, passage: &SourceSpan) -> bool {
        let mut cited = std::iter::once(&self.source).chain(&self.also);
        cited.any(|own| own.name == passage.name && own.start < passage.end && passage.start < own.end)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MarkKind {
    Verbatim,
    Paraphrase,
    Contradiction,
}

/// The words that differ. Where one side only lacks a word, such as "not", its span is empty.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Differs {
    pub essay: Span,
    /// In the mark's `source`.
    pub source: Span,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct ClauseMatch {
    pub essay: Span,
    /// The nearest source clause; null if no source has a related word.
    pub source: Option<SourceSpan>,
    /// That of the mark which covers the clause.
    pub kind: MatchKind,
    pub strength: f32,
    pub weight: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MatchKind {
    Verbatim,
    Paraphrase,
    /// The same content, negated, reversed or with an antonym.
    Contradiction,
    /// Unmarked: the writer's own content.
    None,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct CopiedSpan {
    pub essay: Span,
    /// Null for the question's wording.
    pub source: Option<SourceSpan>,
    pub kind: CopyKind,
    pub words: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CopyKind {
    Copied,
    Quoted,
    Question,
}

/// Code points in the text of the named source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct SourceSpan {
    #[schema(value_type = String)]
    pub name: SmolStr,
    pub start: u32,
    pub end: u32,
    /// In `missed`: how likely an answer is to draw on this sentence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub importance: Option<f32>,
    /// In `missed`: 1 for the most important.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rank: Option<u32>,
}
