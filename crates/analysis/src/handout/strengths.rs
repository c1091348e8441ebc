//! What was done well, each with the essay's own words to show it.

use std::ops::RangeInclusive;

use super::paper::{Paper, overlap};
use super::{Item, id_of};
use crate::key_points::PointStatus;
use crate::sources::{CopyKind, MarkKind};
use text::Span;

const MOST: usize = 4;
const MOST_POINTS: usize = 3;
const SURELY_MADE: f32 = 0.7;
const SURELY_PARAPHRASED: f32 = 0.8;
/// A sentence with a run this long from the source is not in the writer's own words.
const LEAST_BORROWED_WORDS: u32 = 5;
const QUOTABLE_WORDS: RangeInclusive<usize> = 8..=45;

/// What a writer does by opening a sentence with these words.
const MOVES: [(&str, &[&str], &str); 4] = [
    (
        "other-side",
        &[
            "some people may",
            "some people might",
            "some may",
            "some might",
            "others may",
            "others might",
            "others say",
            "one may argue",
            "one might argue",
            "some people say",
            "some people argue",
            "some would",
        ],
        "You think about what others might say.",
    ),
    (
        "example",
        &["for example", "for instance", "an example", "another example", "one example"],
        "You signal an example to back up your point.",
    ),
    (
        "reason",
        &[
            "one reason",
            "the first reason",
            "my first reason",
            "another reason",
            "the second reason",
            "my second reason",
            "first of all",
            "firstly",
            "secondly",
        ],
        "You signal your reasons, so a reader can follow them.",
    ),
    (
        "conclusion",
        &["in conclusion", "to conclude", "to sum up", "in summary", "all in all", "to summarize"],
        "You round off your essay with a conclusion.",
    ),
];

pub(super) fn find(paper: &Paper) -> Vec<Item> {
    let mut kept: Vec<Item> = points(paper);
    for item in paraphrase(paper).into_iter().chain(quotation(paper)).chain(moves(paper)) {
        let is_new = |other: &Item| other.essay.zip(item.essay).is_none_or(|(a, b)| !overlap(a, b));
        if kept.len() < MOST && kept.iter().all(is_new) {
            kept.push(item);
        }
    }
    kept
}

fn is_own_wording(paper: &Paper, sentence: Span) -> bool {
    !paper.copied().iter().any(|run| run.words >= LEAST_BORROWED_WORDS && overlap(run.essay, sentence))
}

fn points(paper: &Paper) -> Vec<Item> {
    let mut made = paper.points();
    made.retain(|point| point.found.status == PointStatus::Made && point.found.probability >= SURELY_MADE);
    let items = made.iter().filter_map(|point| {
        let detail = format!("You make a key point: “{}”", point.asked.text.trim());
        Some(Item::new(id_of("made", &point.asked.name), detail).quoting(paper, point.sentence?))
    });
    items.take(MOST_POINTS).collect()
}

/// The surest.
fn paraphrase(paper: &Paper) -> Option<Item> {
    let mut marks = paper.marks();
    marks.retain(|mark| {
        mark.kind == MarkKind::Paraphrase && mark.confidence >= SURELY_PARAPHRASED && is_own_wording(paper, mark.essay)
    });
    marks.into_iter().max_by(|a, b| a.confidence.total_cmp(&b.confidence)).map(|mark| paper.mark_item(mark))
}

fn quotation(paper: &Paper) -> Option<Item> {
    let is_quotation = |run: &&crate::sources::CopiedSpan| {
        run.kind == CopyKind::Quoted && QUOTABLE_WORDS.contains(&(run.words as usize))
    };
    let run = paper.copied().iter().find(is_quotation)?;
    let detail =
        format!("You use {} as evidence, and mark its words as a quotation.", paper.source_name(run.source.as_ref()?));
    Some(Item::new(format!("quotation-{}", run.essay.start), detail).quoting(paper, run.essay))
}

/// Of the sentences that make a move, the one with the fewest errors.
fn moves(paper: &Paper) -> Vec<Item> {
    let mut sentences: Vec<_> = paper.sentences().collect();
    let last_few = sentences.len().saturating_sub(sentences.len().div_ceil(3));
    let ending = sentences.get(last_few).map_or(0, |(span, _)| span.start);
    sentences.retain(|(span, words)| {
        QUOTABLE_WORDS.contains(&words.split_whitespace().count()) && is_own_wording(paper, *span)
    });
    let errors_in =
        |sentence: Span| paper.errors.iter().filter(|error| sentence.range().contains(&(error.start as usize))).count();
    let shown = |(name, openings, detail): (&str, &[&str], &str)| {
        let opens = |words: &str| {
            openings.iter().any(|opening| words[1..].strip_prefix(opening).is_some_and(|rest| rest.starts_with(' ')))
        };
        let making =
            sentences.iter().filter(|(span, words)| opens(words) && (name != "conclusion" || span.start >= ending));
        Some(Item::new(name, detail).quoting(paper, making.min_by_key(|(span, _)| errors_in(*span))?.0))
    };
    MOVES.into_iter().filter_map(shown).collect()
}
