//! The words by which one sentence may contradict another: a denial, an opposite, a number, a name, swapped roles.
//! This finds them and measures how alike their surroundings are; a judge decides whether they matter.

use super::numbers::agrees;
use super::pair::{Pair, SAME_THING, SAME_WORD, Side};
use super::polarity::{Denial, denying_words};
use super::reordering::{self, Reversal, Swap};
use super::slots::{Substitution, best_place, clause_fit, fit, head_of, is_head, left_over_in_clause};
use super::{Overlap, Voice, WordClass, share};
use crate::language::Span;
use crate::learn::inputs;

/// Two words with less of their surroundings in common than this do not fill the same slot.
const LOOSE_SLOT: f32 = 0.15;
const FIRM_SLOT: f32 = 0.3;

pub type ConflictInputs = ((Differences, Swap, Reversal), Overlap, Voice);

#[derive(Clone, Copy)]
pub struct Conflict {
    /// The words that differ. Where one side only lacks a word, its span is empty.
    pub essay: Span,
    pub reference: Span,
    pub is_rebuttal: bool,
    pub probability: f32,
}

inputs! {
    /// For each kind of difference, 1 if there is one, and how alike the words around it are.
    pub struct Differences {
        denial,
        denial_fit,
        denial_of_same_predicate,
        denial_by_essay,
        denial_is_hedged,
        /// The other sentence denies something else, which may be the same denial parsed otherwise.
        denial_on_both_sides,
        denial_clause_left_over,
        /// A denial and an opposite that undo each other, as in "not small" for "large".
        cancelled,
        opposite,
        opposite_fit,
        opposite_is_hedged,
        opposites_twice,
        number,
        number_fit,
        number_is_known,
        number_ratio,
        name,
        name_fit,
        name_is_known,
        replacement,
        replacement_fit,
        replacement_closeness,
        replacement_weight,
        replacement_is_known,
        replacement_of_noun,
        replacement_of_verb,
        /// Of the plainest difference: a word in a list may only add to the other's, and a misspelled one be the same.
        is_listed,
        is_listed_with_theirs,
        is_misspelled,
        /// The number of denying words in each sentence, wherever they stand.
        denials_by_essay,
        denials_by_reference,
        denials_are_even,
    }
}

pub fn find(pair: &Pair) -> Option<(Conflict, (Differences, Swap, Reversal))> {
    let mut search = Search {
        pair,
        found: Differences::default(),
        swap: Swap::default(),
        reversal: Reversal::default(),
        best: None,
    };
    let opposites = search.opposites();
    search.denials(&opposites);
    search.numbers();
    search.names();
    search.reorderings();
    search.replacements();
    let (_, conflict) = search.best?;
    let [ours, theirs] = [&pair.own, &pair.other].map(|side| denying_words(side.words).min(2));
    search.found.denials_by_essay = ours as f32;
    search.found.denials_by_reference = theirs as f32;
    search.found.denials_are_even = f32::from(ours == theirs);
    Some((conflict, (search.found, search.swap, search.reversal)))
}

struct Search<'a> {
    pair: &'a Pair<'a>,
    found: Differences,
    swap: Swap,
    reversal: Reversal,
    /// The difference to show, with how plain it is.
    best: Option<(f32, Conflict)>,
}

