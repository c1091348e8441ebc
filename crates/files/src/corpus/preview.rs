//! What would come of a file, with nothing stored.

use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::{RowError, Summary};

const ESSAYS_SHOWN: usize = 5;
const ERRORS_SHOWN: usize = 100;

#[derive(Default, Serialize, ToSchema)]
pub struct Preview {
    #[serde(flatten)]
    pub summary: Summary,
    pub total: usize,
    pub failed: usize,
    /// Rows with the author, text and prompt of an earlier row or a stored essay.
    pub repeated: usize,
    /// Rows that are stored just so already.
    pub unchanged: usize,
    /// Of an update: the rows that would replace a score that a person gave. They fail without `overrule`.
    pub replaces: usize,
    /// What may come as a surprise.
    pub notes: Vec<String>,
    /// The first five as they are read, each with its `row`.
    #[schema(value_type = Vec<Object>)]
    pub essays: Vec<Map<String, Value>>,
    /// The first hundred rows that would fail.
    pub errors: Vec<RowError>,
    /// Why no row could be read from a table that lacks a needed column. Its headings are then in `columns.ignored`.
    pub problem: Option<String>,
}

impl Preview {
    /// `None` for any other fault of a file.
    pub fn of_unmapped_table(error: &super::CorpusError) -> Option<Self> {
        let super::Cause::Unmapped(_, headings) = &error.cause else { return None };
        let mut summary = Summary::default();
        summary.columns.note(headings, &[]);
        summary.columns.suggest();
        Some(Self { summary, problem: Some(error.to_string()), ..Self::default() })
    }

    pub fn add_essay(&mut self, row: usize, essay: &impl Serialize) {
        self.total += 1;
        if self.essays.len() < ESSAYS_SHOWN
            && let Ok(Value::Object(fields)) = serde_json::to_value(essay)
        {
            let given = fields.into_iter().filter(|(_, value)| !value.is_null());
            self.essays.push([("row".to_owned(), row.into())].into_iter().chain(given).collect());
        }
    }

    pub fn add_error(&mut self, error: RowError) {
        self.total += 1;
        self.failed += 1;
        if self.errors.len() < ERRORS_SHOWN {
            self.errors.push(error);
        }
    }
}
