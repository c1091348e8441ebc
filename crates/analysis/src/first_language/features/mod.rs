//! What first-language models read of an essay.

pub mod format_1;
pub mod habits;
pub mod misspellings;
pub mod names;
pub mod register;
pub mod transfer;
pub mod vocabulary;

use crate::subject::FeatureSet;

/// Every set that a stored model may name.
pub static SERVED: &[&FeatureSet] = &[
    &habits::WORD_PAIRS,
    &habits::CASED_WORD_PAIRS,
    &habits::LONGER_PHRASES,
    &habits::CHARACTERS,
    &habits::GRAMMAR,
    &habits::LONGER_PHRASES_2,
    &habits::CHARACTERS_2,
    &transfer::MISSPELLINGS,
    &transfer::NOUN_PHRASES,
    &transfer::WORD_ORDER,
    &transfer::LEMMAS,
    &habits::SOURCE_MEASURES,
    &register::REGISTER,
    &vocabulary::VOCABULARY,
];
