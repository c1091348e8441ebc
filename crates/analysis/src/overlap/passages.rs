//! The passages that two essays share, through small changes.

use foldhash::HashMap;

use super::Wording;
use super::link::{Passage, Place, words_needed};
use super::wording::fingerprint;

/// A passage grows from this many equal words in a row.
const SEED_WORDS: usize = 4;
/// Where a seed recurs in an essay, only its first places are tried.
const PLACES_TRIED: usize = 8;
/// It goes on past a change of up to so many words, if so many equal ones follow.
const BRIDGES: [(usize, usize); 2] = [(3, 2), (6, 3)];
/// The most words that a bridge reads.
const BRIDGE_WORDS: usize = BRIDGES[1].0 + BRIDGES[1].1;
/// A passage with fewer equal words of the writers' own is a turn of phrase.
const FEWEST_OWN_WORDS: usize = 10;

const SLOTS: usize = 1 << u16::BITS;

/// A word's position in the earlier essay, and in the later.
type Match = [usize; 2];

/// An essay, ready to be compared with several earlier ones.
pub struct Matcher<'a> {
    later: &'a Wording,
    /// Each seed's first position, and for each position the next with the same seed.
    first: HashMap<u64, usize>,
    next: Vec<Option<usize>>,
    /// A bit for each seed's [`slots`]. Nearly all seeds of another essay are turned away by this alone.
    is_seeded: Box<[u64; SLOTS / 64]>,
}

impl<'a> Matcher<'a> {
    pub fn new(later: &'a Wording) -> Self {
        let mut first = HashMap::with_capacity_and_hasher(later.words.len(), Default::default());
        let mut next = vec![None; later.words.len()];
        for (at, seed) in later.words.windows(SEED_WORDS).enumerate().rev() {
            next[at] = first.insert(fingerprint(seed), at);
        }
        let mut is_seeded = Box::new([0; _]);
        slots(&later.words).into_iter().for_each(|slot| is_seeded[usize::from(slot / 64)] |= 1 << (slot % 64));
        Self { later, first, next, is_seeded }
    }

    /// In the earlier essay's order, and no word in two of them. `None` if they are too little to link the essays.
    pub fn shared_with(&self, earlier: &Wording) -> Option<Vec<Passage>> {
        let mut comparison =
            Comparison { essays: [earlier, self.later], floor: 0, is_taken: vec![false; self.later.words.len()] };
        let mut passages = Vec::new();
        for (at, slot) in slots(&earlier.words).into_iter().enumerate() {
            if self.is_seeded[usize::from(slot / 64)] & 1 << (slot % 64) == 0 || at < comparison.floor {
                continue;
            }
            let first = self.first.get(&fingerprint(&earlier.words[at..at + SEED_WORDS])).copied();
            let places = std::iter::successors(first, |place| self.next[*place]).take(PLACES_TRIED);
            let runs = places.map(|place| ([at, place], comparison.run([at, place], 1).count()));
            let Some((start, SEED_WORDS..)) = runs.min_by_key(|(_, length)| std::cmp::Reverse(*length)) else {
                continue;
            };
            let mut matches = comparison.follow(start, -1);
            matches.reverse();
            matches.pop();
            matches.extend(comparison.follow(start, 1));
            comparison.floor = matches[matches.len() - 1][0] + 1;
            passages.extend(comparison.take(&matches));
        }
        let own: u32 = passages.iter().map(|passage| passage.own).sum();
        (own >= words_needed(earlier.word_count().min(self.later.word_count()))).then_some(passages)
    }
}

/// A number for each seed, which is quick to find for all at once.
fn slots(words: &[u32]) -> Vec<u16> {
    let slot = |[a, b, c, d]: &[u32; SEED_WORDS]| (a ^ b >> 5 ^ c >> 11 ^ d >> 16) as u16;
    words.array_windows().map(slot).collect()
}

