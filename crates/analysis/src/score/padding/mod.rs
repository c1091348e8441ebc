//! Finds the passages that are not the student's own or not on the task, so that the rest alone is scored.

mod borrowed;
mod off_task;
mod runs;
mod topic;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use off_task::word_inputs;
pub use topic::Topic;

use crate::subject::Subject;
use text::{Document, Kind, Shape, Token};

/// A passage that the score does not count.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct SetAside {
    pub reason: SetAsideReason,
    pub start: u32,
    pub end: u32,
    pub words: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SetAsideReason {
    /// Taken from a source, beyond what citing it needs.
    Copied,
    /// The question's own wording.
    Question,
    /// Said before in the essay.
    Repeated,
    /// On another subject, or not sense at all.
    OffTask,
}

/// The passages to set aside, in order. `is_known` says whether the topic was learned from this essay too.
pub fn find(subject: &Subject, topic: &Topic, is_known: bool) -> Vec<SetAside> {
    let text = Text::new(&subject.document);
    let mut reasons = vec![None; text.words.len()];
    borrowed::mark(&text, subject.prompt, topic.citing, &mut reasons);
    off_task::mark(&text, subject, topic, is_known, &mut reasons);
    let mut passages = Vec::new();
    let mut start = 0;
    for same in reasons.chunk_by(|a, b| a == b) {
        passages.extend(same[0].map(|reason| text.passage(reason, start, start + same.len())));
        start += same.len();
    }
    passages
}

/// The essay as if the passages had never been written.
pub fn without(document: &Document, passages: &[SetAside]) -> Document {
    let mut passages = passages.iter().peekable();
    document.keeping(|token| {
        while passages.next_if(|passage| passage.end <= token.span.start).is_some() {}
        passages.peek().is_none_or(|passage| token.span.start < passage.start)
    })
}

/// An essay as a row of words, between any two of which a passage may begin.
struct Text<'a> {
    document: &'a Document,
    words: Vec<&'a Token>,
    /// Each word's place among the tokens.
    places: Vec<usize>,
    /// Each word's sentence.
    sentences: Vec<usize>,
    /// How unlikely a passage is to begin or end just before each word, from 0 to 1.
    borders: Vec<f32>,
}

impl<'a> Text<'a> {
    fn new(document: &'a Document) -> Self {
        let tokens = &document.tokens;
        let mut text = Self { document, words: vec![], places: vec![], sentences: vec![], borders: vec![] };
        for (sentence, segment) in document.segments.iter().enumerate() {
            for place in segment.clone().filter(|&place| tokens[place].kind.is_word()) {
                let follows_mark = place == 0 || !tokens[place - 1].kind.is_word();
                let border = if follows_mark && text.sentences.last() != Some(&sentence) {
                    0.0
                } else if follows_mark || tokens[place].shape == Shape::Capitalised {
                    0.6
                } else {
                    1.0
                };
                text.words.push(&tokens[place]);
                text.places.push(place);
                text.sentences.push(sentence);
                text.borders.push(border);
            }
        }
        text
    }

    /// Whether the words are nearly all that their sentences have, and no quotation mark opens them.
    fn stands_alone(&self, words: &Range<usize>) -> bool {
        const NEARLY_ALL: f32 = 0.8;
        let first = self.sentences.partition_point(|&sentence| sentence < self.sentences[words.start]);
        let end = self.sentences.partition_point(|&sentence| sentence <= self.sentences[words.end - 1]);
        let opening = &self.document.tokens[self.places[first].saturating_sub(1)..self.places[words.start]];
        words.len() as f32 >= NEARLY_ALL * (end - first) as f32
            && opening.iter().all(|token| token.kind != Kind::OpenQuote)
    }

    /// With the marks that follow its last word, and the quotation mark that opens it.
    fn passage(&self, reason: SetAsideReason, start: usize, end: usize) -> SetAside {
        let tokens = &self.document.tokens;
        let first_token = |word: usize| {
            let Some(&place) = self.places.get(word) else { return tokens.len() };
            place - tokens[..place].iter().rev().take_while(|token| token.kind == Kind::OpenQuote).count()
        };
        let span = tokens[first_token(start)].span.through(tokens[first_token(end) - 1].span);
        SetAside { reason, start: span.start, end: span.end, words: (end - start) as u32 }
    }
}