impl Search<'_> {
    /// Whether this is the plainest difference so far.
    fn offer(&mut self, plainness: f32, essay: Span, reference: Span, is_rebuttal: bool) -> bool {
        let is_plainest = self.best.is_none_or(|(best, _)| plainness > best);
        if is_plainest {
            self.best = Some((plainness, Conflict { essay, reference, is_rebuttal, probability: 0.0 }));
            self.found = Differences { is_listed: 0.0, is_listed_with_theirs: 0.0, is_misspelled: 0.0, ..self.found };
        }
        is_plainest
    }

    fn offer_words(&mut self, plainness: f32, Substitution { own, other, .. }: Substitution) {
        let pair = self.pair;
        let [ours, theirs] = [&pair.own.facts[own], &pair.other.facts[other]];
        if self.offer(plainness, ours.span, theirs.span, false) {
            let twin = pair.partners_back[other];
            self.found.is_listed = f32::from(ours.is_listed);
            self.found.is_listed_with_theirs =
                twin.closeness * f32::from(ours.is_listed && pair.own.facts[twin.item].is_listed);
            self.found.is_misspelled = f32::from(ours.is_misspelled || may_be_misspelled(pair, own, other));
        }
    }

    /// The opposites that fill the same slot, whether or not a denial undoes them.
    fn opposites(&mut self) -> Vec<Substitution> {
        let pair = self.pair;
        let mut opposed = Vec::new();
        for (own, item) in pair.own.items.iter().enumerate() {
            let entry = pair.own.prose.content.concepts[item.concept()].entry;
            for &(concept, sureness) in pair.reference.opposites.of(entry) {
                let places =
                    (0..pair.other.items.len()).filter(|&other| pair.other.items[other].concept() == concept as usize);
                for found in places.map(|other| Substitution { own, other, fit: fit(pair, own, other) }) {
                    if !is_answered(pair, found) {
                        opposed.push(found);
                        self.note_opposite(found, sureness);
                    }
                }
            }
        }
        opposed
    }

    fn note_opposite(&mut self, found: Substitution, sureness: f32) {
        let pair = self.pair;
        if denial_of(&pair.own, found.own).is_some() != denial_of(&pair.other, found.other).is_some() {
            self.found.cancelled = self.found.cancelled.max(sureness);
            return;
        }
        self.found.opposites_twice = f32::from(self.found.opposite > 0.0);
        if sureness + found.fit > self.found.opposite + self.found.opposite_fit {
            self.found.opposite = sureness;
            self.found.opposite_fit = found.fit;
            self.found.opposite_is_hedged = f32::from(is_only_supposed(pair, found));
            self.offer_words(sureness + found.fit, found);
        }
    }

    /// A word that both have, which one of them denies.
    fn denials(&mut self, opposites: &[Substitution]) {
        let pair = self.pair;
        let denies = |side: &Side| (0..side.items.len()).any(|item| denial_of(side, item).is_some());
        let (we_deny, they_deny) = (denies(&pair.own), denies(&pair.other));
        if !we_deny && !they_deny {
            return;
        }
        let mut best = 0.0;
        for (own, partner) in pair.partners.iter().enumerate().filter(|(_, partner)| partner.closeness >= SAME_THING) {
            let other = best_place(pair, own, partner.closeness);
            let (ours, theirs) = (denial_of(&pair.own, own), denial_of(&pair.other, other));
            let unit = pair.own.items[own].unit;
            let is_undone = opposites.iter().any(|opposite| pair.own.items[opposite.own].unit == unit);
            let Some(denial) = ours.xor(theirs).filter(|_| !is_undone) else { continue };
            let found = Substitution { own, other, fit: clause_fit(pair, own, other) };
            let is_predicate = is_head(&pair.own, own) && is_head(&pair.other, other);
            let is_of_noun = pair.own.facts[own].denial.or(pair.other.facts[other].denial).is_some();
            let same_predicate = if is_predicate || is_of_noun { partner.closeness } else { 0.0 };
            if found.fit + same_predicate <= best {
                continue;
            }
            best = found.fit + same_predicate;
            self.found.denial = 1.0;
            self.found.denial_fit = found.fit;
            self.found.denial_of_same_predicate = same_predicate;
            self.found.denial_by_essay = f32::from(ours.is_some());
            self.found.denial_is_hedged = f32::from(is_only_supposed(pair, found));
            self.found.denial_on_both_sides = f32::from(we_deny && they_deny);
            self.found.denial_clause_left_over = left_over_in_clause(pair, own).sqrt();
            let before = |side: &Side, item: usize| {
                let start = side.facts[head_of(side, item)].span.start;
                Span { start, end: start }
            };
            let essay = ours.map_or(before(&pair.own, own), |denial| denial.span);
            let reference = theirs.map_or(before(&pair.other, other), |denial| denial.span);
            self.offer(best, essay, reference, ours.is_some() && denial.is_rebuttal);
        }
    }

    fn numbers(&mut self) {
        let pair = self.pair;
        let value = |side: &Side, item: usize| match side.facts[item].class {
            WordClass::Number(value) => Some(value),
            _ => None,
        };
        let has = |side: &Side, fits: &dyn Fn(f32) -> bool| {
            (0..side.items.len()).any(|item| value(side, item).is_some_and(fits))
        };
        let differs = |own: usize, other: usize| {
            value(&pair.own, own).zip(value(&pair.other, other)).is_some_and(|(ours, theirs)| {
                !has(&pair.other, &|exact| agrees(ours, exact)) && !has(&pair.own, &|given| agrees(given, theirs))
            })
        };
        let Some(found) = best_substitution(pair, |own| value(&pair.own, own).is_some(), differs) else { return };
        let [ours, theirs] =
            [value(&pair.own, found.own), value(&pair.other, found.other)].map(Option::unwrap_or_default);
        self.found.number = 1.0;
        self.found.number_fit = found.fit;
        self.found.number_is_known = f32::from(pair.is_known(found.own));
        self.found.number_ratio = share(ours.min(theirs), ours.max(theirs));
        self.offer_words(1.0 + found.fit, found);
    }

    fn names(&mut self) {
        let pair = self.pair;
        let is_new_name =
            |own: usize| pair.own.facts[own].class == WordClass::Name && pair.partners[own].closeness < SAME_WORD;
        let is_dropped_name = |own: usize, other: usize| {
            pair.other.facts[other].class == WordClass::Name
                && pair.partners_back[other].closeness < SAME_WORD
                && !may_be_misspelled(pair, own, other)
        };
        // A name that neither the lexicon nor the reference has is most likely misspelled.
        let is_real = |own: usize| {
            pair.is_known(own) || pair.own.prose.content.concepts[pair.own.items[own].concept()].entry.is_some()
        };
        let Some(found) = best_substitution(pair, |own| is_new_name(own) && is_real(own), is_dropped_name) else {
            return;
        };
        self.found.name = 1.0;
        self.found.name_fit = found.fit;
        self.found.name_is_known = f32::from(pair.is_known(found.own));
        self.offer_words(0.5 + found.fit, found);
    }

    fn reorderings(&mut self) {
        if let Some((found, swap)) = reordering::swap(self.pair) {
            self.swap = swap;
            self.offer_words(0.2 + swap.swap_fit + swap.swap_of_roles, found);
        }
        if let Some((found, reversal)) = reordering::reversal(self.pair) {
            self.reversal = reversal;
            self.offer_words(0.2 + reversal.reversal_tightness, found);
        }
    }

    /// An unrelated word in a slot whose surroundings are the same.
    fn replacements(&mut self) {
        let pair = self.pair;
        let is_new = |own: usize| {
            pair.partners[own].closeness < SAME_WORD
                && matches!(pair.own.facts[own].class, WordClass::Noun | WordClass::Verb | WordClass::Quality)
                && pair.own.prose.content.concepts[pair.own.items[own].concept()].entry.is_some()
        };
        let is_dropped = |own: usize, other: usize| {
            (pair.other.facts[other].class == WordClass::Verb) == (pair.own.facts[own].class == WordClass::Verb)
                && pair.other.facts[other].class != WordClass::Other
                && pair.partners_back[other].closeness < SAME_WORD
                && !may_be_misspelled(pair, own, other)
        };
        let Some(found) = best_substitution(pair, is_new, is_dropped).filter(|found| found.fit >= FIRM_SLOT) else {
            return;
        };
        self.found.replacement = 1.0;
        self.found.replacement_fit = found.fit;
        let [ours, theirs] = [pair.own.facts[found.own].class, pair.other.facts[found.other].class];
        self.found.replacement_of_noun = f32::from(ours == WordClass::Noun && theirs == WordClass::Noun);
        self.found.replacement_of_verb = f32::from(ours == WordClass::Verb);
        self.found.replacement_is_known = f32::from(pair.is_known(found.own));
        self.found.replacement_closeness = pair.closeness(found.own, found.other);
        self.found.replacement_weight = pair.own.facts[found.own].weight.min(pair.other.facts[found.other].weight);
        self.offer_words(found.fit * (1.0 - self.found.replacement_closeness), found);
    }
}

