//! What a whole essay has of one key point.

use super::sides::Standpoint;
use super::support::Support;
use crate::sources::Sources;
use crate::sources::marks::Shortlist;
use crate::sources::sentences::{Comparer, Prose, Reference, WordClass, share};
use learn::learners::inputs;

pub type PointInputs = ((Presence, Standpoint), OriginUse, Prior);

inputs! {
    pub struct Presence {
        /// The probabilities of the three likeliest sentences.
        first,
        second,
        third,
        /// That one of those draws on a source sentence that the point restates.
        shares_source,
        /// The share of the point's words that the essay has anywhere: by weight, exactly, and by rarity.
        covered,
        covered_exactly,
        covered_of_rare,
        /// The same, where a word counts for more the more often the essay has it or its like.
        dwelt_on,
        /// The closeness of the point's worst-matched weighty word.
        weakest,
        /// Between the point's meaning and that of the essay's sentences.
        best_cosine,
        second_cosine,
        mean_cosine,
        /// The most by which a sentence is nearer to this point than to the average one.
        cosine_lead,
        essay_length,
    }
}

inputs! {
    /// That the essay draws on the source sentences that the point may restate, and on their neighbours.
    pub struct OriginUse {
        uses_origins,
        uses_any_origin,
        uses_their_neighbours,
    }
}

inputs! {
    /// What is known of a point before any essay: a general one is made more often, and in more ways.
    pub struct Prior {
        point_weight,
        heaviest_word,
        has_name_or_number,
        like_question,
        like_sources,
        rests_on_source,
        origin_importance,
    }
}

impl Prior {
    pub fn new(
        points: &Reference,
        point: usize,
        origins: &[(usize, f32)],
        question: &Prose,
        sources: Option<&Sources>,
    ) -> Self {
        let prose = &points.prose;
        let facts = || sentences_of(prose, point).flat_map(|sentence| prose.facts_of(sentence));
        let likeness = |other: &Prose| mean((0..other.len()).map(|at| cosine(prose, point, other, at)));
        let importance = |origin: usize| sources.map_or(0.0, |sources| sources.importances[origin]);
        Self {
            point_weight: facts().map(|fact| fact.weight).sum::<f32>().sqrt(),
            heaviest_word: facts().map(|fact| fact.weight).fold(0.0, f32::max),
            has_name_or_number: f32::from(
                facts().any(|fact| matches!(fact.class, WordClass::Name | WordClass::Number)),
            ),
            like_question: likeness(question),
            like_sources: sources.map_or(0.0, |sources| likeness(&sources.reference.prose)),
            rests_on_source: origins.iter().map(|origin| origin.1).fold(0.0, f32::max),
            origin_importance: mean_over(origins, importance),
        }
    }
}

/// An essay, as all the points see it.
pub struct Whole<'a> {
    essay: &'a Prose,
    points: &'a Reference,
    shortlists: &'a [Shortlist],
    /// For each of the points' concepts, its closeness to the essay's nearest word, and how often the essay has its like.
    nearest: Vec<f32>,
    mentions: Vec<f32>,
    /// For each of the essay's sentences, the mean cosine to the points.
    usual_cosines: Vec<f32>,
}

impl<'a> Whole<'a> {
    pub fn new(comparer: &Comparer<'a, '_>, shortlists: &'a [Shortlist]) -> Self {
        let Comparer { essay, reference: points, .. } = *comparer;
        let mut nearest = vec![0.0; points.prose.content.concepts.len()];
        let mut mentions = nearest.clone();
        for (at, concept) in essay.content.concepts.iter().enumerate() {
            for link in comparer.closeness.links(at) {
                let theirs = link.concept as usize;
                nearest[theirs] = link.closeness().max(nearest[theirs]);
                mentions[theirs] += link.closeness().powi(2) * concept.count as f32;
            }
        }
        let usual = |at: usize| mean(points.prose.lines.iter().map(|line| line.cosine(&essay.lines[at])));
        Self { essay, points, shortlists, nearest, mentions, usual_cosines: (0..essay.len()).map(usual).collect() }
    }

