//! For each of an essay's sentences, the few source sentences that it may draw on.

use std::ops::Range;

use super::extent::{marked_span, passages};
use super::misreport::Verdict;
use crate::sources::credits::{Speakers, Stretch};
use crate::sources::sentences::{Candidate, Comparer};
use text::Span;

const CANDIDATES: usize = 4;
/// A sentence is not looked at below this pull, or below this share of the strongest.
const LEAST_PULL: f32 = 0.8;
const LEAST_SHARE_OF_PULL: f32 = 0.45;

#[derive(Default)]
pub struct Shortlist {
    /// The likeliest first.
    pub candidates: Vec<Candidate>,
    /// What a mark would cover: in the essay, in one source, and elsewhere.
    pub span: Span,
    pub main: Range<usize>,
    pub also: Vec<usize>,
    /// That of the likeliest, and how the sentence reports it.
    pub source: usize,
    pub verdict: Verdict,
    /// One that the sources lack.
    pub has_new_name_or_amount: bool,
}

pub fn shortlists(comparer: &mut Comparer, speakers: &Speakers, stretches: &[Stretch]) -> Vec<Shortlist> {
    let count = comparer.essay.len();
    let shortlist = |at: usize| {
        comparer.turn_to(at);
        Shortlist::new(comparer, speakers, Stretch::of_sentence(stretches, at))
    };
    (0..count).map(shortlist).collect()
}

impl Shortlist {
    fn new(comparer: &Comparer, speakers: &Speakers, stretches: &[Stretch]) -> Self {
        let strongest = comparer.strongest::<CANDIDATES>(|_| true);
        let [first, second] = [0, 1].map(|rank| strongest[rank].map_or(0.0, |(_, pull)| pull));
        let mut candidates = Vec::new();
        for (rank, (sentence, pull)) in strongest.into_iter().flatten().enumerate() {
            if pull >= LEAST_PULL.max(LEAST_SHARE_OF_PULL * first) || comparer.is_identical(sentence) {
                candidates.push(comparer.judge(sentence, if rank == 0 { second } else { first }));
            }
        }
        candidates
            .sort_by(|a, b| b.probability.total_cmp(&a.probability).then(b.overlap.said.total_cmp(&a.overlap.said)));
        if candidates.is_empty() {
            return Self::default();
        }
        let (main, also) = passages(comparer, &candidates);
        let span = marked_span(comparer, main.clone().chain(also.iter().copied()));
        let source = comparer.reference.prose.sentence(candidates[0].sentence).text;
        Self {
            has_new_name_or_amount: comparer.has_new_name_or_amount(),
            source,
            verdict: Verdict::of_source(comparer, &candidates[0], speakers, stretches),
            span,
            main,
            also,
            candidates,
        }
    }

    /// That the sentence draws on its best candidate.
    pub fn probability(&self) -> f32 {
        self.candidates.first().map_or(0.0, |best| best.probability)
    }
}
