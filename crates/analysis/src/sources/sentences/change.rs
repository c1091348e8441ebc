//! One fact that an essay's sentence has otherwise than another: an amount, a name, a denial or a direct opposite.

use std::ops::Range;

use text::Span;

use super::pair::{Pair, Partner, SAME_THING, SAME_WORD, Side};
use super::{WordClass, share};
use crate::sources::content::Role;

/// The words on each side of a change that are compared.
const CONTEXT: usize = 3;
/// Words this close are taken for synonyms.
const SYNONYM: f32 = 0.75;
/// Two clauses are one claim when the other sentence has this share of the essay's.
const LEAST_OF_CLAUSE: f32 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChangeKind {
    Amount,
    Name,
    Denial,
    Opposite,
    /// Agent and patient have changed places. The parse errs too often for this to be more than a doubt.
    Roles,
}

#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub kind: ChangeKind,
    /// The words that differ. Where one side only lacks a denial, its span is empty.
    pub essay: Span,
    pub reference: Span,
    /// The items in which it lies: for a denial, the predicates.
    pub own: usize,
    pub other: usize,
    /// How many words just before it, and just after, are the same in both.
    pub context: [usize; 2],
    /// Whether it hangs from the same word in the same role. For a denial, whether the predicates are the same.
    pub is_same_slot: bool,
    pub clause: Kept,
    pub sentence: Kept,
}

/// What the other sentence has of some of the essay's content words, the changed ones aside.
#[derive(Clone, Copy, Debug)]
pub struct Kept {
    pub share: f32,
    pub words: usize,
}

impl Change {
    fn new(pair: &Pair, kind: ChangeKind, [own, other]: [usize; 2], [essay, reference]: [Span; 2]) -> Self {
        let (ours, theirs) = (pair.own.places_of(own, essay), pair.other.places_of(other, reference));
        let before = pair.own.words[..ours.start].iter().rev().zip(pair.other.words[..theirs.start].iter().rev());
        let after = pair.own.words.iter().skip(ours.end).zip(pair.other.words.iter().skip(theirs.end));
        let kept = |items: Range<usize>| Kept::new(pair, items.filter(|&item| !pair.own.is_within(item, essay)));
        Self {
            kind,
            essay,
            reference,
            own,
            other,
            context: [
                before.take(CONTEXT).take_while(|(a, b)| a == b).count(),
                after.take(CONTEXT).take_while(|(a, b)| a == b).count(),
            ],
            is_same_slot: match kind {
                ChangeKind::Denial => pair.closeness(own, other) >= SAME_THING,
                _ => pair.share_governor(own, other) && pair.own.items[own].role == pair.other.items[other].role,
            },
            clause: kept(pair.own.clause_of(own)),
            sentence: kept(0..pair.own.items.len()),
        }
    }

    /// How many signs there are that the two stand in the same place.
    pub fn anchors(&self) -> usize {
        self.context[0] + self.context[1] + usize::from(self.is_same_slot)
    }
}

impl Kept {
    fn new(pair: &Pair, items: impl Iterator<Item = usize> + Clone) -> Self {
        let weight = |item: usize| pair.own.facts[item].weight;
        let kept = items.clone().filter(|&item| pair.partners[item].closeness >= SAME_THING);
        Self { share: share(kept.clone().map(weight).sum(), items.map(weight).sum()), words: kept.count() }
    }
}

/// All that may matter. Most are innocent: a true sentence set against the wrong one, or a denial of something else.
pub fn changes(pair: &Pair) -> Vec<Change> {
    let mut found: Vec<_> = amounts(pair).collect();
    found.extend((0..pair.own.items.len()).flat_map(|own| replacements(pair, own)).filter(|word| word.anchors() > 0));
    found.extend(exchanged_roles(pair));
    if pair.own.has_denial() || pair.other.has_denial() {
        found.extend(pair.own.clauses().filter_map(|clause| denial(pair, clause)));
    }
    found
}

/// An amount for a comparable one, where neither sentence has the other's.
fn amounts<'a>(pair: &'a Pair) -> impl Iterator<Item = Change> + 'a {
    let new = pair
        .own
        .amounts()
        .filter(|(_, ours)| !pair.other.amounts().any(|(_, exact)| ours.agrees_with(exact) || ours.is_rest_of(exact)));
    new.filter(|(_, ours)| !ours.is_garbled).flat_map(move |(own, ours)| {
        let comparable = pair.other.amounts().filter(|(_, theirs)| ours.is_comparable_with(theirs));
        let dropped = comparable.filter(|(_, theirs)| !pair.own.amounts().any(|(_, given)| given.agrees_with(theirs)));
        dropped.filter_map(move |(other, theirs)| {
            let change = Change::new(pair, ChangeKind::Amount, [own, other], [ours.span, theirs.span]);
            let is_same_slot = change.is_same_slot || ours.names_same_thing_as(theirs);
            let shown =
                if ours.differs_only_in_unit(theirs) { [ours.whole, theirs.whole] } else { [ours.span, theirs.span] };
            Some(Change { is_same_slot, essay: shown[0], reference: shown[1], ..change })
                .filter(|found| found.anchors() > 0)
        })
    })
}

