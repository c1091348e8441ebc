//! A writer's habits, in which a first language shows. Spelling and punctuation stay as typed: errors are the evidence.

use crate::subject::{Extract, FeatureSet, Terms, View};
use learn::Term;
use learn::learners::Feature;
use text::{Document, Kind, Shape, Token, Upos, Word, is_origin_name};

pub static WORD_PAIRS: FeatureSet = FeatureSet {
    name: "word_pairs",
    version: 1,
    extract: Extract::Terms(|view, terms| add_words(view, Capitals::Ignored, terms)),
};
pub static CASED_WORD_PAIRS: FeatureSet = FeatureSet {
    name: "cased_word_pairs",
    version: 1,
    extract: Extract::Terms(|view, terms| add_words(view, Capitals::Kept, terms)),
};
pub static LONGER_PHRASES: FeatureSet = FeatureSet {
    name: "longer_phrases",
    version: 1,
    extract: Extract::Terms(|view, terms| longer_phrases(view, GAPPED_PAIRS, terms)),
};
/// In one family, which frees another for spelling.
pub static LONGER_PHRASES_2: FeatureSet = FeatureSet {
    name: "longer_phrases",
    version: 2,
    extract: Extract::Terms(|view, terms| longer_phrases(view, TRIGRAMS, terms)),
};
pub static CHARACTERS: FeatureSet = FeatureSet {
    name: "characters",
    version: 1,
    extract: Extract::Terms(|view, terms| characters(view, Capitals::Kept, terms)),
};
/// An essay in capitals is read in lower case, or it would share nothing with the others.
pub static CHARACTERS_2: FeatureSet = FeatureSet {
    name: "characters",
    version: 2,
    extract: Extract::Terms(|view, terms| characters(view, telling_capitals(&view.subject.document), terms)),
};
pub static GRAMMAR: FeatureSet = FeatureSet { name: "grammar", version: 1, extract: Extract::Terms(grammar) };
pub static SOURCE_MEASURES: FeatureSet =
    FeatureSet { name: "source_measures", version: 1, extract: Extract::Numbers(source_measures) };

// The families, each of which is normalised by itself.
pub const WORDS: usize = 0;
const SHORT_CHARACTERS: usize = 1;
const LONG_CHARACTERS: usize = 2;
pub(super) const PATTERNS: usize = 3;
pub(super) const DEPENDENCIES: usize = 4;
const TRIGRAMS: usize = 5;
const GAPPED_PAIRS: usize = 6;
/// No recipe has both.
pub(super) const SPELLING: usize = GAPPED_PAIRS;
pub(super) const WORDS_WITH_TAGS: usize = 7;

const LONGEST_SHORT_SEQUENCE: u32 = 3;
const LONGEST_SEQUENCE: u32 = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Capitals {
    Kept,
    Ignored,
}

/// For each token, whether it names a language or a country and such names are left out.
pub fn hidden_names(document: &Document, keep_names: bool) -> Vec<bool> {
    let hides = |token: &Token| !keep_names && token.kind == Kind::Word && is_origin_name(document.folded(token));
    document.tokens.iter().map(hides).collect()
}

/// Unigrams and bigrams, each with its last token and its length.
pub fn each_word_and_pair(view: &View, capitals: Capitals, mut emit: impl FnMut(Feature, usize, usize)) {
    let mut previous: Option<Term> = None;
    for (at, token) in view.subject.document.tokens.iter().enumerate() {
        let has_capital = capitals == Capitals::Kept && matches!(token.shape, Shape::Capitalised | Shape::Upper);
        let term = (!view.hidden[at]).then(|| if has_capital { token.term.then(Term(1)) } else { token.term });
        if let Some(term) = term {
            emit(Feature::new(WORDS, term), at, 1);
            previous.inspect(|previous| emit(Feature::new(WORDS, previous.then(term)), at, 2));
        }
        previous = term;
    }
}

fn add_words(view: &View, capitals: Capitals, terms: &mut Terms) {
    terms.reserve(4 * view.hidden.len());
    each_word_and_pair(view, capitals, |feature, at, _| terms.push((feature, at as u32)));
}

