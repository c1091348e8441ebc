//! Splits tokens at sentence-final punctuation. Line breaks count only in a source: pasted text has them anywhere.

use std::ops::Range;

use super::{Document, Format, Kind, Shape};

/// Parsing is quadratic in a segment's length, so an endless sentence is read in pieces.
const LONGEST: usize = 100;
/// A line with at most this share of the longest one's length was ended on purpose, and not wrapped.
const SHORT_LINE: f32 = 0.6;

impl Document {
    /// For a source, whose titles and headings lack a full stop and would run into the next sentence.
    pub fn with_headings(text: &str) -> Self {
        let mut document = Self::new(text, Format::Text);
        let ends = heading_ends(&document, text);
        let cut = |segment: &Range<usize>| {
            let within = &ends[ends.partition_point(|end| *end <= segment.start)..];
            let within = within.iter().copied().take_while(|end| *end < segment.end);
            let bounds: Vec<_> = [segment.start].into_iter().chain(within).chain([segment.end]).collect();
            bounds.array_windows().map(|&[start, end]| start..end).collect::<Vec<_>>()
        };
        document.segments = document.segments.iter().flat_map(cut).collect();
        document
    }
}

/// The tokens that follow a short line which no comma or small letter carries on.
fn heading_ends(document: &Document, text: &str) -> Vec<usize> {
    let lengths = || text.split(['\n', '\r', '\u{2028}', '\u{2029}']).map(|line| line.chars().count());
    let short = SHORT_LINE * lengths().max().unwrap_or(0) as f32;
    let tokens = &document.tokens;
    let mut ends = Vec::new();
    let mut line_end = 0;
    for length in lengths() {
        line_end += length + 1;
        let next = tokens.partition_point(|token| (token.span.start as usize) < line_end);
        let Some([last, first]) = next.checked_sub(1).and_then(|last| tokens[last..].first_chunk()) else { continue };
        let is_own = last.span.start as usize + length + 1 >= line_end;
        let goes_on = first.shape == Shape::Lower || matches!(document.folded(last), "," | "-");
        ends.extend((is_own && length as f32 <= short && !goes_on).then_some(next));
    }
    ends
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_ends_a_sources_sentence_and_a_wrapped_line_does_not() {
        for (text, first_words) in [
            ("The Lowest Rank \r\nAt the bottom were the farmers, who grew the food.", "the at"),
            (
                "Tides\nby Ann Lee\n\nThe sea rises twice a day. It falls as often.\n\nCauses\n\nThe moon pulls.",
                "tides the it causes the",
            ),
            ("The farmers who worked along the\nNile paid their taxes in grain to\nPharaoh.", "the"),
            ("They grew barley,\nFlax was grown too, in the wettest of the fields.", "they"),
            ("\n\nOnly a title\n\n", "only"),
        ] {
            let document = Document::with_headings(text);
            let found: Vec<_> =
                document.segments.iter().map(|at| document.folded(&document.tokens[at.start])).collect();
            assert_eq!(found.join(" "), first_words);
        }
    }
}
