//! What is known of each English word: its frequency, lemmas, spelling and meaning.

mod fluency;
mod sections;
mod spelling;
mod thesaurus;

use std::sync::LazyLock;

pub use fluency::Fluency;
pub use sections::Sections;
pub use spelling::{CANDIDATES, SlipFilter, correct, near};
pub use thesaurus::{DIMENSIONS, Link, Thesaurus, as_floats, dot};

use learn::{Term, TermTable};

/// A word of the lexicon. Entries are numbered from the commonest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entry(u32);

#[derive(Clone, Copy)]
pub enum Part {
    Noun,
    Verb,
    Adjective,
}

const SPELLED_RIGHT: u8 = 1;
const PERSON: u8 = 2;
const PROPER_NAME: u8 = 4;

impl Entry {
    pub fn find(word: &str) -> Option<Self> {
        Self::of(Term::of(word))
    }

    #[inline]
    pub fn of(term: Term) -> Option<Self> {
        LEXICON.entries.get(term).map(Self)
    }

    /// Makes a later [`Self::of`] quicker.
    #[inline]
    pub fn prefetch(term: Term) {
        LEXICON.entries.prefetch(term);
    }

    /// Panics on a word that the lexicon lacks, so it is for literals only.
    pub fn known(word: &'static str) -> Self {
        Self::find(word).unwrap_or_else(|| panic!("`{word}` is in the lexicon"))
    }

    pub fn at(rank: usize) -> Option<Self> {
        (rank < LEXICON.words.len()).then_some(Self(rank as u32))
    }

    pub fn rank(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn text(self) -> &'static str {
        LEXICON.words[self.rank()]
    }

    /// The negative natural logarithm of the word's share of running text.
    #[inline]
    pub fn surprisal(self) -> f32 {
        f32::from(LEXICON.rarity[self.rank()]) / 10.0
    }

    #[inline]
    pub fn lemma(self, part: Part) -> Option<Self> {
        match i32::from_le_bytes(LEXICON.lemmas[3 * self.rank() + part as usize]) {
            ..0 => None,
            0 => Some(self),
            next => Some(Self(next as u32 - 1)),
        }
    }

    /// The lexicon also lists common misspellings, which the parser has learned.
    #[inline]
    pub fn is_spelled_right(self) -> bool {
        LEXICON.flags[self.rank()] & SPELLED_RIGHT != 0
    }

    #[inline]
    pub fn is_person(self) -> bool {
        LEXICON.flags[self.rank()] & PERSON != 0
    }

    #[inline]
    pub fn is_proper_name(self) -> bool {
        LEXICON.flags[self.rank()] & PROPER_NAME != 0
    }
}

/// A word's inverse document frequency in a background of essay-sized documents.
#[inline]
pub fn idf(entry: Option<Entry>) -> f64 {
    const DOCUMENT_WORDS: f64 = 300.0;
    const DOCUMENTS: f64 = 10_000.0;
    static BY_RARITY: LazyLock<[f64; 256]> = LazyLock::new(|| {
        std::array::from_fn(|rarity| {
            let holding = DOCUMENTS * (1.0 - (-DOCUMENT_WORDS * (-(rarity as f64) / 10.0).exp()).exp());
            // Rounded, so that platforms whose `ln` differs in the last bit agree.
            (((1.0 + DOCUMENTS) / (1.0 + holding)).ln() * 1e4).round() / 1e4 + 1.0
        })
    });
    BY_RARITY[entry.map_or(255, |entry| LEXICON.rarity[entry.rank()].into())]
}

struct Lexicon {
    words: Vec<&'static str>,
    entries: TermTable<u32>,
    rarity: &'static [u8],
    flags: &'static [u8],
    lemmas: &'static [[u8; 4]],
}

static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    static BYTES: &[u8] = include_bytes!("../../models/lexicon.bin");
    let mut sections = Sections::new(BYTES);
    let words = sections.lines();
    let entries = TermTable::new(words.iter().enumerate().map(|(rank, word)| (Term::of(word), rank as u32)));
    Lexicon {
        words,
        entries,
        rarity: sections.bytes(),
        flags: sections.bytes(),
        lemmas: sections.bytes().as_chunks().0,
    }
});

pub fn commonest(count: usize) -> impl Iterator<Item = Entry> {
    (0..count.min(LEXICON.words.len()) as u32).map(Entry)
}
