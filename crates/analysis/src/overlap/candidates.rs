//! Which earlier essays are worth comparing with a new one. Their number is bounded, which keeps the work linear.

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

/// An earlier essay that has a fingerprint.
#[derive(Clone, Copy)]
pub struct Holder {
    pub essay: Key,
    pub writer: Writer,
    pub words: u32,
}

/// `holders` has a list for each fingerprint of the new essay, which has `words` words.
pub fn candidates(words: u32, holders: &[Vec<Holder>]) -> Vec<Holder> {
    let mut hits: Vec<(Holder, usize)> = Vec::new();
    for (print, holders) in holders.iter().enumerate() {
        hits.extend(holders.iter().map(|holder| (*holder, print)));
    }
    hits.sort_unstable_by_key(|(holder, print)| (std::cmp::Reverse(holder.essay), *print));

    let needed = |holder: &Holder| words_needed(words.min(holder.words));
    let hits_needed = |holder: &Holder| needed(holder).div_ceil(WORDS_FOR_A_HIT) as usize;
    let promise = |hits: &[(Holder, usize)]| {
        let rarity: f64 = hits.iter().map(|(_, print)| 1.0 / holders[*print].len() as f64).sum();
        rarity / f64::from(needed(&hits[0].0))
    };
    let by_essay = hits.chunk_by(|(one, _), (other, _)| one.essay == other.essay);
    let mut ranked: Vec<_> =
        by_essay.filter(|hits| hits.len() >= hits_needed(&hits[0].0)).map(|hits| (promise(hits), hits)).collect();
    ranked.sort_by(|(one, _), (other, _)| other.total_cmp(one));

    let mut led_to: HashMap<usize, Vec<Writer>> = HashMap::default();
    let mut chosen = Vec::new();
    for (_, hits) in ranked {
        let holder = hits[0].0;
        let is_fresh = |print| led_to.get(print).is_none_or(|writers| writers.len() < LEADS);
        if hits.iter().filter(|(_, print)| is_fresh(print)).count() < hits_needed(&holder) {
            continue;
        }
        for (_, print) in hits {
            let writers = led_to.entry(*print).or_default();
            if !writers.contains(&holder.writer) {
                writers.push(holder.writer);
            }
        }
        chosen.push(holder);
        if chosen.len() == MOST_CANDIDATES {
            break;
        }
    }
    chosen
}
