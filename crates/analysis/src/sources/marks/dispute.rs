//! Going against one source is good use of another that disputes it, as when a lecture answers a reading.

use std::ops::Range;

use super::LEAST_FOR_CONTRADICTION;
use super::extent::MOST_NEIGHBOURS;
use crate::essay::{Passage, PromptSpec};
use crate::sources::sentences::{Candidate, Comparer, Conflict, Media, Prose};
use learn::Term;

/// From this probability, another source's sentence is plainly what the essay follows.
const PLAINLY_FOLLOWED: f32 = 0.6;
/// The pull from which another source takes up a claim that the essay rejects.
const LEAST_PULL: f32 = 1.0;
/// A sentence with less weight than this only announces its point, as in "now, what about the cost?".
const ANNOUNCEMENT: f32 = 10.0;

/// How a prompt's sources stand to each other.
pub struct Opposition {
    are_opposed: bool,
    /// What each source's name says that it is.
    media: Vec<Media>,
}

impl Opposition {
    pub fn new(spec: &PromptSpec, question: &Prose) -> Self {
        let medium = |source: &Passage| Media::named_by(source.name.to_lowercase().split(|c: char| !c.is_alphabetic()));
        Self {
            are_opposed: spec.contrast.is_some() || asks_about_a_dispute(question),
            media: spec.sources.iter().map(medium).collect(),
        }
    }

    /// Whether the sentence in hand, or else the one before it, names a source that may not be the disputed one.
    fn credits_another(&self, comparer: &Comparer, disputed: usize) -> bool {
        let at = comparer.sentence_in_hand();
        let lines = &comparer.essay.lines[at.saturating_sub(1)..=at];
        let cited = lines.iter().rev().map(|line| line.cites).find(|cited| cited.any());
        self.are_opposed && cited.is_some_and(|cited| cited != self.media[disputed])
    }
}

pub struct Dispute<'a> {
    /// The first is the sentence that the essay goes against.
    pub candidates: &'a [Candidate],
    pub conflict: Conflict,
    pub opposition: &'a Opposition,
}

/// Whether the question asks how one source answers another.
fn asks_about_a_dispute(question: &Prose) -> bool {
    const DISPUTING: [&str; 9] =
        ["doubt", "challenge", "contradict", "oppose", "refute", "dispute", "counter", "rebut", "disagree"];
    question.content.concepts.iter().any(|concept| DISPUTING.map(Term::of).contains(&concept.term))
}

/// The passage of another source that takes the essay's side.
pub fn follows_another_source(comparer: &Comparer, dispute: &Dispute) -> Option<Range<usize>> {
    let sources = &comparer.reference.prose;
    let disputed = sources.sentence(dispute.candidates[0].sentence).text;
    let is_elsewhere = |sentence: usize| sources.sentence(sentence).text != disputed;
    let agrees = |other: &Candidate| {
        comparer.conflict(other).is_none_or(|conflict| conflict.probability < LEAST_FOR_CONTRADICTION)
    };
    let mut likely = dispute.candidates.iter().filter(|other| other.probability >= PLAINLY_FOLLOWED);
    if let Some(followed) = likely.find(|other| is_elsewhere(other.sentence) && agrees(other)) {
        return Some(followed.sentence..followed.sentence + 1);
    }
    if !dispute.conflict.is_rebuttal && !dispute.opposition.credits_another(comparer, disputed) {
        return None;
    }
    let [Some((start, pull))] = comparer.strongest::<1>(is_elsewhere) else { return None };
    if pull < LEAST_PULL || !agrees(&comparer.measure(start, 0.0)) {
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
