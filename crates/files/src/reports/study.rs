//! The similarity study as a page.

use maud::{Markup, html};

use super::charts::{Chart, Series, Style};
use super::{page, table};
use analysis::study::{GroupTrend, MeasureTrends, Ranking, Study, measure_title};
use learn::statistics::{Correlation, FTest};

const EVERYONE: &str = "all essays";

pub fn study_page(studies: &[Study]) -> String {
    let body = html! {
        @for study in studies { (section(study)) }
        p.note {
            "After Gurevich and Deane (2007). Trends are the terms of a one-way ANOVA over score levels. A score counts under the lower end of its level. "
            "A trend in one group and none in another does not show that the groups differ: see the test of the slopes."
        }
    };
    page("How source use tracks the score", &body)
}

fn section(study: &Study) -> Markup {
    let headline = study.headline();
    let versions: Vec<_> = study.prompt_versions.iter().map(i32::to_string).collect();
    html! {
        h2 { (study.prompt) }
        p { strong { (study.finding) } }
        p {
            (study.essays) " essays of prompt "
            @if versions.len() > 1 { "versions " (versions.join(", ")) } @else { "version " (study.prompt_version) }
            ", engine " (study.engine) ", grouped by " code { (study.group_by) } "."
            @if study.band != 1.0 { " Scores are in bands of " (study.band) "." }
            @if study.held_back > 0 { " A further " (study.held_back) " were held back for validation." }
            @if study.smallest_cell > 1 { " Cells with fewer than " (study.smallest_cell) " essays are not shown." }
            @if let Some([first, second]) = &study.contrast { " The AMC difference is " (first) " less " (second) "." }
        }
        @for left_out in &study.left_out {
            details { summary { (left_out.n) " essays: " (left_out.reason) } p.note { (left_out.ids.join(", ")) } }
        }
        (distributions(study))
        @if let Some(trends) = headline { (means_chart(study, trends)) }
        h3 { "Predictors of the score" }
        @for ranking in &study.rankings { (predictors(ranking)) }
        h3 { "Trends" }
        @for trends in &study.trends {
            details open[headline.is_some_and(|headline| std::ptr::eq(headline, trends))] { summary { (trends.title()) } (trend_tables(trends)) }
        }
    }
}

fn levels(study: &Study) -> Vec<f64> {
    let of_groups = study.distributions.iter().flat_map(|group| group.scores.iter().map(|(score, _)| *score));
    let mut levels: Vec<_> = of_groups.collect();
    levels.sort_by(f64::total_cmp);
    levels.dedup();
    levels
}

fn distributions(study: &Study) -> Markup {
    let levels = levels(study);
    let series = study.distributions.iter().map(|group| {
        let share = |level: &f64| {
            Some((100.0 * group.scores.iter().find(|(score, _)| score == level)?.1? as f64 / group.n as f64, None))
        };
        Series { name: format!("{} (n = {})", group.group, group.n), points: levels.iter().map(share).collect() }
    });
    let chart = Chart {
        style: Style::Bars,
        categories: levels.iter().map(f64::to_string).collect(),
        axes: ["Score", "% of the group"],
        series: series.collect(),
    };
    chart.figure("Figure 1. Relative score distributions.")
}

fn means_chart(study: &Study, trends: &MeasureTrends) -> Markup {
    let levels = levels(study);
    let title = trends.title();
    let groups = if trends.groups.is_empty() { std::slice::from_ref(&trends.overall) } else { &trends.groups };
    let series = groups.iter().map(|group| {
        // An interval from two or three essays would dwarf the plot; the tables have it.
        let point = |score: &f64| {
            group
                .trend
                .levels
                .iter()
                .find(|level| level.score == *score)
                .and_then(|level| Some((level.mean?, level.interval.filter(|_| level.n > 3))))
        };
        Series { name: group_name(group), points: levels.iter().map(point).collect() }
    });
    let chart = Chart {
        style: Style::Lines,
        categories: levels.iter().map(f64::to_string).collect(),
        axes: ["Score", &title],
        series: series.collect(),
    };
    chart.figure(&format!("Figure 2. Mean {title} by score, with 95% intervals."))
}

fn predictors(ranking: &Ranking) -> Markup {
    let rows = ranking.predictors.iter().map(|predictor| {
        let figures = [predictor.correlation, predictor.partial_correlation, predictor.validation].map(correlation);
        [vec![measure_title(&predictor.measure, predictor.source.as_deref())], figures.to_vec()].concat()
    });
    html! { details { summary { (ranking.group.as_deref().unwrap_or(EVERYONE)) } (table(&["Predictor", "r", "r, length held constant", "r, held back"], rows)) } }
}

fn trend_tables(trends: &MeasureTrends) -> Markup {
    let groups = || std::iter::once(&trends.overall).chain(&trends.groups);
    let terms = groups().flat_map(|group| {
        let trend = &group.trend;
        let tests = [trend.weighted_linear, trend.unweighted_linear, trend.deviation_from_linearity, trend.omnibus];
        let names = ["weighted linear", "unweighted linear", "deviation from linearity", "omnibus"];
        names.into_iter().zip(tests).filter_map(|(term, test)| {
            Some([vec![group_name(group), term.to_owned()], f_test(test?).to_vec()].concat())
        })
    });
    let summary = groups().map(|group| {
        let bent = group.is_not_linear().then(|| "the trend is not linear".to_owned());
        let note = group.trend.reason.clone().or(bent).unwrap_or_default();
        vec![
            group_name(group),
            group.trend.n.to_string(),
            group.undefined.to_string(),
            figure(group.trend.slope),
            correlation(group.correlation),
            correlation(group.partial_correlation),
            note,
        ]
    });
    let means = groups().flat_map(|group| {
        group.trend.levels.iter().map(move |level| {
            let interval = level.interval.map_or_else(|| figure(None), |[low, high]| format!("{low:.4} to {high:.4}"));
            vec![group_name(group), level.score.to_string(), level.n.to_string(), figure(level.mean), interval]
        })
    });
    html! {
        (table(&["Group", "n", "Undefined", "Slope", "r", "r, length held constant", "Note"], summary))
        (table(&["Group", "Term", "F", "df", "p", "Partial η²"], terms))
        @if let Some([f, df, p, _]) = trends.slopes_differ.map(f_test) { p { "Difference between the groups' slopes: F(" (df) ") = " (f) ", p " (p) "." } }
        (table(&["Group", "Score", "n", "Mean", "95% interval"], means))
    }
}

fn group_name(group: &GroupTrend) -> String {
    group.group.as_deref().unwrap_or(EVERYONE).to_owned()
}

fn figure(value: Option<f64>) -> String {
    value.map_or_else(|| "–".to_owned(), |value| format!("{value:.4}"))
}

fn correlation(correlation: Option<Correlation>) -> String {
    correlation.map_or_else(|| figure(None), |Correlation { r, p }| format!("{r:+.3} (p {})", p_value(p)))
}

fn f_test(test: FTest) -> [String; 4] {
    [
        format!("{:.2}", test.f),
        format!("{}, {}", test.df[0], test.df[1]),
        p_value(test.p),
        format!("{:.3}", test.partial_eta_squared),
    ]
}

fn p_value(p: f64) -> String {
    if p < 0.001 { "< 0.001".to_owned() } else { format!("= {p:.3}") }
}
