//! What more essays would bring, what reviewing some would, and what length alone does.

use rayon::prelude::*;

use super::calibrate::{self, Trial};
use super::design::Design;
use super::folds::{FOLDS, Folds};
use crate::score::padding::Padding;
use crate::score::scale::Scale;
use crate::score::{LearningPoint, ReviewPoint};
use learn::learners::shuffled;
use learn::statistics::{Agreement, deviation, mean, quadratic_weighted_kappa, rounded};

/// Disagreement with raters falls as this power of the number of essays.
const LEARNING_RATE: f64 = 0.08;
const SIZES: [usize; 5] = [10, 30, 100, 300, 1000];
const SHARES_REVIEWED: [f64; 7] = [0.0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5];

/// The sizes that are well below what a fold is fitted on.
pub fn learning_sizes(distinct_essays: usize) -> Vec<usize> {
    SIZES.into_iter().filter(|size| 2 * size <= distinct_essays).collect()
}

/// Each fold is scored by a fit on `size` of the other folds' essays.
pub fn learning_point(
    design: &Design,
    scores: &[f64],
    folds: &Folds,
    scale: &Scale,
    size: usize,
    seed: u64,
) -> LearningPoint {
    let targets = [scores.to_vec()];
    let fit = |fold: usize| {
        let (held_out, _) = folds.split(fold);
        let order = shuffled(scores.len(), seed.wrapping_add(fold as u64)).into_iter();
        let known: Vec<_> =
            order.filter(|&at| folds.of_essay[at] != fold && folds.originals[at] == at).take(size).collect();
        let trials = calibrate::trials(design, &design.fit(&targets, &known)[0], scores, &known, &held_out);
        held_out.into_iter().map(|at| scores[at]).zip(trials).collect::<Vec<_>>()
    };
    let (human, trials): (Vec<f64>, Vec<Trial>) = (0..FOLDS).into_par_iter().flat_map_iter(fit).unzip();
    let (target, estimates) = calibrate::target(&human, &trials, Some(scale.range), Some(scale.step));
    let machine: Vec<_> = estimates.iter().map(|&estimate| target.scale.place(estimate).1).collect();
    LearningPoint { essays: size, qwk: quadratic_weighted_kappa(&human, &machine) }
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
