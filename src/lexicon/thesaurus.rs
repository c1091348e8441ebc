//! Word meanings: vectors distilled from MiniLM, and WordNet's relations.

use std::sync::LazyLock;

use super::{Entry, Sections};

pub const DIMENSIONS: usize = 96;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Synonym,
    Derivation,
    /// A direct hypernym or hyponym, or a similar adjective.
    Kin,
    Antonym,
}

/// Values lie within ±15. Rare words have no vector.
pub fn vector(entry: Entry) -> Option<&'static [i8; DIMENSIONS]> {
    THESAURUS.vectors.get(entry.rank())
}

pub fn related(entry: Entry) -> impl Iterator<Item = (Entry, Link)> {
    let table = &*THESAURUS;
    let start = |rank: usize| table.starts.get(rank).map_or(0, |bytes| u32::from_le_bytes(*bytes) as usize);
    (start(entry.rank())..start(entry.rank() + 1)).map(|link| {
        let kind = [Link::Synonym, Link::Derivation, Link::Kin, Link::Antonym][usize::from(table.kinds[link])];
        (Entry(u16::from_le_bytes(table.targets[link]).into()), kind)
    })
}

struct Thesaurus {
    vectors: &'static [[i8; DIMENSIONS]],
    starts: &'static [[u8; 4]],
    targets: &'static [[u8; 2]],
    kinds: &'static [u8],
}

static THESAURUS: LazyLock<Thesaurus> = LazyLock::new(|| {
    static BYTES: &[u8] = include_bytes!("../../models/thesaurus.bin");
    let mut sections = Sections::new(BYTES);
    Thesaurus {
        vectors: sections.signed().as_chunks().0,
        starts: sections.bytes().as_chunks().0,
        targets: sections.bytes().as_chunks().0,
        kinds: sections.bytes(),
    }
});
