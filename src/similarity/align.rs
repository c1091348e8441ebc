//! Matches each clause of one text with the sentence of the other that says most nearly the same.

use super::affinity::Affinities;
use super::content::{Content, Item, Role, Sentence, Unit};

/// A power of two, so that the same lemma is exactly 1.
const STEPS: f32 = 64.0;
const MOST_CLOSENESS_BYTES: usize = 16 << 20;
/// A word less close than this adds to a match, but is no reason to look at a sentence.
const LEADS_TO_SENTENCE: f32 = 0.3;
/// Words at least this close count as the same thing when roles are compared.
const SAME_THING: f32 = 0.55;
/// And these as the same word.
const SAME_WORD: f32 = 0.9;
/// Only a clause with this much in common with another can contradict it.
const SAME_CLAIM: f32 = 0.6;
/// A source clause with less than this in common with the essay is missed, whatever the roles; most are.
const CONVEYS_LITTLE: f32 = 0.5;
/// What is left of a match whose polarity differs, whose words fill each other's slots, or whose agent and patient swap.
const DENIED: f32 = 0.6;
const REARRANGED: f32 = 0.75;
const SWAPPED: f32 = 0.7;

#[derive(Clone, Copy)]
pub struct Match {
    /// The other text's unit.
    pub unit: usize,
    pub strength: f32,
    pub is_identical: bool,
    pub contradicts: bool,
}

pub struct Alignment<'a> {
    pub essay: &'a Content,
    pub sources: &'a Content,
    /// For each essay unit, its match in each source.
    forward: Vec<Option<Match>>,
    /// For each source unit, its match in the essay.
    pub backward: Vec<Option<Match>>,
}

impl<'a> Alignment<'a> {
    pub fn new(essay: &'a Content, sources: &'a Content, affinities: &Affinities) -> Self {
        let forward = Matcher::new(essay, sources, affinities).all(0.0);
        let backward = Matcher::new(sources, essay, &affinities.reversed(sources.concepts.len())).all(CONVEYS_LITTLE);
        Self { essay, sources, forward, backward }
    }

    /// An essay unit's match in one source, or its strongest in any.
    pub fn best(&self, unit: usize, source: Option<usize>) -> Option<Match> {
        let each = &self.forward[unit * self.sources.texts..][..self.sources.texts];
        let strongest = || {
            each.iter().flatten().copied().reduce(|best, next| if next.strength > best.strength { next } else { best })
        };
        source.map_or_else(strongest, |source| each[source])
    }

    pub fn paraphrase(&self, source: Option<usize>) -> Option<f64> {
        mean_strength(self.essay.units.iter().enumerate().map(|(at, unit)| (unit, self.best(at, source))))
    }

    pub fn coverage(&self, source: Option<usize>) -> Option<f64> {
        let is_wanted = |unit: &Unit| source.is_none_or(|source| self.sources.sentences[unit.sentence].text == source);
        mean_strength(self.sources.units.iter().zip(self.backward.iter().copied()).filter(|(unit, _)| is_wanted(unit)))
    }
}

pub fn mean_strength<'a>(matches: impl Iterator<Item = (&'a Unit, Option<Match>)>) -> Option<f64> {
    let (mut matched, mut total) = (0.0, 0.0);
    for (unit, found) in matches {
        matched += f64::from(unit.weight) * f64::from(found.map_or(0.0, |found| found.strength));
        total += f64::from(unit.weight);
    }
    (total > 0.0).then(|| (matched / total * 1e6).round() / 1e6)
}

struct Matcher<'a> {
    own: &'a Content,
    other: &'a Content,
    affinities: &'a Affinities,
    /// For each own concept, filled when first needed: its greatest closeness in each sentence that has any.
    reach: Vec<Option<(u32, u32)>>,
    reached: Vec<(u32, f32)>,
    /// Scratch, by the other text's sentences; all zero between uses.
    by_sentence: Vec<f32>,
    /// For each own concept, filled when first needed: where its row in `closeness` starts.
    rows: Vec<Option<usize>>,
    /// To each of the other text's concepts, in [`STEPS`]; negative for an antonym.
    closeness: Vec<i8>,
    /// The rows of the items of the sentence in hand.
    sentence_rows: Vec<usize>,
}

