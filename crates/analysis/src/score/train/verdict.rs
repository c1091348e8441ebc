//! A report in words for someone who sets grades: whether to use the scorer, and what to do next.

use super::validate::LEAST_AGREEMENT;
use crate::score::{Readiness, ScorerVerdict, Validation};

/// Under this a scorer is not worth checking, however wide its interval.
const LEAST_USEFUL: f64 = 0.6;
/// Fewer essays may not show every level of the scale, nor every kind of answer.
const FEWEST_TO_TRUST: usize = 100;
/// Past so many essays, more seldom help.
const PLENTY: usize = 500;
/// A smaller group's flag is as likely to be chance.
const SMALLEST_TELLING_GROUP: usize = 30;
const LEAST_GAIN_OVER_LENGTH: f64 = 0.01;

impl Validation {
    pub(super) fn judge(&self) -> ScorerVerdict {
        let kappa = self.agreement.qwk.unwrap_or(0.0);
        let [at_worst, at_best] = self.intervals.as_ref().and_then(|intervals| intervals.qwk).unwrap_or([kappa; 2]);
        let essays = self.essays - self.duplicates.unwrap_or(0);
        let is_clear = at_worst >= LEAST_AGREEMENT && essays >= FEWEST_TO_TRUST;
        let (level, opening) = if kappa < LEAST_USEFUL || at_best < LEAST_AGREEMENT {
            (Readiness::NotReady, "Do not use this scorer for grades yet.")
        } else if !is_clear || self.troubles_a_group() || self.has_flag("qwk_below_humans") {
            (Readiness::WithReview, "Use this scorer only with a person checking its scores.")
        } else {
            (Readiness::Ready, "This scorer agrees with your raters well enough to use.")
        };
        let summary = format!(
            "{opening} On essays that it had not seen, it gave the raters' score {:.0}% of the time. Its agreement \
             (kappa) was {kappa:.2}, and on new essays is likely to be between {at_worst:.2} and {at_best:.2}; \
             {LEAST_AGREEMENT:.2} is the usual minimum.",
            100.0 * self.agreement.exact
        );
        ScorerVerdict { level, summary, next: self.next_steps(level, essays, is_clear) }
    }

    fn next_steps(&self, level: Readiness, essays: usize, is_clear: bool) -> Vec<String> {
        let mut next = Vec::new();
        if !is_clear && essays < PLENTY {
            let aim = (2 * essays).max(FEWEST_TO_TRUST).next_multiple_of(50);
            let gain = self.gain_from_ten_more.unwrap_or(0.0);
            next.push(format!(
                "Ten more essays with scores would add about {gain:.3} to its agreement. About {aim} in all, at every \
                 level, would show whether it can be trusted."
            ));
        } else if !is_clear {
            next.push("More essays are unlikely to help much. Check that raters agree with each other.".to_owned());
        }
        if self.troubles_a_group() {
            next.push(
                "It scores a group of students less well than the rest. Have people score that group.".to_owned(),
            );
        }
        if self.has_flag("qwk_below_humans") {
            next.push("Two raters agree much better than it does. Use it as a second opinion only.".to_owned());
        }
        let weak = self.traits.iter().filter(|own| own.agreement.qwk.unwrap_or(0.0) < LEAST_AGREEMENT);
        let weak: Vec<_> = weak.map(|own| own.name.as_str()).collect();
        if !weak.is_empty() {
            next.push(format!("Take its scores for these traits as hints only: {}.", weak.join(", ")));
        }
        if self
            .length_only_qwk
            .zip(self.agreement.qwk)
            .is_some_and(|(length, own)| own < length + LEAST_GAIN_OVER_LENGTH)
        {
            next.push(
                "Counting words does about as well. Check that raters are not rewarding length alone.".to_owned(),
            );
        }
        if level != Readiness::NotReady {
            next.push("Have a person read the essays that it flags, and those that it is least sure of.".to_owned());
        }
        next
    }

    fn has_flag(&self, code: &str) -> bool {
        self.flags.iter().any(|flag| flag.code == code)
    }

    fn troubles_a_group(&self) -> bool {
        let mut telling = self.groups.iter().filter(|group| group.n >= SMALLEST_TELLING_GROUP);
        telling.any(|group| self.flags.iter().any(|flag| flag.group.as_ref() == Some(&group.group)))
    }
}
