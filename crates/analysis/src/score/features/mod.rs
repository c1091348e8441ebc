//! What scorers read of an essay.

pub mod meaning;
pub mod sources;
pub mod usage;
pub mod writing;

use crate::subject::Features;

/// All but the key points. The prior reads the first qualities, so those that a prompt may lack come last.
pub fn of_text(with_similarity: bool) -> Features {
    let mut sets = vec![
        &writing::LENGTH,
        &writing::VOCABULARY,
        &usage::VARIETY,
        &writing::MECHANICS,
        &usage::SLIPS,
        &writing::SENTENCES,
        &usage::STRUCTURES,
        &meaning::COHESION,
        &meaning::MEANING,
        &writing::WORDING,
    ];
    if with_similarity {
        sets.extend([&sources::SOURCE_USE, &sources::SOURCE_SENTENCES]);
    }
    Features(sets)
}

/// Every set that a scorer's file may name.
pub fn all() -> Features {
    let mut features = of_text(true);
    features.0.push(&sources::KEY_POINTS);
    features
}
