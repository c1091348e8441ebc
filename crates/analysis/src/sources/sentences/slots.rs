//! Whether a word stands in one sentence where another word stands in the other.

use std::ops::Range;

use super::pair::{Pair, SAME_THING, Side};
use super::share;
use crate::sources::content::Role;

/// An own item and one of the other's that stands in its place.
#[derive(Clone, Copy)]
pub struct Substitution {
    pub own: usize,
    pub other: usize,
    pub fit: f32,
}

/// From 0 to 1, how alike two items' surroundings are: the words on either side, the governor and the dependents.
pub fn fit(pair: &Pair, own: usize, other: usize) -> f32 {
    const NEXT_WORD: f32 = 0.2;
    const WORD_AFTER_NEXT: f32 = 0.1;
    const GOVERNOR: f32 = 0.15;
    const ROLE: f32 = 0.15;
    const DEPENDENT: f32 = 0.1;
    let same = |offset: isize| f32::from(pair.own.word_beside(own, offset) == pair.other.word_beside(other, offset));
    let share_governor = pair.share_governor(own, other);
    let share_role = share_governor && pair.own.items[own].role == pair.other.items[other].role;
    let hangs_from = |side: &Side, item: usize, governor: usize| side.items[item].governor == Some(governor as u16);
    let share_dependent = pair.partners.iter().enumerate().any(|(item, partner)| {
        partner.closeness >= SAME_THING
            && hangs_from(&pair.own, item, own)
            && hangs_from(&pair.other, partner.item, other)
    });
    NEXT_WORD * (same(-1) + same(1))
        + WORD_AFTER_NEXT * (same(-1) * same(-2) + same(1) * same(2))
        + GOVERNOR * f32::from(share_governor)
        + ROLE * f32::from(share_role)
        + DEPENDENT * f32::from(share_dependent)
}

/// Of the other's items that are this close, the one in the likest slot.
pub fn best_place(pair: &Pair, own: usize, closeness: f32) -> usize {
    let first = pair.partners[own].item;
    let equals = (first + 1..pair.other.items.len()).filter(|&other| pair.closeness(own, other) >= closeness);
    equals.fold(first, |best, next| if fit(pair, own, next) > fit(pair, own, best) { next } else { best })
}

pub fn share_slot(pair: &Pair, own: usize, other: usize) -> bool {
    let role = pair.own.items[own].role;
    role != Role::Other && role == pair.other.items[other].role && pair.share_governor(own, other)
}

/// The order of a list means nothing.
pub fn are_listed_together(pair: &Pair, first: usize, second: usize) -> bool {
    let [first, second] = [&pair.own.items[first], &pair.own.items[second]];
    first.governor == second.governor && first.role == second.role
}

/// The predicate of an item's clause, or the item itself where that is no content word.
pub fn head_of(side: &Side, item: usize) -> usize {
    let head = side.prose.content.units[side.items[item].unit as usize].head;
    head.map_or(item, |head| head - side.prose.sentence(side.sentence).items.start)
}

pub fn is_head(side: &Side, item: usize) -> bool {
    head_of(side, item) == item
}

pub fn clause_of(side: &Side, item: usize) -> Range<usize> {
    let first = side.prose.sentence(side.sentence).items.start;
    let items = &side.prose.content.units[side.items[item].unit as usize].items;
    items.start - first..items.end - first
}

/// The geometric mean of the shares of two items' clauses that the other sentence has.
pub fn clause_fit(pair: &Pair, own: usize, other: usize) -> f32 {
    let said = share_of_clause(&pair.own, own, |item| pair.partners[item].closeness);
    let conveyed = share_of_clause(&pair.other, other, |item| pair.partners_back[item].closeness);
    (said * conveyed).sqrt()
}

/// The geometric mean of the shares that two items' clauses have of each other.
pub fn clause_match(pair: &Pair, own: usize, other: usize) -> f32 {
    let ours = clause_of(&pair.own, own);
    let theirs = clause_of(&pair.other, other);
    let said = |own: usize| theirs.clone().map(|other| pair.closeness(own, other)).fold(0.0, f32::max);
    let conveyed = |other: usize| ours.clone().map(|own| pair.closeness(own, other)).fold(0.0, f32::max);
    (share_of_clause(&pair.own, own, said) * share_of_clause(&pair.other, other, conveyed)).sqrt()
}

fn share_of_clause(side: &Side, item: usize, closeness: impl Fn(usize) -> f32) -> f32 {
    let weight = clause_of(side, item).map(|member| side.facts[member].weight).sum();
    share(clause_of(side, item).map(|member| side.facts[member].weight * closeness(member)).sum(), weight)
}

/// Whether one of the two clauses only supposes what the other states.
pub fn is_only_supposed(pair: &Pair, words: Substitution) -> bool {
    pair.own.claim_of(words.own).is_hedged != pair.other.claim_of(words.other).is_hedged
}

pub fn left_over_in_clause(pair: &Pair, own: usize) -> f32 {
    clause_of(&pair.own, own).map(|item| pair.own.facts[item].weight * (1.0 - pair.partners[item].closeness)).sum()
}
