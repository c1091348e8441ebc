//! What an essay shares with its prompt's texts: the measures, the marks and the key points.

mod affinity;
mod align;
mod amc;
mod background;
mod closeness;
mod content;
mod evidence;
mod gathered;
mod given;
mod holders;
mod judges;
mod key_points;
mod marks;
mod models;
mod ngrams;
mod prompt;
mod report;
mod roles;
mod sentences;
mod sources;
mod topic;
mod verbatim;

pub use align::Match;
pub use background::{Background, count_tuple_features};
pub use evidence::{
    ClauseMatch, CopiedSpan, CopyKind, Differs, Mark, MarkKind, MatchKind, SimilarityEvidence, SourceSpan,
};
pub use gathered::AlignedClause;
pub use given::{Given, LoosePhrase, loose_phrases, stem};
pub use judges::{Judges, Panel, Question};
pub use key_points::{
    KeyPoints, PointEvidence, PointResult, PointStatus, PointsFound, SUGGESTED_KEY_POINTS, suggest_key_points,
};
pub use models::Models;
pub use prompt::Prompt;
pub use report::{FIRST_MEASURES, MEASURES, Measures, Similarity};
pub use sentences::Prose;
pub use sources::{Comparison, Sources};

/// Keeps rounding error from pushing a cosine or share past 1, or leaving it a hair short.
fn unit(value: f64) -> f64 {
    if value > 1.0 - 1e-12 { 1.0 } else { value }
}

#[cfg(test)]
mod tests;
