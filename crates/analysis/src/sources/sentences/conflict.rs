//! The words by which one sentence may contradict another: a denial, an opposite, a number, a name, swapped roles or
//! another reason. This finds them and measures how alike their surroundings are; a judge decides whether they matter.

use super::denials::{self, Denied};
use super::numbers::{agrees, loosens_a_number};
use super::opposites::LISTED;
use super::pair::{Pair, SAME_WORD, Side};
use super::place::Place;
use super::reasons::{self, Reasons};
use super::reordering::{self, Reversal, Swap};
use super::slots::{Substitution, best_place, fit, is_only_supposed};
use super::{Overlap, Voice, WordClass, share};
use learn::learners::inputs;
use text::Span;

/// Two words with less of their surroundings in common than this do not fill the same slot.
const LOOSE_SLOT: f32 = 0.15;
const FIRM_SLOT: f32 = 0.3;

type Findings = ((Differences, Denied, Reasons), (Swap, Reversal, Place));
pub type ConflictInputs = (Findings, Overlap, Voice);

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
        number_of_same_thing,
        /// It follows a word such as "under" or "about".
        number_is_loose,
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
    }
}

pub fn find(pair: &Pair) -> Option<(Conflict, Findings)> {
    let mut search = Search {
        pair,
        found: Differences::default(),
        denied: Denied::default(),
        reasons: Reasons::default(),
        swap: Swap::default(),
        reversal: Reversal::default(),
        best: None,
    };
    let swap = reordering::swap(pair);
    let reversal = reordering::reversal(pair);
    let opposites = opposites(pair);
    // "A is less than B" says what "B is more than A" does.
    let is_turned = swap.is_some() || reversal.is_some();
    let is_converse = is_turned && pair.own.has_word("than") && opposites.iter().any(|found| found.1 == LISTED);
    if is_converse {
        search.found.cancelled = 1.0;
    } else {
        opposites.iter().for_each(|&(found, sureness)| search.note_opposite(found, sureness));
        search.reorderings(swap, reversal);
    }
    search.denials(&opposites.iter().map(|(found, _)| *found).collect::<Vec<_>>());
    search.numbers();
    search.names();
    search.replacements();
    search.reasons();
    let Search { found, denied, reasons, swap, reversal, best, .. } = search;
    let Offer { conflict, words, .. } = best?;
    let place = words.map_or_else(Place::default, |words| Place::new(pair, words));
    Some((conflict, ((found, denied, reasons), (swap, reversal, place))))
}

struct Search<'a> {
    pair: &'a Pair<'a>,
    found: Differences,
    denied: Denied,
    reasons: Reasons,
    swap: Swap,
    reversal: Reversal,
    best: Option<Offer>,
}

/// A difference that could be shown. The plainest one is.
pub struct Offer {
    pub plainness: f32,
    pub conflict: Conflict,
    pub words: Option<Substitution>,
}

