//! Word meanings: vectors distilled from MiniLM, and WordNet's relations.

use super::{Entry, Sections};

pub const DIMENSIONS: usize = 96;

#[derive(Clone, Copy)]
pub struct Thesaurus {
    vectors: &'static [[i8; DIMENSIONS]],
    starts: &'static [[u8; 4]],
    targets: &'static [[u8; 2]],
    kinds: &'static [u8],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Synonym,
    Derivation,
    /// A direct hypernym or hyponym, or a similar adjective.
    Kin,
    Antonym,
}

impl Thesaurus {
    pub fn bundled() -> Self {
        static BYTES: &[u8] = include_bytes!("../../models/thesaurus.bin");
        Self::read(BYTES)
    }

    pub fn read(file: &'static [u8]) -> Self {
        let mut sections = Sections::new(file);
        Self {
            vectors: sections.signed().as_chunks().0,
            starts: sections.bytes().as_chunks().0,
            targets: sections.bytes().as_chunks().0,
            kinds: sections.bytes(),
        }
    }

    /// Values lie within ±15. Rare words have no vector.
    #[inline]
    pub fn vector(&self, entry: Entry) -> Option<&'static [i8; DIMENSIONS]> {
        self.vectors.get(entry.rank())
    }

    /// 0 if either has no vector.
    pub fn cosine(&self, first: Entry, second: Entry) -> f32 {
        let Some((first, second)) = self.vector(first).zip(self.vector(second)) else { return 0.0 };
        let [first, second] = [as_floats(first), as_floats(second)];
        dot(&first, &second) / (dot(&first, &first) * dot(&second, &second)).sqrt().max(1.0)
    }

    pub fn related(&self, entry: Entry) -> impl Iterator<Item = (Entry, Link)> {
        let start = |rank: usize| self.starts.get(rank).map_or(0, |bytes| u32::from_le_bytes(*bytes) as usize);
        (start(entry.rank())..start(entry.rank() + 1)).map(|link| {
            let kind = [Link::Synonym, Link::Derivation, Link::Kin, Link::Antonym][usize::from(self.kinds[link])];
            (Entry(u16::from_le_bytes(self.targets[link]).into()), kind)
        })
    }
}

#[inline]
pub fn as_floats(vector: &[i8; DIMENSIONS]) -> [f32; DIMENSIONS] {
    let mut floats = [0.0; DIMENSIONS];
    floats.iter_mut().zip(vector).for_each(|(float, value)| *float = f32::from(*value));
    floats
}

/// In fixed lanes, so that it vectorises and every processor adds in the same order.
#[inline]
pub fn dot(first: &[f32; DIMENSIONS], second: &[f32; DIMENSIONS]) -> f32 {
    let mut lanes = [0.0; 8];
    for (first, second) in first.as_chunks::<8>().0.iter().zip(second.as_chunks::<8>().0) {
        lanes = std::array::from_fn(|lane| lanes[lane] + first[lane] * second[lane]);
    }
    lanes.iter().sum()
}
