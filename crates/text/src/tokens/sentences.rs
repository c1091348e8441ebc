//! Splits tokens at sentence-final punctuation. Line breaks count for nothing: pasted text has them anywhere.

use std::ops::Range;

use super::{Document, Kind, Shape};

/// Parsing is quadratic in a segment's length, so an endless sentence is read in pieces.
const LONGEST: usize = 100;

pub fn segments(document: &Document) -> Vec<Range<usize>> {
    let mut segments = Vec::new();
    let mut start = 0;
    while start < document.tokens.len() {
        let limit = document.tokens.len().min(start + LONGEST);
        let end =
            (start..limit).find_map(|at| end_after(document, at, limit)).unwrap_or_else(|| pause(document, limit));
        segments.push(start..end);
        start = end;
    }
    segments
}

/// Where the sentence ends, closing marks included, if the token at `at` ends one.
fn end_after(document: &Document, at: usize, limit: usize) -> Option<usize> {
    let tokens = &document.tokens;
    let mark = (tokens[at].kind == Kind::Punctuation).then(|| document.folded(&tokens[at]))?;
    if !mark.starts_with(['.', '!', '?']) {
        return None;
    }
    let closes =
        |next: &usize| tokens[*next].kind == Kind::CloseQuote || matches!(document.folded(&tokens[*next]), ")" | "]");
    let end = at + 1 + (at + 1..limit).take_while(closes).count();
    let goes_on = tokens.get(end).is_some_and(|next| {
        let may_go_on = mark.starts_with("..") || (end > at + 1 && mark != ".");
        (may_go_on && next.shape == Shape::Lower) || matches!(document.folded(next), "," | ";")
    });
    (!goes_on).then_some(end)
}

/// The best place to cut at or before `limit`, lacking a full stop.
fn pause(document: &Document, limit: usize) -> usize {
    if limit == document.tokens.len() {
        return limit;
    }
    let strength =
        |at: &usize| match (document.folded(&document.tokens[at - 1]), document.folded(&document.tokens[*at])) {
            (";" | ":", _) => 4,
            (",", "and" | "but" | "so") => 3,
            (_, "but" | "because" | "i" | "we" | "they" | "he" | "she") => 2,
            (",", _) | (_, "and") => 1,
            _ => 0,
        };
    (limit - LONGEST / 2..=limit).max_by_key(strength).unwrap_or(limit)
}
