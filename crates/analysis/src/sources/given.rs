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
            given.phrases.extend(loose_phrases(&words).into_iter().map(|phrase| phrase.term));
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

/// In the order of their first words. Their terms are never stored.
pub fn loose_phrases(words: &[&Token]) -> Vec<LoosePhrase> {
    let is_telling = |word: &Token| word.entry.is_none_or(|entry| entry.rank() >= COMMONEST);
    let words: Vec<_> = words.iter().map(|word| (word.term.0, is_telling(word))).collect();
    let mut phrases = Vec::with_capacity(3 * words.len());
    for start in 0..words.len() {
        for places in [[0, 1, 2], [0, 1, 3], [0, 2, 3]].map(|offsets| offsets.map(|offset| start + offset)) {
            if places[2] < words.len() && places.iter().fold(false, |any, &place| any | words[place].1) {
                // Words' terms are well mixed already, so turning each by its place is enough.
                let turned = places.map(|place| words[place].0.rotate_left(13 * (place - start) as u32));
                phrases.push(LoosePhrase { term: Term(turned.into_iter().fold(0, u64::wrapping_add)), words: places });
            }
        }
    }
    phrases
}

/// A word's first letters, which its inflections and many of its misspellings share.
pub fn stem(document: &Document, word: &Token) -> Term {
    let letters = document.folded(word).as_bytes();
    let letters = if letters.len() > 3 { letters.strip_suffix(b"s").unwrap_or(letters) } else { letters };
    Term(!Term::of_bytes(&letters[..letters.len().min(STEM_BYTES)]).0)
}
