//! Folds that split neither an author nor a pair of duplicates, for either would let a fit see its own test.

use foldhash::HashMap;
use rayon::prelude::*;

use super::Rated;
use crate::overlap::{Entry, Given, Wording, Writer, link_all};
use learn::learners::assign_folds;

pub const FOLDS: usize = 5;
const STRATA: usize = 10;
/// Near-duplicates share this much of each.
const LEAST_SHARED: f64 = 0.75;

pub struct Folds {
    pub of_essay: Vec<usize>,
    /// For each essay, the first that is the same or nearly so: for most, itself.
    pub originals: Vec<usize>,
}

impl Folds {
    pub fn new(essays: &[Rated], seed: u64) -> Self {
        let originals = originals(essays);
        let owners: Vec<_> = owners(essays, &originals).iter().map(usize::to_string).collect();
        let mut scores: Vec<_> = essays.iter().map(|essay| essay.score).collect();
        scores.sort_by(f64::total_cmp);
        let stratum = |essay: &Rated| STRATA * scores.partition_point(|score| *score < essay.score) / scores.len();
        let examples: Vec<_> =
            essays.iter().zip(&owners).map(|(essay, owner)| (stratum(essay), Some(&owner[..]))).collect();
        Self { of_essay: assign_folds(&examples, FOLDS, seed), originals }
    }

    /// The essays that are no duplicates.
    pub fn distinct(&self) -> Vec<usize> {
        (0..self.originals.len()).filter(|&at| self.originals[at] == at).collect()
    }
}

fn originals(essays: &[Rated]) -> Vec<usize> {
    // The overlap report passes over a text of a few words, however often it comes.
    let mut by_text = HashMap::default();
    let mut originals: Vec<_> = (0..essays.len()).map(|at| *by_text.entry(&essays[at].text).or_insert(at)).collect();
    let entry = |(at, essay): (usize, &Rated)| Entry {
        wording: Wording::new(&essay.text, essay.format, &Given::default()),
        writer: Writer(at as i32),
    };
    let links = link_all(&essays.par_iter().enumerate().map(entry).collect::<Vec<_>>(), &|| ());
    for link in links.iter().filter(|link| link.shares().iter().all(|share| *share >= LEAST_SHARED)) {
        let [earlier, later] = link.essays.map(|key| key as usize);
        originals[later] = originals[later].min(originals[earlier]);
    }
    originals
}

/// For each essay, the first of those that authors and duplicates tie it to.
fn owners(essays: &[Rated], originals: &[usize]) -> Vec<usize> {
    fn root(parents: &mut [usize], mut at: usize) -> usize {
        while parents[at] != at {
            parents[at] = parents[parents[at]];
            at = parents[at];
        }
        at
    }
    let mut parents = originals.to_vec();
    let mut first_by_author = HashMap::default();
    for (at, essay) in essays.iter().enumerate() {
        let Some(author) = &essay.author else { continue };
        let own = root(&mut parents, at);
        let theirs = root(&mut parents, *first_by_author.entry(author).or_insert(at));
        parents[own.max(theirs)] = own.min(theirs);
    }
    (0..essays.len()).map(|at| root(&mut parents, at)).collect()
}
