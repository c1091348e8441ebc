//! Where one source answers another, a key point belongs to one side, and the other side's claims cannot make it.

use crate::sources::Sources;
use crate::sources::credits::Stretch;
use crate::sources::marks::{Shortlist, Verdict};
use learn::learners::inputs;

/// A point that answers a claim has that claim's words too, so a slight lean to the answering source is enough.
const LEAST_LEAN_TO_ANSWER: f32 = 0.4;
/// From this probability a sentence plainly restates a source's.
const PLAINLY_RESTATED: f32 = 0.5;

inputs! {
    /// All are 0 where the sources are not opposed.
    pub struct Standpoint {
        has_side,
        /// From -1 to 1, how much nearer the sentence is to the point's source than to another.
        lean,
        credits_side,
    }
}

/// The source whose claim a point is, given the point's own stretches.
pub fn side_of(point: &[Stretch], sources: &Sources) -> Option<usize> {
    let speakers = &sources.speakers;
    let lean = |source: usize| point.iter().map(|stretch| stretch.lean_to(source)).fold(0.0, f32::max);
    let answering = speakers.spoken.filter(|source| lean(*source) >= LEAST_LEAN_TO_ANSWER);
    let side = point.iter().rev().find_map(|stretch| stretch.credited).or(answering);
    side.or_else(|| point.iter().find_map(Stretch::nearest)).filter(|_| speakers.are_opposed)
}

/// What the comparison with the sources found in an essay. Both lists are empty without sources.
#[derive(Clone, Copy, Default)]
pub struct Traced<'a> {
    pub shortlists: &'a [Shortlist],
    pub stretches: &'a [Stretch],
}

impl<'a> Traced<'a> {
    /// The parts of a sentence that may speak for a side: not those that are given as another source's, or restate it.
    pub fn parts_for(self, side: usize, sentence: usize) -> impl Iterator<Item = &'a Stretch> {
        let list = &self.shortlists[sentence];
        let restates_another =
            list.source != side && list.probability() >= PLAINLY_RESTATED && matches!(list.verdict, Verdict::Faithful);
        Stretch::of_sentence(self.stretches, sentence).iter().filter(move |stretch| {
            let leans_away = stretch.lean_to(side) < 0.5;
            match stretch.credited {
                Some(source) if source == side => true,
                Some(_) => !stretch.is_named && !leans_away,
                None => !(restates_another && leans_away),
            }
        })
    }

    /// `None` if no part of the sentence may speak for the side.
    pub fn standpoint(self, side: Option<usize>, sentence: usize) -> Option<Standpoint> {
        let Some(side) = side else { return Some(Standpoint::default()) };
        let parts = || self.parts_for(side, sentence);
        let weightiest = parts().max_by(|a, b| a.pulls[side].total_cmp(&b.pulls[side]))?;
        Some(Standpoint {
            has_side: 1.0,
            lean: 2.0 * weightiest.lean_to(side) - 1.0,
            credits_side: f32::from(weightiest.credited == Some(side)),
        })
    }
}
