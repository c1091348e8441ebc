//! Agreement between two sets of scores, by RSMTool's definitions.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{deviation, finite, mean, pearson, quantile, scatter};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Agreement {
    pub n: usize,
    /// The share of equal scores, after rounding.
    pub exact: f64,
    /// The share within one step of the scale.
    pub adjacent: f64,
    pub r: Option<f64>,
    pub qwk: Option<f64>,
    /// The difference of the means, over the standard deviation of the first scores in the whole sample.
    pub smd: Option<f64>,
}

impl Agreement {
    /// `whole` is the human scores of the whole sample, of which `human` may be one group's. None is empty.
    pub fn new(human: &[f64], machine: &[f64], whole: &[f64]) -> Self {
        Self::in_steps(human, machine, whole, 1.0)
    }

    /// On a scale whose neighbouring scores are `step` apart.
    pub fn in_steps(human: &[f64], machine: &[f64], whole: &[f64], step: f64) -> Self {
        let within = |steps: f64| {
            let is_near = |(a, b): &(&f64, &f64)| ((*a / step).round() - (*b / step).round()).abs() <= steps;
            human.iter().zip(machine).filter(is_near).count() as f64 / human.len() as f64
        };
        Self {
            n: human.len(),
            exact: within(0.0),
            adjacent: within(1.0),
            r: pearson(human, machine),
            qwk: quadratic_weighted_kappa(human, machine),
            smd: finite((mean(machine) - mean(human)) / deviation(whole)),
        }
    }

    /// Neither rater is the standard, so the SMD is over their pooled deviation.
    pub fn between_raters(first: &[f64], second: &[f64]) -> Self {
        Self::between_raters_in_steps(first, second, 1.0)
    }

    pub fn between_raters_in_steps(first: &[f64], second: &[f64], step: f64) -> Self {
        let pooled = ((deviation(first).powi(2) + deviation(second).powi(2)) / 2.0).sqrt();
        Self { smd: finite((mean(second) - mean(first)) / pooled), ..Self::in_steps(first, second, first, step) }
    }
}

/// The mean of z(machine) - z(human) over `members`, each standardised over the whole sample. One essay is no group.
pub fn dsm(human: &[f64], machine: &[f64], members: &[usize]) -> Option<f64> {
    let standard_mean = |scores: &[f64]| {
        let own: Vec<_> = members.iter().map(|&at| scores[at]).collect();
        (mean(&own) - mean(scores)) / deviation(scores)
    };
    finite(standard_mean(machine) - standard_mean(human)).filter(|_| members.len() > 1)
}

/// The 95% interval of the quadratic weighted kappa.
pub fn kappa_interval(a: &[f64], b: &[f64]) -> Option<[f64; 2]> {
    bootstrap(a, b, quadratic_weighted_kappa)
}

/// The 95% interval of a figure, from resampling the pairs. It is seeded, so the same pairs give the same interval.
pub fn bootstrap(a: &[f64], b: &[f64], figure: impl Fn(&[f64], &[f64]) -> Option<f64>) -> Option<[f64; 2]> {
    const DRAWS: usize = 400;
    figure(a, b)?;
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let draw = |_| {
        let places = (0..a.len()).map(|_| random.random_range(0..a.len() as u32) as usize);
        let (a, b): (Vec<_>, Vec<_>) = places.map(|at| (a[at], b[at])).unzip();
        figure(&a, &b)
    };
    let figures: Vec<_> = (0..DRAWS).filter_map(draw).collect();
    Some([quantile(&figures, 0.025)?, quantile(&figures, 0.975)?])
}

/// Distances are differences of scores, so a score that nobody was given still counts as a step.
pub fn quadratic_weighted_kappa(a: &[f64], b: &[f64]) -> Option<f64> {
    let observed: f64 = a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum();
    finite(1.0 - observed / (scatter(a) + scatter(b) + a.len() as f64 * (mean(a) - mean(b)).powi(2)))
}

