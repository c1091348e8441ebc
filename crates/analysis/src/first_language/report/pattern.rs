//! The things that a report counts, each in a teacher's words.

use smol_str::SmolStr;

use super::HabitKind;
use super::grammar::{At, RULES};
use super::mistakes::{Mistake, mistakes};
use crate::first_language::features::misspellings::{Slip, misspelling};
use crate::first_language::features::names::is_name;
use crate::subject::Subject;
use text::{Entry, Kind, Relation, Span, Upos};

/// Verbs and adjectives as common as this are used on any subject.
const EVERYDAY_RANK: usize = 400;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Pattern {
    /// Its place in [`RULES`].
    Rule(usize),
    Mistake(Mistake),
    Slip(Slip),
    Misspelling(SmolStr, Entry),
    Word(SmolStr),
    /// A verb or adjective, and the preposition that it takes.
    Preposition(SmolStr, SmolStr),
    Topic(SmolStr),
}

#[derive(Clone)]
pub struct Place {
    pub span: Span,
    pub correction: Option<SmolStr>,
}

pub fn each_pattern(subject: &Subject, mut emit: impl FnMut(Pattern, Place)) {
    let document = &subject.document;
    let syntax = subject.syntax();
    mistakes(subject).for_each(|(mistake, place)| emit(Pattern::Mistake(mistake), place));
    for (index, word) in syntax.words.iter().enumerate() {
        let through = |other: usize| Place { span: word.span.through(syntax.words[other].span), correction: None };
        let at = At { document, syntax, index, word };
        for (number, rule) in RULES.iter().enumerate() {
            if let Some(other) = (rule.find)(&at) {
                emit(Pattern::Rule(number), through(other));
            }
        }
        if document.tokens[word.token as usize].kind != Kind::Word || is_name(document, word.token as usize) {
            continue;
        }
        if let Some((typed, meant)) = misspelling(document, word) {
            let place = || Place { correction: Some(SmolStr::new_static(meant.text())), ..through(index) };
            emit(Pattern::Misspelling(typed.into(), meant), place());
            Slip::between(typed, meant.text()).into_iter().for_each(|slip| emit(Pattern::Slip(slip), place()));
        }
        let lemma = || word.lemma.text.clone();
        let is_everyday = word.lemma.entry.is_some_and(|entry| entry.rank() < EVERYDAY_RANK);
        match word.tag.upos {
            Upos::ProperNoun | Upos::Numeral | Upos::Symbol | Upos::Other | Upos::Punctuation => {}
            Upos::Verb | Upos::Adjective if is_everyday => emit(Pattern::Word(lemma()), through(index)),
            Upos::Noun | Upos::Verb | Upos::Adjective => emit(Pattern::Topic(lemma()), through(index)),
            // The rules count articles and the halves of contractions.
            _ if matches!(word.form.as_str(), "the" | "a" | "an" | "ca" | "wo")
                || word.form.as_str().contains('\'') => {}
            _ => emit(Pattern::Word(word.form.text.clone()), through(index)),
        }
        if let Some(governor) = governor_of_preposition(&at) {
            emit(Pattern::Preposition(syntax.words[governor].lemma.text.clone(), lemma()), through(governor));
        }
    }
}

/// The verb or adjective that a preposition follows at once and belongs to.
fn governor_of_preposition(at: &At) -> Option<usize> {
    let governor = at.index.checked_sub(1)?;
    let noun = &at.syntax.words[at.word.head];
    let belongs = at.word.relation == Relation::Case && noun.head == governor;
    let word = &at.syntax.words[governor];
    let governs = matches!(word.tag.upos, Upos::Verb | Upos::Adjective) && !is_name(at.document, word.token as usize);
    (belongs && governs).then_some(governor)
}

impl Pattern {
    pub fn kind(&self) -> HabitKind {
        match self {
            Self::Rule(number) => RULES[*number].kind,
            Self::Slip(_) | Self::Misspelling(..) => HabitKind::Spelling,
            Self::Word(_) => HabitKind::Wording,
            Self::Mistake(_) | Self::Preposition(..) => HabitKind::Grammar,
            Self::Topic(_) => HabitKind::Topic,
        }
    }

    pub fn code(&self) -> String {
        match self {
            Self::Rule(number) => RULES[*number].code.to_owned(),
            Self::Mistake(mistake) => mistake.code.to_owned(),
            Self::Slip(Slip::Undoubled) => "single_for_double".to_owned(),
            Self::Slip(Slip::Doubled) => "double_for_single".to_owned(),
            Self::Slip(Slip::Transposed) => "letters_swapped".to_owned(),
            Self::Slip(Slip::Dropped(letter)) => format!("letter_missing:{letter}"),
            Self::Slip(Slip::Added(letter)) => format!("letter_added:{letter}"),
            Self::Slip(Slip::Replaced { typed, meant }) => format!("letter_replaced:{typed}:{meant}"),
            Self::Misspelling(typed, _) => format!("misspelling:{typed}"),
            Self::Word(word) => format!("word:{word}"),
            Self::Preposition(governor, preposition) => format!("preposition:{governor}:{preposition}"),
            Self::Topic(word) => format!("topic:{word}"),
        }
    }

    pub fn description(&self) -> String {
        match self {
            Self::Rule(number) => RULES[*number].description.to_owned(),
            Self::Mistake(mistake) => mistake.description.to_owned(),
            Self::Slip(Slip::Undoubled) => "A double letter written single".to_owned(),
            Self::Slip(Slip::Doubled) => "A single letter written double".to_owned(),
            Self::Slip(Slip::Transposed) => "Two letters swapped".to_owned(),
            Self::Slip(Slip::Dropped(letter)) => format!("A word spelled without its “{letter}”"),
            Self::Slip(Slip::Added(letter)) => format!("A word spelled with an extra “{letter}”"),
            Self::Slip(Slip::Replaced { typed, meant }) => format!("The letter “{typed}” in place of “{meant}”"),
            Self::Misspelling(typed, meant) => format!("“{typed}” for “{}”", meant.text()),
            Self::Word(word) if word == "i" => "The word “I”".to_owned(),
            Self::Word(word) => format!("The word “{word}”"),
            Self::Preposition(governor, preposition) => format!("“{governor}” with “{preposition}”"),
            Self::Topic(word) => word.to_string(),
        }
    }
}
