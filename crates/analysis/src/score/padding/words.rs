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
    quoted: OnceCell<Vec<bool>>,
}

impl<'a> Text<'a> {
    pub fn new(document: &'a Document) -> Self {
        let tokens = &document.tokens;
        let segments = document.segments.iter().enumerate();
        let all = segments.flat_map(|(sentence, segment)| segment.clone().map(move |place| (sentence, place)));
        let (sentences, places): (_, Vec<_>) = all.filter(|(_, place)| tokens[*place].kind.is_word()).unzip();
        let words = places.iter().map(|&place| &tokens[place]).collect();
        Self { document, words, places, sentences, quoted: OnceCell::new() }
    }

    /// The words of each sentence, or of equal parts of one that has more than `most`.
    pub fn sentences_of_up_to(&self, most: usize) -> Vec<Range<usize>> {
        let whole = self.sentences.chunk_by(|a, b| a == b);
        let parts = whole.flat_map(|own| own.chunks(own.len().div_ceil(own.len().div_ceil(most))));
        parts.scan(0, |start, part| Some(std::mem::replace(start, *start + part.len())..*start)).collect()
    }

    /// How unlikely a passage is to begin or end just before a word, from 0 to 1.
    pub fn border(&self, word: usize) -> f32 {
        let follows_mark = word == 0 || self.places[word - 1] + 1 < self.places[word];
        if follows_mark && (word == 0 || self.sentences[word - 1] != self.sentences[word]) {
            0.0
        } else if follows_mark || self.words[word].shape == Shape::Capitalised {
            0.6
        } else {
            1.0
        }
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
