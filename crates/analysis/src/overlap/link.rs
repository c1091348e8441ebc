//! Two essays that share passages, and whether that makes them a pair or only two users of a template.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Holder, Key, Writer};
use text::Span;

/// Wording that this many writers have is a template.
pub(super) const TEMPLATE_WRITERS: usize = 5;
/// Towards a passage's being a template count only passages half as long as it, or of this many words. A long passage
/// of two essays is then a pair even if each of its sentences is well worn.
const LONG_PASSAGE: u32 = 40;
/// The share of each essay.
const WHOLE_COPY: f64 = 0.75;

/// The equal words of their own that two essays must share, by the length of the shorter.
pub(super) fn words_needed(shorter: u32) -> u32 {
    (shorter / 6).clamp(10, 18)
}

/// Each array has the earlier essay first.
#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub essays: [Key; 2],
    pub writers: [Writer; 2],
    /// The essays' lengths.
    pub words: [u32; 2],
    pub passages: Vec<Passage>,
}

/// The database holds these as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Passage {
    pub(super) places: [Place; 2],
    /// Its words that are the same in both essays, and that the prompt did not give.
    pub(super) own: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Place {
    /// The position of its first word.
    pub first: u32,
    pub words: u32,
    pub span: Span,
    /// How many of its words many writers share, as this essay's links show.
    pub common: u32,
}

impl Place {
    pub fn range(&self) -> std::ops::Range<usize> {
        self.first as usize..(self.first + self.words) as usize
    }
}

impl Passage {
    /// Its own words, less the share that many writers have.
    fn rare_words(&self) -> u32 {
        let rare = |place: Place| u64::from(self.own) * u64::from(place.words - place.common) / u64::from(place.words);
        rare(self.places[0]).min(rare(self.places[1])) as u32
    }

    pub(super) fn is_template(&self) -> bool {
        2 * self.rare_words() < self.own
    }

    /// Whether enough of it is rare to be shown with a pair.
    fn is_rare(&self) -> bool {
        !self.is_template() || self.rare_words() >= LONG_PASSAGE / 2
    }
}

/// Two essays that share wording which few others have.
#[derive(Debug, Serialize, ToSchema)]
pub struct Pair {
    pub a: String,
    pub b: String,
    /// The share of `a`'s words that lie in the passages.
    pub share_a: f64,
    pub share_b: f64,
    /// The words that are the same in both, without those of the sources, the question and templates.
    pub words: u32,
    /// In `a`'s order.
    pub passages: Vec<SharedPassage>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct SharedPassage {
    pub a: Span,
    pub b: Span,
    /// Its length in `a`.
    pub words: u32,
}

impl Link {
    pub fn new(essays: [Holder; 2], mut passages: Vec<Passage>) -> Self {
        passages.shrink_to_fit();
        Self {
            essays: essays.map(|holder| holder.essay),
            writers: essays.map(|holder| holder.writer),
            words: essays.map(|holder| holder.words),
            passages,
        }
    }

    fn rare_passages(&self) -> impl Iterator<Item = &Passage> {
        let is_whole_copy = self.is_whole_copy();
        self.passages.iter().filter(move |passage| is_whole_copy || passage.is_rare())
    }

    /// Two essays that are nearly all the same are a pair, however many others are so too.
    fn is_whole_copy(&self) -> bool {
        let shared = |side: usize| self.passages.iter().map(|passage| passage.places[side].words).sum::<u32>();
        (0..2).all(|side| f64::from(shared(side)) >= WHOLE_COPY * f64::from(self.words[side]))
    }

    /// The words that make it a pair, if it is one.
    pub fn pair_words(&self) -> Option<u32> {
        let count = if self.is_whole_copy() { |passage: &Passage| passage.own } else { Passage::rare_words };
        let words = self.rare_passages().map(count).sum();
        (words >= self.words_needed()).then_some(words)
    }

    /// A pair is worth a person's time, and so is a template that is more than a stock sentence.
    pub fn needs_review(&self) -> bool {
        let own: u32 = self.passages.iter().map(|passage| passage.own).sum();
        self.pair_words().is_some() || 2 * own >= 5 * self.words_needed()
    }

    fn words_needed(&self) -> u32 {
        words_needed(self.words[0].min(self.words[1]))
    }

    pub fn has_template(&self) -> bool {
        self.passages.iter().any(Passage::is_template)
    }

    /// The share of each essay that lies in the passages of the pair.
    pub fn shares(&self) -> [f64; 2] {
        [0, 1].map(|side| {
            let shared: u32 = self.rare_passages().map(|passage| passage.places[side].words).sum();
            (f64::from(shared) / f64::from(self.words[side]) * 1e4).round() / 1e4
        })
    }

    /// With the essay `first` as `a`. `ids` are in the link's own order.
    pub fn pair(&self, first: Key, ids: [&str; 2]) -> Option<Pair> {
        let a = self.side_of(first);
        let b = 1 - a;
        let words = self.pair_words()?;
        let shared = |Passage { places, .. }: &Passage| SharedPassage {
            a: places[a].span,
            b: places[b].span,
            words: places[a].words,
        };
        let mut passages: Vec<_> = self.rare_passages().map(shared).collect();
        passages.sort_by_key(|passage| passage.a.start);
        let shares = self.shares();
        Some(Pair {
            a: ids[a].to_owned(),
            b: ids[b].to_owned(),
            share_a: shares[a],
            share_b: shares[b],
            words,
            passages,
        })
    }

    /// Where one of its essays has the passages.
    pub fn spans_in(&self, essay: Key) -> impl Iterator<Item = Span> {
        self.passages.iter().map(move |passage| passage.places[self.side_of(essay)].span)
    }

    fn side_of(&self, essay: Key) -> usize {
        usize::from(self.essays[1] == essay)
    }
}

/// Notes in each passage how much of it many writers share. `own` are the positions in `links` of all the essay's links.
pub fn mark_common(essay: Key, links: &mut [Link], own: &[usize]) {
    let mut shared = Vec::new();
    for link in own.iter().map(|at| &links[*at]) {
        let side = link.side_of(essay);
        shared.extend(link.passages.iter().map(|passage| (passage.places[side], link.writers[1 - side])));
    }
    let reach = reach(shared);
    for at in own {
        let side = links[*at].side_of(essay);
        for passage in &mut links[*at].passages {
            let place = &mut passage.places[side];
            let long_enough = place.words.div_ceil(2).min(LONG_PASSAGE);
            place.common = reach[place.range()].iter().filter(|reach| **reach >= long_enough).count() as u32;
        }
    }
}

/// For each word, the greatest length such that enough other writers for a template share a passage so long over it.
fn reach(mut shared: Vec<(Place, Writer)>) -> Vec<u32> {
    let words = shared.iter().map(|(place, _)| place.range().end).max().unwrap_or(0);
    let mut others = vec![[None; TEMPLATE_WRITERS - 1]; words];
    let mut reach = vec![0; words];
    shared.sort_by_key(|(place, _)| std::cmp::Reverse(place.words));
    for (place, writer) in shared {
        for word in place.range() {
            let seats = &mut others[word];
            if reach[word] == 0
                && let Some(seat) = seats.iter().position(|seat| seat.is_none_or(|seated| seated == writer))
            {
                seats[seat] = Some(writer);
                if seat + 1 == seats.len() {
                    reach[word] = place.words;
                }
            }
        }
    }
    reach
}
