//! Gurevich and Deane's average maximum cosine between clause tuples.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::background::{Background, Feature, features};
use super::unit;
use learn::kernels::Cpu;
use learn::{Term, checkpoint};
use text::Syntax;

/// The sources' distinct tuples, indexed by feature.
pub struct TupleIndex {
    background: Arc<Background>,
    postings: HashMap<Term, Vec<(u32, f64)>>,
    /// Where each source's tuples end.
    ends: Vec<usize>,
}

impl TupleIndex {
    pub fn new(sources: &[Syntax], background: &Arc<Background>) -> Self {
        let mut index = Self { background: background.clone(), postings: HashMap::default(), ends: Vec::new() };
        let mut tuples = 0;
        for syntax in sources {
            let mut seen = HashSet::default();
            each_unit_vector(syntax, background, |vector| {
                if seen.insert(vector.iter().map(|feature| feature.0).collect::<Term>()) {
                    vector
                        .iter()
                        .for_each(|&(term, weight)| index.postings.entry(term).or_default().push((tuples, weight)));
                    tuples += 1;
                }
            });
            index.ends.push(tuples as usize);
        }
        index
    }

    /// The essay's AMC against each source, then against all of them.
    pub fn average_maximum_cosines(&self, essay: &Syntax) -> Vec<Option<f64>> {
        let starts = std::iter::once(0).chain(self.ends.iter().copied());
        let mut ranges: Vec<_> = starts.zip(&self.ends).map(|(start, &end)| start..end).collect();
        let mut cosines = vec![0.0; self.ends.last().copied().unwrap_or(0)];
        ranges.push(0..cosines.len());
        let mut sums = vec![0.0; ranges.len()];
        let cpu = Cpu::detect();
        each_unit_vector(essay, &self.background, |vector| {
            for (term, weight) in vector {
                for &(tuple, theirs) in self.postings.get(term).into_iter().flatten() {
                    cosines[tuple as usize] += weight * theirs;
                }
            }
            let mut greatest = 0.0;
            for (sum, range) in sums.iter_mut().zip(&ranges[..self.ends.len()]) {
                let cosine = cpu.vectorised(
                    #[inline(always)]
                    || take_maximum(&mut cosines[range.clone()]),
                );
                *sum += cosine;
                greatest = cosine.max(greatest);
            }
            sums[self.ends.len()] += greatest;
        });
        let defined = |range: &std::ops::Range<usize>| !range.is_empty() && !essay.clauses.is_empty();
        sums.iter()
            .zip(&ranges)
            .map(|(sum, range)| defined(range).then(|| unit(sum / essay.clauses.len() as f64)))
            .collect()
    }
}

/// Leaves zeros behind.
#[inline(always)]
fn take_maximum(cosines: &mut [f64]) -> f64 {
    // Floats that are not negative sort as their bits do, and an integer maximum vectorises.
    f64::from_bits(cosines.iter_mut().fold(0, |most, cosine| (std::mem::take(cosine).to_bits() as i64).max(most)) as u64)
}

/// Gives `read` the tf-idf vector of each clause, at length 1.
fn each_unit_vector(syntax: &Syntax, background: &Background, mut read: impl FnMut(&[(Term, f64)])) {
    let mut terms = Vec::with_capacity(7 * syntax.clauses.len());
    let mut ends = Vec::with_capacity(syntax.clauses.len());
    for clause in &syntax.clauses {
        features(syntax, clause).map(Feature::term).for_each(|term| {
            background.prefetch(term);
            terms.push(term);
        });
        ends.push(terms.len());
    }
    let mut vector = Vec::<(Term, f64)>::new();
    let mut start = 0;
    for end in ends {
        checkpoint();
        vector.clear();
        for &term in &terms[std::mem::replace(&mut start, end)..end] {
            match vector.iter_mut().find(|known| known.0 == term) {
                Some(known) => known.1 += background.idf(term),
                None => vector.push((term, background.idf(term))),
            }
        }
        let norm = vector.iter().map(|(_, weight)| weight * weight).sum::<f64>().sqrt();
        vector.iter_mut().for_each(|(_, weight)| *weight /= norm);
        read(&vector);
    }
}
