//! From held-out opinions: what each member counts for, the scale, and the doubt.

use super::fit::Opinions;
use crate::score::{Doubt, MEMBERS, Scale, Shares, Target};
use learn::statistics::{deviation, extremes, mean, quantile};

const USUAL_SHARES: Shares = [0.55, 0.2, 0.25];
/// The pull towards the usual shares, against squared errors in deviations of the scores.
const SHARE_PULL: f64 = 10.0;
/// A model that has learned nothing should not have its noise blown up to the raters' spread.
const MOST_STRETCH: f64 = 2.0;
/// Among about so few essays, one odd one throws the held-out estimates' mean and spread far off.
const FEW_ESSAYS: f64 = 30.0;
/// What a fit that is nearly all prior needs at least.
const LEAST_STRETCH_OF_PRIOR: f64 = 1.9;

/// The machine's usual error, in deviations of the scores, and the number of essays that this knowledge is worth.
const USUAL_ERROR: f64 = 0.7;
const USUAL_ERROR_ESSAYS: f64 = 15.0;
const USUAL_SLOPE: f64 = 0.8;
const COVERAGE: f64 = 0.81;
/// The interval's reach in deviations of the errors, were they normal.
const NORMAL_REACH: f64 = 1.31;
/// With this many essays, the errors' own quantile counts as much as that.
const QUANTILE_ESSAYS: f64 = 100.0;

/// The target, and each essay's held-out estimate on it.
pub fn target(scores: &[f64], opinions: &[Opinions], range: Option<[f64; 2]>) -> (Target, Vec<f32>) {
    let shares = shares(scores, opinions);
    let blended = |own: &Opinions| f64::from(own.members.iter().zip(shares).map(|(a, b)| a * b).sum::<f32>());
    let distances: Vec<_> = opinions.iter().map(blended).collect();
    let trust = scores.len() as f64 / (scores.len() as f64 + FEW_ESSAYS);
    let least_stretch = trust + (1.0 - trust) * LEAST_STRETCH_OF_PRIOR;
    let stretch = (deviation(scores) / deviation(&distances)).min(MOST_STRETCH).max(least_stretch);
    let centre = mean(scores);
    let ends = range.unwrap_or_else(|| extremes(scores));
    let scale =
        Scale { range: ends, step: step(scores, ends), stretch, shift: centre - stretch * trust * mean(&distances) };
    // A fold knows only its own essays' mean.
    let estimate = |(distance, own): (&f64, &Opinions)| (distance + (own.mean - centre) / stretch) as f32;
    (Target { shares, scale, is_declared: range.is_some() }, distances.iter().zip(opinions).map(estimate).collect())
}

/// Least squares, with no share below 0.
fn shares(scores: &[f64], opinions: &[Opinions]) -> Shares {
    const PASSES: usize = 300;
    let pull = SHARE_PULL * deviation(scores).powi(2);
    let mut products = [[0.0; MEMBERS]; MEMBERS];
    let mut aims = USUAL_SHARES.map(|usual| pull * f64::from(usual));
    for (score, own) in scores.iter().zip(opinions) {
        let members = own.members.map(f64::from);
        for ((row, aim), member) in products.iter_mut().zip(&mut aims).zip(members) {
            *aim += member * (score - own.mean);
            row.iter_mut().zip(members).for_each(|(product, other)| *product += member * other);
        }
    }
    let mut shares = USUAL_SHARES.map(f64::from);
    for at in (0..MEMBERS).cycle().take(PASSES * MEMBERS) {
        shares[at] = 0.0;
        let explained: f64 = products[at].iter().zip(shares).map(|(product, share)| product * share).sum();
        shares[at] = ((aims[at] - explained) / (products[at][at] + pull)).max(0.0);
    }
    shares.map(|share| share as f32)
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

pub fn doubt(scores: &[f64], estimates: &[f32], scale: &Scale) -> Doubt {
    let essays = scores.len() as f64;
    let placed: Vec<_> = estimates.iter().map(|&estimate| scale.place(estimate, 1.0)).collect();
    let squares: f64 = scores.iter().zip(&placed).map(|(score, [_, raw, _])| (score - raw).powi(2)).sum();
    let usual_squares = USUAL_ERROR_ESSAYS * (USUAL_ERROR * deviation(scores)).powi(2);
    let error = ((squares + usual_squares) / (essays + USUAL_ERROR_ESSAYS)).sqrt().max(scale.step / 100.0);

    let miss = |(score, [_, raw, value]): (&f64, &[f64; 3])| if score == value { 0.0 } else { (score - raw).abs() };
    let misses: Vec<_> = scores.iter().zip(&placed).map(miss).collect();
    let trust = essays / (essays + QUANTILE_ESSAYS);
    let reach = trust * quantile(&misses, COVERAGE).unwrap_or(0.0) + (1.0 - trust) * NORMAL_REACH * error;

    // The likeliest slope and spread on a grid. A logistic distribution's spread is about half its deviation.
    let usual_spread = 0.45 * error;
    let candidate = |(slope, spread): (i32, i32)| Doubt {
        centre: mean(scores),
        slope: USUAL_SLOPE + 0.05 * f64::from(slope),
        spread: usual_spread * 1.06f64.powi(spread),
        reach,
    };
    let misfit = |doubt: &Doubt| {
        let surprise = |(&score, &estimate): (&f64, &f32)| -doubt.probability(scale, estimate, score).max(1e-4).ln();
        let strangeness =
            ((doubt.slope - USUAL_SLOPE) / 0.15).powi(2) + ((doubt.spread / usual_spread).ln() / 0.15).powi(2);
        scores.iter().zip(estimates).map(surprise).sum::<f64>() + strangeness / 2.0
    };
    let grid = (-14..=6).flat_map(|slope| (-8..=5).map(move |spread| (slope, spread)));
    let tried = grid.map(candidate).map(|doubt| (misfit(&doubt), doubt));
    tried.min_by(|a, b| a.0.total_cmp(&b.0)).expect("the grid is not empty").1
}