impl<'a> Matcher<'a> {
    fn new(own: &'a Content, other: &'a Content, affinities: &'a Affinities) -> Self {
        Self {
            own,
            other,
            affinities,
            reach: vec![None; own.concepts.len()],
            reached: Vec::new(),
            by_sentence: vec![0.0; other.sentences.len()],
            rows: vec![None; own.concepts.len()],
            closeness: Vec::new(),
            sentence_rows: Vec::new(),
        }
    }

    /// For each unit, its match in each of the other's texts. Below `least` in common, roles are not looked at.
    fn all(mut self, least: f32) -> Vec<Option<Match>> {
        let (own, other, width) = (self.own, self.other, self.other.sentences.len());
        let starts: Vec<_> =
            (0..=other.texts).map(|text| other.sentences.partition_point(|sentence| sentence.text < text)).collect();
        let (mut matches, mut shared, mut context) =
            (Vec::with_capacity(own.units.len() * other.texts), Vec::new(), vec![0.0; width]);
        for sentence in &own.sentences {
            let twins: Vec<_> = (0..other.texts).map(|text| other.by_wording.get(&(text, sentence.wording))).collect();
            if twins.contains(&None) {
                self.fill_rows(sentence);
                shared.clear();
                shared.resize(sentence.units.len() * width, 0.0);
                context.fill(0.0);
                for (unit, row) in own.units[sentence.units.clone()].iter().zip(shared.chunks_exact_mut(width.max(1))) {
                    self.add_shared_weight(unit.items.clone(), row);
                    context.iter_mut().zip(row).for_each(|(sum, weight)| *sum += *weight);
                }
            }
            for (place, unit) in own.units[sentence.units.clone()].iter().enumerate() {
                for (twin, &[start, end]) in twins.iter().zip(starts.array_windows()) {
                    let plain = |units: &std::ops::Range<usize>, strength, is_identical| Match {
                        unit: (units.start + place).min(units.end - 1),
                        strength,
                        is_identical,
                        contradicts: false,
                    };
                    matches.push(match twin {
                        Some(twin) => Some(plain(&other.sentences[**twin].units, 1.0, true)),
                        None => best_candidate(&shared[place * width..][start..end], &context[start..end]).map(
                            |(at, weight)| {
                                let resemblance = weight / unit.weight;
                                if resemblance < least {
                                    plain(&other.sentences[start + at].units, resemblance, false)
                                } else {
                                    self.compare(unit, start + at)
                                }
                            },
                        ),
                    });
                }
            }
        }
        matches
    }

    fn add_shared_weight(&mut self, items: std::ops::Range<usize>, by_sentence: &mut [f32]) {
        for item in &self.own.items[items] {
            let (start, end) = self.reach[item.concept].unwrap_or_else(|| self.find_reach(item.concept));
            for &(sentence, closeness) in &self.reached[start as usize..end as usize] {
                by_sentence[sentence as usize] += item.weight * closeness;
            }
        }
    }

    fn find_reach(&mut self, concept: usize) -> (u32, u32) {
        let (start, closest) = (self.reached.len(), &mut self.by_sentence);
        for link in self.affinities.of(concept).iter().filter(|link| link.closeness >= LEADS_TO_SENTENCE) {
            for &sentence in &self.other.concepts[link.concept as usize].sentences {
                let known = &mut closest[sentence as usize];
                if *known == 0.0 {
                    self.reached.push((sentence, 0.0));
                }
                *known = known.max(link.closeness);
            }
        }
        self.reached[start..]
            .iter_mut()
            .for_each(|(sentence, closeness)| *closeness = std::mem::take(&mut closest[*sentence as usize]));
        *self.reach[concept].insert((start as u32, self.reached.len() as u32))
    }

