//! Advice on an essay's own sentences, and on what the scorer made of them.

use super::{AdviceCode, Fault};
use crate::features::Subject;
use crate::language::Signals;

const FEWEST_MISSPELLINGS: usize = 2;
/// The share of misspelled words at which they get in a reader's way.
const MANY_MISSPELLINGS: f64 = 0.08;
const LONGEST_SENTENCE: usize = 50;

pub(super) fn faults(subject: &Subject) -> Vec<Fault> {
    let mut faults = Vec::new();
    if subject.signals().english >= Signals::LEAST_ENGLISH {
        faults.extend(spelling(subject));
        faults.extend(long_sentence(subject));
    }
    faults
}

fn spelling(subject: &Subject) -> Option<Fault> {
    let syntax = subject.syntax();
    let slips = |words: std::ops::Range<usize>| syntax.words[words].iter().filter(|word| word.misspelled).count();
    let total = Some(slips(0..syntax.words.len())).filter(|total| *total >= FEWEST_MISSPELLINGS)?;
    let worst = syntax.sentences.iter().rev().max_by_key(|sentence| slips((*sentence).clone()))?;
    let detail = match slips(worst.clone()) {
        here if here == total => format!("Check the spelling in this sentence: {total} words look misspelled."),
        1 => format!("Check your spelling: {total} words look misspelled. Start with the one in this sentence."),
        here => format!("Check your spelling: {total} words look misspelled. Start with the {here} in this sentence."),
    };
    let share = total as f64 / subject.signals().words.max(1) as f64;
    let weight = 0.2 + 0.6 * (share / MANY_MISSPELLINGS).min(1.0);
    Some(Fault::new(weight, AdviceCode::Spelling, Some(syntax.span(worst.clone())), detail))
}

fn long_sentence(subject: &Subject) -> Option<Fault> {
    let document = &subject.document;
    let segments = document.segments.iter().map(|segment| &document.tokens[segment.clone()]);
    let counted = segments.map(|tokens| (tokens.iter().filter(|token| token.kind.is_word()).count(), tokens));
    let (words, tokens) = counted.max_by_key(|(words, _)| *words).filter(|(words, _)| *words > LONGEST_SENTENCE)?;
    let span = tokens.first()?.span.through(tokens.last()?.span);
    let detail = "This runs on for a long time without a full stop. Split it, so that each sentence has one idea.";
    Some(Fault::new(0.25 * words as f64 / LONGEST_SENTENCE as f64, AdviceCode::LongSentence, Some(span), detail))
}
