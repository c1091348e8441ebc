//! The cross-corpus experiment as text and as a page.

use maud::{Markup, html};

use super::charts::{Chart, Series, Style};
use super::{page, table};
use analysis::first_language::train::{Experiment, Outcome};

const SIZES: &str = "Table 1. The corpora, balanced on the languages that source and target share";
const SIZE_COLUMNS: [&str; 5] = ["Corpus", "Role", "Languages", "Documents per language", "Mean words"];
const LEGEND: &str = "Stars mark a significant improvement on the row above (* p < 0.05, ** p < 0.01, *** p < 0.001), \
    by chi-squared with Yates' correction.";

type Rows = fn(&Experiment) -> &[Outcome];
const TABLES: [(&str, Rows); 2] = [
    ("Table 3. Accuracy on each target", |experiment| &experiment.accuracies),
    ("Table 4. Accuracy without language and country names", |experiment| &experiment.without_names),
];

pub fn experiment_text(experiments: &[Experiment]) -> String {
    let mut text =
        format!("{SIZES}\n{}", aligned([vec![SIZE_COLUMNS.map(str::to_owned).to_vec()], sizes(experiments)].concat()));
    for (title, rows) in TABLES {
        let header = ["Model".to_owned()]
            .into_iter()
            .chain(experiments.iter().map(|experiment| experiment.target.name.clone()))
            .collect();
        let row = |(at, first): (usize, &Outcome)| {
            let cells = experiments
                .iter()
                .map(|experiment| &rows(experiment)[at])
                .map(|outcome| if outcome.bold { format!("[{}]", cell(outcome)) } else { cell(outcome) });
            [first.model.to_owned()].into_iter().chain(cells).collect()
        };
        let body = experiments.first().map_or(&[][..], rows).iter().enumerate().map(row);
        text += &format!("\n{title}\n{}", aligned([header].into_iter().chain(body).collect()));
    }
    text + &format!("\n{LEGEND}\nBrackets mark results not significantly different from the best.\n")
}

pub fn experiment_page(experiments: &[Experiment]) -> String {
    let body = html! {
        p.note { "After Stehwien and Padó (2015). " (LEGEND) " Bold marks results not significantly different from the best." }
        h2 { (SIZES) }
        (table(&SIZE_COLUMNS, sizes(experiments)))
        @for (title, rows) in TABLES {
            h2 { (title) }
            table {
                tr { th { "Model" } @for experiment in experiments { th { (experiment.target.name) } } }
                @for (at, first) in experiments.first().map_or(&[][..], rows).iter().enumerate() {
                    tr {
                        td { (first.model) }
                        @for outcome in experiments.iter().map(|experiment| &rows(experiment)[at]) {
                            td { @if outcome.bold { b { (cell(outcome)) } } @else { (cell(outcome)) } }
                        }
                    }
                }
            }
            (chart(experiments, rows))
        }
        h2 { "Confusions" }
        p.note { "Rows are the true language, and columns the predicted one." }
        @for experiment in experiments { @for outcome in &experiment.accuracies {
            details { summary { (experiment.target.name) ", " (outcome.model) } (confusions(experiment, outcome)) }
        } }
    };
    page("Native-language identification across corpora", &body)
}

fn sizes(experiments: &[Experiment]) -> Vec<Vec<String>> {
    let rows = experiments.iter().flat_map(|experiment| {
        [(&experiment.source, "source"), (&experiment.target, "target")].map(|(size, role)| {
            vec![
                size.name.clone(),
                role.to_owned(),
                experiment.languages.join(" "),
                size.documents_per_language.to_string(),
                format!("{:.0}", size.mean_words),
            ]
        })
    });
    rows.collect()
}

fn cell(outcome: &Outcome) -> String {
    format!("{:.1}{}", 100.0 * outcome.accuracy.accuracy, "*".repeat(outcome.stars))
}

fn chart(experiments: &[Experiment], rows: Rows) -> Markup {
    let point = |outcome: &Outcome| {
        Some((100.0 * outcome.accuracy.accuracy, Some(outcome.accuracy.interval.map(|end| 100.0 * end))))
    };
    let series = experiments.iter().map(|experiment| Series {
        name: experiment.target.name.clone(),
        points: rows(experiment).iter().map(point).collect(),
    });
    let categories = experiments.first().map_or(&[][..], rows).iter().map(|outcome| outcome.model.to_owned()).collect();
    Chart { style: Style::Bars, categories, axes: ["", "Accuracy, %"], series: series.collect() }
        .figure("Accuracy with 95% intervals.")
}

fn confusions(experiment: &Experiment, outcome: &Outcome) -> Markup {
    let header: Vec<_> = [""].into_iter().chain(experiment.languages.iter().map(String::as_str)).collect();
    table(
        &header,
        outcome
            .accuracy
            .confusions
            .iter()
            .map(|(truth, row)| [truth.clone()].into_iter().chain(row.values().map(usize::to_string)).collect()),
    )
}

fn aligned(rows: Vec<Vec<String>>) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0) + 2;
    let line = |row: &Vec<String>| {
        row.iter()
            .enumerate()
            .map(|(column, cell)| format!("{cell:0$}", width(column)))
            .collect::<String>()
            .trim_end()
            .to_owned()
            + "\n"
    };
    rows.iter().map(line).collect()
}