struct Comparison<'a> {
    essays: [&'a Wording; 2],
    /// The earlier essay's words before this are spoken for, and so are those of the later one that are taken.
    floor: usize,
    is_taken: Vec<bool>,
}

impl Comparison<'_> {
    /// `None` if the essay has no word there, or it is spoken for.
    fn free_word(&self, side: usize, at: usize) -> Option<u32> {
        let word = *self.essays[side].words.get(at)?;
        let is_free = if side == 0 { at >= self.floor } else { !self.is_taken[at] };
        is_free.then_some(word)
    }

    /// The equal words from `start` on, forwards for a `direction` of 1 and backwards for -1.
    fn run(&self, start: Match, direction: isize) -> impl Iterator<Item = Match> {
        let are_equal =
            |at: &Match| self.free_word(0, at[0]).is_some_and(|word| self.free_word(1, at[1]) == Some(word));
        std::iter::successors(Some(start), move |at| step(*at, [1, 1], direction)).take_while(are_equal)
    }

    /// The same, across changes.
    fn follow(&self, start: Match, direction: isize) -> Vec<Match> {
        let mut matches = Vec::new();
        let mut next = Some(start);
        while let Some(start) = next {
            matches.extend(self.run(start, direction));
            next = self.bridge(matches[matches.len() - 1], direction);
        }
        matches
    }

    /// Where the essays agree again after the smallest change.
    fn bridge(&self, last: Match, direction: isize) -> Option<Match> {
        let beyond = [0, 1].map(|side| self.words_beyond(side, last[side], direction));
        let mut widest_tried = 0;
        for (widest, equal) in BRIDGES {
            for width in widest_tried + 1..=widest {
                if let Some(skip) = skip_to_agreement(&beyond, width, equal) {
                    return step(last, skip.map(|words| words + 1), direction);
                }
            }
            widest_tried = widest;
        }
        None
    }

    /// In place of a word that is not free stands a number that the other essay cannot have.
    fn words_beyond(&self, side: usize, last: usize, direction: isize) -> [i64; BRIDGE_WORDS] {
        std::array::from_fn(|skipped| {
            let at = last.wrapping_add_signed(direction * (skipped as isize + 1));
            self.free_word(side, at).map_or(-1 - side as i64, i64::from)
        })
    }

    /// The passage from the first to the last match that the prompt did not give, if there are enough of those.
    fn take(&mut self, matches: &[Match]) -> Option<Passage> {
        let is_own = |at: &&Match| !self.essays[0].is_given[at[0]] && !self.essays[1].is_given[at[1]];
        let own = matches.iter().filter(is_own).count();
        if own < FEWEST_OWN_WORDS {
            return None;
        }
        let first = matches.iter().find(is_own)?;
        let last = matches.iter().rfind(is_own)?;
        self.is_taken[first[1]..=last[1]].fill(true);
        let place = |side: usize| Place {
            first: first[side] as u32,
            words: (last[side] - first[side] + 1) as u32,
            span: self.essays[side].spans[first[side]].through(self.essays[side].spans[last[side]]),
            common: 0,
        };
        Some(Passage { places: [place(0), place(1)], own: own as u32 })
    }
}

/// The words to skip in each essay, `width` in one and no more in the other, after which `equal` words agree.
fn skip_to_agreement([earlier, later]: &[[i64; BRIDGE_WORDS]; 2], width: usize, equal: usize) -> Option<[usize; 2]> {
    for other in (0..=width).rev() {
        for skip in [[width, other], [other, width]] {
            if (0..equal).all(|at| earlier[skip[0] + at] == later[skip[1] + at]) {
                return Some(skip);
            }
        }
    }
    None
}

fn step(from: Match, by: [usize; 2], direction: isize) -> Option<Match> {
    let moved = |side: usize| from[side].checked_add_signed(direction * by[side] as isize);
    Some([moved(0)?, moved(1)?])
}
