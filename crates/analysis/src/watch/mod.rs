//! Phrases by which a writer may disclose harm. What is found goes to the review queue, and is no part of a result.

mod phrases;
mod words;

use crate::essay::{Invalid, PromptSpec};
use learn::Term;
use phrases::{Hit, Phrases};
use text::{Document, Format, Span};
use words::{Word, words_of};

pub const STARTER_PHRASES: &str = include_str!("watch-phrases.txt");
pub const CAUTION: &str = "No list finds every disclosure. Students often say such things in other words, so this will miss \
    cases, and it will flag harmless essays too. It does not replace a person who reads the essays.";

const MOST_PHRASES: usize = 500;
const LONGEST_PHRASE_CHARS: usize = 200;
const LONGEST_PHRASE_WORDS: usize = 12;
/// Enough to queue an essay and to show why.
const MOST_SPANS: usize = 100;
const MOST_SOURCE_PLACES: usize = 1000;
/// Without quotation marks, fewer words in common with a source could well be the writer's own.
const UNMARKED_QUOTATION: usize = 8;
const MARKED_QUOTATION: usize = 5;

pub fn check_phrases(phrases: &[String]) -> Result<(), Invalid> {
    if phrases.len() > MOST_PHRASES {
        return Err(Invalid::new("watch_phrases", format!("has more than the limit of {MOST_PHRASES}")));
    }
    for (at, phrase) in phrases.iter().enumerate() {
        let cause = if phrase.chars().count() > LONGEST_PHRASE_CHARS {
            format!("is longer than the limit of {LONGEST_PHRASE_CHARS} characters")
        } else if phrase.contains(char::is_control) {
            "holds a control character".to_owned()
        } else {
            match words_of(&Document::new(phrase, Format::Text)).len() {
                0 => "has no words".to_owned(),
                1..=LONGEST_PHRASE_WORDS => continue,
                _ => format!("has more than the limit of {LONGEST_PHRASE_WORDS} words"),
            }
        };
        return Err(Invalid::new(format!("watch_phrases[{at}]"), cause));
    }
    Ok(())
}

/// A tenant's phrases, ready for the essays of one prompt.
pub struct Watch {
    phrases: Phrases,
    /// Where the prompt's own texts hold a phrase.
    in_sources: Vec<SourcePlace>,
}

impl Watch {
    pub fn new(phrases: &[String], prompt: &PromptSpec) -> Self {
        let phrases = Phrases::new(phrases);
        let mut in_sources = Vec::new();
        for text in prompt.sources.iter().map(|source| &source.text).chain(&prompt.instructions) {
            let document = Document::new(text, Format::Text);
            let words = words_of(&document);
            let room = MOST_SOURCE_PLACES - in_sources.len();
            in_sources.extend(phrases.find(&words).iter().take(room).map(|hit| SourcePlace::new(&words, hit)));
        }
        Self { phrases, in_sources }
    }

    /// In the essay's order, leaving out those in quotations of the prompt's texts.
    pub fn find(&self, text: &str, format: Format) -> Vec<Span> {
        self.find_in(&Document::new(text, format))
    }

    /// The same, for a text that is already split, and [whole](Document::is_whole).
    pub fn find_in(&self, document: &Document) -> Vec<Span> {
        let words = words_of(document);
        let mut spans: Vec<Span> = Vec::new();
        for hit in self.phrases.find(&words) {
            if spans.len() == MOST_SPANS {
                break;
            }
            if self.in_sources.iter().any(|place| place.is_quoted_by(&words, &hit)) {
                continue;
            }
            let span = words[hit.words.start].span.through(words[hit.words.end - 1].span);
            match spans.last_mut().filter(|last| last.end > span.start) {
                Some(last) => *last = last.through(span),
                None => spans.push(span),
            }
        }
        spans
    }
}

/// A phrase in a source, with the words on each side, the nearest first.
struct SourcePlace {
    phrase: usize,
    before: Vec<Term>,
    after: Vec<Term>,
}

impl SourcePlace {
    fn new(words: &[Word], hit: &Hit) -> Self {
        let before = words[..hit.words.start].iter().rev().take(UNMARKED_QUOTATION);
        let after = words[hit.words.end..].iter().take(UNMARKED_QUOTATION);
        Self {
            phrase: hit.phrase,
            before: before.map(|word| word.term).collect(),
            after: after.map(|word| word.term).collect(),
        }
    }

    fn is_quoted_by(&self, words: &[Word], hit: &Hit) -> bool {
        if hit.phrase != self.phrase {
            return false;
        }
        let is_same = |(own, theirs): &(&Word, &Term)| own.term == **theirs;
        let before = words[..hit.words.start].iter().rev().zip(&self.before).take_while(is_same).count();
        let after = words[hit.words.end..].iter().zip(&self.after).take_while(is_same).count();
        let shared = hit.words.start - before..hit.words.end + after;
        let is_marked = words[hit.words.start].quotation.as_ref().is_some_and(|quotation| {
            shared.len() >= MARKED_QUOTATION || (shared.start <= quotation.start && quotation.end <= shared.end)
        });
        is_marked || shared.len() >= UNMARKED_QUOTATION
    }
}