fn longer_phrases(view: &View, gapped_family: usize, terms: &mut Terms) {
    let triples = view.subject.document.tokens.array_windows().zip(view.hidden.array_windows());
    for ((tokens, hidden), at) in triples.zip(2..) {
        if let ([first, middle, last], [false, false, false]) = (tokens, hidden) {
            let gapped = first.term.then(last.term);
            terms.push((Feature::new(gapped_family, gapped), at));
            terms.push((Feature::new(TRIGRAMS, gapped.then(middle.term)), at));
        }
    }
}

fn telling_capitals(document: &Document) -> Capitals {
    let count = |shape| document.tokens.iter().filter(|token| token.shape == shape).count();
    if 2 * count(Shape::Upper) > count(Shape::Lower) { Capitals::Ignored } else { Capitals::Kept }
}

/// Sequences of one to five bytes, across word boundaries.
fn characters(view: &View, capitals: Capitals, terms: &mut Terms) {
    let document = &view.subject.document;
    terms.reserve(32 * document.tokens.len());
    let mut window = 0u64;
    let mut filled = 0;
    for (at, token) in document.tokens.iter().enumerate() {
        if view.hidden[at] {
            filled = 0;
            continue;
        }
        let cased = |(place, byte): (usize, u8)| match token.shape {
            _ if capitals == Capitals::Ignored => byte,
            Shape::Capitalised if place == 0 => byte.to_ascii_uppercase(),
            Shape::Upper => byte.to_ascii_uppercase(),
            _ => byte,
        };
        let letters = document.folded(token).bytes().enumerate().map(cased);
        for byte in token.spaced.then_some(b' ').into_iter().chain(letters) {
            window = window << 8 | u64::from(byte);
            filled = (filled + 1).min(LONGEST_SEQUENCE);
            terms.extend((1..=filled).map(|length| {
                let family = if length <= LONGEST_SHORT_SEQUENCE { SHORT_CHARACTERS } else { LONG_CHARACTERS };
                (Feature::of_last_bytes(family, window, length), at as u32)
            }));
        }
    }
}

/// Sequences of function words and tags, and each pair of neighbours and each dependency with one end as a word
/// and the other as a tag.
fn grammar(view: &View, terms: &mut Terms) {
    let words = &view.subject.syntax().words;
    let typed = |word: &Word| view.subject.document.tokens[word.token as usize].term;
    let mut ending_before = [Term::default(); 2];
    for (at, word) in words.iter().enumerate() {
        let mut add = |family, pair: [Term; 2]| terms.extend(pair.map(|term| (Feature::new(family, term), word.token)));
        let tag = Term::of(word.tag.penn);
        let own = if is_function_word(word) && view.shows(word) { typed(word) } else { tag };
        let [pair, triple] = ending_before.map(|before| before.then(own));
        add(PATTERNS, [pair, triple]);
        ending_before = [own, pair];
        if !view.shows(word) {
            continue;
        }
        if let Some(before) = words[..at].last().filter(|before| view.shows(before)) {
            add(WORDS_WITH_TAGS, [typed(before).then(tag), Term::of(before.tag.penn).then(typed(word))]);
        }
        let head = &words[word.head];
        if word.head != at && view.shows(head) {
            let relation = Term::of(word.relation.name());
            let under_tag = relation.then(word.lemma.term).then(Term::of(head.tag.penn));
            add(DEPENDENCIES, [under_tag, relation.then(tag).then(head.lemma.term)]);
        }
    }
}

fn is_function_word(word: &Word) -> bool {
    use Upos::*;
    matches!(
        word.tag.upos,
        Adposition | Determiner | Pronoun | Auxiliary | Coordinator | Subordinator | Particle | Punctuation
    )
}

/// The similarity measures that a classifier of groups may learn from; none without sources.
fn source_measures(view: &View) -> Vec<f64> {
    let Some(similarity) = view.subject.comparison().map(|comparison| &comparison.similarity) else {
        return Vec::new();
    };
    let measures = similarity.combined.values().into_iter().chain([similarity.amc_difference, similarity.relevance]);
    measures.map(|value| value.unwrap_or(f64::NAN)).collect()
}
