//! An essay as a row of words, between any two of which a passage may begin.

use std::cell::OnceCell;
use std::ops::Range;

use super::{SetAside, SetAsideReason};
use text::{Document, Kind, Shape, Token};

pub struct Text<'a> {
    pub document: &'a Document,
    pub words: Vec<&'a Token>,
    /// Each word's place among the tokens.
    pub places: Vec<usize>,
    /// Each word's sentence.
    pub sentences: Vec<usize>,
    /// How unlikely a passage is to begin or end just before each word, from 0 to 1.
    pub borders: Vec<f32>,
    quoted: OnceCell<Vec<bool>>,
}

impl<'a> Text<'a> {
    pub fn new(document: &'a Document) -> Self {
        let tokens = &document.tokens;
        let mut text = Self {
            document,
            words: vec![],
            places: vec![],
            sentences: vec![],
            borders: vec![],
            quoted: OnceCell::new(),
        };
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

    /// The words of all the sentences that these words are in.
    pub fn sentences_around(&self, words: &Range<usize>) -> Range<usize> {
        let first = self.sentences.partition_point(|&sentence| sentence < self.sentences[words.start]);
        first..self.sentences.partition_point(|&sentence| sentence <= self.sentences[words.end - 1])
    }

    /// Whether the middle one of these words is.
    pub fn is_quoted(&self, words: &Range<usize>) -> bool {
        self.quoted.get_or_init(|| self.document.quoted())[self.places[words.start.midpoint(words.end)]]
    }

    /// With the marks that follow its last word, and the quotation mark that opens it.
    pub fn passage(&self, reason: SetAsideReason, Range { start, end }: Range<usize>) -> SetAside {
        let tokens = &self.document.tokens;
        let first_token = |word: usize| {
            let Some(&place) = self.places.get(word) else { return tokens.len() };
            place - tokens[..place].iter().rev().take_while(|token| token.kind == Kind::OpenQuote).count()
        };
        let span = tokens[first_token(start)].span.through(tokens[first_token(end) - 1].span);
        SetAside { reason, start: span.start, end: span.end, words: (end - start) as u32 }
    }
}