    fn compare(&self, unit: &Unit, candidate: usize) -> Match {
        let (own, other) = (&self.own.sentences[unit.sentence], &self.other.sentences[candidate]);
        let pair = Pair {
            own: &self.own.items[own.items.clone()],
            other: &self.other.items[other.items.clone()],
            rows: &self.sentence_rows,
            closeness: &self.closeness,
        };
        let (mut shared, mut displaced, mut swapped, mut opposed) = (0.0, 0.0, false, false);
        let (mut anchor, mut anchor_weight, mut predicate_matches) = (other.units.start, 0.0, false);
        for at in unit.items.start - own.items.start..unit.items.end - own.items.start {
            let Some(partner) = pair.partner(at) else { continue };
            let (item, closeness) = (&pair.own[at], pair.closeness(at, partner));
            let weight = item.weight * closeness;
            shared += weight;
            opposed ^= pair.is_antonym(at, partner) && item.is_polar;
            if closeness >= SAME_THING && pair.is_displaced(at) {
                displaced += weight;
                swapped |= matches!(
                    (item.role, pair.other[partner].role),
                    (Role::Agent, Role::Patient) | (Role::Patient, Role::Agent)
                );
            }
            let is_predicate = unit.head == Some(own.items.start + at) && closeness >= SAME_THING;
            if is_predicate || (!predicate_matches && weight > anchor_weight) {
                (anchor, anchor_weight, predicate_matches) = (pair.other[partner].unit, weight, is_predicate);
            }
        }
        let resemblance = (shared / unit.weight).min(1.0);
        let denies =
            (predicate_matches || unit.head.is_none()) && (unit.negated != self.other.units[anchor].negated) != opposed;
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

    fn fill_rows(&mut self, sentence: &Sentence) {
        if self.closeness.len() > MOST_CLOSENESS_BYTES {
            self.closeness.clear();
            self.rows.fill(None);
        }
        self.sentence_rows.clear();
        for item in &self.own.items[sentence.items.clone()] {
            self.sentence_rows.push(*self.rows[item.concept].get_or_insert_with(|| {
                let start = self.closeness.len();
                self.closeness.resize(start + self.other.concepts.len(), 0);
                for link in self.affinities.of(item.concept) {
                    self.closeness[start + link.concept as usize] =
                        (link.closeness * STEPS + 0.5) as i8 * if link.is_antonym { -1 } else { 1 };
                }
                start
            }));
        }
    }
}

/// The first sentence that shares most with a unit, and how much. What the unit's neighbours share breaks ties.
fn best_candidate(shared: &[f32], context: &[f32]) -> Option<(usize, f32)> {
    const CONTEXT: f32 = 0.05;
    // Floats that are not negative sort as their bits do, and an integer maximum vectorises.
    let scores =
        shared.iter().zip(context).map(|(own, around)| (own + CONTEXT * around).to_bits() * u32::from(*own > 0.0));
    let best = scores.clone().max().filter(|best| *best > 0)?;
    scores.into_iter().position(|score| score == best).map(|at| (at, shared[at]))
}

/// The items of two sentences.
struct Pair<'a> {
    own: &'a [Item],
    other: &'a [Item],
    rows: &'a [usize],
    closeness: &'a [i8],
}

impl Pair<'_> {
    fn closeness(&self, own: usize, other: usize) -> f32 {
        f32::from(self.closeness[self.rows[own] + self.other[other].concept].abs()) * STEPS.recip()
    }

    fn is_antonym(&self, own: usize, other: usize) -> bool {
        self.closeness[self.rows[own] + self.other[other].concept] < 0
    }

    fn share_governor(&self, own: usize, other: usize) -> bool {
        match (self.own[own].governor, self.other[other].governor) {
            (Some(ours), Some(theirs)) => self.closeness(ours, theirs) >= SAME_THING,
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        }
    }

    fn share_slot(&self, own: usize, other: usize) -> bool {
        self.own[own].role == self.other[other].role && self.share_governor(own, other)
    }

    /// The closest item; of equals, one in the same slot.
    fn partner(&self, own: usize) -> Option<usize> {
        let fit = |other: usize| self.closeness(own, other) + 0.01 * f32::from(self.share_slot(own, other));
        let related = (0..self.other.len()).filter(|&other| self.closeness(own, other) > 0.0);
        related.reduce(|best, next| if fit(next) > fit(best) { next } else { best })
    }

    /// Whether the other sentence fills this item's slot with something that this sentence has elsewhere.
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
        is_taken && (0..self.other.len()).any(|other| self.closeness(own, other) >= SAME_WORD)
    }
}
