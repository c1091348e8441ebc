//! Qualtrics: a header of names, a row of the questions, and except in xlsx a row of `{"ImportId": …}`.

use serde_json::Value;

use super::column;
use crate::corpus::columns::simplify;

/// The row of questions spells these out, as in `Start Date`.
const OWN_COLUMNS: [&str; 4] = ["StartDate", "EndDate", "RecordedDate", "ResponseId"];

pub fn is_export(names: &[String]) -> bool {
    let has = |name: &str| column(names, name).is_some();
    has("responseid") && ["startdate", "recordeddate", "distributionchannel"].into_iter().any(has)
}

/// How many of these rows, which start with the header, stand above the first response.
pub fn header_rows(rows: &[Vec<String>]) -> usize {
    let ids = rows.iter().take(3).rposition(|row| row.iter().any(|cell| is_import_id(cell)));
    ids.map_or(1, |at| at + 1)
}

/// Either row below the header, also where two exports were joined.
pub fn is_further_header(names: &[String], cells: &[Value]) -> bool {
    let mut texts = names.iter().zip(cells).filter_map(|(name, cell)| Some((name.trim(), cell.as_str()?)));
    texts.any(|(name, cell)| {
        let is_own = OWN_COLUMNS.iter().any(|own| own.eq_ignore_ascii_case(name));
        is_import_id(cell) || (is_own && cell != name && simplify(cell) == simplify(name))
    })
}

fn is_import_id(cell: &str) -> bool {
    let inside = cell.trim_start().strip_prefix('{').map(|inside| inside.trim_start_matches([' ', '"', '\'']));
    inside.is_some_and(|inside| inside.starts_with("ImportId"))
}
