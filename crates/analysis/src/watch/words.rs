//! A text as the row of words in which phrases are looked for.

use std::borrow::Cow;
use std::ops::Range;

use learn::Term;
use text::{Document, Entry, Kind, Span};

pub struct Word<'a> {
    /// In lower case, without apostrophes. It is borrowed if it is the whole of its token.
    pub text: Cow<'a, str>,
    pub term: Term,
    /// `None` unless it is spelled right.
    pub entry: Option<Entry>,
    pub span: Span,
    pub sentence: usize,
    /// The words between the quotation marks around it.
    pub quotation: Option<Range<usize>>,
}

pub fn words_of(document: &Document) -> Vec<Word<'_>> {
    let mut words: Vec<Word> = Vec::with_capacity(document.tokens.len());
    let mut opened = None;
    let mut sentence = 0;
    for (at, token) in document.tokens.iter().enumerate() {
        sentence += usize::from(document.segments.get(sentence).is_some_and(|segment| segment.end <= at));
        match token.kind {
            Kind::OpenQuote => opened = Some(words.len()),
            Kind::CloseQuote => {
                let quotation = opened.take().unwrap_or(words.len())..words.len();
                for word in &mut words[quotation.clone()] {
                    word.quotation = Some(quotation.clone());
                }
            }
            Kind::Punctuation => {}
            _ => {
                let entry = token.entry.filter(|entry| entry.is_spelled_right());
                let word = |text, term, span| Word { text, term, entry, span, sentence, quotation: None };
                let folded = document.folded(token);
                if folded.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
                    words.push(word(Cow::Borrowed(folded), token.term, token.span));
                    continue;
                }
                for (text, span) in pieces(folded, token.span) {
                    let term = Term::of(&text);
                    words.push(word(Cow::Owned(text), term, span));
                }
            }
        }
    }
    words
}

/// Thai, Japanese and Chinese put no spaces between words, so there each character counts as one.
fn pieces(token: &str, span: Span) -> Vec<(String, Span)> {
    let is_unspaced = |c| matches!(c, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}');
    if !token.contains(is_unspaced) {
        return vec![(token.replace('\'', ""), span)];
    }
    let piece = |(character, at): (char, u32)| {
        let start = at.min(span.end - 1);
        (character.to_string(), Span { start, end: start + 1 })
    };
    token.chars().zip(span.start..).map(piece).collect()
}