fn best_substitution(
    pair: &Pair,
    may_differ: impl Fn(usize) -> bool,
    differs: impl Fn(usize, usize) -> bool,
) -> Option<Substitution> {
    let mut best = None::<Substitution>;
    for own in (0..pair.own.items.len()).filter(|&own| may_differ(own)) {
        for other in (0..pair.other.items.len()).filter(|&other| differs(own, other)) {
            let fit = fit(pair, own, other);
            if fit > best.map_or(LOOSE_SLOT, |best| best.fit) {
                best = Some(Substitution { own, other, fit });
            }
        }
    }
    best
}

/// Whether either word of an opposed pair stands as well or better beside its own twin, as when both name both ends.
fn is_answered(pair: &Pair, found: Substitution) -> bool {
    let ours = pair.partners[found.own];
    let theirs = pair.partners_back[found.other];
    (ours.closeness >= SAME_WORD
        && fit(pair, found.own, best_place(pair, found.own, SAME_WORD)) + LOOSE_SLOT >= found.fit)
        || (theirs.closeness >= SAME_WORD && fit(pair, theirs.item, found.other) + LOOSE_SLOT >= found.fit)
}

fn denial_of(side: &Side, item: usize) -> Option<Denial> {
    let of_word = side.facts[item].denial.map(|span| Denial { span, is_rebuttal: false });
    side.prose.claims[side.items[item].unit as usize].denial.xor(of_word)
}

fn is_only_supposed(pair: &Pair, found: Substitution) -> bool {
    let is_hedged = |side: &Side, item: usize| side.prose.claims[side.items[item].unit as usize].is_hedged;
    is_hedged(&pair.own, found.own) != is_hedged(&pair.other, found.other)
}

fn may_be_misspelled(pair: &Pair, own: usize, other: usize) -> bool {
    pair.own.facts[own].spelling.resembles(pair.other.facts[other].spelling)
}
