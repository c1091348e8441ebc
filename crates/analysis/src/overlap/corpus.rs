//! All the links among essays that are in memory.

use learn::kernels::prefetch;
use rayon::prelude::*;

use super::{HOLDERS_READ, Holder, Key, Link, Matcher, Print, Wording, Writer, candidates, mark_common};

/// Fingerprints are sorted in this many parts, each of which fits in the processor's cache.
const PARTS: usize = 1024;
const WORDS_IN_A_LINE: usize = 16;

pub struct Entry {
    pub wording: Wording,
    pub writer: Writer,
}

/// An essay's key is its position. `step` is called once for each essay.
pub fn link_all(essays: &[Entry], step: &(dyn Fn() + Sync)) -> Vec<Link> {
    let index = Index::new(essays);
    let of_each = (0..essays.len()).into_par_iter().inspect(|_| step());
    let mut links: Vec<Link> = of_each.flat_map_iter(|later| index.links_to_earlier(later)).collect();
    drop(index);

    let mut own = vec![Vec::new(); essays.len()];
    for (at, link) in links.iter().enumerate() {
        link.essays.iter().for_each(|essay| own[*essay as usize].push(at));
    }
    for (essay, own) in own.iter().enumerate() {
        mark_common(essay as Key, &mut links, own);
    }
    links
}

struct Index<'a> {
    essays: &'a [Entry],
    holders: Vec<Holder>,
    /// For each fingerprint that several essays have, [`Self::END`] and then those essays in order.
    holdings: Vec<u32>,
    /// Where each essay stands in `holdings` behind an earlier one.
    positions: Vec<Vec<u32>>,
}

impl<'a> Index<'a> {
    const END: u32 = u32::MAX;

    fn new(essays: &'a [Entry]) -> Self {
        let mut parts: Vec<Vec<(Print, u32)>> = vec![Vec::new(); PARTS];
        for (entry, essay) in essays.iter().zip(0..) {
            entry.wording.prints().into_iter().for_each(|print| parts[print as usize % PARTS].push((print, essay)));
        }
        parts.par_iter_mut().for_each(|part| part.sort_unstable());
        let mut holdings = Vec::new();
        let mut positions = vec![Vec::new(); essays.len()];
        for part in parts {
            for same in part.chunk_by(|one, other| one.0 == other.0).filter(|same| same.len() > 1) {
                holdings.extend([Self::END, same[0].1]);
                for (_, essay) in &same[1..] {
                    positions[*essay as usize].push(holdings.len() as u32);
                    holdings.push(*essay);
                }
            }
        }
        let holder =
            |(entry, essay): (&Entry, Key)| Holder { essay, writer: entry.writer, words: entry.wording.word_count() };
        Self { essays, holders: essays.iter().zip(0..).map(holder).collect(), holdings, positions }
    }

    fn links_to_earlier(&self, later: usize) -> Vec<Link> {
        let itself = self.holders[later];
        let holders_before = |position: &u32| {
            let earlier = self.holdings[..*position as usize].iter().rev().take_while(|essay| **essay != Self::END);
            let others =
                earlier.map(|essay| self.holders[*essay as usize]).filter(move |other| other.writer != itself.writer);
            others.take(HOLDERS_READ)
        };
        for &position in &self.positions[later] {
            [1, HOLDERS_READ]
                .iter()
                .for_each(|back| prefetch(&self.holdings[(position as usize).saturating_sub(*back)]));
        }
        let chosen = candidates(itself.words, self.positions[later].iter().map(holders_before));
        if chosen.is_empty() {
            return Vec::new();
        }
        for earlier in &chosen {
            self.essays[earlier.essay as usize].wording.words.iter().step_by(WORDS_IN_A_LINE).for_each(prefetch);
        }
        let matcher = Matcher::new(&self.essays[later].wording);
        let link = |earlier: Holder| {
            Some(Link::new([earlier, itself], matcher.shared_with(&self.essays[earlier.essay as usize].wording)?))
        };
        chosen.into_iter().filter_map(link).collect()
    }
}
