//! The errors of grammar that the tagger finds, by kind.

use super::pattern::Place;
use crate::errors::{self, ErrorKind, LanguageError};
use crate::subject::Subject;
use text::{Document, Span};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Mistake {
    pub code: &'static str,
    pub description: &'static str,
}

pub fn mistakes<'a>(subject: &'a Subject) -> impl Iterator<Item = (Mistake, Place)> + 'a {
    errors::find(subject).into_iter().filter_map(|error| Some((mistake(&error)?, place(&subject.document, error)?)))
}

fn mistake(error: &LanguageError) -> Option<Mistake> {
    let (code, description) = match error.kind {
        ErrorKind::Article if error.start == error.end => ("missing_article", "A missing article"),
        ErrorKind::Article => ("wrong_article", "An article that is wrong or not needed"),
        ErrorKind::Preposition => ("wrong_preposition", "A preposition that is wrong, missing or not needed"),
        ErrorKind::Agreement => ("agreement", "A verb that does not agree with its subject"),
        ErrorKind::VerbForm => ("verb_form", "A verb in the wrong form or tense"),
        ErrorKind::NounNumber => ("noun_number", "A singular for a plural, or a plural for a singular"),
        ErrorKind::WordForm => ("word_form", "The wrong form of a word, such as an adjective for an adverb"),
        ErrorKind::ConfusedWord => ("confused_word", "A word confused with another, such as “then” with “than”"),
        ErrorKind::MissingWord => ("missing_word", "A missing word, such as “is” or “it”"),
        // The slips and the rules tell more of these.
        ErrorKind::Spelling | ErrorKind::Punctuation | ErrorKind::RunOn => return None,
    };
    Some(Mistake { code, description })
}

/// A missing word is shown at the word that follows it.
fn place(document: &Document, LanguageError { start, end, fix, .. }: LanguageError) -> Option<Place> {
    let at = document.tokens.partition_point(|token| token.span.end <= start);
    let token = document.tokens.get(at)?;
    Some(if start == end {
        Place { span: token.span, correction: Some(format!("{fix}{}", document.folded(token)).into()) }
    } else {
        Place { span: Span { start, end }, correction: (!fix.is_empty()).then(|| fix.into()) }
    })
}
