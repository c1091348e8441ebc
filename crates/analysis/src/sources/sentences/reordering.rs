//! Two words that both sentences have, in each other's places. The parse shows it for some, and their order for others.

use super::WordClass;
use super::pair::{Pair, SAME_THING, SAME_WORD, Side};
use super::slots::{Substitution, are_listed_together, best_place, fit, share_slot};
use learn::learners::inputs;

const SAME_SLOT: f32 = 0.8;
const LEAST_GAIN_BY_SWAPPING: f32 = 0.09;
/// Bounds the work on an endless sentence.
const MOST_TO_SWAP: usize = 12;
/// How many content words away from the word between them the two may stand.
const REACH: usize = 4;

inputs! {
    pub struct Swap {
        swap,
        swap_fit,
        swap_least_fit,
        /// The share of the two words that take the other's grammatical role, and whether both are names or numbers.
        swap_of_roles,
        swap_of_a_kind,
    }
}

inputs! {
    pub struct Reversal {
        reversal,
        /// 1 where the three words are neighbours in both sentences.
        reversal_tightness,
        reversal_around_verb,
        reversal_of_a_kind,
        /// A "by" in one sentence alone is most likely a passive, which turns the order and keeps the sense.
        reversal_with_by,
        reversal_with_than,
        reversal_keeps_a_role,
    }
}

/// Two things that fit each other's slots better than their own.
pub fn swap(pair: &Pair) -> Option<(Substitution, Swap)> {
    let is_shared_thing = |own: &usize| {
        pair.partners[*own].closeness >= SAME_WORD
            && matches!(pair.own.facts[*own].class, WordClass::Noun | WordClass::Name | WordClass::Number(_))
    };
    let placed = |own: usize| {
        let other = best_place(pair, own, SAME_WORD);
        Substitution { own, other, fit: fit(pair, own, other) }
    };
    let things = (0..pair.own.items.len()).filter(is_shared_thing).map(placed);
    let things: Vec<_> = things.filter(|thing| thing.fit < SAME_SLOT).take(MOST_TO_SWAP).collect();
    let takes_role = |taker: &Substitution, from: &Substitution| {
        f32::from(share_slot(pair, taker.own, from.other) && !share_slot(pair, taker.own, taker.other))
    };
    let mut best = LEAST_GAIN_BY_SWAPPING;
    let mut found = None;
    for (at, first) in things.iter().enumerate() {
        for second in things[at + 1..].iter().filter(|second| !are_listed_together(pair, first.own, second.own)) {
            let crossed = Substitution { other: second.other, fit: fit(pair, first.own, second.other), ..*first };
            let gains = [crossed.fit - first.fit, fit(pair, second.own, first.other) - second.fit];
            let roles = (takes_role(first, second) + takes_role(second, first)) / 2.0;
            let gain = (gains[0] + gains[1]) / 2.0;
            if gain + roles > best && gain > 0.0 {
                best = gain + roles;
                let is_of_a_kind =
                    are_of_a_kind(pair, first.own, second.own) && pair.own.facts[first.own].class != WordClass::Noun;
                let swap = Swap {
                    swap: 1.0,
                    swap_fit: gain,
                    swap_least_fit: gains[0].min(gains[1]),
                    swap_of_roles: roles,
                    swap_of_a_kind: f32::from(is_of_a_kind),
                };
                found = Some((crossed, swap));
            }
        }
    }
    found
}

/// Two words on either side of a third, which the other sentence has the other way round.
pub fn reversal(pair: &Pair) -> Option<(Substitution, Reversal)> {
    let order = in_order(&pair.own);
    let place = |own: usize| i32::from(pair.own.facts[own].place);
    let their_place = |own: usize| i32::from(pair.other.facts[pair.partners[own].item].place);
    let is_shared = |own: &usize, least: f32| {
        pair.partners[*own].closeness >= least
            && pair.own.facts[*own].class != WordClass::Other
            && comes_once(pair, *own)
    };
    let can_turn = |own: &&usize| is_shared(own, SAME_WORD) && pair.own.facts[**own].class != WordClass::Verb;
    let has = |word: &str| [&pair.own, &pair.other].map(|side| side.has_word(word));
    let is_comparison = has("than") == [true, true];
    let mut tightest = None::<(i32, [usize; 3])>;
    for (at, &pivot) in order.iter().enumerate().filter(|(_, pivot)| is_shared(pivot, SAME_THING)) {
        let mut before = order[..at].iter().rev().take(REACH).filter(can_turn);
        let mut after = order[at + 1..].iter().take(REACH).filter(can_turn);
        let first = before.find(|own| their_place(**own) > their_place(pivot));
        let last = after.find(|own| their_place(**own) < their_place(pivot));
        let (Some(&first), Some(&last)) = (first, last) else { continue };
        let width = place(last) - place(first) + their_place(first) - their_place(last);
        let is_list = pair.own.facts[first].is_listed && pair.own.facts[last].is_listed;
        // Two clauses may come in either order.
        let is_one_clause = [first, last].map(|own| pair.own.items[own].unit) == [pair.own.items[pivot].unit; 2];
        if !is_list && (is_one_clause || is_comparison) && tightest.is_none_or(|(narrowest, _)| width < narrowest) {
            tightest = Some((width, [first, pivot, last]));
        }
    }
    let (width, [first, pivot, last]) = tightest?;
    let keeps_role = |own: usize| share_slot(pair, own, pair.partners[own].item);
    let reversal = Reversal {
        reversal: 1.0,
        reversal_tightness: (4.0 / width.max(4) as f32).sqrt(),
        reversal_around_verb: f32::from(pair.own.facts[pivot].class == WordClass::Verb),
        reversal_of_a_kind: f32::from(are_of_a_kind(pair, first, last)),
        reversal_with_by: f32::from(matches!(has("by"), [true, false] | [false, true])),
        reversal_with_than: f32::from(is_comparison),
        reversal_keeps_a_role: f32::from(keeps_role(first) || keeps_role(last)),
    };
    let other = pair.partners[last].item;
    Some((Substitution { own: first, other, fit: fit(pair, first, other) }, reversal))
}

/// Of a word that the other sentence has twice, there is no telling which is meant.
fn comes_once(pair: &Pair, own: usize) -> bool {
    let concept = pair.other.items[pair.partners[own].item].concept();
    pair.other.items.iter().filter(|item| item.concept() == concept).count() == 1
}

/// Items are kept clause by clause.
fn in_order(side: &Side) -> Vec<usize> {
    let mut order: Vec<_> = (0..side.items.len()).collect();
    order.sort_by_key(|&item| side.facts[item].place);
    order
}

fn are_of_a_kind(pair: &Pair, first: usize, second: usize) -> bool {
    let class = |own: usize| std::mem::discriminant(&pair.own.facts[own].class);
    class(first) == class(second)
}
