//! CSV and its kin.

use std::io::{self, Read};

use serde_json::Value;

use super::decode::Text;
use super::platforms::{canvas, qualtrics};
use super::quotes::StrictQuotes;
use super::table::{self, HEADER_WITHIN, Table};
use super::{Fault, Output, Reader, Row};

/// A later one wins a tie.
const DELIMITERS: [u8; 4] = [b'|', b'\t', b';', b','];

#[derive(Clone, Copy)]
pub struct Layout {
    delimiter: u8,
    /// The header's number of cells.
    width: usize,
}

/// The delimiter under which the start of the file has the best header, of at least `fewest` fields.
pub fn layout(sample: &[u8], reader: &Reader, fewest: usize) -> Option<Layout> {
    let fit = |delimiter: u8| {
        let mut rows = first_rows(sample, delimiter);
        let (at, strength) = table::find_header(&mut rows, reader)?;
        let width = rows[at].len();
        (width >= fewest && (strength >= fewest || at == 0)).then_some(((strength, width), Layout { delimiter, width }))
    };
    DELIMITERS.into_iter().filter_map(fit).max_by_key(|(fit, _)| *fit).map(|(_, layout)| layout)
}

/// For the message about a table that lacks the column that is needed.
pub fn likely_header(sample: &[u8]) -> Vec<String> {
    let headers = DELIMITERS.into_iter().filter_map(|delimiter| {
        let mut rows = first_rows(sample, delimiter);
        canvas::number_questions(&mut rows);
        // Prose has commas too, but not as many in each line.
        let at = rows.windows(2).position(|pair| pair[0].len() > 1 && pair[0].len() == pair[1].len())?;
        Some((std::cmp::Reverse(at), rows.into_iter().nth(at)?))
    });
    headers.max_by_key(|(at, names)| (*at, names.len())).map(|(_, names)| names).unwrap_or_default()
}

pub fn read(text: &mut Text, layout: Layout, reader: &Reader, output: &mut Output) -> Result<(), Fault> {
    let is_tabbed = layout.delimiter == b'\t';
    let has_quoting = !is_tabbed || !quotes_are_text(text.open()?, layout, reader);
    let mut rows = checked_records(text.open()?, layout.delimiter, has_quoting, reader)
        .zip(1..)
        .map(|(record, number)| record.map_err(|error| Fault::from(error).in_row(number)));
    let mut first = rows.by_ref().take(HEADER_WITHIN).collect::<Result<Vec<_>, _>>()?;
    let (at, _) = table::find_header(&mut first, reader).ok_or_else(|| table::no_header(reader, &[]))?;
    let body_start = at + qualtrics::header_rows(&first[at..]);
    let rest = first.split_off(body_start);
    let mut table = Table::new(at + 1, first.swap_remove(at), if is_tabbed { "TSV" } else { "CSV" }, reader, output)?;
    for (cells, number) in rest.into_iter().map(Ok).chain(rows).zip(body_start + 1..) {
        let cells = cells?;
        if is_tabbed && swallows_rows(&cells, layout.width) {
            let cause = "a quote opens in this row and closes in a later one; remove it, or quote the whole cell and double the quotes inside it";
            return Err(Fault::new(cause).in_row(number));
        }
        let filled = cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1);
        let flow = if filled > table.width() || (filled > 0 && cells.len() < table.width()) {
            let cause = format!(
                "has {} cells where the header has {}; a cell with a delimiter or line break needs quotes",
                cells.len(),
                table.width()
            );
            output.give(Row::failed(number, cause))
        } else {
            table.give(number, &cells.into_iter().map(Value::String).collect::<Vec<_>>(), output)
        };
        if flow.is_break() {
            break;
        }
    }
    Ok(())
}

/// Many programs write TSV without quoting. Each line is then a whole row, and some cell's quotes are no valid quoting.
fn quotes_are_text(text: impl Read, layout: Layout, reader: &Reader) -> bool {
    let lines = checked_records(text, layout.delimiter, false, reader).map_while(Result::ok);
    let filled = lines.filter(|cells| cells.iter().any(|cell| !cell.trim().is_empty()));
    let mut has_stray_quote = false;
    for cells in filled.skip_while(|cells| reader.mapping.header_strength(cells, reader.key).is_none()) {
        if !is_whole_row(cells.len(), &cells[0], layout.width) {
            return false;
        }
        has_stray_quote |= cells.iter().any(|cell| has_stray_quote_in(cell.trim()));
    }
    has_stray_quote
}

fn has_stray_quote_in(cell: &str) -> bool {
    let is_closed = |rest: &str| rest.strip_suffix('"').is_some_and(|inside| !inside.replace("\"\"", "").contains('"'));
    cell.strip_prefix('"').is_some_and(|rest| !is_closed(rest))
}

/// A line that starts with a tab is more likely an indented paragraph.
fn is_whole_row(cells: usize, first: &str, width: usize) -> bool {
    width > 1 && cells == width && !first.trim().is_empty()
}

/// Whether a record spans lines of which the first and the last would each be a row without the quotes.
fn swallows_rows(cells: &[String], width: usize) -> bool {
    if !cells.iter().any(|cell| cell.contains('\t') && cell.contains(['\r', '\n'])) {
        return false;
    }
    let joined = cells.join("\t");
    let is_row = |line: Option<&str>| {
        line.is_some_and(|line| is_whole_row(line.split('\t').count(), line.split('\t').next().unwrap_or(""), width))
    };
    let mut lines = joined.split(['\r', '\n']);
    is_row(lines.next()) && is_row(lines.next_back())
}

fn first_rows(sample: &[u8], delimiter: u8) -> Vec<Vec<String>> {
    records(sample, delimiter, true).take(HEADER_WITHIN).map_while(Result::ok).collect()
}

fn checked_records(
    text: impl Read,
    delimiter: u8,
    has_quoting: bool,
    reader: &Reader,
) -> impl Iterator<Item = io::Result<Vec<String>>> {
    records(StrictQuotes::new(text, delimiter, has_quoting, reader.row_allowance()), delimiter, has_quoting)
}

pub fn records(text: impl Read, delimiter: u8, has_quoting: bool) -> impl Iterator<Item = io::Result<Vec<String>>> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter).quoting(has_quoting);
    builder.from_reader(text).into_records().map(|record| match record.map_err(csv::Error::into_kind) {
        Ok(record) => Ok(record.iter().map(str::to_owned).collect()),
        Err(csv::ErrorKind::Io(error)) => Err(error),
        Err(_) => Err(io::Error::other("is not UTF-8")),
    })
}
