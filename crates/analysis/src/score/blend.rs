//! The model of the recipes `fast` and `deep`: it sets padding aside, and scores the rest.

use std::iter::{repeat, repeat_n};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::padding::Topic;
use super::{
    Contribution, Doubt, Encoding, Estimator, Factor, Guards, Inputs, PredictedScore, Reader, Scale, Shares, TraitScore,
};
use crate::essay::Rubric;
use crate::subject::{Features, Subject};
use learn::statistics::rounded;

#[derive(Serialize, Deserialize)]
pub struct Blend {
    pub with_similarity: bool,
    pub encoder: Option<String>,
    pub topic: Topic,
    /// The share of its words that an essay may lose before a person should read it.
    pub most_set_aside: f64,
    pub guards: Guards,
    pub estimator: Estimator,
    pub score: Target,
    pub traits: Vec<(String, Target)>,
    pub doubt: Doubt,
}

/// The score, or one trait.
#[derive(Serialize, Deserialize)]
pub struct Target {
    pub shares: Shares,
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

impl Blend {
    /// `changed` is the rubric of the essay's prompt, if that is not the one that it was fitted on.
    pub fn predict(
        &self,
        subject: &Subject,
        features: &Features,
        encoding: Option<Encoding>,
        changed: Option<&Rubric>,
    ) -> (PredictedScore, Vec<Contribution>) {
        let Estimator { space, standardisers, targets } = &self.estimator;
        let reader = Reader { features, topic: &self.topic, encoding: encoding.filter(|_| self.encoder.is_some()) };
        let mut terms = Vec::new();
        let reading = reader.read(subject, false, &mut terms);
        let inputs = Inputs::new(space.vector(&terms).0, &reading.blocks, standardisers);
        let (credit, concerns) = reading.judge(&self.guards, self.most_set_aside);

        let scale = self.score.scale_for(changed.and_then(|rubric| rubric.scale));
        let (from_wording, parts) = targets[0].explain(&inputs, self.score.shares);
        let estimate = from_wording + parts.iter().sum::<f32>();
        let [earned, raw, value] = scale.place(estimate, credit);
        let doubt = self.doubt.moved(&self.score.scale, scale.range);
        let score = PredictedScore {
            confidence: Some(doubt.confidence(&scale, estimate, value)),
            interval: Some(doubt.interval(&scale, raw, value)),
            traits: self.predict_traits(&inputs, credit, changed),
            set_aside: Some(rounded(reading.share_set_aside(), 4)),
            ..PredictedScore::new(value, raw, concerns)
        };

        // A later version of the prompt may have more key points, or fewer.
        let [qualities, meaning, encoded] = standardisers.each_ref().map(|own| own.len());
        let factors = (0..qualities).map(|at| reading.factors.get(at).copied().unwrap_or(Factor::KeyPoints));
        let factors = factors.chain(repeat_n(Factor::Content, meaning)).chain(repeat_n(Factor::LanguageModel, encoded));
        let factors = factors.chain(repeat(Factor::Length));
        let mut contributions = Contribution::gather(from_wording, factors.zip(parts), scale.stretch);
        contributions.retain(|contribution| contribution.points != 0.0);
        contributions.extend((credit < 1.0).then(|| Contribution::new(Factor::Concerns, (raw - earned) as f32)));
        if !reading.passages.is_empty() {
            contributions.push(Contribution { passages: reading.passages, ..Contribution::new(Factor::SetAside, 0.0) });
        }
        (score, contributions)
    }

    fn predict_traits(&self, inputs: &Inputs, credit: f64, changed: Option<&Rubric>) -> IndexMap<String, TraitScore> {
        let mut scores = IndexMap::new();
        for ((name, target), members) in self.traits.iter().zip(&self.estimator.targets[1..]) {
            let range = match changed.map(|rubric| rubric.traits.get(name)) {
                None => None,
                Some(Some(range)) => *range,
                Some(None) => continue,
            };
            let [_, raw, value] = target.scale_for(range).place(members.estimate(inputs, target.shares), credit);
            scores.insert(name.clone(), TraitScore { value, raw });
        }
        scores
    }

    pub fn recipe(&self) -> &'static str {
        if self.encoder.is_some() { "deep" } else { "fast" }
    }

    pub fn is_sound(&self) -> bool {
        self.topic.is_sound()
            && self.estimator.is_sound()
            && self.estimator.targets.len() == 1 + self.traits.len()
            && self.score.scale.is_sound()
            && self.traits.iter().all(|(_, target)| target.scale.is_sound())
            && self.doubt.is_sound()
    }
}
