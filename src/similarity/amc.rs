//! Gurevich and Deane's average maximum cosine between clause tuples.

use foldhash::{HashMap, HashSet};

use super::background::{Feature, features};
use super::unit;
use crate::lexicon::Term;
use crate::syntax::{Clause, Syntax};

/// The sources' distinct tuples, indexed by feature.
#[derive(Default)]
pub struct TupleIndex {
    postings: HashMap<Term, Vec<(u32, f64)>>,
    /// Where each source's tuples end.
    ends: Vec<usize>,
}

impl TupleIndex {
    pub fn new(sources: &[Syntax]) -> Self {
        let mut index = Self::default();
        let (mut tuples, mut vector) = (0, Vec::new());
        for syntax in sources {
            let mut seen = HashSet::default();
            for clause in &syntax.clauses {
                unit_vector(syntax, clause, &mut vector);
                if seen.insert(vector.iter().map(|feature| feature.0).collect::<Term>()) {
                    vector
                        .iter()
                        .for_each(|&(term, weight)| index.postings.entry(term).or_default().push((tuples, weight)));
                    tuples += 1;
                }
            }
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
        let (mut sums, mut vector) = (vec![0.0; ranges.len()], Vec::new());
        for clause in &essay.clauses {
            unit_vector(essay, clause, &mut vector);
            for (term, weight) in &vector {
                for &(tuple, theirs) in self.postings.get(term).into_iter().flatten() {
                    cosines[tuple as usize] += weight * theirs;
                }
            }
            for (sum, range) in sums.iter_mut().zip(&ranges) {
                // Floats that are not negative sort as their bits do, and an integer maximum vectorises.
                *sum += f64::from_bits(
                    cosines[range.clone()].iter().map(|cosine: &f64| cosine.to_bits()).max().unwrap_or(0),
                );
            }
            cosines.fill(0.0);
        }
        let defined = |range: &std::ops::Range<usize>| !range.is_empty() && !essay.clauses.is_empty();
        sums.iter()
            .zip(&ranges)
            .map(|(sum, range)| defined(range).then(|| unit(sum / essay.clauses.len() as f64)))
            .collect()
    }
}

fn unit_vector(syntax: &Syntax, clause: &Clause, vector: &mut Vec<(Term, f64)>) {
    vector.clear();
    for feature in features(syntax, clause) {
        let term = feature.term();
        match vector.iter_mut().find(|known| known.0 == term) {
            Some(known) => known.1 += Feature::idf(term),
            None => vector.push((term, Feature::idf(term))),
        }
    }
    let norm = vector.iter().map(|(_, weight)| weight * weight).sum::<f64>().sqrt();
    vector.iter_mut().for_each(|(_, weight)| *weight /= norm);
}
