//! What two sentences have in common: in meaning, in grammar and word for word.

use super::pair::{Pair, Partner, SAME_THING, SAME_WORD, Side};
use super::{WordClass, share};
use learn::Term;
use learn::kernels::Cpu;
use learn::learners::inputs;

inputs! {
    /// `said` is a share of the essay's sentence, and `conveyed` of the reference's. Sums and counts are roots.
    pub struct Overlap {
        said,
        said_exactly,
        said_in_best_clause,
        conveyed,
        conveyed_exactly,
        conveyed_of_rare,
        conveyed_in_best_clause,
        /// The weight of the shared words by their rarity, and that of the two rarest.
        rare_weight,
        rare_weight_exactly,
        rarest,
        second_rarest,
        same_words,
        near_words,
        same_numbers,
        same_names,
        same_verbs,
        /// Pairs of a word and its governor that both have, and of those, with the same role.
        same_arcs,
        same_roles,
        /// The weight of the essay's words that have no partner.
        left_over,
        cosine,
        word_pairs,
        longest_run,
        /// The share of each sentence's words that the other has in the same order.
        said_in_order,
        conveyed_in_order,
        their_length,
        their_distinction,
        they_ask,
        they_have_full_stop,
    }
}

impl Overlap {
    pub fn new(pair: &Pair) -> Self {
        let own_line = &pair.own.prose.lines[pair.own.sentence];
        let their_line = &pair.other.prose.lines[pair.other.sentence];
        let distinction = pair.reference.distinction[pair.other.sentence];
        let mut overlap = Self {
            said_in_best_clause: best_clause(&pair.own, &pair.partners),
            conveyed_in_best_clause: best_clause(&pair.other, &pair.partners_back),
            cosine: own_line.cosine(their_line),
            their_length: their_line.voice.length,
            their_distinction: distinction.sqrt(),
            they_ask: their_line.voice.asks,
            they_have_full_stop: their_line.voice.has_full_stop,
            ..Self::default()
        };
        overlap.add_own_words(pair);
        overlap.add_their_words(pair);
        overlap.add_wording(pair.own.words, pair.other.words);
        overlap.said = share(overlap.said, own_line.weight);
        overlap.said_exactly = share(overlap.said_exactly, own_line.weight);
        overlap.conveyed = share(overlap.conveyed, their_line.weight);
        overlap.conveyed_exactly = share(overlap.conveyed_exactly, their_line.weight);
        overlap.conveyed_of_rare = share(overlap.rare_weight, distinction);
        let Self { rare_weight, rare_weight_exactly, same_words, near_words, same_arcs, same_roles, .. } = &mut overlap;
        for sum in [rare_weight, rare_weight_exactly, same_words, near_words, same_arcs, same_roles] {
            *sum = sum.sqrt();
        }
        let Self { same_numbers, same_names, same_verbs, left_over, word_pairs, .. } = &mut overlap;
        for sum in [same_numbers, same_names, same_verbs, left_over, word_pairs] {
            *sum = sum.sqrt();
        }
        overlap
    }

    /// The number of words in the longest run that both have.
    pub fn run_length(&self) -> usize {
        (self.longest_run * self.longest_run).round() as usize
    }

    fn add_own_words(&mut self, pair: &Pair) {
        for (at, (fact, partner)) in pair.own.facts.iter().zip(&pair.partners).enumerate() {
            self.said += fact.weight * partner.closeness;
            self.said_exactly += fact.weight * f32::from(partner.closeness >= SAME_WORD);
            if partner.closeness < SAME_THING {
                self.left_over += fact.weight * (1.0 - partner.closeness);
            } else if pair.own.items[at].governor.is_some() && pair.share_governor(at, partner.item) {
                self.same_arcs += 1.0;
                self.same_roles += f32::from(pair.own.items[at].role == pair.other.items[partner.item].role);
            }
        }
    }