/// A name for a name, or a word for its opposite, where neither sentence has the other's.
fn replacements<'a>(pair: &'a Pair, own: usize) -> impl Iterator<Item = Change> + 'a {
    let fact = &pair.own.facts[own];
    let is_in = |side: &Side, item: usize, other: &Side| {
        side.words.get(usize::from(side.facts[item].place)).is_some_and(|word| other.words.contains(word))
    };
    let is_new = pair.partners[own].closeness < SAME_WORD && !fact.is_misspelled;
    let opposites = if is_new { pair.reference.opposites.of(pair.own.entry(own)) } else { &[] };
    let is_name = is_new && fact.class == WordClass::Name && pair.is_known(own);
    let others = 0..if is_name || !opposites.is_empty() { pair.other.items.len() } else { 0 };
    others.filter(move |&other| pair.partners_back[other].closeness < SAME_WORD).filter_map(move |other| {
        let theirs = &pair.other.facts[other];
        let (kind, spans) = if opposites.contains(&(pair.other.items[other].concept() as u32)) {
            (ChangeKind::Opposite, [fact.span, theirs.span])
        } else if is_name && theirs.class == WordClass::Name {
            let names = [pair.own.name_around(own), pair.other.name_around(other)];
            let mut ours = (0..pair.own.items.len()).filter(|&item| pair.own.is_within(item, names[0]));
            let near = || pair.other.facts.iter().filter(|word| word.place.abs_diff(theirs.place) <= 2);
            if ours.any(|item| near().any(|word| word.initial == pair.own.facts[item].initial)) {
                return None;
            }
            (ChangeKind::Name, names)
        } else {
            return None;
        };
        let is_said_too =
            |side: &Side, partners: &[Partner], changed: usize, span: Span, closeness: &dyn Fn(usize) -> f32| {
                let is_in_amount = side.amounts().any(|(_, amount)| side.is_within(changed, amount.whole));
                let mut others =
                    (0..side.items.len()).filter(|&item| item != changed && partners[item].closeness < SAME_WORD);
                is_in_amount || others.any(|item| closeness(item) >= SYNONYM && !side.is_within(item, span))
            };
        let shares_a_name = (0..pair.own.items.len())
            .any(|item| pair.own.is_within(item, spans[0]) && pair.partners[item].closeness >= SAME_WORD);
        let is_innocent = shares_a_name
            || is_in(&pair.own, own, &pair.other)
            || is_in(&pair.other, other, &pair.own)
            || is_said_too(&pair.own, &pair.partners, own, spans[0], &|item| pair.closeness(item, other))
            || is_said_too(&pair.other, &pair.partners_back, other, spans[1], &|item| pair.closeness(own, item))
            || pair.own.is_denied(own) != pair.other.is_denied(other);
        (!is_innocent).then(|| Change::new(pair, kind, [own, other], spans))
    })
}

fn exchanged_roles(pair: &Pair) -> Option<Change> {
    let has_moved = |own: &usize, from: Role, to: Role| {
        let partner = pair.partners[*own];
        let is_in_other_role = pair.own.items[*own].role == from && pair.other.items[partner.item].role == to;
        is_in_other_role && partner.closeness >= SAME_WORD && pair.share_governor(*own, partner.item)
    };
    let agent = (0..pair.own.items.len()).find(|own| has_moved(own, Role::Agent, Role::Patient))?;
    let other = pair.partners[pair.own.clause_of(agent).find(|own| has_moved(own, Role::Patient, Role::Agent))?].item;
    Some(Change::new(
        pair,
        ChangeKind::Roles,
        [agent, other],
        [pair.own.facts[agent].span, pair.other.facts[other].span],
    ))
}

/// An essay's clause and the likest of the other's, if just one of the two is denied.
fn denial(pair: &Pair, ours: Range<usize>) -> Option<Change> {
    let weight_in = |theirs: &Range<usize>| -> f32 {
        let nearest = |own: usize| theirs.clone().map(|other| pair.closeness(own, other)).fold(0.0, f32::max);
        ours.clone()
            .filter(|own| nearest(*own) >= SAME_THING)
            .map(|own| pair.own.facts[own].weight * nearest(own))
            .sum()
    };
    let weighed = pair.other.clauses().map(|theirs| (weight_in(&theirs), theirs));
    let (_, theirs) = weighed.filter(|(weight, _)| *weight > 0.0).max_by(|a, b| a.0.total_cmp(&b.0))?;
    let (own, other) = (pair.own.head_of(ours.start), pair.other.head_of(theirs.start));
    // "Not small" says what "large" does.
    let is_undone = ours.into_iter().filter(|&own| pair.partners[own].closeness < SAME_WORD).any(|own| {
        let opposites = pair.reference.opposites.of(pair.own.entry(own));
        pair.other.items.iter().any(|item| opposites.contains(&(item.concept() as u32)))
    });
    // "They vote not for him; they vote for her" has the other's claim as well.
    let is_said_too = (0..pair.own.items.len()).any(|item| {
        pair.closeness(item, other) >= SAME_WORD && pair.own.is_denied(item) == pair.other.is_denied(other)
    });
    if pair.own.is_denied(own) == pair.other.is_denied(other) || is_undone || is_said_too {
        return None;
    }
    let before = |side: &Side, head: usize| Span { end: side.facts[head].span.start, ..side.facts[head].span };
    let gaps = [before(&pair.own, own), before(&pair.other, other)];
    let essay = pair.own.stance_of(own).denial.unwrap_or(gaps[0]);
    let reference = pair.other.stance_of(other).denial.unwrap_or(gaps[1]);
    let change = Change { essay, reference, ..Change::new(pair, ChangeKind::Denial, [own, other], gaps) };
    (change.clause.share >= LEAST_OF_CLAUSE).then_some(change)
}
