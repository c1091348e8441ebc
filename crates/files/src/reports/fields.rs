//! Any list of records as a spreadsheet.

use serde::Serialize;
use serde_json::{Value, json};

use super::csv::{header_line, line};

/// The fields that become columns. A list of words is joined by spaces, and an object stays JSON.
pub struct FieldColumns(pub &'static [&'static str]);

impl FieldColumns {
    pub fn header(&self) -> Vec<u8> {
        header_line(self.0.iter().copied())
    }

    pub fn rows(&self, records: &[impl Serialize]) -> Vec<u8> {
        let cell = |value: &Value| match value {
            Value::Array(words) => words.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ").into(),
            other => other.clone(),
        };
        let row = |record: Value| line(self.0.iter().map(|field| cell(&record[field])));
        records.iter().flat_map(|record| row(json!(record))).collect()
    }
}
