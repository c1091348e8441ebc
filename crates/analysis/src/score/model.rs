//! One essay's way through a scorer: padding, reading, estimate, scale, doubt and concerns.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::concern::Norms;
use super::doubt::Doubt;
use super::earlier::Blend;
use super::padding::{Padding, Topic};
use super::regression::Regression;
use super::scale::Scale;
use super::{Concern, Contribution, Encoding, Factor, PredictedScore, Prediction, Reading, TraitScore, prior};
use crate::essay::{Rubric, Score};
use crate::subject::Subject;
use learn::statistics::rounded;

#[derive(Serialize, Deserialize)]
pub struct Model {
    pub with_similarity: bool,
    pub encoder: Option<String>,
    /// Without one, the prompt's own texts say what the topic is.
    pub topic: Option<Topic>,
    pub norms: Norms,
    pub estimator: Estimator,
    pub score: Target,
    pub traits: Vec<(String, Target)>,
    /// Format 1 stored none, and the prior's depends on the essay.
    pub doubt: Option<Doubt>,
}

#[derive(Serialize, Deserialize)]
pub enum Estimator {
    Prior,
    Earlier(Blend),
    /// The second reads what the first makes of an essay. It is kept so that a new prior changes no stored scorer.
    Fitted {
        prior: Box<Regression>,
        regression: Regression,
    },
}

/// The score, or one trait.
#[derive(Serialize, Deserialize)]
pub struct Target {
    pub scale: Scale,
    /// Whether the prompt gave the range. If not, it is that of the scores that were seen.
    pub is_declared: bool,
}

impl Target {
    /// The scale on which to score an essay whose prompt declares `range`.
    fn scale_for(&self, range: Option<[f64; 2]>) -> Scale {
        let own = self.scale.range;
        let only_names_the_ends = |range: [f64; 2]| !self.is_declared && range[0] <= own[0] && own[1] <= range[1];
        match range.filter(|range| *range != own && !only_names_the_ends(*range)) {
            Some(range) => self.scale.onto(range),
            None => self.scale.clone(),
        }
    }
}

impl Model {
    /// `changed` is the rubric of the essay's prompt, if that is not the one that it was fitted on.
    pub fn predict(&self, subject: &Subject, encoding: Option<Encoding>, changed: Option<&Rubric>) -> Prediction {
        let padding = Padding::find(subject, self.topic.as_ref(), self.norms.longest_copy);
        let mut terms = Vec::new();
        let encoding = encoding.filter(|_| self.encoder.is_some());
        let peers = self.topic.as_ref().map(|topic| topic.peers(false));
        let reading = Reading::new(subject, &padding, peers, self.with_similarity, encoding, &mut terms);
        let (mut parts, doubt) = match &self.estimator {
            Estimator::Fitted { prior, regression } => {
                (regression.estimate(&reading.guided(prior), &terms), self.doubt)
            }
            Estimator::Earlier(blend) => (blend.estimate(&reading, &terms), self.doubt),
            Estimator::Prior => prior::estimate(&reading, padding.words, self.with_similarity, self.score.scale.range),
        };
        let mut estimates = parts.iter().map(|own| padding.earned(own.iter().map(|(_, part)| part).sum()));
        let earned = estimates.next().expect("checked by `is_sound`");

        let scale = self.score.scale_for(changed.and_then(|rubric| rubric.scale));
        let doubt = doubt.map(|doubt| doubt.moved(&self.score.scale, scale.range));
        let traits = self.place_traits(estimates, changed);
        let total = subject.prompt.and_then(|prompt| total(&prompt.rubric, &traits));
        let placed @ (raw, value) = total.unwrap_or_else(|| scale.place(earned));
        let (concerns, suspected) = self.norms.concerns(&padding, &self.score.scale, earned);
        // Whatever its writing earns here, a rater gives the least to what is no answer.
        let astray = |doubt| Doubt { centre: scale.range[0], slope: 0.0, ..doubt };
        let doubt = if concerns.iter().any(Concern::is_astray) { doubt.map(astray) } else { doubt };
        let score = PredictedScore {
            value,
            raw,
            scorer: 0,
            needs_review: !concerns.is_empty(),
            concerns,
            confidence: doubt.map(|doubt| doubt.confidence(&scale, placed)),
            interval: doubt.map(|doubt| doubt.interval(&scale, placed)),
            traits,
            provisional: matches!(self.estimator, Estimator::Prior),
            set_aside: Some(rounded(padding.share_set_aside(), 4)),
        };
        let mut contributions = Contribution::gather(parts.swap_remove(0), scale.stretch);
        let none = |factor| Contribution::new(factor, 0.0);
        let found = [
            Contribution { passages: padding.set_aside(), ..none(Factor::SetAside) },
            Contribution { suspected, ..none(Factor::Concerns) },
        ];
        contributions.extend(found.into_iter().filter(|own| *own != none(own.factor)));
        Prediction { score, contributions, padding }
    }

    fn place_traits(
        &self,
        estimates: impl Iterator<Item = f32>,
        changed: Option<&Rubric>,
    ) -> IndexMap<String, TraitScore> {
        let mut scores = IndexMap::new();
        for ((name, target), estimate) in self.traits.iter().zip(estimates) {
            let range = match changed.map(|rubric| rubric.traits.get(name)) {
                None => None,
                Some(Some(range)) => *range,
                Some(None) => continue,
            };
            let (raw, value) = target.scale_for(range).place(estimate);
            scores.insert(name.clone(), TraitScore { value, raw });
        }
        scores
    }

    pub fn is_sound(&self) -> bool {
        let can_estimate = match &self.estimator {
            Estimator::Fitted { prior, regression } => prior.is_sound() && regression.is_sound(),
            Estimator::Earlier(blend) => blend.is_sound(),
            Estimator::Prior => true,
        };
        can_estimate
            && self.topic.as_ref().is_none_or(Topic::is_sound)
            && self.score.scale.is_sound()
            && self.traits.iter().all(|(_, target)| target.scale.is_sound())
            && self.doubt.is_none_or(Doubt::is_sound)
    }
}

/// The raw score and the rounded one, where the rubric makes them follow from the traits and all are predicted.
fn total(rubric: &Rubric, traits: &IndexMap<String, TraitScore>) -> Option<(f64, f64)> {
    let total_of = |figure: fn(&TraitScore) -> f64| {
        rubric.total_of(&traits.iter().map(|(name, own)| (name.clone(), Score(figure(own)))).collect())
    };
    Some((total_of(|own| own.raw)?.0, total_of(|own| own.value)?.0))
}