impl Search<'_> {
    /// Whether this is the plainest difference so far.
    fn offer(&mut self, offer: Offer) -> bool {
        let is_plainest = self.best.as_ref().is_none_or(|best| offer.plainness > best.plainness);
        if is_plainest {
            self.best = Some(offer);
            self.found = Differences { is_listed: 0.0, is_listed_with_theirs: 0.0, is_misspelled: 0.0, ..self.found };
        }
        is_plainest
    }

    fn offer_words(&mut self, plainness: f32, words: Substitution) {
        let pair = self.pair;
        let Substitution { own, other, .. } = words;
        let [ours, theirs] = [&pair.own.facts[own], &pair.other.facts[other]];
        let conflict = Conflict { essay: ours.span, reference: theirs.span, is_rebuttal: false, probability: 0.0 };
        if self.offer(Offer { plainness, conflict, words: Some(words) }) {
            let twin = pair.partners_back[other];
            self.found.is_listed = f32::from(ours.is_listed);
            self.found.is_listed_with_theirs =
                twin.closeness * f32::from(ours.is_listed && pair.own.facts[twin.item].is_listed);
            self.found.is_misspelled = f32::from(ours.is_misspelled || may_be_misspelled(pair, own, other));
        }
    }

    fn note_opposite(&mut self, found: Substitution, sureness: f32) {
        let pair = self.pair;
        if !denials::agree(pair, found.own, found.other) {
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

    fn denials(&mut self, opposites: &[Substitution]) {
        let (found, denied) = denials::find(self.pair, opposites);
        self.denied = denied;
        if let Some(offer) = found {
            self.offer(offer);
        }
    }

    fn reasons(&mut self) {
        if let Some(([essay, reference], reasons)) = reasons::find(self.pair) {
            self.reasons = reasons;
            let conflict = Conflict { essay, reference, is_rebuttal: false, probability: 0.0 };
            self.offer(Offer { plainness: reasons.claim_said - reasons.reason_said, conflict, words: None });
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
                let is_the_rest = ours + theirs == 100.0;
                !is_the_rest
                    && !has(&pair.other, &|exact| agrees(ours, exact))
                    && !has(&pair.own, &|given| agrees(given, theirs))
            })
        };
        let Some(found) = best_substitution(pair, |own| value(&pair.own, own).is_some(), differs) else { return };
        let [ours, theirs] =
            [value(&pair.own, found.own), value(&pair.other, found.other)].map(Option::unwrap_or_default);
        self.found.number = 1.0;
        self.found.number_fit = found.fit;
        self.found.number_of_same_thing =
            f32::from(pair.own.word_beside(found.own, 1) == pair.other.word_beside(found.other, 1));
        self.found.number_is_loose = f32::from(pair.own.word_beside(found.own, -1).is_some_and(loosens_a_number));
        self.found.number_is_known = f32::from(pair.is_known(found.own));
        self.found.number_ratio = share(ours.min(theirs), ours.max(theirs));
        self.offer_words(found.fit + if found.fit > LOOSE_SLOT { 1.0 } else { FIRM_SLOT }, found);
    }

    fn names(&mut self) {
        let pair = self.pair;
        let is_new_name = |own: usize| pair.own.facts[own].class == WordClass::Name && is_new_word(pair, own);
        let is_dropped_name = |own: usize, other: usize| {
            pair.other.facts[other].class == WordClass::Name
                && pair.partners_back[other].closeness < SAME_WORD
                && !may_be_misspelled(pair, own, other)
        };
        // A name that neither the lexicon nor the reference has is most likely misspelled.
        let is_real = |own: usize| pair.is_known(own) || pair.own.entry(own).is_some();
        let is_initials = |own: usize| pair.own.facts[own].is_initials;
        let found =
            best_substitution(pair, |own| is_new_name(own) && is_real(own) && !is_initials(own), is_dropped_name);
        let Some(found) = found.filter(|found| found.fit > LOOSE_SLOT) else { return };
        self.found.name = 1.0;
        self.found.name_fit = found.fit;
        self.found.name_is_known = f32::from(pair.is_known(found.own));
        self.offer_words(0.5 + found.fit, found);
    }

    fn reorderings(&mut self, swap: Option<(Substitution, Swap)>, reversal: Option<(Substitution, Reversal)>) {
        if let Some((found, swap)) = swap {
            self.swap = swap;
            self.offer_words(0.2 + swap.swap_fit + swap.swap_of_roles, found);
        }
        if let Some((found, reversal)) = reversal {
            self.reversal = reversal;
            self.offer_words(0.2 + reversal.reversal_tightness, found);
        }
    }

    /// An unrelated word in a slot whose surroundings are the same.
    fn replacements(&mut self) {
        let pair = self.pair;
        let is_new = |own: usize| {
            is_new_word(pair, own)
                && matches!(pair.own.facts[own].class, WordClass::Noun | WordClass::Verb | WordClass::Quality)
                && pair.own.entry(own).is_some()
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

/// Each with how surely the two are opposites, whether or not a denial undoes that.
fn opposites(pair: &Pair) -> Vec<(Substitution, f32)> {
    // "Few" is counted already, as a denial.
    let denies =
        |side: &Side, item| side.claim_of(item).denial.is_some_and(|denial| denial.span == side.facts[item].span);
    let mut opposed = Vec::new();
    for own in (0..pair.own.items.len()).filter(|&own| !denies(&pair.own, own)) {
        for &(concept, sureness) in pair.reference.opposites.of(pair.own.entry(own)) {
            let places =
                (0..pair.other.items.len()).filter(|&other| pair.other.items[other].concept() == concept as usize);
            for found in places.map(|other| Substitution { own, other, fit: fit(pair, own, other) }) {
                if !denies(&pair.other, found.other) && !is_answered(pair, found) {
                    opposed.push((found, sureness));
                }
            }
        }
    }
    opposed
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
            if best.is_none_or(|best| fit > best.fit) {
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

/// The same letters may get two lemmas, as "Founding" and "founding" do.
fn is_new_word(pair: &Pair, own: usize) -> bool {
    let is_theirs_too = |word| pair.other.words.contains(&word);
    pair.partners[own].closeness < SAME_WORD && !pair.own.word_beside(own, 0).is_some_and(is_theirs_too)
}

fn may_be_misspelled(pair: &Pair, own: usize, other: usize) -> bool {
    pair.own.facts[own].spelling.resembles(pair.other.facts[other].spelling)
}
