//! What was done well, each with the essay's own words to show it.

use std::ops::RangeInclusive;

use super::Item;
use super::paper::{Paper, overlap};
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

/// What a writer does by opening a sentence with one of some phrases, in some part of the essay.
struct Move {
    id: &'static str,
    /// With commas between.
    openings: &'static str,
    /// In shares of the essay's length.
    within: RangeInclusive<f32>,
    detail: &'static str,
}

const MOVES: [Move; 5] = [
    Move {
        id: "other-side",
        openings: "some people may,some people might,some may,some might,others may,others might,others say,one may argue,\
            one might argue,some people say,some people argue,some would",
        within: 0.0..=1.0,
        detail: "You think about what others might say.",
    },
    Move {
        id: "example",
        openings: "for example,for instance,an example,another example,one example",
        within: 0.0..=1.0,
        detail: "You signal an example to back up your point.",
    },
    Move {
        id: "position",
        openings: "i think,i believe,i agree,i disagree,i strongly believe,in my opinion,in my personal opinion,in my view,personally i",
        within: 0.0..=0.2,
        detail: "You say early on where you stand.",
    },
    Move {
        id: "reason",
        openings: "one reason,the first reason,my first reason,another reason,the second reason,my second reason,first of all,\
            firstly,secondly,lastly",
        within: 0.0..=1.0,
        detail: "You signal your reasons, so a reader can follow them.",
    },
    Move {
        id: "conclusion",
        openings: "in conclusion,to conclude,to sum up,in summary,all in all,to summarize,to summarise",
        within: 0.6..=1.0,
        detail: "You round off your essay with a conclusion.",
    },
];

pub(super) fn find(paper: &Paper) -> Vec<Item> {
    let mut kept: Vec<Item> = points(paper);
    for item in paraphrase(paper).into_iter().chain(quotation(paper)).chain(moves(paper)) {
        let is_new = |other: &Item| other.essay.zip(item.essay).is_none_or(|(a, b)| !overlap(a, b));
        if kept.len() < MOST && kept.iter().all(is_new) {
            kept.push(item);
        }
    }
    if kept.is_empty() {
        kept.extend(paragraphs(paper));
    }
    kept
}

fn is_own_wording(paper: &Paper, sentence: Span) -> bool {
    !paper.copied().iter().any(|run| run.words >= LEAST_BORROWED_WORDS && overlap(run.essay, sentence))
}

fn points(paper: &Paper) -> Vec<Item> {
    let mut made = paper.points();
    made.retain(|point| point.found.status == PointStatus::Made && point.found.probability >= SURELY_MADE);
    made.iter().filter_map(|point| point.item(paper, "made", "You make a key point")).take(MOST_POINTS).collect()
}

/// The surest of those that are a whole thought, and that reword more than a little.
fn paraphrase(paper: &Paper) -> Option<Item> {
    let mut marks = paper.marks();
    marks.retain(|mark| {
        mark.kind == MarkKind::Paraphrase && mark.confidence >= SURELY_PARAPHRASED && is_own_wording(paper, mark.essay)
    });
    marks.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    let is_reworded = |item: &Item| {
        let [own, theirs] =
            [&item.quote, &item.source_quote].map(|text| text.as_deref().unwrap_or_default().to_lowercase());
        let [words, source_words] = [&own, &theirs].map(|text| {
            text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>()
        });
        let shared = words.iter().filter(|word| source_words.contains(word)).count();
        QUOTABLE_WORDS.contains(&words.len()) && 2 * shared <= words.len() && !own.contains(['"', '“', '”'])
    };
    marks.into_iter().map(|mark| paper.mark_item(mark)).find(is_reworded)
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
    let length = sentences.last().map_or(1, |(span, _)| span.end) as f32;
    sentences.retain(|(span, words)| {
        QUOTABLE_WORDS.contains(&words.split_whitespace().count()) && is_own_wording(paper, *span)
    });
    let errors_in =
        |sentence: Span| paper.errors.iter().filter(|error| sentence.range().contains(&(error.start as usize))).count();
    let shown = |Move { id, openings, within, detail }| {
        let opens = |words: &str| {
            openings
                .split(',')
                .any(|opening| words[1..].strip_prefix(opening).is_some_and(|rest| rest.starts_with(' ')))
        };
        let making =
            sentences.iter().filter(|(span, words)| opens(words) && within.contains(&(span.start as f32 / length)));
        Some(Item::new(id, detail).quoting(paper, making.min_by_key(|(span, _)| errors_in(*span))?.0))
    };
    MOVES.into_iter().filter_map(shown).collect()
}

/// For an essay of which nothing else can be said for sure.
fn paragraphs(paper: &Paper) -> Option<Item> {
    const FEWEST: usize = 3;
    const FEWEST_WORDS: usize = 30;
    let text: String = paper.letters(Span { start: 0, end: u32::MAX }).collect();
    let is_paragraph = |line: &&str| line.split_whitespace().count() >= FEWEST_WORDS;
    let has_enough = text.lines().filter(is_paragraph).count() >= FEWEST;
    has_enough.then(|| Item::new("has-paragraphs", "You divide your essay into paragraphs, which helps your reader."))
}
