//! What more essays would bring, what reviewing some would, and what length alone does.

use super::calibrate;
use super::design::Design;
use super::folds::Folds;
use crate::score::padding::Padding;
use crate::score::scale::Scale;
use crate::score::{LearningPoint, ReviewPoint};
use learn::statistics::{Agreement, deviation, mean, quadratic_weighted_kappa, rounded};

/// Disagreement with raters falls as this power of the number of essays.
const LEARNING_RATE: f64 = 0.08;
/// The numbers of essays on a learning curve.
pub const SIZES: [usize; 5] = [10, 30, 100, 300, 1000];
const SHARES_REVIEWED: [f64; 7] = [0.0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5];

/// Each fold is scored by a fit on the first `size` of the other folds' essays in `order`.
pub fn learning_point(
    design: &Design,
    human: &[f64],
    folds: &Folds,
    scale: &Scale,
    order: &[usize],
    size: usize,
) -> LearningPoint {
    let trials = calibrate::trials(design, &[human.to_vec()], folds, order, size);
    let (target, estimates) = calibrate::target(human, &trials[0], Some(scale.range), Some(scale.step));
    let machine: Vec<_> = estimates.iter().map(|&estimate| target.scale.place(estimate).1).collect();
    LearningPoint { essays: size, qwk: quadratic_weighted_kappa(human, &machine) }
}

/// A few essays say too little of their own learning curve, so it follows the usual one.
pub fn gain_from_ten_more(agreement: f64, essays: usize) -> f64 {
    let left = (essays as f64 / (essays + 10) as f64).powf(LEARNING_RATE);
    rounded((1.0 - agreement.clamp(0.0, 1.0)) * (1.0 - left), 3)
}

pub fn review_curve(human: &[f64], machine: &[f64], confidences: &[f64], step: f64) -> Vec<ReviewPoint> {
    let mut order: Vec<_> = (0..human.len()).collect();
    order.sort_by(|&a, &b| confidences[a].total_cmp(&confidences[b]));
    let point = |share_reviewed: f64| {
        let left = &order[(share_reviewed * order.len() as f64).round() as usize..];
        let (human, machine): (Vec<_>, Vec<_>) = left.iter().map(|&at| (human[at], machine[at])).unzip();
        let Agreement { qwk, exact, .. } = Agreement::in_steps(&human, &machine, &human, step);
        ReviewPoint { share_reviewed, confidence_below: confidences[left[0]], qwk, exact }
    };
    SHARES_REVIEWED.map(point).to_vec()
}

/// The root of the number of words, given the raters' mean and spread.
pub fn length_only_kappa(essays: &[Padding], human: &[f64], scale: &Scale) -> Option<f64> {
    let lengths: Vec<_> = essays.iter().map(|essay| (essay.words as f64).sqrt()).collect();
    let stretch = Some(deviation(human) / deviation(&lengths)).filter(|stretch| stretch.is_finite())?;
    let scale = Scale { stretch, shift: mean(human) - stretch * mean(&lengths), ..scale.clone() };
    let machine: Vec<_> = lengths.iter().map(|&length| scale.place(length as f32).1).collect();
    quadratic_weighted_kappa(human, &machine)
}
