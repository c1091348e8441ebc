//! How much of a clause another sentence says: which words answer to which, and whether they play the same roles.

use super::affinity::Affinity;
use super::align::Match;
use super::content::{Item, Role, Unit};

/// A power of two, so that the same lemma is exactly 1.
pub const STEPS: f32 = 64.0;
/// Words at least this close count as the same thing when roles are compared.
const SAME_THING: f32 = 0.55;
/// And these as the same word.
const SAME_WORD: f32 = 0.9;
/// Only a clause with this much in common with another can contradict it.
const SAME_CLAIM: f32 = 0.6;
/// What is left of a match whose polarity differs, whose words fill each other's slots, or whose agent and patient swap.
const DENIED: f32 = 0.6;
const REARRANGED: f32 = 0.75;
const SWAPPED: f32 = 0.7;

/// A link's closeness in a byte; negative for an antonym.
pub fn steps(link: &Affinity) -> i8 {
    (link.closeness() * STEPS + 0.5) as i8 * if link.is_antonym() { -1 } else { 1 }
}

/// The items of two sentences.
pub struct Pair<'a> {
    pub own: &'a [Item],
    pub other: &'a [Item],
    /// Where each own item's row starts in `closeness`.
    pub rows: &'a [usize],
    /// To each of the other text's concepts, in [`steps`].
    pub closeness: &'a [i8],
}

impl Pair<'_> {
    /// `first_item` is the own sentence's in its text, and `first_unit` the other sentence's in `other_units`.
    pub fn compare(&self, unit: &Unit, first_item: usize, other_units: &[Unit], first_unit: usize) -> Match {
        let mut shared = 0.0;
        let mut displaced = 0.0;
        let mut swapped = false;
        let mut opposed = false;
        let mut anchor = first_unit;
        let mut anchor_weight = 0.0;
        let mut predicate_matches = false;
        for at in unit.items.start - first_item..unit.items.end - first_item {
            let Some(partner) = self.partner(at) else { continue };
            let item = &self.own[at];
            let closeness = self.closeness(at, partner);
            let weight = item.weight * closeness;
            shared += weight;
            opposed ^= self.is_antonym(at, partner) && item.is_polar;
            if closeness >= SAME_WORD && self.is_displaced(at) {
                displaced += weight;
                swapped |= matches!(
                    (item.role, self.other[partner].role),
                    (Role::Agent, Role::Patient) | (Role::Patient, Role::Agent)
                );
            }
            let is_predicate = unit.head == Some(first_item + at) && closeness >= SAME_THING;
            if is_predicate || (!predicate_matches && weight > anchor_weight) {
                (anchor, anchor_weight, predicate_matches) = (self.other[partner].unit as usize, weight, is_predicate);
            }
        }
        let resemblance = (shared / unit.weight).min(1.0);
        let denies =
            (predicate_matches || unit.head.is_none()) && (unit.negated != other_units[anchor].negated) != opposed;
        let penalties = [(denies, DENIED), (displaced > 0.0, REARRANGED), (swapped, SWAPPED)];
        let kept: f32 = penalties.into_iter().filter(|(applies, _)| *applies).map(|(_, factor)| factor).product();
        let strength = (resemblance - 0.5 * displaced / unit.weight).max(0.0) * kept;
        Match {
            unit: anchor,
            strength,
            is_identical: false,
            contradicts: (denies || swapped) && resemblance >= SAME_CLAIM,
        }
    }

    fn closeness(&self, own: usize, other: usize) -> f32 {
        f32::from(self.closeness[self.rows[own] + self.other[other].concept()].abs()) * STEPS.recip()
    }

    fn is_antonym(&self, own: usize, other: usize) -> bool {
        self.closeness[self.rows[own] + self.other[other].concept()] < 0
    }

    fn share_governor(&self, own: usize, other: usize) -> bool {
        match (self.own[own].governor, self.other[other].governor) {
            (Some(ours), Some(theirs)) => self.closeness(ours.into(), theirs.into()) >= SAME_THING,
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        }
    }

    fn share_slot(&self, own: usize, other: usize) -> bool {
        self.own[own].role == self.other[other].role && self.share_governor(own, other)
    }

    /// The closest item; of equals, one in the same slot.
    fn partner(&self, own: usize) -> Option<usize> {
        let row = &self.closeness[self.rows[own]..];
        // The closeness with the place in the low bits, counted from either end, finds the first and last without a branch.
        let mut first = 0;
        let mut last = 0;
        for (item, at) in self.other.iter().zip(0..u16::MAX) {
            let closeness = u32::from(row[item.concept()].unsigned_abs()) << 16;
            (first, last) = (first.max(closeness | u32::from(!at)), last.max(closeness | u32::from(at)));
        }
        let most = last >> 16;
        let first = usize::from(!(first as u16));
        let last = usize::from(last as u16);
        let fits = |&other: &usize| {
            u32::from(row[self.other[other].concept()].unsigned_abs()) == most && self.share_slot(own, other)
        };
        (most > 0).then(|| if first == last { first } else { (first..=last).find(fits).unwrap_or(first) })
    }

    /// Whether the other sentence, which has this item's word, fills its slot with something that this sentence has elsewhere.
    /// A slot that is merely missing is how paraphrases differ; one that is taken is how claims differ.
    fn is_displaced(&self, own: usize) -> bool {
        let mut is_taken = false;
        for other in (0..self.other.len()).filter(|&other| self.share_slot(own, other)) {
            if self.closeness(own, other) >= SAME_WORD {
                return false;
            }
            let places = || (0..self.own.len()).filter(|&ours| self.closeness(ours, other) >= SAME_WORD);
            is_taken |= places().next().is_some() && !places().any(|ours| self.share_slot(ours, other));
        }
        is_taken
    }
}
