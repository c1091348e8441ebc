//! What scorers read of an essay.

pub mod format_1;
pub mod meaning;
pub mod sources;
pub mod usage;
pub mod writing;

use crate::subject::FeatureSet;

/// Every set that a stored model may name.
pub static SERVED: &[&FeatureSet] = &[
    &writing::LENGTH,
    &writing::VOCABULARY,
    &writing::MECHANICS,
    &writing::SENTENCES,
    &writing::WORDING,
    &writing::SUBJECT_MATTER,
    &usage::SLIPS,
    &usage::STRUCTURES,
    &usage::VARIETY,
    &meaning::MEANING,
    &meaning::COHESION,
    &sources::SOURCE_USE,
    &sources::SOURCE_SENTENCES,
    &sources::KEY_POINTS,
    &format_1::SOURCE_USE,
    &format_1::SOURCE_CLAUSES,
];
