//! What a first language carries into English on any topic: slips of spelling, articles, prepositions and word order.

use super::habits::{DEPENDENCIES, PATTERNS, SPELLING, WORDS_WITH_TAGS};
use super::misspellings::{Difference, misspelling};
use crate::subject::{Extract, FeatureSet, Terms, View};
use learn::Term;
use learn::learners::Feature;
use text::{Relation, Upos};

pub static MISSPELLINGS: FeatureSet =
    FeatureSet { name: "misspellings", version: 1, extract: Extract::Terms(misspellings) };
pub static NOUN_PHRASES: FeatureSet =
    FeatureSet { name: "noun_phrases", version: 1, extract: Extract::Terms(noun_phrases) };
pub static WORD_ORDER: FeatureSet = FeatureSet { name: "word_order", version: 1, extract: Extract::Terms(word_order) };
pub static LEMMAS: FeatureSet = FeatureSet { name: "lemmas", version: 1, extract: Extract::Terms(lemmas) };

/// Stands for a missing article or preposition, and for a head among its dependents.
const BLANK: Term = Term(1);

/// `kind` keeps apart the features of one family that have the same parts.
fn feature(family: usize, kind: &str, parts: impl IntoIterator<Item = Term>) -> Feature {
    Feature::new(family, parts.into_iter().fold(Term::of(kind), Term::then))
}

/// The word that was meant, and the letters that were typed for others: alone, beside each neighbour, and as vowels or not.
fn misspellings(view: &View, terms: &mut Terms) {
    for word in view.words_and_marks() {
        let Some((typed, correction)) = misspelling(&view.subject.document, word) else { continue };
        let Difference { before, typed, meant } = Difference::new(typed, correction.text());
        let after = &correction.text().as_bytes()[before.len() + meant.len()..];
        let [previous, next] = [before.last(), after.first()].map(|letter| Term(letter.copied().unwrap_or(0).into()));
        let [from, to] = [typed, meant].map(Term::of_bytes);
        let sounds =
            |letters: &[u8]| letters.iter().map(|letter| Term(b"aeiouy".contains(letter).into())).collect::<Term>();
        let repeats = before.last().is_some_and(|letter| typed.first().or(meant.first()) == Some(letter));
        let found = [
            feature(SPELLING, "any", []),
            feature(SPELLING, "meant", [word.form.term]),
            feature(SPELLING, "letters", [from, to]),
            feature(SPELLING, "after", [from, to, previous]),
            feature(SPELLING, "before", [from, to, next]),
            feature(SPELLING, "sounds", [sounds(typed), sounds(meant), Term(repeats.into())]),
        ];
        terms.extend(found.map(|feature| (feature, word.token)));
    }
}

/// Each noun's determiner and preposition, or the lack of them.
fn noun_phrases(view: &View, terms: &mut Terms) {
    let syntax = view.subject.syntax();
    for (at, noun) in syntax.words.iter().enumerate() {
        let is_noun = matches!(noun.tag.upos, Upos::Noun | Upos::ProperNoun);
        if !is_noun || matches!(noun.relation, Relation::Compound | Relation::Flat) || !view.shows(noun) {
            continue;
        }
        let child = |relation| syntax.child(at, relation).map(|child| &syntax.words[child]);
        let form = |relation| child(relation).filter(|word| view.shows(word)).map(|word| word.form.term);
        let in_its_place =
            || child(Relation::NmodPoss).or(child(Relation::Nummod)).map(|word| Term::of(word.relation.name()));
        let determiner = form(Relation::Det).or_else(in_its_place).unwrap_or(BLANK);
        let preposition = form(Relation::Case).unwrap_or(BLANK);
        let [tag, relation] = [noun.tag.penn, noun.relation.name()].map(Term::of);
        let has_adjective = Term(child(Relation::Amod).is_some().into());
        let head = &syntax.words[noun.head];
        let governor = if view.shows(head) { head.lemma.term } else { BLANK };
        let found = [
            feature(DEPENDENCIES, "number", [determiner, tag]),
            feature(DEPENDENCIES, "role", [determiner, tag, relation, has_adjective]),
            feature(DEPENDENCIES, "phrase", [determiner, tag, preposition]),
            feature(DEPENDENCIES, "noun", [determiner, noun.form.term]),
            feature(DEPENDENCIES, "object", [preposition, noun.lemma.term]),
            feature(DEPENDENCIES, "governor", [preposition, governor]),
        ];
        terms.extend(found.map(|feature| (feature, noun.token)));
    }
}

/// Runs of one to three tags, and each head among the relations of its dependents.
fn word_order(view: &View, terms: &mut Terms) {
    let syntax = view.subject.syntax();
    let mut before = [BLANK; 2];
    for (at, word) in syntax.words.iter().enumerate() {
        let run = [before[0], before[1], Term::of(word.tag.penn)];
        terms.extend((0..3).map(|start| (feature(PATTERNS, "tags", run[start..].iter().copied()), word.token)));
        before = [run[1], run[2]];

        let dependents = syntax.children(at);
        if dependents.clone().next().is_some() {
            let side = |is_left: bool| {
                let words = dependents.clone().filter(|&child| (child < at) == is_left);
                words.map(|child| Term::of(syntax.words[child].relation.name())).collect::<Term>()
            };
            let parts = [side(true), Term::of(word.tag.upos.name()), side(false)];
            terms.push((feature(PATTERNS, "dependents", parts), word.token));
        }
    }
}

/// Lemmas, spelled right: alone, with the one before, and with their heads.
fn lemmas(view: &View, terms: &mut Terms) {
    let words = &view.subject.syntax().words;
    for (at, word) in words.iter().enumerate().filter(|(_, word)| view.shows(word)) {
        let lemma = word.lemma.term;
        let mut add = |feature| terms.push((feature, word.token));
        add(feature(WORDS_WITH_TAGS, "lemma", [lemma]));
        if let Some(before) = words[..at].last().filter(|before| view.shows(before)) {
            add(feature(WORDS_WITH_TAGS, "lemmas", [before.lemma.term, lemma]));
        }
        let head = &words[word.head];
        if view.shows(head) {
            add(feature(DEPENDENCIES, "lemmas", [Term::of(word.relation.name()), lemma, head.lemma.term]));
        }
    }
}
