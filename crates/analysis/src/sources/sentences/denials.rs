//! A word that both sentences have, and one of them denies.

use super::conflict::{Conflict, Offer};
use super::pair::{Pair, SAME_THING, Side};
use super::polarity::{Denial, denying_words};
use super::slots::{
    Substitution, best_place, clause_fit, clause_match, head_of, is_head, is_only_supposed, left_over_in_clause,
};
use learn::learners::inputs;
use text::Span;

/// A denying word this many words before another may be meant for it, whatever the parse says.
const REACH: usize = 5;

inputs! {
    pub struct Denied {
        denial,
        denial_fit,
        denial_clause_match,
        denial_of_same_predicate,
        denial_of_noun,
        denial_by_essay,
        denial_is_hedged,
        denial_is_weak,
        denial_is_rebuttal,
        denial_clause_left_over,
        /// How well the word also stands where the two agree, as in "they vote not for him, but vote for her".
        denial_is_answered,
        /// The other sentence denies something else, which may be the same denial parsed otherwise.
        denial_on_both_sides,
        denial_nearby_on_other_side,
        /// The number of denying words in each sentence, wherever they stand.
        denials_by_essay,
        denials_by_reference,
        denials_are_even,
    }
}

/// The plainest denial that none of the `opposites` undoes.
pub fn find(pair: &Pair, opposites: &[Substitution]) -> (Option<Offer>, Denied) {
    let [by_essay, by_reference] = [&pair.own, &pair.other].map(|side| denying_words(side.words).min(2));
    let counted = Denied {
        denials_by_essay: by_essay as f32,
        denials_by_reference: by_reference as f32,
        denials_are_even: f32::from(by_essay == by_reference),
        ..Denied::default()
    };
    let denies = |side: &Side| (0..side.items.len()).any(|item| denial_of(side, item).is_some());
    let sides_that_deny = usize::from(denies(&pair.own)) + usize::from(denies(&pair.other));
    let plainest = (sides_that_deny > 0).then(|| plainest(pair, opposites)).flatten();
    let Some((plainness, words)) = plainest else { return (None, counted) };
    let Substitution { own, other, fit } = words;
    let ours = denial_of(&pair.own, own);
    let theirs = denial_of(&pair.other, other);
    let denial = ours.or(theirs).expect("one side denies it");
    let (undenied, item) = if ours.is_some() { (&pair.other, other) } else { (&pair.own, own) };
    let denied = Denied {
        denial: 1.0,
        denial_fit: fit,
        denial_clause_match: clause_match(pair, own, other),
        denial_of_same_predicate: same_predicate(pair, own, other),
        denial_of_noun: f32::from(is_of_noun(pair, own, other)),
        denial_by_essay: f32::from(ours.is_some()),
        denial_is_hedged: f32::from(is_only_supposed(pair, words)),
        denial_is_weak: f32::from(denial.is_weak),
        denial_is_rebuttal: f32::from(denial.is_rebuttal),
        denial_clause_left_over: left_over_in_clause(pair, own).sqrt(),
        denial_is_answered: answered(pair, own, other),
        denial_on_both_sides: f32::from(sides_that_deny == 2),
        denial_nearby_on_other_side: f32::from(follows_denying_word(undenied, item)),
        ..counted
    };
    let conflict = Conflict {
        essay: ours.map_or(before_predicate(&pair.own, own), |denial| denial.span),
        reference: theirs.map_or(before_predicate(&pair.other, other), |denial| denial.span),
        is_rebuttal: ours.is_some() && denial.is_rebuttal,
        probability: 0.0,
    };
    (Some(Offer { plainness, conflict, words: Some(words) }), denied)
}

fn plainest(pair: &Pair, opposites: &[Substitution]) -> Option<(f32, Substitution)> {
    let mut best = None;
    for (own, partner) in pair.partners.iter().enumerate().filter(|(_, partner)| partner.closeness >= SAME_THING) {
        let other = best_place(pair, own, partner.closeness);
        let unit = pair.own.items[own].unit;
        let is_undone = opposites.iter().any(|opposite| pair.own.items[opposite.own].unit == unit);
        let is_condition = pair.own.claim_of(own).is_condition != pair.other.claim_of(other).is_condition;
        if is_undone || is_condition || agree(pair, own, other) || is_only_parsed_otherwise(pair, own, other) {
            continue;
        }
        let fit = clause_fit(pair, own, other);
        let plainness = fit + same_predicate(pair, own, other) - answered(pair, own, other);
        if plainness > best.map_or(0.0, |(plainness, _)| plainness) {
            best = Some((plainness, Substitution { own, other, fit }));
        }
    }
    best
}

/// Whether both items are denied, or neither.
pub fn agree(pair: &Pair, own: usize, other: usize) -> bool {
    denial_of(&pair.own, own).is_some() == denial_of(&pair.other, other).is_some()
}

fn denial_of(side: &Side, item: usize) -> Option<Denial> {
    let of_word = side.facts[item].denial.map(|span| Denial { span, is_rebuttal: false, is_weak: false });
    side.claim_of(item).denial.xor(of_word)
}

/// Whether both have the same words around this one, and as many denying words.
fn is_only_parsed_otherwise(pair: &Pair, own: usize, other: usize) -> bool {
    let is_same = |offset: isize| pair.own.word_beside(own, offset) == pair.other.word_beside(other, offset);
    (-3..=1).all(is_same) && denying_words(pair.own.words) == denying_words(pair.other.words)
}

fn is_of_noun(pair: &Pair, own: usize, other: usize) -> bool {
    pair.own.facts[own].denial.or(pair.other.facts[other].denial).is_some()
}

fn same_predicate(pair: &Pair, own: usize, other: usize) -> f32 {
    let are_predicates = is_head(&pair.own, own) && is_head(&pair.other, other);
    if are_predicates || is_of_noun(pair, own, other) { pair.closeness(own, other) } else { 0.0 }
}

fn answered(pair: &Pair, own: usize, other: usize) -> f32 {
    let with_theirs = (0..pair.other.items.len()).map(|theirs| (own, theirs));
    let with_ours = (0..pair.own.items.len()).map(|ours| (ours, other));
    let twins = with_theirs.chain(with_ours).filter(|&(ours, theirs)| pair.closeness(ours, theirs) >= SAME_THING);
    let agreeing = twins.filter(|&(ours, theirs)| agree(pair, ours, theirs));
    agreeing.map(|(ours, theirs)| clause_match(pair, ours, theirs)).fold(0.0, f32::max)
}

fn follows_denying_word(side: &Side, item: usize) -> bool {
    let place = usize::from(side.facts[item].place);
    let around = side.words.get(place.saturating_sub(REACH)..side.words.len().min(place + 2));
    around.is_some_and(|words| denying_words(words) > 0)
}

fn before_predicate(side: &Side, item: usize) -> Span {
    let start = side.facts[head_of(side, item)].span.start;
    Span { start, end: start }
}
