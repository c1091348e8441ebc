//! The words and phrases that a prompt hands its students, and which are therefore not theirs.

use foldhash::HashSet;

use learn::Term;
use text::{Document, Entry, Token};

/// A phrase of none but the commonest words is anyone's.
const COMMONEST: usize = 60;
const STEM_BYTES: usize = 5;

/// The wording of the sources, or of the question.
#[derive(Default)]
pub struct Given {
    pub phrases: HashSet<Term>,
    pub stems: HashSet<Term>,
    /// Each word of the lexicon, as often as it comes.
    pub entries: Vec<Entry>,
}

impl Given {
    pub fn new<'a>(documents: impl IntoIterator<Item = &'a Document>) -> Self {
        let mut given = Self::default();
        for document in documents {
            let words: Vec<_> = document.words().collect();
            given.phrases.extend((0..words.len()).flat_map(|at| loose_phrases(&words, at)).map(|phrase| phrase.term));
            given.stems.extend(words.iter().map(|word| stem(document, word)));
            given.entries.extend(words.iter().filter_map(|word| word.entry));
        }
        given
    }

    pub fn bytes(&self) -> usize {
        size_of::<Term>() * (self.phrases.capacity() + self.stems.capacity()) + size_of_val(&self.entries[..])
    }
}

/// Three of four neighbouring words, so that a copy is still found when some of its words are changed.
pub struct LoosePhrase {
    pub term: Term,
    pub words: [usize; 3],
}

pub fn loose_phrases<'a>(words: &'a [&Token], start: usize) -> impl Iterator<Item = LoosePhrase> + use<'a> {
    [[0, 1, 2], [0, 1, 3], [0, 2, 3]].into_iter().zip(0..).filter_map(move |(offsets, pattern)| {
        let places = offsets.map(|offset| start + offset);
        let own = [words.get(places[0])?, words.get(places[1])?, words.get(places[2])?];
        let is_telling = own.iter().any(|word| word.entry.is_none_or(|entry| entry.rank() >= COMMONEST));
        let term = own.iter().fold(Term(pattern), |term, word| term.then(word.term));
        is_telling.then_some(LoosePhrase { term, words: places })
    })
}

/// A word's first letters, which its inflections and many of its misspellings share.
pub fn stem(document: &Document, word: &Token) -> Term {
    let letters = document.folded(word).as_bytes();
    let letters = if letters.len() > 3 { letters.strip_suffix(b"s").unwrap_or(letters) } else { letters };
    Term(!Term::of_bytes(&letters[..letters.len().min(STEM_BYTES)]).0)
}
