//! How a misspelling differs from the word that was meant.

use text::{Document, Entry, Word};

/// The word as typed, and its correction.
pub fn misspelling<'a>(document: &'a Document, word: &Word) -> Option<(&'a str, Entry)> {
    let token = &document.tokens[word.token as usize];
    let meant = word.form.entry.filter(|_| word.misspelled && word.span == token.span)?;
    Some((document.folded(token), meant))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slip {
    /// A double letter written single.
    Undoubled,
    Doubled,
    Transposed,
    Dropped(char),
    Added(char),
    Replaced {
        typed: char,
        meant: char,
    },
}

impl Slip {
    /// `None` where more than one thing went wrong.
    pub fn between(typed: &str, meant: &str) -> Option<Self> {
        let Difference { before, typed, meant } = Difference::new(typed, meant);
        match (typed, meant) {
            ([], [letter]) if before.last() == Some(letter) => Some(Self::Undoubled),
            ([letter], []) if before.last() == Some(letter) => Some(Self::Doubled),
            ([], &[letter]) => Some(Self::Dropped(letter.into())),
            (&[letter], []) => Some(Self::Added(letter.into())),
            (&[typed], &[meant]) => Some(Self::Replaced { typed: typed.into(), meant: meant.into() }),
            ([a, b], [c, d]) if a == d && b == c => Some(Self::Transposed),
            _ => None,
        }
    }
}

/// Two words without the start and the end that they share.
pub struct Difference<'a> {
    pub before: &'a [u8],
    pub typed: &'a [u8],
    pub meant: &'a [u8],
}

impl<'a> Difference<'a> {
    pub fn new(typed: &'a str, meant: &'a str) -> Self {
        let start = typed.bytes().zip(meant.bytes()).take_while(|(a, b)| a == b).count();
        let (before, typed) = typed.as_bytes().split_at(start);
        let meant = &meant.as_bytes()[start..];
        let end = typed.iter().rev().zip(meant.iter().rev()).take_while(|(a, b)| a == b).count();
        Self { before, typed: &typed[..typed.len() - end], meant: &meant[..meant.len() - end] }
    }
}
