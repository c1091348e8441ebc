//! A text's sentences with what comparing them needs: their words in order, and a few facts on each content word.

use std::ops::Range;

use super::numbers::value_at;
use super::polarity::{Denial, denial_of_clause, denial_of_noun, is_condition, is_hedged, is_main};
use super::reasons::{is_within, reason_clauses};
use super::spelling::Spelling;
use super::synonyms::Senses;
use super::voice::{Media, Voice, is_framing};
use crate::sources::content::{Content, Item, Sentence};
use learn::Term;
use text::{DIMENSIONS, Relation, Shape, Span, Syntax, Thesaurus, Upos, dot};

/// An idf starts at 1, which would leave the commonest words too much say.
const WEIGHTLESS: f32 = 0.8;
/// What is left of the weight of a word that only introduces a claim, as in "the article says".
const FRAMING: f32 = 0.15;
/// A sentence's words are matched as the bits of one number.
pub const MOST_WORDS: usize = u128::BITS as usize;

/// One text, or several side by side.
pub struct Prose {
    pub content: Content,
    /// Spelling-corrected, and without punctuation.
    pub words: Vec<Term>,
    /// For each item of `content`.
    pub facts: Vec<Fact>,
    /// For each of its units.
    pub claims: Vec<Claim>,
    /// For each of its sentences.
    pub lines: Vec<Line>,
    pub senses: Senses,
}

pub struct Fact {
    pub span: Span,
    /// Its place among its sentence's words.
    pub place: u8,
    pub class: WordClass,
    pub weight: f32,
    pub spelling: Spelling,
    pub is_misspelled: bool,
    pub is_initials: bool,
    /// Whether it is one of several that are joined by "and" or "or".
    pub is_listed: bool,
    pub is_reason: bool,
    /// The "without" or "no" that denies this word alone.
    pub denial: Option<Span>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum WordClass {
    Noun,
    Name,
    Number(f32),
    Verb,
    Quality,
    /// A pronoun, or a word that only frames a claim.
    Other,
}

pub struct Claim {
    pub denial: Option<Denial>,
    /// Whether it says only what might or should be.
    pub is_hedged: bool,
    pub is_main: bool,
    pub is_condition: bool,
}

pub struct Line {
    pub words: Range<usize>,
    pub voice: Voice,
    /// The kinds of source that it names.
    pub cites: Media,
    pub weight: f32,
    /// The direction of its words' meanings, of length 1 or 0.
    meaning: [f32; DIMENSIONS],
}

impl Prose {
    pub fn new(texts: &[Syntax], thesaurus: &Thesaurus) -> Self {
        let content = Content::new(texts);
        let mut words = Vec::with_capacity(texts.iter().map(|syntax| syntax.words.len()).sum());
        let mut facts = Vec::with_capacity(content.items.len());
        let mut claims = Vec::with_capacity(content.units.len());
        let mut lines = Vec::with_capacity(content.sentences.len());
        let mut places = Vec::new();
        for sentence in &content.sentences {
            let syntax = &texts[sentence.text];
            let first_word = words.len();
            places.clear();
            for word in &syntax.words[sentence.words.clone()] {
                let place = words.len() - first_word;
                places.push(place.min(MOST_WORDS - 1) as u8);
                if place < MOST_WORDS && word.form.as_str().contains(char::is_alphanumeric) {
                    words.push(word.form.term);
                }
            }
            let items = &content.items[sentence.items.clone()];
            let reasons = reason_clauses(syntax, sentence.words.clone());
            let fact = |item: &Item| Fact::new(syntax, item, places[item.word() - sentence.words.start], &reasons);
            facts.extend(items.iter().map(fact));
            claims.extend(content.units[sentence.units.clone()].iter().map(|unit| Claim {
                denial: denial_of_clause(syntax, unit.head_word),
                is_hedged: is_hedged(syntax, unit.head_word),
                is_main: is_main(syntax, unit.head_word),
                is_condition: is_condition(syntax, unit.head_word),
            }));
            let facts = &facts[sentence.items.clone()];
            lines.push(Line {
                words: first_word..words.len(),
                voice: Voice::new(syntax, sentence.words.clone()),
                cites: Media::named_by(syntax.words[sentence.words.clone()].iter().map(|word| word.lemma.as_str())),
                weight: facts.iter().map(|fact| fact.weight).sum(),
                meaning: meaning(&content, items, facts, thesaurus),
            });
        }
        Self { senses: Senses::new(&content, texts), content, words, facts, claims, lines }
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn sentence(&self, at: usize) -> &Sentence {
        &self.content.sentences[at]
    }

    pub fn items_of(&self, sentence: usize) -> &[Item] {
        &self.content.items[self.sentence(sentence).items.clone()]
    }

    pub fn facts_of(&self, sentence: usize) -> &[Fact] {
        &self.facts[self.sentence(sentence).items.clone()]
    }

    pub fn words_of(&self, sentence: usize) -> &[Term] {
        &self.words[self.lines[sentence].words.clone()]
    }
}

impl Fact {
    fn new(syntax: &Syntax, item: &Item, place: u8, reasons: &[usize]) -> Self {
        let word = &syntax.words[item.word()];
        let frames = is_framing(syntax, item.word());
        let class = match (value_at(syntax, item.word()), word.tag.upos) {
            _ if frames => WordClass::Other,
            (Some(value), _) => WordClass::Number(value),
            (_, Upos::ProperNoun) if word.shape() != Shape::Lower => WordClass::Name,
            (_, Upos::Noun | Upos::ProperNoun) => WordClass::Noun,
            (_, Upos::Verb) => WordClass::Verb,
            (_, Upos::Adjective | Upos::Adverb) => WordClass::Quality,
            _ => WordClass::Other,
        };
        let weight = (item.weight - WEIGHTLESS) * if frames { FRAMING } else { 1.0 };
        let denial = word.tag.is_noun().then(|| denial_of_noun(syntax, item.word())).flatten();
        Self {
            span: word.span,
            place,
            class,
            weight,
            spelling: Spelling::of(word.form.as_str()),
            is_misspelled: word.misspelled,
            is_initials: class == WordClass::Name && (word.shape() == Shape::Upper || word.form.as_str().contains('.')),
            is_listed: word.relation == Relation::Conj || syntax.child(item.word(), Relation::Conj).is_some(),
            is_reason: is_within(syntax, item.word(), reasons),
            denial,
        }
    }
}

impl Line {
    pub fn cosine(&self, other: &Self) -> f32 {
        dot(&self.meaning, &other.meaning)
    }
}

fn meaning(content: &Content, items: &[Item], facts: &[Fact], thesaurus: &Thesaurus) -> [f32; DIMENSIONS] {
    let mut sum = [0.0; DIMENSIONS];
    for (item, fact) in items.iter().zip(facts) {
        if let Some(vector) = content.concepts[item.concept()].entry.and_then(|entry| thesaurus.vector(entry)) {
            sum.iter_mut().zip(vector).for_each(|(sum, &value)| *sum += fact.weight * f32::from(value));
        }
    }
    let scale = super::share(1.0, dot(&sum, &sum).sqrt());
    sum.iter_mut().for_each(|value| *value *= scale);
    sum
}
