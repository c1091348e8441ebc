//! How an essay uses the prompt's sources.

use serde_json::Value;

use crate::advisories::{Advisories, AdvisoryCode};
use crate::engine::{Analysis, Column, ExportNames, Output, Task};
use crate::score::padding::advise_on_relevance;
use crate::sources::{FIRST_MEASURES, MEASURES, Similarity, SimilarityEvidence};
use crate::subject::{Prompt, Subject};

pub struct SourceUse;

impl Analysis for SourceUse {
    const NAME: &'static str = "similarity";
    const VERSION: u32 = 1;
    type Figures = Similarity;
    type Evidence = SimilarityEvidence;

    fn applies(task: &Task) -> bool {
        task.similarity && task.prompt.is_some_and(Prompt::has_sources)
    }

    fn run(_: &Task, subject: &Subject, output: &mut Output<Self>) {
        if let Some(comparison) = subject.comparison() {
            advise(&comparison.similarity, subject, output.advisories);
            if let [first, ..] = &comparison.evidence.swapped[..] {
                let detail = format!(
                    "The essay credits `{}` with what `{}` says, and has mixed them up more than once.",
                    first.credited, first.source
                );
                output.advisories.add(AdvisoryCode::SourcesSwapped, detail);
            }
            output.report(&comparison.similarity, &comparison.evidence);
        }
    }

    fn columns(names: &ExportNames) -> Vec<Column> {
        let mut columns = Vec::from(["amc_difference", "relevance"].map(|field| Column::field(field, field)));
        // Spreadsheets refer to columns by their place, so later measures follow all of the first.
        let (first, later) = MEASURES.split_at(FIRST_MEASURES);
        for measures in [first, later] {
            for source in [Similarity::COMBINED].into_iter().chain(names.sources.iter().map(String::as_str)) {
                columns.extend(measures.iter().map(|measure| measure_column(source, measure)));
            }
        }
        columns
    }
}

fn measure_column(source: &str, measure: &'static str) -> Column {
    let order = measure.strip_prefix("overlap").and_then(|order| order.parse::<usize>().ok());
    let source = source.to_owned();
    Column::new(format!("{source}.{measure}"), move |figures: &Value| {
        let measures = if source == Similarity::COMBINED { &figures[&source] } else { &figures["sources"][&source] };
        order.map_or(&measures[measure], |order| &measures["overlap"][order - 1]).clone()
    })
}

fn advise(similarity: &Similarity, subject: &Subject, advisories: &mut Advisories) {
    if subject.syntax().clauses.is_empty() {
        advisories.add(AdvisoryCode::NoClauses, "No clause was found in the essay, so `amc` is null.");
    } else if let Some((name, _)) = similarity.sources.iter().find(|(_, measures)| measures.amc.is_none()) {
        let detail = format!("No clause was found in the source `{name}`, so its `amc` is null.");
        advisories.add(AdvisoryCode::SourceHasNoClauses, detail);
    }
    advise_on_relevance(subject, advisories);
}
