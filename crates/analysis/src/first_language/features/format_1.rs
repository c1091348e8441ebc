//! The files of format 1 name no features, so this does.

use super::{habits, register};
use crate::subject::Features;

pub fn language_features(recipe: &str, with_similarity: bool) -> Features {
    let mut sets = match recipe {
        "paper" => vec![&habits::WORD_PAIRS],
        "words" => vec![&habits::CASED_WORD_PAIRS, &habits::LONGER_PHRASES],
        _ => vec![&habits::CASED_WORD_PAIRS, &habits::LONGER_PHRASES, &habits::CHARACTERS, &habits::GRAMMAR],
    };
    sets.extend(with_similarity.then_some(&habits::SOURCE_MEASURES));
    sets.push(&register::REGISTER);
    Features(sets)
}
