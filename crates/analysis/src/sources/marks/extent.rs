//! How far a mark reaches, in the sources and in the essay.

use std::ops::Range;

use crate::sources::sentences::{Candidate, Comparer, SAME_THING};
use text::Span;

pub const MOST_NEIGHBOURS: usize = 4;
/// A further source sentence joins a mark from this probability, if it is beside the best, and from that if it is not.
const LEAST_BESIDE: f32 = 0.25;
const LEAST_ELSEWHERE: f32 = 0.5;
/// In a sentence of more words than this, only the clauses that draw on the source are marked.
const LONG_SENTENCE: usize = 35;
const LEAST_SHARE_OF_CLAUSE: f32 = 0.3;

/// The best sentence with its likely neighbours, and the likely sentences elsewhere.
pub fn passages(comparer: &Comparer, candidates: &[Candidate]) -> (Range<usize>, Vec<usize>) {
    let mut main = candidates[0].sentence..candidates[0].sentence + 1;
    let is_likely = |sentence: usize| {
        candidates.iter().any(|other| other.sentence == sentence && other.probability >= LEAST_BESIDE)
    };
    while main.len() < MOST_NEIGHBOURS {
        if is_likely(main.end) && comparer.reference.are_neighbours(main.end - 1, main.end) {
            main.end += 1;
        } else if main.start > 0
            && is_likely(main.start - 1)
            && comparer.reference.are_neighbours(main.start - 1, main.start)
        {
            main.start -= 1;
        } else {
            break;
        }
    }
    let elsewhere =
        candidates.iter().filter(|other| other.probability >= LEAST_ELSEWHERE && !main.contains(&other.sentence));
    let also = elsewhere.map(|other| other.sentence).collect();
    (main, also)
}

/// The whole sentence or, of a long one, from its first to its last clause that draws on these source sentences.
pub fn marked_span(comparer: &Comparer, sources: impl Iterator<Item = usize>) -> Span {
    let essay = comparer.essay;
    let at = comparer.sentence_in_hand();
    let sentence = essay.sentence(at);
    if essay.words_of(at).len() <= LONG_SENTENCE {
        return sentence.span;
    }
    let mut is_matched = vec![false; sentence.items.len()];
    for source in sources {
        let partners = comparer.pair(source).partners;
        is_matched
            .iter_mut()
            .zip(partners)
            .for_each(|(is_matched, partner)| *is_matched |= partner.closeness >= SAME_THING);
    }
    let weight = |item: usize| essay.facts[item].weight;
    let units = &essay.content.units[sentence.units.clone()];
    let drawing = units.iter().filter(|unit| {
        let matched: f32 = unit.items.clone().filter(|item| is_matched[item - sentence.items.start]).map(weight).sum();
        matched >= LEAST_SHARE_OF_CLAUSE * unit.items.clone().map(weight).sum::<f32>()
    });
    let Some(part) = drawing.map(|unit| unit.span).reduce(Span::through) else { return sentence.span };
    let is_left_out = |span: Span| span.start < part.start || span.end > part.end;
    if units.iter().any(|unit| is_left_out(unit.span)) { part } else { sentence.span }
}
