//! Enough of a word's letters to tell when another real word may be a slip for it, as "since" is for "science".

#[derive(Clone, Copy)]
pub struct Spelling {
    initials: [u8; 2],
    /// A bit for each letter that it has.
    letters: u32,
}

impl Spelling {
    pub fn of(word: &str) -> Self {
        let initials = word.as_bytes().first_chunk().copied().unwrap_or_default();
        Self { initials, letters: word.bytes().fold(0, |letters, byte| letters | 1 << (byte % 32)) }
    }

    pub fn resembles(self, other: Self) -> bool {
        let shared = (self.letters & other.letters).count_ones();
        let unshared = (self.letters ^ other.letters).count_ones();
        self.initials == other.initials || (self.initials[0] == other.initials[0] && shared > unshared)
    }
}
