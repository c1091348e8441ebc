//! Results as CSV that Excel opens correctly and in which no cell is a formula.

use indexmap::IndexSet;
use serde_json::{Value, json};

use analysis::engine::{Column, EssayResult, ExportNames, REGISTERED};

/// Spreadsheets refer to columns by their place, so these stay first and in this order.
const LEADING: &str = "id prompt prompt_version engine words author group l1 score score1 score2 submitted_at batch row \
    predicted_score predicted_raw scorer needs_review predicted_language language_abstained language_model \
    language_model_version advisories metadata";

type ReadCell = fn(&EssayResult) -> Value;

/// The columns that no analysis owns.
const OWN: [(&str, ReadCell); 17] = [
    ("id", |result| json!(result.id)),
    ("prompt", |result| json!(result.prompt)),
    ("prompt_version", |result| json!(result.prompt_version)),
    ("engine", |result| json!(result.findings.engine)),
    ("words", |result| json!(result.findings.words)),
    ("author", |result| json!(result.details.author)),
    ("group", |result| json!(result.details.group)),
    ("l1", |result| json!(result.details.l1)),
    ("score", |result| json!(result.details.score)),
    ("score1", |result| json!(result.details.score1)),
    ("score2", |result| json!(result.details.score2)),
    ("submitted_at", |result| json!(result.details.submitted_at)),
    ("batch", |result| json!(result.batch)),
    ("row", |result| json!(result.row)),
    ("advisories", |result| json!(result.findings.advisories.codes().join(" "))),
    ("metadata", |result| json!(Some(&result.details.metadata).filter(|metadata| !metadata.is_empty()))),
    ("score_from", |result| json!(result.details.score_from)),
];

/// The columns of an export: the essay's own, and those of each analysis.
pub struct CsvLayout {
    cells: Vec<Cell>,
}

enum Cell {
    Own(&'static str, ReadCell),
    /// The header, and the trait whose raters' score it holds.
    Trait(String, String),
    /// With the analysis's place in [`REGISTERED`].
    OfAnalysis(usize, Column),
}

impl Cell {
    fn header(&self) -> &str {
        match self {
            Self::Own(header, _) => header,
            Self::Trait(header, _) => header,
            Self::OfAnalysis(_, column) => &column.header,
        }
    }
}

impl CsvLayout {
    pub fn new(names: ExportNames) -> Self {
        let distinct = |names: Vec<String>| names.into_iter().collect::<IndexSet<_>>().into_iter().collect();
        let names = ExportNames {
            sources: distinct(names.sources),
            key_points: distinct(names.key_points),
            traits: distinct(names.traits),
            ..names
        };
        let mut cells = Vec::from(OWN.map(|(header, read)| Cell::Own(header, read)));
        for (place, analysis) in REGISTERED.iter().enumerate() {
            cells.extend(analysis.export_columns(&names).into_iter().map(|column| Cell::OfAnalysis(place, column)));
        }
        cells.extend(names.traits.into_iter().map(|name| Cell::Trait(format!("traits.{name}"), name)));
        cells.sort_by_cached_key(|cell| {
            LEADING.split(' ').position(|header| header == cell.header()).unwrap_or(usize::MAX)
        });
        Self { cells }
    }

    pub fn header(&self) -> Vec<u8> {
        header_line(self.cells.iter().map(Cell::header))
    }

    pub fn row(&self, result: &EssayResult) -> Vec<u8> {
        let sections: Vec<_> =
            REGISTERED.iter().map(|analysis| result.findings.as_json(analysis.name(), analysis.version())).collect();
        line(self.cells.iter().map(|cell| match cell {
            Cell::Own(_, read) => read(result),
            Cell::Trait(_, name) => json!(result.details.traits.get(name)),
            Cell::OfAnalysis(place, column) => (column.cell)(&sections[*place]),
        }))
    }
}

/// Starts with a byte-order mark, without which Excel reads UTF-8 as a legacy encoding.
pub(super) fn header_line<'a>(headers: impl Iterator<Item = &'a str>) -> Vec<u8> {
    ["\u{feff}".as_bytes(), &line(headers.map(Value::from))].concat()
}

pub(super) fn line(cells: impl Iterator<Item = Value>) -> Vec<u8> {
    let text = |cell: Value| match cell {
        Value::Null => String::new(),
        Value::String(text) => crate::corpus::formula_guard::guarded(text),
        other => other.to_string(),
    };
    let mut writer =
        csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).buffer_capacity(1024).from_writer(Vec::new());
    writer.write_record(cells.map(text)).expect("memory takes every write");
    writer.into_inner().expect("memory takes every write")
}
