//! The same claim, for another reason than the one that the reference gives.

use std::ops::Range;

use super::pair::{Pair, Partner, Side};
use super::share;
use learn::learners::inputs;
use text::{Relation, Span, Syntax, Word};

/// The shares of its claim that a sentence must have in common, and of its reason that it may.
const LEAST_OF_CLAIM: f32 = 0.5;
const MOST_OF_REASON: f32 = 0.45;

inputs! {
    /// The shares that the other sentence has: of the essay's claim and reason, and of the reference's.
    pub struct Reasons {
        reason_differs,
        claim_said,
        reason_said,
        claim_conveyed,
        reason_conveyed,
        /// The share of the essay's reason that the reference has nowhere.
        reason_is_unknown,
    }
}

/// The heads of the clauses and phrases that give a cause or a purpose.
pub fn reason_clauses(syntax: &Syntax, sentence: Range<usize>) -> Vec<usize> {
    let introduces_one = |word: &&Word| match word.relation {
        Relation::Mark | Relation::Case => match word.lemma.as_str() {
            "because" | "due" | "thanks" | "lest" => true,
            "since" | "so" | "to" => syntax.words[word.head].relation == Relation::Advcl,
            _ => false,
        },
        _ => false,
    };
    syntax.words[sentence].iter().filter(introduces_one).map(|word| word.head).collect()
}

pub fn is_within(syntax: &Syntax, at: usize, heads: &[usize]) -> bool {
    let above = |word: &usize| Some(syntax.words[*word].head).filter(|head| head != word);
    !heads.is_empty() && std::iter::successors(Some(at), above).any(|word| heads.contains(&word))
}

/// The essay's reason and the reference's.
pub fn find(pair: &Pair) -> Option<([Span; 2], Reasons)> {
    let spans = [reason_of(&pair.own)?, reason_of(&pair.other)?];
    let [claim_said, reason_said] = matched_shares(&pair.own, &pair.partners);
    if claim_said < LEAST_OF_CLAIM || reason_said > MOST_OF_REASON {
        return None;
    }
    let [claim_conveyed, reason_conveyed] = matched_shares(&pair.other, &pair.partners_back);
    let reason_is_unknown = weighted_mean(&pair.own, true, |own| f32::from(!pair.is_known(own)));
    let reasons =
        Reasons { reason_differs: 1.0, claim_said, reason_said, claim_conveyed, reason_conveyed, reason_is_unknown };
    Some((spans, reasons))
}

fn reason_of(side: &Side) -> Option<Span> {
    side.facts.iter().filter(|fact| fact.is_reason).map(|fact| fact.span).reduce(Span::through)
}

/// Of the claim, and of the reason.
fn matched_shares(side: &Side, partners: &[Partner]) -> [f32; 2] {
    [false, true].map(|is_reason| weighted_mean(side, is_reason, |item| partners[item].closeness))
}

fn weighted_mean(side: &Side, is_reason: bool, value: impl Fn(usize) -> f32) -> f32 {
    let facts = || side.facts.iter().enumerate().filter(|(_, fact)| fact.is_reason == is_reason);
    share(facts().map(|(item, fact)| fact.weight * value(item)).sum(), facts().map(|(_, fact)| fact.weight).sum())
}
