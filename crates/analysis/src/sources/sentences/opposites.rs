//! Which words would contradict a text's own: WordNet's antonyms, and the scales in `opposites.txt`.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::sources::content::Concept;
use text::{Entry, Link, Thesaurus};

/// For each word, the concepts that it is an opposite of.
pub struct Opposites(HashMap<Entry, Vec<u32>>);

impl Opposites {
    pub fn new(concepts: &[Concept], thesaurus: &Thesaurus) -> Self {
        let mut opposed = HashMap::<Entry, Vec<u32>>::default();
        for (concept, id) in concepts.iter().zip(0..) {
            let Some(entry) = concept.entry.filter(|entry| !depends_on_standpoint(*entry)) else { continue };
            let antonyms = thesaurus.related(entry).filter(|(_, link)| *link == Link::Antonym).map(|(word, _)| word);
            for word in antonyms.chain(SCALES.get(&entry).into_iter().flatten().copied()) {
                opposed.entry(word).or_default().extend((word != entry).then_some(id));
            }
        }
        Self(opposed)
    }

    pub fn of(&self, word: Option<Entry>) -> &[u32] {
        word.and_then(|word| self.0.get(&word)).map_or(&[], Vec::as_slice)
    }

    pub fn bytes(&self) -> usize {
        const PER_WORD: usize = 72;
        PER_WORD * self.0.len()
    }
}

/// What a source calls "here", a student rightly calls "there".
fn depends_on_standpoint(word: Entry) -> bool {
    matches!(word.text(), "here" | "there" | "come" | "go" | "bring" | "now" | "then")
}

/// Each word of a line, with the words that a bar parts it from.
static SCALES: LazyLock<HashMap<Entry, Vec<Entry>>> = LazyLock::new(|| {
    let mut opposed = HashMap::<Entry, Vec<Entry>>::default();
    for line in include_str!("opposites.txt").lines() {
        for own in line.split('|') {
            let others = line.split('|').filter(|other| *other != own).flat_map(str::split_whitespace);
            for word in own.split_whitespace().filter_map(Entry::find) {
                opposed.entry(word).or_default().extend(others.clone().filter_map(Entry::find));
            }
        }
    }
    opposed
});
