//! Which earlier essays are worth comparing with a new one. Their number is bounded, which keeps the work linear.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::link::{TEMPLATE_WRITERS, words_needed};
use super::{Key, Writer};

/// Of the essays that hold a fingerprint, only the latest so many by other writers are looked at.
pub const HOLDERS_READ: usize = 12;
const MOST_CANDIDATES: usize = 24;
/// A fingerprint that has led to this many writers leads to no more, so that a template cannot crowd out a pair.
const LEADS: usize = TEMPLATE_WRITERS + 1;
/// An essay is compared if it has a fingerprint in common for every so many words that a link needs.
const WORDS_FOR_A_HIT: u32 = 15;
/// Whole numbers add up alike in any order, so a file and a database choose the same essays.
const RARITY_STEPS: u64 = 1 << 20;

/// An earlier essay that has a fingerprint.
#[derive(Clone, Copy)]
pub struct Holder {
    pub essay: Key,
    pub writer: Writer,
    pub words: u32,
}

/// An earlier essay, with what it has in common with the new one.
struct Lead {
    holder: Holder,
    hits: usize,
    /// Over those fingerprints, the sum of [`RARITY_STEPS`] over their number of holders.
    rarity: u64,
    /// The place of its last [`Hit`].
    last: usize,
}

/// One fingerprint that a lead has, with the place of its hit before.
struct Hit {
    print: usize,
    previous: usize,
}

/// `holders` has a list for each fingerprint of the new essay, which has `words` words.
pub fn candidates(words: u32, holders: impl ExactSizeIterator<Item = impl IntoIterator<Item = Holder>>) -> Vec<Holder> {
    let prints = holders.len();
    let needed = |holder: &Holder| words_needed(words.min(holder.words));
    let hits_needed = |holder: &Holder| needed(holder).div_ceil(WORDS_FOR_A_HIT) as usize;
    let (mut leads, hits) = leads(holders, hits_needed);
    let promise = |lead: &Lead| lead.rarity / u64::from(needed(&lead.holder));
    leads.retain(|lead| lead.hits >= hits_needed(&lead.holder));
    leads.sort_by_cached_key(|lead| Reverse((promise(lead), lead.holder.essay)));

    let mut led_to = vec![[None; LEADS]; prints];
    let mut chosen = Vec::new();
    for lead in &leads {
        let own_hits = std::iter::successors(hits.get(lead.last), |hit| hits.get(hit.previous)).map(|hit| hit.print);
        let is_fresh = |print: &usize| led_to[*print][LEADS - 1].is_none();
        if own_hits.clone().filter(is_fresh).count() < hits_needed(&lead.holder) {
            continue;
        }
        for print in own_hits {
            let writer = Some(lead.holder.writer);
            if let Some(seat) = led_to[print].iter_mut().find(|seat| seat.is_none() || **seat == writer) {
                *seat = writer;
            }
        }
        chosen.push(lead.holder);
        if chosen.len() == MOST_CANDIDATES {
            break;
        }
    }
    chosen
}

/// Most holders have only one fingerprint in common, and a rough count leaves nearly all of those out.
fn leads(
    holders: impl ExactSizeIterator<Item = impl IntoIterator<Item = Holder>>,
    hits_needed: impl Fn(&Holder) -> usize,
) -> (Vec<Lead>, Vec<Hit>) {
    const COUNTERS: usize = 1 << 14;
    let mut all = Vec::with_capacity(holders.len() * HOLDERS_READ);
    let mut ends = Vec::with_capacity(holders.len());
    for own in holders {
        all.extend(own);
        ends.push(all.len());
    }
    let counter = |holder: &Holder| holder.essay as usize % COUNTERS;
    let mut counts = [0u8; COUNTERS];
    all.iter().map(counter).for_each(|at| counts[at] = counts[at].saturating_add(1));

    let mut places: HashMap<Key, usize> = HashMap::with_capacity_and_hasher(all.len() / 8, Default::default());
    let (mut leads, mut hits) = (Vec::new(), Vec::new());
    let mut start = 0;
    for (print, end) in ends.into_iter().enumerate() {
        let own = &all[std::mem::replace(&mut start, end)..end];
        for &holder in own.iter().filter(|holder| usize::from(counts[counter(holder)]) >= hits_needed(holder)) {
            let place = *places.entry(holder.essay).or_insert(leads.len());
            if place == leads.len() {
                leads.push(Lead { holder, hits: 0, rarity: 0, last: usize::MAX });
            }
            let lead = &mut leads[place];
            lead.hits += 1;
            lead.rarity += RARITY_STEPS / own.len() as u64;
            hits.push(Hit { print, previous: std::mem::replace(&mut lead.last, hits.len()) });
        }
    }
    (leads, hits)
}