    fn add_their_words(&mut self, pair: &Pair) {
        for (at, (fact, partner)) in pair.other.facts.iter().zip(&pair.partners_back).enumerate() {
            let is_same = f32::from(partner.closeness >= SAME_WORD);
            self.conveyed += fact.weight * partner.closeness;
            self.conveyed_exactly += fact.weight * is_same;
            // One essay word cannot answer for several of theirs.
            if partner.closeness == 0.0 || pair.partners[partner.item].item != at {
                continue;
            }
            let rare_weight = fact.weight * pair.rarity(at) * partner.closeness;
            self.rare_weight += rare_weight;
            self.rare_weight_exactly += rare_weight * is_same;
            self.second_rarest = self.second_rarest.max(rare_weight.min(self.rarest));
            self.rarest = self.rarest.max(rare_weight);
            if fact.class != WordClass::Other && partner.closeness >= SAME_THING {
                self.same_words += is_same;
                self.near_words += 1.0 - is_same;
                self.same_numbers += is_same * f32::from(fact.class == WordClass::Number);
                self.same_names += is_same * pair.rarity(at) * f32::from(fact.class == WordClass::Name);
                self.same_verbs += partner.closeness * f32::from(fact.class == WordClass::Verb);
            }
        }
    }

    /// Each of their words is a bit. The longest common subsequence is found as Hyyrö (2004) describes.
    fn add_wording(&mut self, ours: &[Term], theirs: &[Term]) {
        let mut run_ends = Cpu::detect().vectorised(
            #[inline(always)]
            || places_among(ours, theirs),
        );
        let mut unmatched = u128::MAX;
        for places in &run_ends {
            let matched = unmatched & places;
            unmatched = unmatched.wrapping_add(matched) | (unmatched - matched);
        }
        let mut longest = 0.0;
        while run_ends.iter().any(|ends| *ends != 0) {
            longest += 1.0;
            if longest == 2.0 {
                self.word_pairs = run_ends.iter().filter(|ends| **ends != 0).count() as f32;
            }
            for at in 1..run_ends.len() {
                run_ends[at - 1] = run_ends[at - 1] << 1 & run_ends[at];
            }
            run_ends.pop();
        }
        self.longest_run = f32::sqrt(longest);
        self.said_in_order = share(unmatched.count_zeros() as f32, ours.len() as f32);
        self.conveyed_in_order = share(unmatched.count_zeros() as f32, theirs.len() as f32);
    }
}

/// For each of our words, a bit for each of theirs that is the same. Half of a term tells a few words apart well enough.
#[inline(always)]
fn places_among(ours: &[Term], theirs: &[Term]) -> Vec<u128> {
    const LANES: usize = u32::BITS as usize;
    let mut all = vec![0; ours.len()];
    for (block, theirs) in theirs.chunks(LANES).enumerate() {
        let mut halves = [0; LANES];
        halves.iter_mut().zip(theirs).for_each(|(half, word)| *half = word.0 as u32);
        for (places, word) in all.iter_mut().zip(ours) {
            let mut same = 0u32;
            for (lane, half) in halves.iter().enumerate() {
                same |= u32::from(*half == word.0 as u32) << lane;
            }
            *places |= u128::from(same) << (block * LANES);
        }
    }
    all
}

/// The greatest share of one clause that the other sentence has. A slight clause cannot reach 1.
fn best_clause(side: &Side, partners: &[Partner]) -> f32 {
    const SLIGHT: f32 = 4.0;
    let sentence = side.prose.sentence(side.sentence);
    let matched_share = |items: std::ops::Range<usize>| {
        let own = items.start - sentence.items.start..items.end - sentence.items.start;
        let matched: f32 = own.clone().map(|item| side.facts[item].weight * partners[item].closeness).sum();
        matched / (SLIGHT + side.facts[own].iter().map(|fact| fact.weight).sum::<f32>())
    };
    side.prose.content.units[sentence.units.clone()]
        .iter()
        .map(|unit| matched_share(unit.items.clone()))
        .fold(0.0, f32::max)
}
