//! A study's result in a sentence.

use super::{GroupTrend, MeasureTrends, Study};
use learn::statistics::FTest;

const SIGNIFICANT: f64 = 0.05;

fn is_significant(test: Option<FTest>) -> bool {
    test.is_some_and(|test| test.p < SIGNIFICANT)
}

impl GroupTrend {
    /// Whether the levels' means stray from a straight line by more than chance.
    pub fn is_not_linear(&self) -> bool {
        is_significant(self.trend.deviation_from_linearity)
    }
}

impl MeasureTrends {
    /// The measure as a report names it.
    pub fn title(&self) -> String {
        measure_title(&self.measure, self.source.as_deref())
    }
}

pub fn measure_title(measure: &str, source: Option<&str>) -> String {
    let measure = measure.replace("amc_difference", "AMC difference");
    source.map_or_else(|| measure.clone(), |source| format!("{measure} ({source})"))
}

impl Study {
    /// The paper's measure where there are two sources, and otherwise the first.
    pub fn headline(&self) -> Option<&MeasureTrends> {
        self.trends.iter().find(|trends| trends.measure == "amc_difference").or(self.trends.first())
    }

    pub(super) fn state_finding(&self) -> String {
        let Some(trends) = self.headline() else {
            return "There is no result yet: no essay has both a human score and a comparison with sources.".to_owned();
        };
        let title = trends.title();
        let overall = &trends.overall;
        let Some(linear) = overall.trend.weighted_linear else {
            let reason = overall.trend.reason.as_deref().unwrap_or("there are too few essays");
            return format!("The trend of {title} cannot be tested ({reason}).");
        };
        let rises = overall.trend.slope.is_some_and(|slope| slope > 0.0);
        let result = match (linear.p < SIGNIFICANT, overall.is_not_linear()) {
            (true, is_bent) => {
                let direction = if rises { "rises" } else { "falls" };
                let caveat = if is_bent { ", but the trend is not linear" } else { "" };
                format!("{direction} with the score{caveat}")
            }
            (false, true) => "differs between scores, but the trend is not linear".to_owned(),
            (false, false) => "shows no clear trend with the score".to_owned(),
        };
        let strength = overall.correlation.map(|found| format!(" (r = {:+.2})", found.r)).unwrap_or_default();
        format!("In {} essays, {title} {result}{strength}{}.", overall.trend.n, of_groups(trends))
    }
}

fn of_groups(trends: &MeasureTrends) -> String {
    let mut clauses = String::new();
    if is_significant(trends.slopes_differ) {
        clauses += "; the groups' slopes differ";
    }
    let bent = trends.groups.iter().filter(|group| group.is_not_linear());
    let names: Vec<_> = bent.filter_map(|group| group.group.as_deref()).collect();
    if !names.is_empty() && !trends.overall.is_not_linear() {
        clauses += &format!("; the trend is not linear for {}", names.join(", "));
    }
    clauses
}
