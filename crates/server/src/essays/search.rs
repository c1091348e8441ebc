//! Search that ignores case and accents, whatever the database's locale and extensions.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;

const ACCENTS: std::ops::RangeInclusive<char> = '\u{300}'..='\u{36f}';
const ANY_ACCENTS: &str = r"[\u0300-\u036f]*";
/// The letters that are typed as two on other keyboards.
const DOUBLE_LETTERS: [(char, &str); 3] = [('ß', "ss"), ('æ', "ae"), ('œ', "oe")];

/// For each plain letter, all that look like it. Latin, Greek, Cyrillic and Armenian lie in this range.
static VARIANTS: LazyLock<BTreeMap<char, Vec<char>>> = LazyLock::new(|| {
    let mut variants = BTreeMap::<_, Vec<_>>::new();
    for letter in ('A'..='\u{1fff}').filter(|c| c.is_lowercase() || c.is_uppercase()) {
        variants.entry(plain(letter)).or_default().push(letter);
    }
    variants
});

/// A regular expression for Postgres that finds `wanted` anywhere in a text.
pub fn pattern(wanted: &str) -> String {
    let mut letters: String = wanted.trim().nfc().filter(|c| !ACCENTS.contains(c)).map(plain).collect();
    for (letter, pair) in DOUBLE_LETTERS {
        letters = letters.replace(letter, pair);
    }
    let mut pattern = String::new();
    let mut rest = letters.as_str();
    while let Some(first) = rest.chars().next() {
        if let Some((letter, pair)) = DOUBLE_LETTERS.into_iter().find(|(_, pair)| rest.starts_with(pair)) {
            pattern += &format!("(?:{}|{})", pair.chars().map(any_variant).collect::<String>(), any_variant(letter));
            rest = &rest[pair.len()..];
        } else {
            pattern += &any_variant(first);
            rest = &rest[first.len_utf8()..];
        }
    }
    pattern
}

/// Alternatives rather than a bracket, which a database in SQL_ASCII would take byte by byte.
fn any_variant(letter: char) -> String {
    match VARIANTS.get(&letter) {
        Some(all) => format!("(?:{}){ANY_ACCENTS}", all.iter().map(char::to_string).collect::<Vec<_>>().join("|")),
        None if letter.is_ascii_punctuation() => format!("\\{letter}"),
        None => letter.to_string(),
    }
}

/// In lower case, without accents or strokes.
fn plain(letter: char) -> char {
    let mut parts = letter.to_lowercase().nfd().filter(|part| !ACCENTS.contains(part));
    let (Some(base), None) = (parts.next(), parts.next()) else { return letter };
    match base {
        'ø' => 'o',
        'ł' => 'l',
        'đ' => 'd',
        'ħ' => 'h',
        'ı' => 'i',
        'ς' => 'σ',
        other => other,
    }
}