/// The proportional reduction in mean squared error for the true score, as RSMTool defines it. Each essay has one
/// rating or more, and those with several show the raters' own error.
pub fn prmse(ratings: &[Vec<f64>], machine: &[f64]) -> Option<f64> {
    let all = ratings.concat();
    let (essays, total, centre) = (ratings.len() as f64, all.len() as f64, mean(&all));
    let sum = |term: &dyn Fn(&[f64], f64) -> f64| {
        ratings.iter().zip(machine).map(|(own, machine)| term(own, *machine)).sum::<f64>()
    };
    let rater_error = finite(sum(&|own, _| scatter(own)) / (total - essays))?;
    let between = sum(&|own, _| own.len() as f64 * (mean(own) - centre).powi(2));
    let true_variance =
        (between - (essays - 1.0) * rater_error) / (total - sum(&|own, _| own.len().pow(2) as f64) / total);
    let error = (sum(&|own, machine| own.len() as f64 * (mean(own) - machine).powi(2)) - essays * rater_error) / total;
    finite(1.0 - error / true_variance).filter(|_| true_variance > 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kappa_takes_distances_from_the_scale() {
        assert!((quadratic_weighted_kappa(&[1.0, 2.0, 5.0], &[1.0, 2.0, 2.0]).unwrap() - 0.2703).abs() < 5e-5);
    }

    #[test]
    fn a_groups_bias_is_over_the_whole_samples_deviation() {
        let smd = Agreement::new(&[3.0, 3.0], &[4.0, 4.0], &[3.0, 3.0, 1.0, 5.0]).smd.unwrap();
        assert!((smd - (3.0f64 / 8.0).sqrt()).abs() < 1e-12);
    }

    #[test]
    fn dsm_has_the_worked_values_and_none_for_one_essay() {
        let human = [3.0, 3.0, 1.0, 5.0];
        let machine = [4.0, 4.0, 1.0, 5.0];
        for (members, expected) in [([0, 1], 0.288_675), ([2, 3], -0.288_675)] {
            assert!((dsm(&human, &machine, &members).unwrap() - expected).abs() < 1e-6);
        }
        assert_eq!(dsm(&human, &machine, &[0]), None);
    }

    #[test]
    fn two_raters_differ_by_their_pooled_deviation() {
        let smd = Agreement::between_raters(&[1.0, 2.0, 3.0], &[1.0, 4.0, 7.0]).smd.unwrap();
        assert!((smd - 2.0 / 5f64.sqrt()).abs() < 1e-12);
    }

    #[test]
    fn half_points_count_on_a_scale_of_halves() {
        let found = Agreement::in_steps(&[2.5, 3.0], &[3.0, 3.0], &[2.5, 3.0], 0.5);
        assert_eq!((found.exact, found.adjacent), (0.5, 1.0));
    }

    #[test]
    fn kappas_interval_holds_it_and_narrows_with_more_essays() {
        let width = |essays: usize| {
            let human: Vec<_> = (0..essays).map(|at| (at % 5) as f64).collect();
            let machine: Vec<_> = (0..essays).map(|at| (at % 5 + at % 3) as f64).collect();
            let [low, high] = kappa_interval(&human, &machine).unwrap();
            assert!((low..high).contains(&quadratic_weighted_kappa(&human, &machine).unwrap()));
            high - low
        };
        assert!(width(30) > 2.0 * width(300));
    }

    #[test]
    fn prmse_discounts_the_raters_own_error() {
        // Rater error 1/4, true variance 17/6 - 1/8, and a squared error of 3/8 against the raters' mean.
        let mut ratings = vec![vec![1.0, 1.0], vec![2.0, 3.0], vec![4.0, 3.0], vec![5.0, 5.0]];
        let found = prmse(&ratings, &[2.0, 2.0, 4.0, 5.0]).unwrap();
        assert!((found - (1.0 - 0.25 / (8.5 / 3.0 - 0.125))).abs() < 1e-12, "{found}");
        // An essay with one rating counts too: a true variance of 16 / (9 - 17/9), and an error of (7 - 5/4) / 9.
        ratings.push(vec![3.0]);
        let found = prmse(&ratings, &[2.0, 2.0, 4.0, 5.0, 5.0]).unwrap();
        assert!((found - (1.0 - 5.75 / 9.0 / 2.25)).abs() < 1e-12, "{found}");
        assert_eq!(prmse(&[vec![1.0], vec![2.0]], &[1.0, 2.0]), None);
    }
}
