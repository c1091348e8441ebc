//! The names of languages: as labels, and as words that give a writer away.

use std::sync::LazyLock;

use foldhash::HashSet;
use isolang::Language;

use learn::Term;

/// The ISO 639-1 code for a code, name or locale tag, in any case.
pub fn language_code(label: &str) -> Option<&'static str> {
    /// Library codes, and everyday names that ISO spells otherwise.
    const OTHER_NAMES: &str = "chi:zh mandarin:zh cmn:zh ger:de deutsch:de fre:fr français:fr español:es italiano:it türkçe:tr \
        dut:nl gre:el greek:el per:fa farsi:fa cze:cs rum:ro slo:sk ice:is alb:sq arm:hy geo:ka may:ms malay:ms jp:ja \
        swahili:sw nepali:ne punjabi:pa pashto:ps slovene:sl";
    let label = label.trim().to_lowercase();
    let is_locale = |(primary, region): &(&str, &str)| primary.len() == 2 && matches!(region.len(), 2 | 4);
    let name = label.split_once(['-', '_']).filter(is_locale).map_or(label.as_str(), |(primary, _)| primary);
    let other = OTHER_NAMES.split_whitespace().find_map(|pair| pair.strip_prefix(name)?.strip_prefix(':'));
    other.or_else(|| name.parse::<Language>().ok()?.to_639_1())
}

/// Whether the word names a language, a country, its people or its chief cities.
pub fn is_origin_name(word: &str) -> bool {
    static NAMES: LazyLock<HashSet<Term>> =
        LazyLock::new(|| include_str!("names.txt").split_whitespace().map(Term::of).collect());
    let word = word.strip_suffix("'s").unwrap_or(word);
    word.len() > 1
        && [Some(word), word.strip_suffix('s')].into_iter().flatten().any(|form| NAMES.contains(&Term::of(form)))
}
