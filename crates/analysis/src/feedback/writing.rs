//! Advice on an essay's own sentences, and on what the scorer made of them.

use std::ops::Range;

use super::{AdviceCode, Fault, Scored};
use crate::score::{SetAside, SetAsideReason, TraitScore};
use crate::subject::Subject;
use text::{Shape, Signals, Span, Word};

const FEWEST_MISSPELLINGS: usize = 2;
/// The share of misspelled words at which they get in a reader's way.
const MANY_MISSPELLINGS: f64 = 0.08;
const LONGEST_SENTENCE: usize = 50;
/// How far below the essay's other traits a weak one lies, as a share of its scale.
const LEAST_TRAIT_GAP: f64 = 0.03;

pub(super) fn faults(subject: &Subject, scored: Option<&Scored>) -> Vec<Fault> {
    let mut faults = Vec::new();
    if subject.signals().english >= Signals::LEAST_ENGLISH {
        faults.extend(spelling(subject));
        faults.extend(long_sentence(subject));
    }
    if let Some(scored) = scored {
        faults.extend(set_aside(subject, scored));
        faults.extend(weak_trait(subject, scored));
    }
    faults
}

fn spelling(subject: &Subject) -> Option<Fault> {
    let syntax = subject.syntax();
    // A word with a capital may be a name.
    let is_slip = |word: &&Word| word.misspelled && subject.document.tokens[word.token as usize].shape == Shape::Lower;
    let slips = |words: Range<usize>| syntax.words[words].iter().filter(is_slip).count();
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

/// The longest passage that earned nothing. Copying has advice of its own.
fn set_aside(subject: &Subject, scored: &Scored) -> Option<Fault> {
    let passages = scored.contributions.iter().flat_map(|part| &part.passages);
    let advised = passages.filter_map(|passage| Some((passage, advice_on(passage)?)));
    let (passage, (code, detail)) = advised.max_by_key(|(passage, _)| passage.words)?;
    let share = f64::from(passage.words) / subject.signals().words.max(1) as f64;
    Some(Fault::new(0.3 + 3.0 * share, code, Some(Span { start: passage.start, end: passage.end }), detail))
}

fn advice_on(passage: &SetAside) -> Option<(AdviceCode, &'static str)> {
    Some(match passage.reason {
        SetAsideReason::Repeated => (AdviceCode::Repeated, "This repeats what you have already said. Take it out."),
        SetAsideReason::Question => {
            (AdviceCode::RestatesQuestion, "This repeats the question. Give your answer in its place.")
        }
        SetAsideReason::Copied | SetAsideReason::OffTask => return None,
    })
}

fn weak_trait(subject: &Subject, scored: &Scored) -> Option<Fault> {
    let scales = &subject.prompt?.rubric.traits;
    let place = |(name, score): (&String, &TraitScore)| {
        let [lowest, highest] = scales.get(name).copied().flatten().unwrap_or(scored.scale);
        (score.raw - lowest) / (highest - lowest)
    };
    let places: Vec<_> = scored.score.traits.iter().map(place).collect();
    let (name, lowest) = scored.score.traits.keys().zip(&places).min_by(|a, b| a.1.total_cmp(b.1))?;
    let gap = Some(learn::statistics::mean(&places) - lowest).filter(|gap| *gap >= LEAST_TRAIT_GAP)?;
    let detail = format!(
        "Of the things that your essay is marked on, “{name}” looks the weakest. Read it through once for that alone."
    );
    Some(Fault::new(0.25 + 4.0 * gap, AdviceCode::WeakTrait, None, detail))
}
