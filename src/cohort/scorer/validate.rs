//! Compares held-out predictions with the raters, and raises the flags that assessment teams use.

use std::collections::BTreeMap;

use super::Rated;
use crate::analyses::score::{Flag, GroupFairness, ScorePair, Validation};
use crate::stats::{Agreement, prmse};

const LEAST_AGREEMENT: f64 = 0.70;
const MOST_SMD: f64 = 0.15;
const MOST_DSM: f64 = 0.10;
const MOST_DEGRADATION: f64 = 0.10;

impl Validation {
    pub(super) fn new(essays: &[Rated], machine: &[f64], flagged: &[bool], scale: [f64; 2]) -> Self {
        let human: Vec<_> = essays.iter().map(|essay| essay.score).collect();
        let mut members = BTreeMap::<&str, (Vec<f64>, Vec<f64>)>::new();
        let mut first = Vec::new();
        let mut second = Vec::new();
        let mut twice_rated = Vec::new();
        for (essay, &machine) in essays.iter().zip(machine) {
            essay.group.iter().for_each(|group| members.entry(group).or_default().extend([(essay.score, machine)]));
            if let Some([one, two]) = essay.raters {
                first.push(one);
                second.push(two);
                twice_rated.push(machine);
            }
        }
        let fairness = |(group, (own, machine)): (&&str, &(Vec<f64>, Vec<f64>))| {
            let agreement = Agreement::new(own, machine, &human);
            GroupFairness { group: (*group).to_owned(), n: own.len(), dsm: agreement.smd, agreement: Some(agreement) }
        };
        let mut pairs: Vec<_> = human.iter().copied().zip(machine.iter().copied()).collect();
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let mut validation = Self {
            essays: essays.len(),
            scale,
            agreement: Agreement::new(&human, machine, &human),
            human_agreement: (!first.is_empty()).then(|| Agreement::new(&first, &second, &first)),
            prmse: prmse(&first, &second, &twice_rated),
            groups: members.iter().map(fairness).collect(),
            review_rate: flagged.iter().filter(|flagged| **flagged).count() as f64 / essays.len() as f64,
            confusions: pairs
                .chunk_by(|a, b| a == b)
                .map(|same| ScorePair { human: same[0].0, machine: same[0].1, n: same.len() })
                .collect(),
            flags: Vec::new(),
        };
        validation.raise_flags();
        validation
    }

    fn raise_flags(&mut self) {
        let mut raise = |code: String, group: Option<&String>, detail: String| {
            self.flags.push(Flag { code, group: group.cloned(), detail })
        };
        let humans = self.human_agreement.as_ref();
        for (name, own, theirs) in
            [("qwk", self.agreement.qwk, humans.and_then(|h| h.qwk)), ("r", self.agreement.r, humans.and_then(|h| h.r))]
        {
            let own = own.unwrap_or(0.0);
            if own < LEAST_AGREEMENT {
                raise(format!("low_{name}"), None, format!("{name} is {own:.3}, under {LEAST_AGREEMENT:.2}"));
            }
            if let Some(theirs) = theirs.filter(|theirs| theirs - own > MOST_DEGRADATION) {
                raise(
                    format!("{name}_below_humans"),
                    None,
                    format!("{name} is {own:.3}, more than {MOST_DEGRADATION:.2} below two raters' {theirs:.3}"),
                );
            }
        }
        if let Some(smd) = self.agreement.smd.filter(|smd| smd.abs() > MOST_SMD) {
            raise(
                "high_smd".to_owned(),
                None,
                format!("the standardised mean difference is {smd:+.3}, beyond {MOST_SMD:.2}"),
            );
        }
        for GroupFairness { group, dsm, .. } in &self.groups {
            if let Some(dsm) = dsm.filter(|dsm| dsm.abs() > MOST_DSM) {
                raise(
                    "high_dsm".to_owned(),
                    Some(group),
                    format!("the standardised mean difference for `{group}` is {dsm:+.3}, beyond {MOST_DSM:.2}"),
                );
            }
        }
    }
}
