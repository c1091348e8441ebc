//! Folds that split neither an author nor a pair of duplicates, for either would let a fit see its own test.

use foldhash::HashMap;
use rayon::prelude::*;

use super::Rated;
use crate::sources::loose_phrases;
use crate::subject::Prompt;
use learn::Term;
use learn::learners::assign_folds;
use text::Document;

pub const FOLDS: usize = 5;
const STRATA: usize = 10;
/// An essay is known by so many of its phrases: those with the lowest fingerprints, so that copies choose alike.
const SKETCH: usize = 96;
/// Near-duplicates share this much of the longer sketch. With one word in five changed, about half is shared.
const LEAST_SHARED: f64 = 0.35;
const FEWEST_SHARED: usize = 12;
/// A phrase that more essays have is a commonplace.
const MOST_HOLDERS: usize = 16;

pub struct Folds {
    pub of_essay: Vec<usize>,
    /// For each essay, the first that is the same or nearly so: for most, itself.
    pub originals: Vec<usize>,
}

impl Folds {
    pub fn new(essays: &[Rated], prompt: &Prompt, seed: u64) -> Self {
        let sketches: Vec<_> = essays.par_iter().map(|essay| Sketch::new(essay, prompt)).collect();
        let originals = originals(&sketches);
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

    /// The essays that a fold holds out, and the others.
    pub fn split(&self, fold: usize) -> (Vec<usize>, Vec<usize>) {
        (0..self.of_essay.len()).partition(|&at| self.of_essay[at] == fold)
    }

    pub fn can_test(&self, essays: &[usize]) -> bool {
        essays.iter().any(|&at| self.of_essay[at] != self.of_essay[essays[0]])
    }
}

struct Sketch {
    whole: Term,
    phrases: Vec<Term>,
}

impl Sketch {
    /// Two students who quote the same lines are not duplicates, so what the prompt gave them is left out.
    fn new(essay: &Rated, prompt: &Prompt) -> Self {
        let document = Document::of_essay(&essay.text, essay.format);
        let words: Vec<_> = document.words().collect();
        let is_own = |term: &Term| {
            !prompt.source_wording.phrases.contains(term) && !prompt.question_wording.phrases.contains(term)
        };
        let all = (0..words.len()).flat_map(|at| loose_phrases(&words, at)).map(|phrase| phrase.term);
        let mut phrases: Vec<_> = all.filter(is_own).collect();
        phrases.sort_unstable();
        phrases.dedup();
        Self {
            whole: words.iter().map(|word| word.term).collect(),
            phrases: phrases.into_iter().take(SKETCH).collect(),
        }
    }
}

fn originals(sketches: &[Sketch]) -> Vec<usize> {
    let mut by_text = HashMap::<Term, usize>::default();
    let mut holders = HashMap::<Term, Vec<usize>>::default();
    let mut originals = Vec::new();
    for (at, sketch) in sketches.iter().enumerate() {
        let mut sharers: Vec<_> =
            sketch.phrases.iter().filter_map(|term| holders.get(term)).flatten().copied().collect();
        sharers.sort_unstable();
        let is_near = |same: &&[usize]| {
            let longer = sketch.phrases.len().max(sketches[same[0]].phrases.len());
            same.len() >= FEWEST_SHARED && same.len() as f64 >= LEAST_SHARED * longer as f64
        };
        let near = sharers.chunk_by(|a, b| a == b).find(is_near).map_or(at, |same| same[0]);
        let original = *by_text.entry(sketch.whole).or_insert(near);
        originals.push(original);
        for term in sketch.phrases.iter().filter(|_| original == at) {
            let known = holders.entry(*term).or_default();
            known.extend((known.len() < MOST_HOLDERS).then_some(at));
        }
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
