//! For each of an essay's sentences, the few source sentences that it may draw on.

use std::ops::Range;

use super::dispute::{Dispute, Opposition, follows_another_source};
use super::extent::{marked_span, passages};
use super::{LEAST_FOR_CONTRADICTION, Use};
use crate::sources::evidence::MarkKind;
use crate::sources::sentences::{Candidate, Comparer, Conflict};
use text::Span;

const CANDIDATES: usize = 4;
/// A sentence is not looked at below this pull, or below this share of the strongest.
const LEAST_PULL: f32 = 0.8;
const LEAST_SHARE_OF_PULL: f32 = 0.45;
/// Below this probability two sentences have too little in common to contradict each other.
const LEAST_TO_CONFLICT: f32 = 0.2;

#[derive(Default)]
pub struct Shortlist {
    /// The likeliest first.
    pub candidates: Vec<Candidate>,
    /// What a mark would cover: in the essay, in one source, and elsewhere.
    pub span: Span,
    pub main: Range<usize>,
    pub also: Vec<usize>,
    /// With the source sentence that it is against.
    pub conflict: Option<(usize, Conflict)>,
    /// The passage of another source that the essay follows in that conflict.
    pub followed: Option<Range<usize>>,
}

pub fn shortlists(comparer: &mut Comparer, opposition: &Opposition) -> Vec<Shortlist> {
    let count = comparer.essay.len();
    let shortlist = |at: usize| {
        comparer.turn_to(at);
        Shortlist::new(comparer, opposition)
    };
    (0..count).map(shortlist).collect()
}

impl Shortlist {
    fn new(comparer: &Comparer, opposition: &Opposition) -> Self {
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
        let Some(best) = candidates.first() else { return Self::default() };
        let conflict = (best.probability >= LEAST_TO_CONFLICT).then(|| comparer.conflict(best)).flatten();
        let followed =
            conflict.filter(|conflict| conflict.probability >= LEAST_FOR_CONTRADICTION).and_then(|conflict| {
                follows_another_source(comparer, &Dispute { candidates: &candidates, conflict, opposition })
            });
        let (main, also) = passages(comparer, &candidates);
        let span = marked_span(comparer, main.clone().chain(also.iter().copied()));
        Self { conflict: conflict.map(|conflict| (best.sentence, conflict)), followed, span, main, also, candidates }
    }

    /// That the sentence draws on its best candidate.
    pub fn probability(&self) -> f32 {
        self.candidates.first().map_or(0.0, |best| best.probability)
    }

    /// The mark of a sentence that goes against a source, which outranks any other.
    pub(super) fn settled(&self, essay: Span) -> Option<Use> {
        let (against, conflict) =
            self.conflict.filter(|(_, conflict)| conflict.probability >= LEAST_FOR_CONTRADICTION)?;
        let confidence = conflict.probability;
        Some(match self.followed.clone() {
            Some(main) => {
                Use { kind: MarkKind::Paraphrase, confidence, essay, main, also: vec![against], differs: None }
            }
            None => Use {
                kind: MarkKind::Contradiction,
                confidence,
                essay,
                main: against..against + 1,
                also: Vec::new(),
                differs: Some(conflict),
            },
        })
    }
}