    /// `supports` are the point's, the likeliest first.
    pub fn of(&self, point: usize, supports: &[Support]) -> Presence {
        /// Longer essays than any that the judge saw count as this long.
        const MOST_WORDS: usize = 600;
        let [first, second, third] =
            [0, 1, 2].map(|rank| supports.get(rank).map_or(0.0, |support| support.probability));
        let mut presence = Presence {
            first,
            second,
            third,
            shares_source: supports.iter().map(|support| support.shares_source).fold(0.0, f32::max),
            essay_length: (self.essay.words.len().min(MOST_WORDS) as f32).sqrt(),
            ..self.words(point)
        };
        for (at, usual) in self.usual_cosines.iter().enumerate() {
            let cosine = cosine(&self.points.prose, point, self.essay, at);
            presence.second_cosine = presence.second_cosine.max(cosine.min(presence.best_cosine));
            presence.best_cosine = presence.best_cosine.max(cosine);
            presence.mean_cosine += cosine / self.essay.len() as f32;
            presence.cosine_lead = presence.cosine_lead.max(cosine - usual);
        }
        presence
    }

    fn words(&self, point: usize) -> Presence {
        const WEIGHTY: f32 = 2.0;
        /// The mentions at which a word counts for a half.
        const FEW: f32 = 2.0;
        let prose = &self.points.prose;
        let mut sums = Presence { weakest: 1.0, ..Presence::default() };
        let mut weight = 0.0;
        let mut rare_weight = 0.0;
        for sentence in sentences_of(prose, point) {
            for (item, fact) in prose.items_of(sentence).iter().zip(prose.facts_of(sentence)) {
                let closeness = self.nearest[item.concept()];
                let mentions = self.mentions[item.concept()];
                let rarity = self.points.rarity[item.concept()];
                weight += fact.weight;
                rare_weight += fact.weight * rarity;
                sums.covered += fact.weight * closeness;
                sums.covered_exactly += fact.weight * f32::from(closeness == 1.0);
                sums.covered_of_rare += fact.weight * rarity * closeness;
                sums.dwelt_on += fact.weight * rarity * mentions / (mentions + FEW);
                if fact.weight >= WEIGHTY {
                    sums.weakest = sums.weakest.min(closeness);
                }
            }
        }
        Presence {
            covered: share(sums.covered, weight),
            covered_exactly: share(sums.covered_exactly, weight),
            covered_of_rare: share(sums.covered_of_rare, rare_weight),
            dwelt_on: share(sums.dwelt_on, rare_weight),
            ..sums
        }
    }

    pub fn use_of(&self, origins: &[(usize, f32)]) -> OriginUse {
        const NEIGHBOURS: usize = 2;
        let used = |origin: usize, within: usize| {
            let candidates = self.shortlists.iter().flat_map(|list| &list.candidates);
            let near = candidates.filter(|candidate| candidate.sentence.abs_diff(origin) <= within);
            near.map(|candidate| candidate.probability).fold(0.0, f32::max)
        };
        OriginUse {
            uses_origins: mean_over(origins, |origin| used(origin, 0)),
            uses_any_origin: origins.iter().map(|origin| used(origin.0, 0)).fold(0.0, f32::max),
            uses_their_neighbours: mean_over(origins, |origin| used(origin, NEIGHBOURS)),
        }
    }
}

fn sentences_of(points: &Prose, point: usize) -> impl Iterator<Item = usize> {
    (0..points.len()).filter(move |&sentence| points.sentence(sentence).text == point)
}

/// Between another text's sentence and the nearest of a point's.
fn cosine(points: &Prose, point: usize, other: &Prose, sentence: usize) -> f32 {
    sentences_of(points, point).map(|own| points.lines[own].cosine(&other.lines[sentence])).fold(0.0, f32::max)
}

fn mean(values: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = values.len() as f32;
    share(values.sum(), count)
}

/// Weighted by each origin's probability.
fn mean_over(origins: &[(usize, f32)], value: impl Fn(usize) -> f32) -> f32 {
    let sum = origins.iter().map(|&(origin, probability)| probability * value(origin)).sum();
    share(sum, origins.iter().map(|origin| origin.1).sum())
}
