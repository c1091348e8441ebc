//! A text's sentences with what comparing them needs: their words in order, and a few facts on each content word.

use std::ops::Range;

use super::amounts::{Amount, amounts};
use super::stance::{Stance, is_negative};
use super::synonyms::Senses;
use super::voice::{Voice, is_framing};
use crate::sources::content::{Content, Item, Sentence};
use learn::Term;
use learn::kernels::Cpu;
use text::{DIMENSIONS, Shape, Span, Syntax, Thesaurus, Upos, dot};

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
    pub stances: Vec<Stance>,
    /// Each after its first item, counted from the start of its sentence.
    pub amounts: Vec<(usize, Amount)>,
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
    /// Its first letter, by which a name's slips and initials are told from another name.
    pub initial: u8,
    pub is_misspelled: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum WordClass {
    Noun,
    Name,
    Number,
    Verb,
    Quality,
    /// A pronoun, or a word that only frames a claim.
    Other,
}

pub struct Line {
    pub words: Range<usize>,
    pub voice: Voice,
    pub amounts: Range<usize>,
    /// How many of its words may deny something.
    pub negatives: u8,
    pub weight: f32,
    /// The direction of its words' meanings, of length 1 or 0.
    meaning: [f32; DIMENSIONS],
}

impl Prose {
    pub fn new(texts: &[Syntax], thesaurus: &Thesaurus) -> Self {
        let content = Content::new(texts);
        let mut words = Vec::with_capacity(texts.iter().map(|syntax| syntax.words.len()).sum());
        let mut facts = Vec::with_capacity(content.items.len());
        let mut stances = Vec::with_capacity(content.units.len());
        let mut all_amounts = Vec::new();
        let mut lines = Vec::with_capacity(content.sentences.len());
        let mut places = Vec::new();
        let cpu = Cpu::detect();
        for sentence in &content.sentences {
            let syntax = &texts[sentence.text];
            let first_word = words.len();
            places.clear();
            for word in &syntax.words[sentence.words.clone()] {
                let place = words.len() - first_word;
                places.push(place.min(MOST_WORDS - 1) as u8);
                if place < MOST_WORDS && word.is_alphanumeric() {
                    words.push(word.form.term);
                }
            }
            let items = &content.items[sentence.items.clone()];
            let fact = |item: &Item| Fact::new(syntax, item, places[item.word() - sentence.words.start]);
            facts.extend(items.iter().map(fact));
            let first_amount = all_amounts.len();
            for amount in amounts(&syntax.words, sentence.words.clone()) {
                let own = &mut facts[sentence.items.clone()];
                let is_in_number = |at: &usize| amount.span.range().contains(&(own[*at].span.start as usize));
                let first = (0..own.len()).filter(is_in_number).min_by_key(|at| own[*at].place);
                if let Some(first) = first.filter(|first| !is_framing(syntax, items[*first].word())) {
                    own[first].class = WordClass::Number;
                    all_amounts.push((first, amount));
                }
            }
            stances
                .extend(content.units[sentence.units.clone()].iter().map(|unit| Stance::new(syntax, unit.head_word)));
            let negatives = syntax.words[sentence.words.clone()].iter().filter(|word| is_negative(word)).count();
            let facts = &facts[sentence.items.clone()];
            lines.push(Line {
                words: first_word..words.len(),
                voice: Voice::new(syntax, sentence.words.clone()),
                amounts: first_amount..all_amounts.len(),
                negatives: negatives.min(u8::MAX.into()) as u8,
                weight: facts.iter().map(|fact| fact.weight).sum(),
                meaning: cpu.vectorised(
                    #[inline(always)]
                    || meaning(&content, items, facts, thesaurus),
                ),
            });
        }
        Self { senses: Senses::new(&content, texts), content, words, facts, stances, amounts: all_amounts, lines }
    }

    pub(crate) fn len(&self) -> usize {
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

    pub fn amounts_of(&self, sentence: usize) -> &[(usize, Amount)] {
        &self.amounts[self.lines[sentence].amounts.clone()]
    }

    pub fn words_of(&self, sentence: usize) -> &[Term] {
        &self.words[self.lines[sentence].words.clone()]
    }
}

impl Fact {
    fn new(syntax: &Syntax, item: &Item, place: u8) -> Self {
        let word = &syntax.words[item.word()];
        let frames = is_framing(syntax, item.word());
        let class = match word.tag.upos {
            _ if frames => WordClass::Other,
            Upos::ProperNoun if word.shape() != Shape::Lower => WordClass::Name,
            Upos::Noun | Upos::ProperNoun => WordClass::Noun,
            Upos::Verb => WordClass::Verb,
            Upos::Adjective | Upos::Adverb => WordClass::Quality,
            _ => WordClass::Other,
        };
        let weight = (item.weight - WEIGHTLESS) * if frames { FRAMING } else { 1.0 };
        Self {
            span: word.span,
            place,
            class,
            weight,
            initial: word.form.as_str().as_bytes()[0],
            is_misspelled: word.misspelled,
        }
    }
}

impl Line {
    pub fn cosine(&self, other: &Self) -> f32 {
        dot(&self.meaning, &other.meaning)
    }
}

#[inline(always)]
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
