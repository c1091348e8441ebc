//! Matches each clause of one text with the sentence of the other that says most nearly the same.

use std::ops::Range;

use super::closeness::{Closeness, add_scaled};
use super::content::{Content, Sentence, Unit};
use super::roles::Pair;
use learn::checkpoint;
use learn::kernels::Cpu;

/// A source clause with less than this in common with the essay is missed, whatever the roles; most are.
const CONVEYS_LITTLE: f32 = 0.5;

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
    backward: Vec<Option<Match>>,
}

impl<'a> Alignment<'a> {
    /// `closeness` is from the essay to the sources.
    pub fn new(closeness: &mut Closeness<'a>) -> Self {
        let essay = closeness.own;
        let sources = closeness.other;
        let reversed = closeness.affinities.reversed(sources.concepts.len());
        let forward = Matcher::new(closeness).all(0.0);
        let backward = Matcher::new(&mut Closeness::new(sources, essay, &reversed)).all(CONVEYS_LITTLE);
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

fn mean_strength<'a>(matches: impl Iterator<Item = (&'a Unit, Option<Match>)>) -> Option<f64> {
    let mut matched = 0.0;
    let mut total = 0.0;
    for (unit, found) in matches {
        matched += f64::from(unit.weight) * f64::from(found.map_or(0.0, |found| found.strength));
        total += f64::from(unit.weight);
    }
    (total > 0.0).then(|| (matched / total * 1e6).round() / 1e6)
}

struct Matcher<'a, 'b> {
    own: &'a Content,
    other: &'a Content,
    closeness: &'b mut Closeness<'a>,
    /// The rows in `closeness` of the items of the sentence in hand, once they are needed.
    sentence_rows: Vec<usize>,
}

impl<'a, 'b> Matcher<'a, 'b> {
    fn new(closeness: &'b mut Closeness<'a>) -> Self {
        Self { own: closeness.own, other: closeness.other, closeness, sentence_rows: Vec::new() }
    }

    /// For each unit, its match in each of the other's texts. Below `least` in common, roles are not looked at.
    fn all(mut self, least: f32) -> Vec<Option<Match>> {
        let own = self.own;
        let other = self.other;
        let width = self.closeness.width();
        let cpu = Cpu::detect();
        let starts: Vec<_> =
            (0..=other.texts).map(|text| other.sentences.partition_point(|sentence| sentence.text < text)).collect();
        let mut matches = Vec::with_capacity(own.units.len() * other.texts);
        let mut twins = Vec::new();
        let mut shared = Vec::new();
        let mut context = vec![0.0; width];
        for sentence in &own.sentences {
            checkpoint();
            twins.clear();
            twins.extend((0..other.texts).map(|text| other.by_wording.get(&(text, sentence.wording))));
            if twins.contains(&None) {
                shared.clear();
                shared.resize(sentence.units.len() * width, 0.0);
                context.fill(0.0);
                cpu.vectorised(
                    #[inline(always)]
                    || self.add_shared_weights(sentence, &mut shared, &mut context),
                );
            }
            self.sentence_rows.clear();
            for (place, unit) in own.units[sentence.units.clone()].iter().enumerate() {
                for (twin, &[start, end]) in twins.iter().zip(starts.array_windows()) {
                    let plain = |units: &Range<usize>, strength, is_identical| Match {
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

    /// Adds what each of the other's sentences shares with each unit to that unit's row, and with all to `context`.
    #[inline(always)]
    fn add_shared_weights(&mut self, sentence: &Sentence, rows: &mut [f32], context: &mut [f32]) {
        for (unit, row) in self.own.units[sentence.units.clone()].iter().zip(rows.chunks_exact_mut(context.len())) {
            for item in &self.own.items[unit.items.clone()] {
                self.closeness.add_reach(item.concept(), item.weight, row);
            }
            add_scaled(context, 1.0, row);
        }
    }

    fn compare(&mut self, unit: &Unit, candidate: usize) -> Match {
        let own = &self.own.sentences[unit.sentence];
        let other = &self.other.sentences[candidate];
        let items = &self.own.items[own.items.clone()];
        if self.sentence_rows.is_empty() {
            self.closeness.find_rows(items, &mut self.sentence_rows);
        }
        let pair = Pair {
            own: items,
            other: &self.other.items[other.items.clone()],
            rows: &self.sentence_rows,
            closeness: self.closeness.steps(),
        };
        pair.compare(unit, own.items.start, &self.other.units, other.units.start)
    }
}

/// The first sentence that shares most with a unit, and how much. What the unit's neighbours share breaks ties.
fn best_candidate(shared: &[f32], context: &[f32]) -> Option<(usize, f32)> {
    const CONTEXT: f32 = 0.05;
    let ranked = |((own, around), at): ((&f32, &f32), u32)| {
        u64::from((own + CONTEXT * around).to_bits() * u32::from(own.to_bits() > 0)) << 32 | u64::from(!at)
    };
    let best = shared.iter().zip(context).zip(0..).map(ranked).fold(0, u64::max);
    let at = !(best as u32) as usize;
    (best >> 32 > 0).then(|| (at, shared[at]))
}
