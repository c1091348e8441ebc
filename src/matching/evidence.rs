//! The spans behind the figures, for a rater to check.

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
use utoipa::ToSchema;

use super::align::{Alignment, Match, mean_strength};
use super::verbatim::Copying;
use crate::language::Span;

/// A match at least this strong is a paraphrase, and a source sentence conveyed less than this is missed.
const CONVEYED: f32 = 0.55;
const VERBATIM_SHARE: f32 = 0.8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct SimilarityEvidence {
    /// Each clause of the essay. The mean of their strengths, by weight, is the combined `paraphrase`.
    pub clauses: Vec<ClauseMatch>,
    /// The verbatim runs. Their words add up to the combined `copied`, `quoted` and `question_wording`.
    pub copied: Vec<CopiedSpan>,
    /// The source sentences that the essay does not convey.
    pub missed: Vec<SourceSpan>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct ClauseMatch {
    pub essay: Span,
    /// The nearest source clause; null if no source has a related word.
    pub source: Option<SourceSpan>,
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
    /// Too weak to count: the writer's own content.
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
}

impl SimilarityEvidence {
    pub(super) fn new(names: &[String], alignment: &Alignment, copying: &Copying) -> Self {
        let sources = alignment.sources;
        let in_source =
            |source: usize, span: Span| SourceSpan { name: (&names[source]).into(), start: span.start, end: span.end };
        let clauses = alignment.essay.units.iter().enumerate().map(|(at, unit)| {
            let found = alignment.best(at, None);
            let theirs = found.map(|found| &sources.units[found.unit]);
            ClauseMatch {
                essay: unit.span,
                source: theirs.map(|theirs| in_source(sources.sentences[theirs.sentence].text, theirs.span)),
                kind: found.map_or(MatchKind::None, |found| kind(found, copying.verbatim_share(unit.span))),
                strength: found.map_or(0.0, |found| found.strength),
                weight: unit.weight,
            }
        });
        let copied = copying.runs().map(|(kind, essay, words, from)| CopiedSpan {
            essay,
            source: from.map(|(source, span)| in_source(source, span)),
            kind,
            words: words as u32,
        });
        let missed = sources.sentences.iter().filter(|sentence| {
            let matches = sentence.units.clone().map(|unit| (&sources.units[unit], alignment.backward[unit]));
            mean_strength(matches).is_some_and(|conveyed| conveyed < f64::from(CONVEYED))
        });
        let mut clauses: Vec<_> = clauses.collect();
        clauses.sort_by_key(|clause| clause.essay.start);
        Self {
            clauses,
            copied: copied.collect(),
            missed: missed.map(|sentence| in_source(sentence.text, sentence.span)).collect(),
        }
    }
}

fn kind(found: Match, verbatim_share: f32) -> MatchKind {
    match found {
        Match { is_identical: true, .. } => MatchKind::Verbatim,
        Match { contradicts: true, .. } if verbatim_share < 1.0 => MatchKind::Contradiction,
        Match { strength: ..CONVEYED, .. } => MatchKind::None,
        _ if verbatim_share >= VERBATIM_SHARE => MatchKind::Verbatim,
        _ => MatchKind::Paraphrase,
    }
}
