//! What raters reward on any prompt: the key points made, the amount said, and qualities that name no word.
//! `training/prior.py` fits the worth of those.

use std::sync::LazyLock;

use ndarray::{Array1, Array2};
use serde::Deserialize;

use super::concern::Norms;
use super::doubt::Doubt;
use super::model::{Estimator, Model, Target};
use super::reading::{LETTERS, SHARED, WORDS};
use super::regression::{Parts, Regression};
use super::scale::Scale;
use super::{Factor, Reading};
use learn::learners::Standardiser;

/// What the amount said counts for beside the qualities, in a class of long essays.
const AMOUNT_SHARE: f32 = 0.15;
/// In answers of so many words it counts for half of the rest too: rates of a few words are mostly chance.
const SHORT_ANSWER: f32 = 180.0;
/// What the key points count for beside all the rest, until ratings say otherwise.
const POINTS_SHARE: f32 = 0.4;

/// The lengths of the essays that it was fitted on.
const KNOWN_WORDS: [f64; 2] = [150.0, 1500.0];
/// A shorter essay may be a weak one of their kind, or a good answer to a task that asks for less.
const FULL_LENGTH: usize = 300;
/// These two are in shares of the scale.
const DOUBT_IF_SHORT: Doubt = Doubt { centre: 0.6, slope: 0.3, spread: 0.17 };
const DOUBT_OF_POINTS: Doubt = Doubt { centre: 0.5, slope: 0.65, spread: 0.12 };

/// As `training/prior.py` writes them: for prompts without sources, and with.
#[derive(Deserialize)]
pub struct Priors([Prior; 2]);

#[derive(Deserialize)]
pub struct Prior {
    /// It gives a share of the scale, from `middle`.
    pub regression: Regression,
    middle: f64,
    doubt: Doubt,
}

impl Priors {
    pub fn bundled() -> &'static Self {
        static PRIORS: LazyLock<Priors> = LazyLock::new(|| {
            serde_json::from_str(include_str!("../../models/prior.json")).expect("the bundled prior fits this build")
        });
        &PRIORS
    }

    pub fn of(&self, with_sources: bool) -> &Prior {
        &self.0[usize::from(with_sources)]
    }
}

/// How a class will probably be ranked, and the ways in which its raters may differ from that.
pub struct Outlook {
    /// The class's qualities, standardised.
    pub inputs: Array2<f32>,
    /// These are weights over the inputs. The best guess has a deviation of 1 in the class.
    pub expected: Array1<f32>,
    pub towards_amount: Array1<f32>,
    pub towards_points: Array1<f32>,
}

impl Outlook {
    /// The readings are [guided](Reading::guided).
    pub fn new(class: &[Reading]) -> Self {
        let rows: Vec<_> = class.iter().map(Reading::values).collect();
        let standardiser = Standardiser::new(&Vec::from_iter(rows.iter().map(Vec::as_slice)));
        let inputs = standardiser.apply_to_all(&rows);
        let unit = |weights: Array1<f32>| {
            let deviation = inputs.dot(&weights).std(0.0);
            if deviation > f32::EPSILON { weights / deviation } else { weights * 0.0 }
        };
        let weights = |of: &dyn Fn(usize) -> f32| unit(Array1::from_shape_fn(inputs.ncols(), of));
        let blend = |share: f32, of: &Array1<f32>, rest: &Array1<f32>| unit(share * of + (1.0 - share) * rest);

        let qualities = weights(&|at| if at < SHARED { standardiser.deviation(at) } else { 0.0 });
        let amount = weights(&|at| f32::from(at == SHARED || at == LETTERS));
        let points_made = class[0].qualities.iter().position(|(set, _)| *set == "key_points");
        let points = weights(&|at| f32::from(Some(at) == points_made));
        let words = standardiser.mean(WORDS).powi(2);
        let writing = blend(1.0 - (1.0 - AMOUNT_SHARE) / (1.0 + (SHORT_ANSWER / words).powi(4)), &amount, &qualities);
        let expected = blend(POINTS_SHARE, &points, &writing);
        let towards_points = if points_made.is_some() { points - writing } else { points };
        Self { inputs, expected, towards_amount: amount - qualities, towards_points }
    }
}

/// The prior as a model of its own, for a prompt with no rated essays.
pub fn alone(with_sources: bool, has_points: bool, range: [f64; 2]) -> Model {
    let words = if has_points { [0.0, f64::MAX] } else { KNOWN_WORDS };
    let middle = if has_points { 0.5 } else { Priors::bundled().of(with_sources).middle };
    Model {
        with_similarity: with_sources || has_points,
        encoder: None,
        topic: None,
        norms: Norms { words, ..Norms::new(range, words) },
        estimator: Estimator::Prior,
        score: Target { scale: Scale { shift: middle, ..Scale::UNIT }.onto(range), is_declared: true },
        traits: Vec::new(),
        doubt: None,
    }
}

/// In shares of the scale, from its middle, with the doubt on `range`.
pub fn estimate(reading: &Reading, words: usize, with_sources: bool, range: [f64; 2]) -> (Vec<Parts>, Option<Doubt>) {
    let prior = Priors::bundled().of(with_sources);
    let (parts, doubt) = match reading.points_made {
        Some(made) => (vec![vec![(Factor::KeyPoints, made - 0.5)]], DOUBT_OF_POINTS),
        None => {
            (prior.regression.estimate(reading, &[]), if words < FULL_LENGTH { DOUBT_IF_SHORT } else { prior.doubt })
        }
    };
    (parts, Some(doubt.moved(&Scale::UNIT, range)))
}
