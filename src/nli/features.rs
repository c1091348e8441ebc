//! What a model reads in a text. Spelling and punctuation stay as typed: errors are the evidence.

use super::Recipe;
use super::languages::is_origin_name;
use crate::learn::{Feature, Weighting};
use crate::lexicon::Term;
use crate::syntax::{Syntax, Upos};
use crate::text::{Document, Kind, Shape};

pub const WORDS: usize = 0;
const SHORT_CHARACTERS: usize = 1;
const LONG_CHARACTERS: usize = 2;
const PATTERNS: usize = 3;
const DEPENDENCIES: usize = 4;
const TRIGRAMS: usize = 5;
const GAPPED_PAIRS: usize = 6;
const WORDS_WITH_TAGS: usize = 7;

impl Recipe {
    pub(super) fn weighting(self) -> Weighting {
        match self {
            Self::Paper => Weighting::Binary,
            Self::Words => Weighting::TfIdf([0.7, 0.0, 0.0, 0.0, 0.0, 0.12, 0.18, 0.0]),
            Self::Best => Weighting::TfIdf([0.25, 0.22, 0.14, 0.06, 0.11, 0.06, 0.08, 0.08]),
        }
    }
}

pub struct Extractor<'a> {
    document: &'a Document,
    recipe: Recipe,
    /// The tokens that no feature may touch.
    hidden: Vec<bool>,
}

impl<'a> Extractor<'a> {
    pub fn new(document: &'a Document, recipe: Recipe, keep_names: bool) -> Self {
        let hides = |token: &crate::text::Token| {
            !keep_names && token.kind == Kind::Word && is_origin_name(document.folded(token))
        };
        Self { document, recipe, hidden: document.tokens.iter().map(hides).collect() }
    }

    /// Every feature, with the token at which it ends. `syntax` is asked for only if the recipe reads grammar.
    pub fn extract<'s>(&self, syntax: impl FnOnce() -> &'s Syntax, found: &mut Vec<(Feature, u32)>) {
        found.reserve(self.document.tokens.len() * if self.recipe == Recipe::Best { 36 } else { 4 });
        self.words(|feature, at, _| found.push((feature, at as u32)));
        if self.recipe != Recipe::Paper {
            self.longer_phrases(found);
        }
        if self.recipe == Recipe::Best {
            self.characters(found);
            self.grammar(syntax(), found);
        }
    }

    /// Unigrams and bigrams, each with its last token and its length.
    pub fn words(&self, mut emit: impl FnMut(Feature, usize, usize)) {
        let mut previous: Option<Term> = None;
        for (at, token) in self.document.tokens.iter().enumerate() {
            let has_capital = self.recipe != Recipe::Paper && matches!(token.shape, Shape::Capitalised | Shape::Upper);
            let term = (!self.hidden[at]).then(|| if has_capital { token.term.then(Term(1)) } else { token.term });
            if let Some(term) = term {
                emit(Feature::new(WORDS, term), at, 1);
                previous.inspect(|previous| emit(Feature::new(WORDS, previous.then(term)), at, 2));
            }
            previous = term;
        }
    }

    fn longer_phrases(&self, found: &mut Vec<(Feature, u32)>) {
        for ((tokens, hidden), at) in self.document.tokens.array_windows().zip(self.hidden.array_windows()).zip(2..) {
            if let ([first, middle, last], [false, false, false]) = (tokens, hidden) {
                let gapped = first.term.then(last.term);
                found.extend([
                    (Feature::new(GAPPED_PAIRS, gapped), at),
                    (Feature::new(TRIGRAMS, gapped.then(middle.term)), at),
                ]);
            }
        }
    }

    /// Sequences of one to five bytes, across word boundaries.
    fn characters(&self, found: &mut Vec<(Feature, u32)>) {
        let (mut window, mut filled) = (0u64, 0);
        for (at, token) in self.document.tokens.iter().enumerate() {
            if self.hidden[at] {
                filled = 0;
                continue;
            }
            let cased = |(place, byte): (usize, u8)| match token.shape {
                Shape::Capitalised if place == 0 => byte.to_ascii_uppercase(),
                Shape::Upper => byte.to_ascii_uppercase(),
                _ => byte,
            };
            for byte in token
                .spaced
                .then_some(b' ')
                .into_iter()
                .chain(self.document.folded(token).bytes().enumerate().map(cased))
            {
                (window, filled) = (window << 8 | u64::from(byte), (filled + 1).min(5));
                // The bytes themselves are the fingerprint; the shift leaves room for the family.
                let gram = |length: u32| Term((window & ((1 << (8 * length)) - 1)) << 8);
                found.extend((1..=filled).map(|length| {
                    (
                        Feature::new(if length <= 3 { SHORT_CHARACTERS } else { LONG_CHARACTERS }, gram(length)),
                        at as u32,
                    )
                }));
            }
        }
    }

    /// Sequences of function words and tags, and each pair of neighbours and each dependency with one end as a word
    /// and the other as a tag.
    fn grammar(&self, syntax: &Syntax, found: &mut Vec<(Feature, u32)>) {
        let mut ending_before = [Term::default(); 2];
        for (at, word) in syntax.words.iter().enumerate() {
            use Upos::*;
            let is_shown = |word: &crate::syntax::Word| !self.hidden[word.token as usize];
            let (tag, head) = (Term::of(word.tag.penn), &syntax.words[word.head]);
            let is_closed = matches!(
                word.tag.upos,
                Adposition | Determiner | Pronoun | Auxiliary | Coordinator | Subordinator | Particle | Punctuation
            );
            let own = if is_closed && is_shown(word) { self.document.tokens[word.token as usize].term } else { tag };
            let [pair, triple] = ending_before.map(|before| before.then(own));
            found.extend([pair, triple].map(|term| (Feature::new(PATTERNS, term), word.token)));
            ending_before = [own, pair];
            if let Some(before) = at
                .checked_sub(1)
                .map(|before| &syntax.words[before])
                .filter(|before| is_shown(before) && is_shown(word))
            {
                let typed = |word: &crate::syntax::Word| self.document.tokens[word.token as usize].term;
                let pairs = [typed(before).then(tag), Term::of(before.tag.penn).then(typed(word))];
                found.extend(pairs.map(|term| (Feature::new(WORDS_WITH_TAGS, term), word.token)));
            }
            if word.head != at && is_shown(word) && is_shown(head) {
                let relation = Term::of(word.relation.name());
                let arcs = [
                    relation.then(word.lemma.term).then(Term::of(head.tag.penn)),
                    relation.then(tag).then(head.lemma.term),
                ];
                found.extend(arcs.map(|term| (Feature::new(DEPENDENCIES, term), word.token)));
            }
        }
    }
}
