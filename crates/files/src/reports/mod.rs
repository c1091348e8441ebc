//! Results for people to read: self-contained HTML reports, text tables and spreadsheets.

mod charts;
mod csv;
mod experiment;
mod fields;
mod grades;
mod languages;
mod study;

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub use csv::CsvLayout;
pub use experiment::{experiment_page, experiment_text};
pub use fields::FieldColumns;
pub use grades::GradeSheet;
pub use languages::languages_text;
pub use study::study_page;

fn page(title: &str, body: &Markup) -> String {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body { h1 { (title) } (body) }
        }
    }
    .into_string()
}

fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Markup {
    html! {
        div.scroll { table {
            thead { tr { @for name in header { th scope="col" { (name) } } } }
            tbody { @for row in rows { tr { @for cell in row { td { (cell) } } } } }
        } }
    }
}
