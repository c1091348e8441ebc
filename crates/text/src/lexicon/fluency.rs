//! How naturally one word follows another.

use super::{Entry, Sections};

const STEPS: f32 = 16.0;

/// Words in classes, and how often English puts two classes side by side.
#[derive(Clone, Copy)]
pub struct Fluency {
    classes: &'static [u8],
    pairs: &'static [i8],
    class_count: usize,
}

impl Fluency {
    pub fn bundled() -> Self {
        static BYTES: &[u8] = include_bytes!("../../models/fluency.bin");
        Self::read(BYTES)
    }

    pub fn read(file: &'static [u8]) -> Self {
        let mut sections = Sections::new(file);
        let classes = sections.bytes();
        let pairs = sections.signed();
        Self { classes, pairs, class_count: pairs.len().isqrt() }
    }

    /// The pointwise mutual information of the two words' classes: positive where they belong side by side.
    #[inline]
    pub fn association(&self, first: Option<Entry>, second: Option<Entry>) -> f32 {
        f32::from(self.pairs[self.class(first) * self.class_count + self.class(second)]) / STEPS
    }

    #[inline]
    fn class(&self, entry: Option<Entry>) -> usize {
        let of_rare_words = self.class_count - 1;
        entry.and_then(|entry| self.classes.get(entry.rank())).map_or(of_rare_words, |&class| class.into())
    }
}
