//! Finds the word that a misspelling most likely stands for.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::{Entry, commonest};
use learn::{Term, TermTable};

/// Writers rarely misspell their way from a word rarer than this.
pub const CANDIDATES: usize = 30_000;
const LENGTHS: std::ops::RangeInclusive<usize> = 3..=20;
/// What one edit costs, in the units of [`Entry::surprisal`].
const EDIT_COST: f32 = 4.5;
const SOUNDS_ALIKE_BONUS: f32 = 3.0;

/// The likeliest intended word within `most_edits`, for a lower-case word that is not spelled right.
pub fn correct(word: &str, most_edits: usize) -> Option<Entry> {
    if !is_plain(word) {
        return None;
    }
    let own_sound = sound(word);
    let own_letters = letters(word);
    let most_edits = most_edits.min(word.len() / 3);
    let cost = |entry: Entry| {
        let candidate = entry.text();
        let sounds_alike = sound(candidate) == own_sound || letters(candidate) == own_letters;
        let edits = strsim::osa_distance(word, candidate);
        let new_initial = candidate.as_bytes()[0] != word.as_bytes()[0];
        let cost = entry.surprisal() + EDIT_COST * (edits as f32 + 0.5 * f32::from(new_initial));
        let plausible = edits <= most_edits && (edits == 1 || sounds_alike || word.len() > 6);
        plausible.then_some((cost - SOUNDS_ALIKE_BONUS * f32::from(sounds_alike), entry))
    };
    let mut best = None::<(f32, Entry)>;
    for entry in near(word) {
        // The commonest come first, so most of the rest could not win even at one edit.
        let may_win = best.is_none_or(|(least, _)| entry.surprisal() + EDIT_COST - SOUNDS_ALIKE_BONUS <= least);
        if may_win && entry.text().len().abs_diff(word.len()) <= most_edits {
            best = cost(entry).filter(|(cost, _)| best.is_none_or(|(least, _)| *cost < least)).or(best);
        }
    }
    best.map(|(_, entry)| entry)
}

/// The common words that look or sound like it, the commonest first.
pub fn near(word: &str) -> Vec<Entry> {
    if !is_plain(word) {
        return Vec::new();
    }
    let keys: Vec<_> = keys(word).inspect(|&key| INDEX.starts.prefetch(key)).collect();
    let groups = keys.into_iter().filter_map(|key| INDEX.starts.get(key));
    let mut candidates = Vec::with_capacity(64);
    groups.for_each(|(start, end)| candidates.extend_from_slice(&INDEX.entries[start as usize..end as usize]));
    candidates.sort_unstable();
    candidates.dedup();
    candidates
}

/// Tells quickly of most words that [`correct`] would give none of some few for them.
#[derive(Default)]
pub struct SlipFilter(HashSet<Term>);

impl SlipFilter {
    pub fn new(meant: impl Iterator<Item = Entry>) -> Self {
        Self(meant.filter(is_target).flat_map(|entry| keys(entry.text())).collect())
    }

    pub fn may_mean_one(&self, word: &str) -> bool {
        is_plain(word) && keys(word).any(|key| self.0.contains(&key))
    }
}

fn is_target(entry: &Entry) -> bool {
    let word = entry.text();
    let is_lower = word.bytes().all(|byte| byte.is_ascii_lowercase());
    entry.rank() < CANDIDATES && entry.is_spelled_right() && word.len() <= *LENGTHS.end() && is_lower
}

fn is_plain(word: &str) -> bool {
    LENGTHS.contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_lowercase())
}

/// Two words share a key if they sound alike, or if dropping at most a letter from each makes them equal.
fn keys(word: &str) -> impl Iterator<Item = Term> {
    let bytes = word.as_bytes();
    let shortened = (0..bytes.len()).map(move |gap| {
        let mut buffer = [0; *LENGTHS.end()];
        buffer[..gap].copy_from_slice(&bytes[..gap]);
        buffer[gap..bytes.len() - 1].copy_from_slice(&bytes[gap + 1..]);
        Term::of_bytes(&buffer[..bytes.len() - 1])
    });
    // A key has 32 bits. More would drop the candidates that share one by chance, which could change a figure.
    shortened.chain([Term::of(word), sound(word)]).map(|term| Term(term.0 | u64::MAX << 32))
}

/// The same for words whose letters are merely swapped.
fn letters(word: &str) -> u64 {
    word.bytes().map(|letter| 1 << (2 * (letter - b'a'))).sum()
}

/// The consonants as they sound, without doubles.
fn sound(word: &str) -> Term {
    let bytes = word.as_bytes();
    let mut skeleton = 0u64;
    let mut last = 0;
    for (at, &letter) in bytes.iter().enumerate() {
        let heard = match (letter, bytes.get(at + 1)) {
            (b'a' | b'e' | b'i' | b'o' | b'u' | b'y', _) if at == 0 => b'a',
            (b'a' | b'e' | b'i' | b'o' | b'u' | b'y' | b'h', _) if at > 0 => continue,
            (b'c', Some(b'e' | b'i' | b'y')) | (b'z', _) => b's',
            (b't', Some(b'i')) if matches!(bytes.get(at + 2), Some(b'o' | b'a')) => b's',
            (b'c' | b'q', _) => b'k',
            (b'p', Some(b'h')) => b'f',
            _ => letter,
        };
        if heard != last {
            skeleton = skeleton.rotate_left(5) ^ u64::from(heard - b'a' + 1);
        }
        last = heard;
    }
    Term::of("sound").then(Term(skeleton))
}

struct Index {
    starts: TermTable<(u32, u32)>,
    entries: Vec<Entry>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let targets = commonest(CANDIDATES).filter(is_target);
    let mut pairs: Vec<(Term, Entry)> =
        targets.flat_map(|entry| keys(entry.text()).map(move |key| (key, entry))).collect();
    pairs.sort_unstable();
    pairs.dedup();
    Index { starts: TermTable::of_runs(&pairs, |pair| pair.0), entries: pairs.iter().map(|pair| pair.1).collect() }
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_intended_word() {
        for (typed, meant) in [
            ("becuase", Some("because")),
            ("responsability", Some("responsibility")),
            ("goverment", Some("government")),
            ("peaple", Some("people")),
            ("brigde", Some("bridge")),
            ("teh", Some("the")),
            ("neccesary", Some("necessary")),
            ("xqzvkwj", None),
        ] {
            assert_eq!(correct(typed, 2).map(Entry::text), meant, "{typed}");
        }
    }
}
