//! The parse of a text, reused for the sentences that are left of it when passages are taken out.

use std::ops::Range;

use super::{Syntax, Word};
use crate::{Document, Token};

#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    pub document: &'a Document,
    pub syntax: &'a Syntax,
}

impl Earlier<'_> {
    /// Appends the segment's words as they were parsed, if the earlier text had the very same segment.
    pub(super) fn append(&self, document: &Document, segment: Range<usize>, words: &mut Vec<Word>) -> bool {
        let Some(known) = self.same_segment(&document.tokens[segment.clone()]) else { return false };
        let word_at = |token: usize| self.syntax.words.partition_point(|word| (word.token as usize) < token);
        let from = word_at(known.start);
        let to = words.len();
        words.extend(self.syntax.words[from..word_at(known.end)].iter().map(|word| Word {
            token: word.token - known.start as u32 + segment.start as u32,
            head: word.head - from + to,
            antecedent: None,
            ..word.clone()
        }));
        true
    }

    fn same_segment(&self, wanted: &[Token]) -> Option<Range<usize>> {
        let Document { tokens, segments, .. } = self.document;
        let at = segments.partition_point(|segment| tokens[segment.start].span.start < wanted[0].span.start);
        let identity = |token: &Token| (token.span, token.term);
        let is_same =
            |segment: &Range<usize>| tokens[segment.clone()].iter().map(identity).eq(wanted.iter().map(identity));
        segments.get(at).cloned().filter(is_same)
    }
}
