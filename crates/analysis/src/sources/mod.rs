//! What an essay shares with its prompt's sources: the measures and the marks.

mod affinity;
mod align;
mod amc;
mod background;
pub(crate) mod closeness;
mod comparison;
mod content;
pub(crate) mod credits;
mod evidence;
mod gathered;
mod given;
mod holders;
pub(crate) mod judges;
pub(crate) mod marks;
mod models;
mod ngrams;
mod report;
mod roles;
pub(crate) mod sentences;
mod topic;
mod verbatim;

pub use align::Match;
pub use background::{Background, count_tuple_features};
pub use comparison::{Comparison, Sources};
pub use evidence::{
    ClauseMatch, CopiedSpan, CopyKind, Differs, Mark, MarkKind, MatchKind, SimilarityEvidence, SourceSpan,
    SwappedCredit,
};
pub use gathered::AlignedClause;
pub use given::{Given, LoosePhrase, loose_phrases, stem};
pub use judges::{Judges, Panel, Question};
pub use models::Models;
pub use report::{FIRST_MEASURES, MEASURES, Measures, Similarity};
pub use sentences::Prose;

/// Keeps rounding error from pushing a cosine or share past 1, or leaving it a hair short.
fn unit(value: f64) -> f64 {
    if value > 1.0 - 1e-12 { 1.0 } else { value }
}

#[cfg(test)]
pub(crate) mod tests;
