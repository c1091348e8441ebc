//! All the links among essays that are in memory.

use rayon::prelude::*;

use super::{HOLDERS_READ, Holder, Key, Link, Matcher, Print, Wording, Writer, candidates, mark_common};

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
    /// Each fingerprint with each essay that has it, sorted.
    holdings: Vec<(Print, usize)>,
    /// Where each essay stands in `holdings`.
    positions: Vec<Vec<usize>>,
}

impl<'a> Index<'a> {
    fn new(essays: &'a [Entry]) -> Self {
        let mut holdings = Vec::new();
        for (essay, entry) in essays.iter().enumerate() {
            holdings.extend(entry.wording.prints().into_iter().map(|print| (print, essay)));
        }
        holdings.par_sort_unstable();
        let mut positions = vec![Vec::new(); essays.len()];
        for at in (1..holdings.len()).filter(|at| holdings[at - 1].0 == holdings[*at].0) {
            positions[holdings[at].1].push(at);
        }
        Self { essays, holdings, positions }
    }

    fn holders_before(&self, position: usize) -> Vec<Holder> {
        let (print, later) = self.holdings[position];
        let earlier = self.holdings[..position].iter().rev().take_while(|(other, _)| *other == print);
        let holder = |(_, essay): &(Print, usize)| {
            let Entry { wording, writer } = &self.essays[*essay];
            Holder { essay: *essay as Key, writer: *writer, words: wording.word_count() }
        };
        earlier.map(holder).filter(|holder| holder.writer != self.essays[later].writer).take(HOLDERS_READ).collect()
    }

    fn links_to_earlier(&self, later: usize) -> Vec<Link> {
        let Entry { wording, writer } = &self.essays[later];
        let holders: Vec<_> = self.positions[later].iter().map(|position| self.holders_before(*position)).collect();
        let itself = Holder { essay: later as Key, writer: *writer, words: wording.word_count() };
        let matcher = Matcher::new(wording);
        let link = |earlier: Holder| {
            Some(Link::new([earlier, itself], matcher.shared_with(&self.essays[earlier.essay as usize].wording)?))
        };
        candidates(itself.words, &holders).into_iter().filter_map(link).collect()
    }
}
