//! What must not be shown of the essays that a model or a report was made from.

use text::{Document, Entry, Kind, Shape};

/// No word from the essays is shown unless this many authors use it.
pub const FEWEST_AUTHORS: usize = 5;
/// A word as common as this is no name, even with a capital.
const FUNCTION_WORDS: usize = 150;
/// A rarer word with a capital may be a name, even where it opens a sentence.
const COMMON_WORDS: usize = 8000;

/// Whether a token may name a person or a place. It errs towards yes.
pub fn is_name(document: &Document, at: usize) -> bool {
    let token = &document.tokens[at];
    let is_contraction =
        || ["n't", "'m", "'ll", "'ve", "'re", "'d"].iter().any(|end| document.folded(token).ends_with(end));
    if token.kind != Kind::Word {
        return matches!(token.kind, Kind::Address | Kind::Placeholder);
    }
    if token.entry.is_some_and(|entry| entry.rank() < FUNCTION_WORDS) || is_contraction() {
        return false;
    }
    let opens_sentence = || document.segments.binary_search_by_key(&at, |segment| segment.start).is_ok();
    let is_common = |entry: Entry| entry.is_spelled_right() && entry.rank() < COMMON_WORDS;
    let needs_its_capital = || token.entry.is_some_and(is_common) && opens_sentence();
    token.entry.is_some_and(Entry::is_proper_name) || (token.shape != Shape::Lower && !needs_its_capital())
}
