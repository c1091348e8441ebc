//! The words of an essay that the entailment model is shown for one point.

use std::ops::Range;

use text::{Shape, Syntax, Word};

use super::Point;
use super::sides::Traced;
use super::support::Support;
use crate::sources::sentences::Comparer;

const SENTENCES: usize = 2;
/// Of a longer sentence, the run with most of the point is shown. Two such runs and a point fit the model.
const MOST_WORDS: usize = 44;

/// The likeliest sentences, in the essay's order, without what belongs to another source.
pub fn premise(
    syntax: &Syntax,
    comparer: &mut Comparer,
    traced: Traced,
    point: &Point,
    supports: &[Support],
) -> String {
    let mut chosen: Vec<_> = supports.iter().take(SENTENCES).collect();
    chosen.sort_by_key(|support| support.sentence);
    let mut parts = Vec::new();
    for support in chosen {
        let run = best_run(comparer, support);
        let mut add = |words: &Range<usize>| {
            let words = words.start.max(run.start)..words.end.min(run.end);
            parts
                .extend((!words.is_empty()).then(|| with_amounts_of(point, syntax, comparer, support.sentence, words)));
        };
        match point.side {
            Some(side) => traced.parts_for(side, support.sentence).for_each(|stretch| add(&stretch.words)),
            None => add(&run),
        }
    }
    parts.join(" ")
}

fn best_run(comparer: &mut Comparer, support: &Support) -> Range<usize> {
    let all = comparer.essay.sentence(support.sentence).words.clone();
    if all.len() <= MOST_WORDS {
        return all;
    }
    comparer.turn_to(support.sentence);
    let pair = comparer.pair(support.theirs);
    let shared = |run: &Range<usize>| -> f32 {
        let items = (0..pair.own.items.len()).filter(|&item| run.contains(&pair.own.items[item].word()));
        items.map(|item| pair.own.facts[item].weight * pair.partners[item].closeness.powi(2)).sum()
    };
    let runs = (all.start..=all.end - MOST_WORDS).map(|start| start..start + MOST_WORDS);
    runs.max_by(|a, b| shared(a).total_cmp(&shared(b))).unwrap_or(all)
}

/// The model cannot convert or round, so an amount that agrees with the point's is worded as the point has it.
fn with_amounts_of(
    point: &Point,
    syntax: &Syntax,
    comparer: &Comparer,
    sentence: usize,
    words: Range<usize>,
) -> String {
    let mut parts = Vec::new();
    let mut start = words.start;
    for (_, given) in comparer.essay.amounts_of(sentence) {
        let same = point.amounts.iter().find(|(exact, _)| given.is_comparable_with(exact) && given.agrees_with(exact));
        if let Some((_, theirs)) = same.filter(|_| given.words.start >= start && given.words.end <= words.end) {
            parts.extend([wording(&syntax.words[start..given.words.start]), theirs.clone()]);
            start = given.words.end;
        }
    }
    parts.push(wording(&syntax.words[start..words.end]));
    parts.join(" ")
}

/// In plain typography and with its spelling corrected, but with its capitals and spaces.
pub fn wording(words: &[Word]) -> String {
    let mut text = String::new();
    let mut end = None;
    for word in words {
        text.extend(end.replace(word.span.end).filter(|end| *end < word.span.start).map(|_| ' '));
        let mut letters = word.form.as_str().chars();
        let capitals = match word.shape() {
            Shape::Upper => usize::MAX,
            Shape::Capitalised => 1,
            _ => 0,
        };
        text.extend(letters.by_ref().take(capitals).flat_map(char::to_uppercase));
        text.extend(letters);
    }
    text
}
