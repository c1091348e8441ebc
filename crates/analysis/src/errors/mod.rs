//! Language errors, each with its fix and its reason. Word lists find spelling and capitals; a tagger finds grammar.

mod explain;
mod grammar;
mod speller;
mod spelling;
mod sureness;
#[cfg(test)]
mod tests;
mod words;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use text::{Document, Fluency, Format, Shape, Span, Word};
use utoipa::ToSchema;

use crate::sources::Models;
use crate::subject::{Prompt, Subject};

/// So many words on either side of a sentence show its tense.
const TENSE_REACH: usize = 30;

/// Offsets are in code points of the text as it was posted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LanguageError {
    pub start: u32,
    pub end: u32,
    pub kind: ErrorKind,
    /// Replaces the span, which is empty where a word is missing.
    pub fix: String,
    /// One sentence for the writer.
    pub why: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    Spelling,
    /// Capitals and apostrophes.
    Punctuation,
    Article,
    Preposition,
    Agreement,
    VerbForm,
    NounNumber,
    WordForm,
    ConfusedWord,
    MissingWord,
    RunOn,
}

impl ErrorKind {
    pub fn title(self) -> &'static str {
        match self {
            Self::Spelling => "Spelling",
            Self::Punctuation => "Capitals and apostrophes",
            Self::Article => "Articles",
            Self::Preposition => "Prepositions",
            Self::Agreement => "Subject and verb",
            Self::VerbForm => "Verb forms",
            Self::NounNumber => "Singular and plural",
            Self::WordForm => "Word forms",
            Self::ConfusedWord => "Confused words",
            Self::MissingWord => "Missing words",
            Self::RunOn => "Run-on sentences",
        }
    }
}

/// The errors of a text, with the bundled models.
pub fn check(text: &str, format: Format, prompt: Option<&Prompt>) -> Vec<LanguageError> {
    find(&Subject::new(text, format, prompt, Models::bundled()))
}

/// In order, and none overlapping another. Names, quotations and the prompt's wording have none.
pub fn find(subject: &Subject) -> Vec<LanguageError> {
    if crate::advisories::is_not_english(subject.signals()) {
        return Vec::new();
    }
    let (document, words) = (&subject.document, &subject.syntax().words);
    let quoted = document.quoted();
    let vocabulary = spelling::Vocabulary::of(document);
    let mut suspicions = Vec::new();
    let mut follows_full_stop = true;
    for segment in &document.segments {
        let first_of = |token| words.partition_point(|word| (word.token as usize) < token);
        let (start, end) = (first_of(segment.start), first_of(segment.end));
        let is_in_past = is_in_past(&words[start.saturating_sub(TENSE_REACH)..words.len().min(end + TENSE_REACH)]);
        let words = &words[start..end];
        let sentence = Sentence {
            document,
            words,
            prompt: subject.prompt,
            fluency: &subject.models().fluency,
            follows_full_stop,
            is_in_past,
        };
        // The surest come first, and of two for the same words only the surer stands.
        let mut kept: Vec<Finding> = Vec::new();
        for found in spelling::find(&sentence, &vocabulary).into_iter().chain(grammar::find(&sentence)) {
            let is_apart =
                |other: &Finding| other.words.end <= found.words.start || found.words.end <= other.words.start;
            if kept.iter().all(is_apart) && !words[found.words.clone()].iter().any(|word| quoted[word.token as usize]) {
                kept.push(found);
            }
        }
        kept.sort_by_key(|found| found.error.start);
        suspicions.extend(kept);
        follows_full_stop = sentence.ends_with_full_stop();
    }
    let standard = sureness::Standard::of(suspicions.len(), subject.signals().words);
    suspicions.retain(|found| standard.is_met(found.error.kind, found.probability));
    suspicions.into_iter().map(|found| found.error).collect()
}

fn is_in_past(words: &[Word]) -> bool {
    let count = |tags: &[&str]| words.iter().filter(|word| tags.contains(&word.tag.penn)).count();
    count(&["VBD"]) > count(&["VBZ", "VBP"])
}

struct Finding {
    /// The words of its sentence that it rests on.
    words: Range<usize>,
    /// 1 for what the word lists find.
    probability: f32,
    error: LanguageError,
}

impl Finding {
    fn new(words: Range<usize>, Span { start, end, .. }: Span, kind: ErrorKind, fix: String, why: String) -> Self {
        Self { words, probability: 1.0, error: LanguageError { start, end, kind, fix, why } }
    }
}

struct Sentence<'a> {
    document: &'a Document,
    words: &'a [Word],
    prompt: Option<&'a Prompt>,
    fluency: &'a Fluency,
    follows_full_stop: bool,
    is_in_past: bool,
}

impl Sentence<'_> {
    fn token(&self, at: usize) -> &text::Token {
        &self.document.tokens[self.words[at].token as usize]
    }

    /// In lower case. For half of a contraction, the whole of it.
    fn typed(&self, at: usize) -> &str {
        self.document.folded(self.token(at))
    }

    fn starts_token(&self, at: usize) -> bool {
        at == 0 || self.words[at - 1].token != self.words[at].token
    }

    /// With the capitals of the word at `at`.
    fn cased(&self, at: usize, text: &str) -> String {
        match self.token(at).shape {
            Shape::Upper => text.to_uppercase(),
            Shape::Capitalised if self.typed(at) != "i" || at == 0 => capitalised(text),
            _ => text.to_owned(),
        }
    }

    /// Not with the stop of a number or a shortened word, nor with the question mark of a title.
    fn ends_with_full_stop(&self) -> bool {
        let [.., word, stop] = self.words else { return false };
        let is_whole_word = word.form.entry.is_some_and(|entry| entry.text().len() > 2 || entry.rank() < 200);
        stop.form.as_str() == "." && is_whole_word && word.shape() == Shape::Lower && self.words.len() > 3
    }
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
