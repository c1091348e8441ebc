//! Results as CSV that Excel opens correctly and in which no cell is a formula.

use serde_json::Value;

use crate::engine::EssayResult;
use crate::similarity::{MEASURES, Similarity};

const COLUMNS: [&str; 26] = [
    "id",
    "prompt",
    "prompt_version",
    "engine",
    "words",
    "author",
    "group",
    "l1",
    "score",
    "score1",
    "score2",
    "submitted_at",
    "batch",
    "row",
    "predicted_score",
    "predicted_raw",
    "scorer",
    "needs_review",
    "predicted_language",
    "language_abstained",
    "language_model",
    "language_model_version",
    "advisories",
    "metadata",
    "amc_difference",
    "relevance",
];

/// The columns of an export: the fixed ones, then each measure against each source.
pub struct CsvLayout {
    sources: Vec<String>,
}

impl CsvLayout {
    pub fn new(source_names: impl IntoIterator<Item = String>) -> Self {
        let names: indexmap::IndexSet<_> = [Similarity::COMBINED.to_owned()].into_iter().chain(source_names).collect();
        Self { sources: names.into_iter().collect() }
    }

    /// Starts with a byte-order mark, without which Excel reads UTF-8 as a legacy encoding.
    pub fn header(&self) -> Vec<u8> {
        let measures = self.sources.iter().flat_map(|source| MEASURES.map(|measure| format!("{source}.{measure}")));
        ["\u{feff}".as_bytes(), &line(COLUMNS.map(str::to_owned).into_iter().chain(measures).map(Value::from))].concat()
    }

    pub fn row(&self, result: &EssayResult) -> Vec<u8> {
        let (details, analysis) = (&result.details, &result.analysis);
        let (score, language, similarity) =
            (analysis.predicted_score.as_ref(), analysis.native_language.as_ref(), analysis.similarity.as_ref());
        let advisories: Vec<_> = analysis.advisories.iter().map(|advisory| advisory.code.name()).collect();
        let fixed = serde_json::json!([
            result.id,
            result.prompt,
            result.prompt_version,
            analysis.engine,
            analysis.words,
            details.author,
            details.group,
            details.l1,
            details.score,
            details.score1,
            details.score2,
            details.submitted_at,
            result.batch,
            result.row,
            score.map(|score| crate::engine::Score(score.value)),
            score.map(|score| score.raw),
            score.map(|score| score.scorer),
            score.map(|score| score.needs_review),
            language.map(|found| found.language.as_deref().unwrap_or("unknown")),
            language.map(|found| found.abstained),
            language.map(|found| &found.model),
            language.map(|found| &found.version),
            advisories.join(" "),
            Some(&details.metadata).filter(|metadata| !metadata.is_empty()),
            similarity.map(|found| found.amc_difference),
            similarity.map(|found| found.relevance),
        ]);
        let measures = self.sources.iter().flat_map(|source| {
            let found = similarity.and_then(|similarity| similarity.columns().find(|(name, _)| name == source));
            found.map_or([None; MEASURES.len()], |(_, measures)| measures.values()).map(Value::from)
        });
        line(fixed.as_array().into_iter().flatten().cloned().chain(measures))
    }
}

fn line(cells: impl Iterator<Item = Value>) -> Vec<u8> {
    let text = |cell: Value| match cell {
        Value::Null => String::new(),
        Value::String(text)
            if text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
                || text.starts_with(['\t', '\r']) =>
        {
            format!("'{text}")
        }
        Value::String(text) => text,
        other => other.to_string(),
    };
    let mut writer =
        csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).buffer_capacity(1024).from_writer(Vec::new());
    writer.write_record(cells.map(text)).expect("memory takes every write");
    writer.into_inner().expect("memory takes every write")
}
