//! The few things to do next.

use super::paper::Paper;
use super::{Item, id_of};
use crate::feedback::{Advice, AdviceCode};
use crate::key_points::PointStatus;
use crate::sources::{CopiedSpan, CopyKind, MarkKind};
use text::Span;

const MOST: usize = 4;
const MOST_POINTS: usize = 2;
const SURELY_MISSED: f32 = 0.15;
const SURELY_CONTRADICTED: f32 = 0.85;
/// A shorter run may be a set phrase.
const FEWEST_COPIED_WORDS: u32 = 10;
const LONGEST_SENTENCE_WORDS: usize = 55;
const LONGEST_SINGLE_PARAGRAPH_WORDS: usize = 250;
const FEWEST_FOR_HABIT: usize = 3;

pub(super) fn find(paper: &Paper) -> Vec<Item> {
    let steps = copying(paper).into_iter().chain(points(paper)).chain(misreport(paper)).chain(repetition(paper));
    steps.chain(one_block(paper)).chain(long_sentence(paper)).chain(habit(paper)).take(MOST).collect()
}

pub(super) fn longest_copied<'a>(paper: &'a Paper) -> Option<&'a CopiedSpan> {
    let runs = paper.copied().iter().filter(|run| run.kind == CopyKind::Copied && run.words >= FEWEST_COPIED_WORDS);
    runs.max_by_key(|run| run.words)
}

fn copying(paper: &Paper) -> Option<Item> {
    let run = longest_copied(paper)?;
    let detail = format!(
        "These {} words come straight from {}. Say the idea in your own words, or put the part that you need in quotation marks and explain it.",
        run.words,
        paper.source_name(run.source.as_ref()?)
    );
    Some(Item::new(format!("copied-{}", run.essay.start), detail).quoting(paper, run.essay))
}

fn points(paper: &Paper) -> Vec<Item> {
    let mut points = paper.points();
    points.sort_by_key(|point| point.found.status != PointStatus::Contradicted);
    let steps = points.iter().filter_map(|point| {
        let text = point.asked.text.trim();
        match point.found.status {
            PointStatus::Contradicted if paper.is_current() => {
                point.item(paper, "contradicted", "This goes against a key point")
            }
            PointStatus::Missed if point.found.probability <= SURELY_MISSED => Some(Item::new(
                id_of("missed", &point.asked.name),
                format!("Explain this key point in your own words: “{text}”"),
            )),
            _ => None,
        }
    });
    steps.take(MOST_POINTS).collect()
}

fn misreport(paper: &Paper) -> Option<Item> {
    let sure = paper
        .marks()
        .into_iter()
        .find(|mark| mark.kind == MarkKind::Contradiction && mark.confidence >= SURELY_CONTRADICTED);
    sure.map(|mark| paper.mark_item(mark))
}

fn repetition(paper: &Paper) -> Option<Item> {
    let advice = paper.result.evidence.as_ref().filter(|_| paper.result.text.is_some())?.advice();
    let Advice { detail, essay, .. } = advice.into_iter().find(|advice| advice.code == AdviceCode::Repeated)?;
    Some(Item::new(format!("repeated-{}", essay?.start), detail).quoting(paper, essay?))
}

fn one_block(paper: &Paper) -> Option<Item> {
    let tokens = &paper.document.tokens;
    let whole: Span = tokens.first()?.span.through(tokens.last()?.span);
    let is_one_block = paper.result.findings.words > LONGEST_SINGLE_PARAGRAPH_WORDS
        && !paper.letters(whole).any(|letter| letter == '\n');
    is_one_block
        .then(|| Item::new("paragraphs", "Your essay is one long block. Start a new paragraph for each main idea."))
}

fn long_sentence(paper: &Paper) -> Option<Item> {
    let counted = paper.sentences().map(|(span, words)| (words.split_whitespace().count(), span));
    let is_prose = |span: Span| !paper.letters(span).any(|letter| ['"', '“', '\n'].contains(&letter));
    let (words, span) = counted
        .filter(|(words, span)| *words > LONGEST_SENTENCE_WORDS && is_prose(*span))
        .max_by_key(|(words, _)| *words)?;
    let detail =
        format!("This runs for {words} words without a full stop. Split it, so that each sentence has one idea.");
    Some(Item::new(format!("long-{}", span.start), detail).quoting(paper, span))
}

/// The commonest kind of error.
fn habit(paper: &Paper) -> Option<Item> {
    let group =
        super::language::by_kind(paper).into_iter().next().filter(|group| group.errors() >= FEWEST_FOR_HABIT)?;
    let detail = format!(
        "Read your essay through once for one thing alone: {}. Start with the corrections on this page.",
        group.title.to_lowercase()
    );
    Some(Item::new(id_of("habit", group.title), detail))
}
