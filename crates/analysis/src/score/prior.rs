//! What raters reward on any prompt: the key points made, and weights over qualities that name no word.
//! `training/prior.py` fits those.

use std::iter::repeat;
use std::sync::LazyLock;

use ndarray::{Array1, ArrayView2};
use serde::Deserialize;

use super::concern::Norms;
use super::doubt::Doubt;
use super::model::{Estimator, Model, Target};
use super::padding::Padding;
use super::regression::Parts;
use super::scale::Scale;
use super::{Factor, Reading};
use learn::learners::Standardiser;

/// What length alone counts for beside the weights, since it carries over best to other kinds of essay.
const LENGTH_SHARE: f32 = 0.1;
/// What the key points count for beside all the rest, until ratings say otherwise.
const POINTS_SHARE: f32 = 0.4;

/// The lengths of the essays that the weights were fitted on.
const KNOWN_WORDS: [f64; 2] = [150.0, 1500.0];
/// A shorter essay may be a weak one of their kind, or a good answer to a task that asks for less.
const FULL_LENGTH: usize = 300;
/// These two are in shares of the scale.
const DOUBT_IF_SHORT: Doubt = Doubt { centre: 0.6, slope: 0.3, spread: 0.17 };
const DOUBT_OF_POINTS: Doubt = Doubt { centre: 0.5, slope: 0.65, spread: 0.12 };

/// As `training/prior.py` writes them.
#[derive(Deserialize)]
pub struct Priors {
    with_sources: Prior,
    without_sources: Prior,
}

#[derive(Deserialize)]
struct Prior {
    /// For the first of a scorer's qualities, standardised. They give a share of the scale.
    weights: Vec<f32>,
    /// These three are those of the essays that it was fitted on.
    standardiser: Standardiser,
    mean: f32,
    doubt: Doubt,
}

impl Priors {
    pub fn bundled() -> &'static Self {
        static PRIORS: LazyLock<Priors> = LazyLock::new(|| {
            serde_json::from_str(include_str!("../../models/prior.json")).expect("the bundled prior fits this build")
        });
        &PRIORS
    }

    fn of(&self, with_sources: bool) -> &Prior {
        if with_sources { &self.with_sources } else { &self.without_sources }
    }
}

/// Weights over a class's standardised inputs. Each gives sums with a deviation of 1 in that class.
pub struct Directions {
    /// The prior's best guess.
    pub expected: Array1<f32>,
    pub length: Array1<f32>,
    /// The same guess without the key points.
    pub writing: Array1<f32>,
    pub points: Array1<f32>,
}

impl Directions {
    /// `points` is the column that has the key points made, if any.
    pub fn new(priors: &Priors, class: ArrayView2<f32>, with_sources: bool, points: Option<usize>) -> Self {
        let unit = |weights: Array1<f32>| {
            let deviation = class.dot(&weights).std(0.0);
            if deviation > f32::EPSILON { weights / deviation } else { weights * 0.0 }
        };
        let only = |column| unit(Array1::from_shape_fn(class.ncols(), |at| f32::from(Some(at) == column)));
        let weights = priors.of(with_sources).weights.iter().copied().chain(repeat(0.0)).take(class.ncols()).collect();
        let [length, points] = [Some(0), points].map(only);
        let writing = unit(LENGTH_SHARE * &length + (1.0 - LENGTH_SHARE) * unit(weights));
        let expected = unit(POINTS_SHARE * &points + (1.0 - POINTS_SHARE) * &writing);
        Self { expected, length, writing, points }
    }
}

/// The prior as a model of its own, for a prompt with no rated essays.
pub fn alone(with_sources: bool, has_points: bool, range: [f64; 2]) -> Model {
    let words = if has_points { [0.0, f64::MAX] } else { KNOWN_WORDS };
    let middle = if has_points { 0.5 } else { Priors::bundled().of(with_sources).mean };
    Model {
        with_similarity: with_sources || has_points,
        encoder: None,
        topic: None,
        norms: Norms { words, ..Norms::new(range, words) },
        estimator: Estimator::Prior,
        score: Target { scale: Scale { shift: middle.into(), ..Scale::UNIT }.onto(range), is_declared: true },
        traits: Vec::new(),
        doubt: None,
    }
}

/// In shares of the scale, from its middle.
pub fn estimate(reading: &Reading, with_sources: bool) -> Parts {
    if let Some(made) = reading.points_made {
        return vec![(Factor::KeyPoints, made - 0.5)];
    }
    let Prior { weights, standardiser, .. } = Priors::bundled().of(with_sources);
    let factors = reading.qualities.iter().map(|(set, _)| Factor::of_features(set));
    factors.zip(standardiser.apply(&reading.values()).zip(weights).map(|(value, weight)| value * weight)).collect()
}

pub fn doubt(reading: &Reading, padding: &Padding, range: [f64; 2]) -> Doubt {
    let doubt = match reading.points_made {
        Some(_) => DOUBT_OF_POINTS,
        None if padding.words < FULL_LENGTH => DOUBT_IF_SHORT,
        None => Priors::bundled().of(false).doubt,
    };
    doubt.moved(&Scale::UNIT, range)
}
