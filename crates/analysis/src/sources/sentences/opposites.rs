//! Which words would contradict a text's own: WordNet's antonyms, their near kin, and the scales in `opposites.txt`.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::sources::content::Concept;
use text::{Entry, Link, Thesaurus};

/// How surely two words are opposites.
pub const LISTED: f32 = 1.0;
pub const BY_KINSHIP: f32 = 0.5;

/// For each word, the concepts that it is an opposite of, and how surely.
pub struct Opposites(HashMap<Entry, Vec<(u32, f32)>>);

impl Opposites {
    pub fn new(concepts: &[Concept], thesaurus: &Thesaurus) -> Self {
        let linked = |entry: Entry, wanted: &'static [Link]| {
            thesaurus.related(entry).filter(|(_, link)| wanted.contains(link)).map(|(other, _)| other)
        };
        let antonyms = |entry| linked(entry, &[Link::Antonym]);
        let synonyms = |entry| linked(entry, &[Link::Synonym]);
        let mut opposed = HashMap::<Entry, Vec<(u32, f32)>>::default();
        for (concept, id) in concepts.iter().zip(0..) {
            let Some(entry) = concept.entry.filter(|entry| !depends_on_standpoint(*entry)) else { continue };
            let listed = antonyms(entry).chain(SCALES.get(&entry).into_iter().flatten().copied());
            let by_kinship = antonyms(entry).flat_map(synonyms).chain(synonyms(entry).flat_map(antonyms));
            for (word, sureness) in listed.map(|word| (word, LISTED)).chain(by_kinship.map(|word| (word, BY_KINSHIP))) {
                let known = opposed.entry(word).or_default();
                if word != entry && known.last().is_none_or(|(last, _)| *last != id) {
                    known.push((id, sureness));
                }
            }
        }
        Self(opposed)
    }

    pub fn of(&self, word: Option<Entry>) -> &[(u32, f32)] {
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
