//! Rows of cells under a header, wherever they come from.

use serde_json::Value;

use super::{Fault, Reader, Row, values};

/// How far down a header may stand, below titles and notes.
pub const HEADER_WITHIN: usize = 30;

pub struct Header {
    names: Vec<String>,
    fields: Vec<Option<String>>,
}

/// Among a table's first rows, the place of the header and how many fields it names. A title may look like a poor one.
pub fn find_header(rows: &[Vec<String>], reader: &Reader) -> Option<(usize, usize)> {
    let strength = |row: &Vec<String>| {
        reader.mapping.header_strength(&row.iter().map(String::as_str).collect::<Vec<_>>(), reader.key)
    };
    let candidates = rows.iter().enumerate().filter_map(|(at, row)| Some((at, strength(row)?)));
    candidates.reduce(|best, next| if best.1 == 1 && next.1 > 1 { next } else { best })
}

pub fn no_header(reader: &Reader) -> Fault {
    let key = reader.key;
    Fault::new(format!(
        "is not JSON, and has no header with a column for `{key}`; name that column with the column mapping {key}=COLUMN"
    ))
}

impl Header {
    pub fn new(number: usize, names: Vec<String>, reader: &Reader) -> Result<Self, Fault> {
        let borrowed: Vec<_> = names.iter().map(String::as_str).collect();
        if let Some(column) = reader.mapping.missing(&borrowed) {
            return Err(Fault::at(number, format!("the header has no column `{column}`")));
        }
        Ok(Self { fields: reader.mapping.resolve(&borrowed).map_err(|cause| Fault::at(number, cause))?, names })
    }

    /// The number of columns up to the last named one.
    pub fn width(&self) -> usize {
        self.names.iter().rposition(|name| !name.trim().is_empty()).map_or(0, |last| last + 1)
    }

    /// `None` for an empty row, and for the header again, which joined exports repeat.
    pub fn row(&self, number: usize, cells: Vec<Value>) -> Option<Row> {
        let is_header = cells.len() >= self.width()
            && cells.iter().zip(&self.names).all(|(cell, name)| cell.as_str().map(unmarked) == Some(name));
        if is_header || cells.iter().all(is_empty) {
            return None;
        }
        let is_name = |cell: &Value| {
            self.names
                .iter()
                .any(|name| cell.as_str().is_some_and(|cell| unmarked(cell).trim().eq_ignore_ascii_case(name.trim())))
        };
        if cells.iter().filter(|cell| !is_empty(cell) && is_name(cell)).count() >= self.width().max(2) {
            return Some(Row::failed(
                number,
                "is another header, with the columns in another order; split the file there",
            ));
        }
        let columns = self.fields.iter().zip(&self.names).zip(cells);
        Some(values::row(
            number,
            columns.filter_map(|((field, name), cell)| Some((field.as_deref()?, name.as_str(), cell))),
        ))
    }
}

pub fn is_empty(cell: &Value) -> bool {
    cell.as_str().is_some_and(|text| text.trim().is_empty())
}

fn unmarked(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}
