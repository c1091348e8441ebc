//! What raters reward on any prompt: weights over qualities that name no word. `training/prior.py` fits them.

use std::sync::LazyLock;

use serde::Deserialize;

use super::padding::Topic;
use super::{Blend, Doubt, Estimator, Guards, Members, Ridge, Scale, Target};
use crate::sources::Models;
use crate::subject::Prompt;
use learn::learners::{Space, Standardiser};

const MOST_SET_ASIDE: f64 = 0.4;

#[derive(Deserialize)]
struct Priors {
    with_sources: Prior,
    without_sources: Prior,
}

#[derive(Deserialize)]
pub struct Prior {
    /// For the first of a scorer's qualities, standardised: the best weights for whole essays.
    pub weights: Vec<f32>,
    /// Weights that lean on how much is said, and in what words. They carry over to short answers too.
    pub cautious_weights: Vec<f32>,
    /// These three are those of the essays that it was fitted on.
    standardiser: Standardiser,
    scale: Scale,
    doubt: Doubt,
}

impl Prior {
    pub fn bundled(with_sources: bool) -> &'static Self {
        static PRIORS: LazyLock<Priors> = LazyLock::new(|| {
            serde_json::from_str(include_str!("../../models/prior.json")).expect("the bundled prior fits this build")
        });
        if with_sources { &PRIORS.with_sources } else { &PRIORS.without_sources }
    }

    /// As a model of its own, for a prompt with no scored essays.
    pub(super) fn alone(&self, prompt: &Prompt, range: [f64; 2]) -> Blend {
        let ridge = Ridge { dense: self.weights.clone(), ..Ridge::default() };
        Blend {
            with_similarity: prompt.has_sources(),
            encoder: None,
            topic: Topic::new(&[], prompt, &Models::bundled().thesaurus),
            most_set_aside: MOST_SET_ASIDE,
            guards: Guards::general(),
            estimator: Estimator {
                space: Space::empty(),
                standardisers: [self.standardiser.clone(), Standardiser::default(), Standardiser::default()],
                targets: vec![Members { ridges: [Ridge::default(), ridge], forest: None }],
            },
            score: Target { shares: [0.0, 1.0, 0.0], scale: self.scale.onto(range), is_declared: true },
            traits: Vec::new(),
            doubt: self.doubt.moved(&self.scale, range),
        }
    }
}
