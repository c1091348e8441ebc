//! From held-out estimates to the scale and the doubt.

use rayon::prelude::*;

use super::design::{Design, Solution};
use super::folds::{FOLDS, Folds};
use super::validate::pick;
use crate::score::doubt::{Doubt, ROUNDING, SPREAD_PER_DEVIATION};
use crate::score::model::Target;
use crate::score::scale::Scale;
use learn::statistics::{deviation, extremes, mean};

/// A model that has learned nothing should not have its noise blown up to the raters' spread.
const MOST_STRETCH: f64 = 2.0;
/// The correlation that a scorer usually has with raters, and the number of essays that this knowledge is worth.
const USUAL_CORRELATION: f64 = 0.74;
const USUAL_ESSAYS: f64 = 15.0;

/// What a fit made of an essay that it had not seen, for one target.
#[derive(Clone, Copy)]
pub struct Trial {
    /// From the average essay.
    distance: f64,
    /// The mean distance and the mean score of the essays that it had seen.
    known_distance: f64,
    known_score: f64,
}

/// For each target and each essay: what a fit on the other folds made of it. A fit takes the first `most` of those
/// folds' essays in `order`. A score may be NaN.
pub fn trials(design: &Design, targets: &[Vec<f64>], folds: &Folds, order: &[usize], most: usize) -> Vec<Vec<Trial>> {
    let of_fold = |fold: usize| {
        let known: Vec<_> = order.iter().copied().filter(|&at| folds.of_essay[at] != fold).take(most).collect();
        let try_on_all = |(solution, scores): (&Solution, &Vec<f64>)| {
            let estimates = design.estimates(solution);
            let centre = mean(&estimates);
            let rated: Vec<_> = known.iter().copied().filter(|&at| !scores[at].is_nan()).collect();
            let (known_distance, known_score) = (mean(&pick(&estimates, &rated)) - centre, mean(&pick(scores, &rated)));
            estimates
                .iter()
                .map(|estimate| Trial { distance: estimate - centre, known_distance, known_score })
                .collect()
        };
        design.fit(targets, &known).iter().zip(targets).map(try_on_all).collect()
    };
    let by_fold: Vec<Vec<Vec<Trial>>> = (0..FOLDS).into_par_iter().map(of_fold).collect();
    let held_out =
        |target: usize| folds.of_essay.iter().enumerate().map(|(at, &fold)| by_fold[fold][target][at]).collect();
    (0..targets.len()).map(held_out).collect()
}

/// The target that gives estimates the raters' mean and spread, and each essay's held-out estimate on it.
pub fn target(
    scores: &[f64],
    trials: &[Trial],
    range: Option<[f64; 2]>,
    declared_step: Option<f64>,
) -> (Target, Vec<f32>) {
    let distances: Vec<_> = trials.iter().map(|trial| trial.distance).collect();
    let ends = range.unwrap_or_else(|| extremes(scores));
    let step = declared_step.unwrap_or_else(|| step(scores, ends));
    let spread = range.map_or_else(|| deviation(scores), |range| likely_spread(scores, range, step));
    let stretch = spread / deviation(&distances).max(1.0 / MOST_STRETCH);
    // The essays that have a trait's score may not be average ones.
    let usual = mean(&trials.iter().map(|trial| trial.known_distance).collect::<Vec<_>>());
    let scale = Scale { range: ends, step, stretch, shift: mean(scores) - stretch * usual };
    let estimate = |trial: &Trial| trial.distance - trial.known_distance + (trial.known_score - scale.shift) / stretch;
    let estimates = trials.iter().map(|trial| estimate(trial) as f32).collect();
    (Target { scale, is_declared: range.is_some() }, estimates)
}

/// The deviation of a few scores is half chance, so it leans towards what is usual on such a scale.
fn likely_spread(scores: &[f64], [lowest, highest]: [f64; 2], step: f64) -> f64 {
    const WORTH_IN_ESSAYS: f64 = 8.0;
    /// A teacher may keep to a small part of her scale, and a few scores show that much.
    const FURTHEST: f64 = 1.5;
    let seen = deviation(scores);
    // About one step on a short scale, and a tenth of a long one.
    let width = highest - lowest;
    let usual = (0.2 * width * step).sqrt().hypot(0.1 * width).clamp(seen / FURTHEST, seen * FURTHEST);
    let freedom = scores.len() as f64 - 1.0;
    (freedom * seen + WORTH_IN_ESSAYS * usual) / (freedom + WORTH_IN_ESSAYS)
}

/// The widest step that nearly all the scores keep to. A few may be the mean of two raters'.
pub fn step(scores: &[f64], [lowest, highest]: [f64; 2]) -> f64 {
    let is_kept_to = |step: &f64| {
        let on_it = scores.iter().filter(|score| (*score / step - (*score / step).round()).abs() < 1e-6).count();
        let suits_the_range = *step <= 1.0 || highest - lowest >= 8.0 * step;
        suits_the_range && on_it as f64 >= 0.85 * scores.len() as f64
    };
    let finest = if highest - lowest > 2.0 { 0.1 } else { 0.01 };
    [10.0, 5.0, 1.0, 0.5, 0.25, 0.1].into_iter().find(is_kept_to).unwrap_or(finest)
}

/// A regression of the scores on the held-out ones, among imagined essays that bear out the usual correlation.
pub fn doubt(scores: &[f64], estimates: &[f32], scale: &Scale) -> Doubt {
    let centre = mean(scores);
    let essays = scores.len() as f64;
    let imagined = USUAL_ESSAYS * deviation(scores).powi(2);
    let pairs =
        || scores.iter().zip(estimates).map(|(score, &estimate)| (score - centre, scale.place(estimate).0 - centre));
    let products: f64 = pairs().map(|(human, machine)| human * machine).sum();
    let squares: f64 = pairs().map(|(_, machine)| machine * machine).sum();
    let slope = (products + USUAL_CORRELATION * imagined) / (squares + imagined);
    let errors: f64 = pairs().map(|(human, machine)| (human - slope * machine).powi(2)).sum();
    let variance = (errors + (1.0 - USUAL_CORRELATION.powi(2)) * imagined) / (essays + USUAL_ESSAYS);
    // Few essays leave the mean and the slope in doubt too.
    let before_rounding = variance * (1.0 + 2.0 / essays) - (ROUNDING * scale.step).powi(2);
    Doubt { centre, slope, spread: SPREAD_PER_DEVIATION * before_rounding.max(variance / 4.0).sqrt() }
}
