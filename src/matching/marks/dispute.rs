//! Going against one source is good use of another that disputes it, as when a lecture answers a reading.

use std::ops::Range;

use super::extent::MOST_NEIGHBOURS;
use crate::compute::Term;
use crate::matching::sentences::{Candidate, Comparer, Conflict, Prose};

/// From this probability, another source's sentence is plainly what the essay follows.
const PLAINLY_FOLLOWED: f32 = 0.6;
/// The pull from which another source takes up the point: where the essay says that it rejects a claim, and where
/// only the prompt says that the sources disagree.
const LEAST_PULL_FOR_REBUTTAL: f32 = 1.0;
const LEAST_PULL_FOR_DENIAL: f32 = 3.0;
/// A sentence with less weight than this only announces its point, as in "now, what about the cost?".
const ANNOUNCEMENT: f32 = 10.0;

pub struct Dispute<'a> {
    /// The first is the sentence that the essay goes against.
    pub candidates: &'a [Candidate],
    pub conflict: Conflict,
    pub are_opposed: bool,
}

/// Whether the question asks how one source answers another.
pub fn asks_about_a_dispute(question: &Prose) -> bool {
    const DISPUTING: [&str; 9] =
        ["doubt", "challenge", "contradict", "oppose", "refute", "dispute", "counter", "rebut", "disagree"];
    question.content.concepts.iter().any(|concept| DISPUTING.map(Term::of).contains(&concept.term))
}

/// The passage of another source that takes the essay's side.
pub fn follows_another_source(comparer: &Comparer, dispute: &Dispute) -> Option<Range<usize>> {
    let sources = &comparer.reference.prose;
    let disputed = sources.sentence(dispute.candidates[0].sentence).text;
    let is_elsewhere = |sentence: usize| sources.sentence(sentence).text != disputed;
    let agrees = |other: &Candidate| comparer.conflict(other).is_none_or(|conflict| conflict.probability < 0.5);
    let mut likely = dispute.candidates.iter().filter(|other| other.probability >= PLAINLY_FOLLOWED);
    if let Some(followed) = likely.find(|other| is_elsewhere(other.sentence) && agrees(other)) {
        return Some(followed.sentence..followed.sentence + 1);
    }
    let is_attributed = dispute.are_opposed && comparer.voice().names_a_text > 0.0;
    let least_pull = match (dispute.conflict.is_rebuttal || is_attributed, dispute.are_opposed) {
        (true, _) => LEAST_PULL_FOR_REBUTTAL,
        (false, true) => LEAST_PULL_FOR_DENIAL,
        (false, false) => return None,
    };
    let [Some((start, pull))] = comparer.strongest::<1>(is_elsewhere) else { return None };
    if pull < least_pull || !agrees(&comparer.measure(start, 0.0)) {
        return None;
    }
    let mut passage = start..start + 1;
    let goes_on = |passage: &Range<usize>| {
        passage.len() < MOST_NEIGHBOURS
            && passage.end < sources.len()
            && comparer.reference.are_neighbours(passage.end - 1, passage.end)
    };
    while sources.lines[start].weight < ANNOUNCEMENT && goes_on(&passage) {
        passage.end += 1;
    }
    Some(passage)
}
