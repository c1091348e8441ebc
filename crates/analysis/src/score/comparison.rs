//! A candidate scorer against the live one, on essays that each scored without having learned from them.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use learn::statistics::{Agreement, bootstrap, quadratic_weighted_kappa};

const FEWEST_ESSAYS: usize = 10;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ScorerComparison {
    /// The version that was live when the candidate was fitted.
    pub live: i32,
    /// Those with a held-out score from both. With too few, the figures are null.
    pub essays: usize,
    pub candidate_agreement: Option<Agreement>,
    pub live_agreement: Option<Agreement>,
    /// The candidate's kappa less the live one's.
    pub qwk_gain: Option<f64>,
    /// 95%, by resampling the essays.
    pub qwk_gain_interval: Option<[f64; 2]>,
    /// The share of the essays whose score would change.
    pub changed: Option<f64>,
    pub verdict: String,
}

/// One essay's scores.
#[derive(Clone, Copy)]
pub struct Paired {
    pub human: f64,
    pub candidate: f64,
    pub live: f64,
}

impl ScorerComparison {
    pub fn new(live: i32, essays: &[Paired]) -> Self {
        let usable = Some(essays).filter(|essays| essays.len() >= FEWEST_ESSAYS);
        let agreement = |machine: fn(&Paired) -> f64| {
            let (human, machine): (Vec<_>, Vec<_>) = usable?.iter().map(|essay| (essay.human, machine(essay))).unzip();
            Some(Agreement::new(&human, &machine, &human))
        };
        let changed = essays.iter().filter(|essay| essay.candidate != essay.live).count();
        let interval = usable.and_then(gain_interval);
        Self {
            live,
            essays: essays.len(),
            candidate_agreement: agreement(|essay| essay.candidate),
            live_agreement: agreement(|essay| essay.live),
            qwk_gain: usable.and_then(gain),
            qwk_gain_interval: interval,
            changed: usable.map(|essays| changed as f64 / essays.len() as f64),
            verdict: verdict(live, essays.len(), interval),
        }
    }
}

fn gain(essays: &[Paired]) -> Option<f64> {
    let column = |score: fn(&Paired) -> f64| essays.iter().map(score).collect::<Vec<_>>();
    let human = column(|essay| essay.human);
    let kappa = |machine| quadratic_weighted_kappa(&human, &column(machine));
    Some(kappa(|essay| essay.candidate)? - kappa(|essay| essay.live)?)
}

fn gain_interval(essays: &[Paired]) -> Option<[f64; 2]> {
    let places: Vec<_> = (0..essays.len()).map(|at| at as f64).collect();
    bootstrap(&places, &places, |drawn, _| gain(&Vec::from_iter(drawn.iter().map(|&at| essays[at as usize]))))
}

fn verdict(live: i32, essays: usize, interval: Option<[f64; 2]>) -> String {
    let Some([least, most]) = interval else {
        return format!(
            "It cannot be compared with version {live}: too few rated essays are known to be new to that one. \
            Rate at least {FEWEST_ESSAYS} new essays and fit again, or go by the two reports."
        );
    };
    let result = if least > 0.0 {
        "agrees with the raters better than"
    } else if most < 0.0 {
        "agrees with the raters less well than"
    } else {
        "is neither clearly better nor clearly worse than"
    };
    format!("On the same {essays} held-out essays, this scorer {result} version {live}.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_verdict_follows_the_interval_of_the_gain() {
        for (count, wrong_by_candidate, wrong_by_live, expected) in
            [(60, 0, 30, "better than"), (60, 30, 0, "less well"), (60, 5, 6, "neither"), (9, 0, 9, "cannot")]
        {
            let essay = |at: usize| {
                let human = (at % 4) as f64;
                let score = |wrong: usize| human + f64::from(at < wrong);
                Paired { human, candidate: score(wrong_by_candidate), live: score(wrong_by_live) }
            };
            let comparison = ScorerComparison::new(1, &(0..count).map(essay).collect::<Vec<_>>());
            assert!(comparison.verdict.contains(expected), "{comparison:?}");
        }
    }
}
