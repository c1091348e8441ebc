//! Where the plainest difference between two sentences stands, and how its two words are related.

use super::pair::{Pair, SAME_THING, SAME_WORD, Side};
use super::slots::{Substitution, clause_match, clause_of, left_over_in_clause};
use crate::sources::content::Role;
use learn::learners::inputs;
use text::{Entry, Link};

inputs! {
    pub struct Place {
        clause_match,
        clause_left_over,
        /// 1 where the two clauses have the same one, and -1 where they have different ones.
        same_agent,
        same_patient,
        is_asserted,
        is_asserted_by_them,
        is_supposed,
        /// The other sentence has this very word too.
        has_twin,
        theirs_has_twin,
        /// The essay may be joining the reference's sentence with the one before or after it.
        is_in_neighbour,
        words_cosine,
        /// Two of one kind, as copper and silicon are.
        words_are_siblings,
        words_are_synonyms,
        is_compared,
    }
}

impl Place {
    pub fn new(pair: &Pair, Substitution { own, other, .. }: Substitution) -> Self {
        let place = Self {
            clause_match: clause_match(pair, own, other),
            clause_left_over: left_over_in_clause(pair, own).sqrt(),
            same_agent: same_in_role(pair, own, other, Role::Agent),
            same_patient: same_in_role(pair, own, other, Role::Patient),
            is_asserted: f32::from(pair.own.claim_of(own).is_main),
            is_asserted_by_them: f32::from(pair.other.claim_of(other).is_main),
            is_supposed: f32::from(pair.own.claim_of(own).is_hedged),
            is_compared: f32::from(pair.own.has_word("than") && pair.other.has_word("than")),
            ..Self::default()
        };
        if pair.closeness(own, other) >= SAME_WORD {
            return place;
        }
        let place = Self {
            has_twin: f32::from(pair.partners[own].closeness >= SAME_WORD),
            theirs_has_twin: f32::from(pair.partners_back[other].closeness >= SAME_WORD),
            is_in_neighbour: f32::from(is_in_neighbour(pair, own)),
            ..place
        };
        let Some((ours, theirs)) = pair.own.entry(own).zip(pair.other.entry(other)) else { return place };
        let thesaurus = &pair.reference.thesaurus;
        let kin = |entry: Entry| thesaurus.related(entry).filter(|(_, link)| *link == Link::Kin).map(|pair| pair.0);
        let is_synonym = |(word, link): (Entry, Link)| word == theirs && link != Link::Antonym;
        Self {
            words_cosine: thesaurus.cosine(ours, theirs),
            words_are_siblings: f32::from(kin(ours).any(|parent| kin(theirs).any(|other| other == parent))),
            words_are_synonyms: f32::from(thesaurus.related(ours).any(is_synonym)),
            ..place
        }
    }
}

fn same_in_role(pair: &Pair, own: usize, other: usize, role: Role) -> f32 {
    let in_role = |side: &Side, item: usize| clause_of(side, item).find(|&member| side.items[member].role == role);
    match in_role(&pair.own, own).zip(in_role(&pair.other, other)) {
        Some((ours, theirs)) if pair.closeness(ours, theirs) >= SAME_THING => 1.0,
        Some(_) => -1.0,
        None => 0.0,
    }
}

fn is_in_neighbour(pair: &Pair, own: usize) -> bool {
    let prose = pair.other.prose;
    let term = pair.own.prose.content.concepts[pair.own.items[own].concept()].term;
    let neighbours = [pair.other.sentence.wrapping_sub(1), pair.other.sentence + 1];
    let mut items = neighbours.into_iter().filter(|&at| at < prose.len()).flat_map(|at| prose.items_of(at));
    items.any(|item| prose.content.concepts[item.concept()].term == term)
}
