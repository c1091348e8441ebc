//! Compares held-out predictions with the raters, and raises the flags that assessment teams use.

use std::collections::BTreeMap;

use super::Rated;
use super::curves::review_curve;
use super::folds::FOLDS;
use crate::score::scale::Scale;
use crate::score::{
    AgreementIntervals, Flag, GroupFairness, LearningPoint, Readiness, ScorePair, ScorerVerdict, Validation,
};
use learn::statistics::{Agreement, bootstrap, dsm, kappa_interval, pearson, prmse, quantile, wilson};

pub const LEAST_AGREEMENT: f64 = 0.70;
const MOST_SMD: f64 = 0.15;
const MOST_DSM: f64 = 0.10;
const MOST_DEGRADATION: f64 = 0.10;
const SMALLEST_GROUP_FOR_KAPPA: usize = 10;

/// What each essay was given while it was held out.
pub struct HeldOut {
    pub values: Vec<f64>,
    pub confidences: Vec<f64>,
    pub flagged: Vec<bool>,
}

impl Validation {
    /// All that follows from the held-out scores alone, but the verdict. `distinct` are the essays that are no duplicates.
    pub(super) fn new(essays: &[Rated], held_out: &HeldOut, distinct: &[usize], scale: &Scale) -> Self {
        let HeldOut { values: machine, confidences, flagged } = held_out;
        let human: Vec<_> = essays.iter().map(|essay| essay.score).collect();
        let ratings: Vec<_> = essays.iter().map(|essay| essay.raters.map_or(vec![essay.score], Vec::from)).collect();
        let (first, second): (Vec<_>, Vec<_>) =
            essays.iter().filter_map(|essay| essay.raters).map(<(f64, f64)>::from).unzip();
        let between_raters = || Agreement::between_raters_in_steps(&first, &second, scale.step);
        let agreement = Agreement::in_steps(&human, machine, &human, scale.step);
        let mut validation = Self {
            verdict: ScorerVerdict { level: Readiness::NotReady, summary: String::new(), next: Vec::new() },
            essays: essays.len(),
            scale: scale.range,
            human_agreement: (!first.is_empty()).then(between_raters),
            prmse: prmse(&ratings, machine),
            groups: fairness(essays, &human, machine, distinct, scale.step),
            review_rate: flagged.iter().filter(|flagged| **flagged).count() as f64 / essays.len() as f64,
            confusions: confusions(&human, machine),
            flags: Vec::new(),
            step: Some(scale.step),
            // A duplicate is no further evidence.
            intervals: Some(intervals(&pick(&human, distinct), &pick(machine, distinct), scale.step)),
            length_only_qwk: None,
            duplicates: Some(essays.len() - distinct.len()),
            traits: Vec::new(),
            learning_curve: vec![LearningPoint { essays: distinct.len() * (FOLDS - 1) / FOLDS, qwk: agreement.qwk }],
            agreement,
            gain_from_ten_more: None,
            review_curve: review_curve(&human, machine, confidences, scale.step),
            confidence_percentiles: (0..=100)
                .filter_map(|rank| quantile(confidences, f64::from(rank) / 100.0))
                .collect(),
        };
        validation.raise_flags();
        validation
    }

    fn raise_flags(&mut self) {
        let mut raise = |code: &str, group: Option<&String>, detail: String| {
            self.flags.push(Flag { code: code.to_owned(), group: group.cloned(), detail })
        };
        let humans = self.human_agreement.as_ref();
        for (name, own, theirs) in
            [("qwk", self.agreement.qwk, humans.and_then(|h| h.qwk)), ("r", self.agreement.r, humans.and_then(|h| h.r))]
        {
            let own = own.unwrap_or(0.0);
            if own < LEAST_AGREEMENT {
                raise(&format!("low_{name}"), None, format!("{name} is {own:.3}, under {LEAST_AGREEMENT:.2}"));
            }
            if let Some(theirs) = theirs.filter(|theirs| theirs - own > MOST_DEGRADATION) {
                let detail =
                    format!("{name} is {own:.3}, more than {MOST_DEGRADATION:.2} below two raters' {theirs:.3}");
                raise(&format!("{name}_below_humans"), None, detail);
            }
        }
        if let Some(smd) = self.agreement.smd.filter(|smd| smd.abs() > MOST_SMD) {
            raise("high_smd", None, format!("the standardised mean difference is {smd:+.3}, beyond {MOST_SMD:.2}"));
        }
        for GroupFairness { group, n, dsm, agreement, .. } in &self.groups {
            let kappa = agreement.as_ref().and_then(|own| own.qwk).filter(|_| *n >= SMALLEST_GROUP_FOR_KAPPA);
            if let Some(kappa) = kappa.filter(|kappa| *kappa < LEAST_AGREEMENT) {
                let detail = format!("qwk for `{group}` is {kappa:.3}, under {LEAST_AGREEMENT:.2}");
                raise("low_group_qwk", Some(group), detail);
            }
            if let Some(dsm) = dsm.filter(|dsm| dsm.abs() > MOST_DSM) {
                let detail =
                    format!("the standardised mean difference for `{group}` is {dsm:+.3}, beyond {MOST_DSM:.2}");
                raise("high_dsm", Some(group), detail);
            }
        }
        if let Some(count) = self.duplicates.filter(|count| *count > 0) {
            let detail =
                format!("{count} of the essays repeat another, or nearly; each was held out with its original");
            raise("duplicates", None, detail);
        }
    }
}

pub fn pick<T: Copy>(values: &[T], places: &[usize]) -> Vec<T> {
    places.iter().map(|&at| values[at]).collect()
}

fn fairness(essays: &[Rated], human: &[f64], machine: &[f64], distinct: &[usize], step: f64) -> Vec<GroupFairness> {
    let mut groups = BTreeMap::<&str, Vec<usize>>::new();
    for (at, essay) in essays.iter().enumerate() {
        essay.group.iter().for_each(|group| groups.entry(group).or_default().push(at));
    }
    let figures = |(group, members): (&str, Vec<usize>)| {
        let agreement = || Agreement::in_steps(&pick(human, &members), &pick(machine, &members), human, step);
        let originals: Vec<_> = members.iter().copied().filter(|at| distinct.binary_search(at).is_ok()).collect();
        let interval = || kappa_interval(&pick(human, &originals), &pick(machine, &originals));
        GroupFairness {
            group: group.to_owned(),
            n: members.len(),
            dsm: dsm(human, machine, &members),
            agreement: (members.len() > 1).then(agreement),
            qwk_interval: (originals.len() >= SMALLEST_GROUP_FOR_KAPPA).then(interval).flatten(),
        }
    };
    groups.into_iter().map(figures).collect()
}

fn confusions(human: &[f64], machine: &[f64]) -> Vec<ScorePair> {
    let mut pairs: Vec<_> = human.iter().copied().zip(machine.iter().copied()).collect();
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    pairs
        .chunk_by(|a, b| a == b)
        .map(|same| ScorePair { human: same[0].0, machine: same[0].1, n: same.len() })
        .collect()
}

fn intervals(human: &[f64], machine: &[f64], step: f64) -> AgreementIntervals {
    let agreement = Agreement::in_steps(human, machine, human, step);
    let of_share = |share: f64| Some(wilson((share * human.len() as f64).round() as usize, human.len()));
    AgreementIntervals {
        qwk: kappa_interval(human, machine),
        exact: of_share(agreement.exact),
        adjacent: of_share(agreement.adjacent),
        r: bootstrap(human, machine, pearson),
        smd: bootstrap(human, machine, |human, machine| Agreement::new(human, machine, human).smd),
    }
}
