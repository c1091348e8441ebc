//! `models/errors.bin`, which `training/errors.py` writes: the tagger, each word's forms, and the words of English.

use std::sync::LazyLock;

use text::{Entry, Sections, Tagger};

use super::grammar::Mend;

pub static MODEL: LazyLock<Model> = LazyLock::new(|| {
    let file = &mut Sections::new(include_bytes!("../../models/errors.bin"));
    Model {
        mends: file.lines().into_iter().map(Mend::read).collect(),
        tagger: Tagger::read(file),
        forms: file.bytes().as_chunks().0,
        words: Checksums(file.bytes().as_chunks().0),
        names: Checksums(file.bytes().as_chunks().0),
    }
});

/// In the order of `FORMS` in `training/word_forms.py`.
const FORMS: [&str; 11] = ["VB", "VBZ", "VBD", "VBN", "VBG", "NN", "NNS", "ADJ", "ADV", "NOUN", "VERB"];

pub struct Model {
    /// For each of the tagger's labels. The first leaves a word as it is.
    pub mends: Vec<Option<Mend>>,
    pub tagger: Tagger,
    forms: &'static [[u8; 2]],
    /// In American or British spelling.
    pub words: Checksums,
    /// Words that are always written with a capital.
    pub names: Checksums,
}

impl Model {
    /// The word in one of [`FORMS`].
    pub fn form(&self, word: Entry, form: &str) -> Option<Entry> {
        let rank = self.forms.get(word.rank() * FORMS.len() + FORMS.iter().position(|known| *known == form)?)?;
        Entry::at(u16::from_le_bytes(*rank).into()).filter(|entry| entry.rank() > 0)
    }
}

/// Of words in lower case, sorted.
pub struct Checksums(&'static [[u8; 4]]);

impl Checksums {
    pub fn has(&self, word: &str) -> bool {
        self.0.binary_search_by_key(&crc32fast::hash(word.as_bytes()), |sum| u32::from_le_bytes(*sum)).is_ok()
    }
}

/// "a" or "an", whichever goes before the word.
pub fn indefinite_article(word: &str) -> &'static str {
    const SOUND_OF_CONSONANT: [&str; 14] =
        ["eu", "ewe", "once", "one", "ubi", "uk", "unani", "uni", "ura", "uri", "usa", "use", "usu", "uti"];
    const SOUND_OF_VOWEL: [&str; 11] =
        ["heir", "honest", "hono", "hour", "onerous", "unid", "unim", "unin", "8", "11", "18"];
    let starts = |starts: &[&str]| starts.iter().any(|start| word.starts_with(start));
    let is_vowel =
        word.starts_with(['a', 'e', 'i', 'o', 'u']) && !starts(&SOUND_OF_CONSONANT) && !word.starts_with("uto");
    if is_vowel || starts(&SOUND_OF_VOWEL) { "an" } else { "a" }
}
