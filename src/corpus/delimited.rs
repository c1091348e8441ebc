//! CSV and its kin.

use std::io::{self, Read};

use serde_json::Value;

use super::table::{self, HEADER_WITHIN, Header};
use super::{Fault, Reader, Row, Sink};

/// The delimiter under which the start of the file has the best header.
pub fn delimiter(sample: &[u8], reader: &Reader) -> Option<u8> {
    let fit = |delimiter: u8| {
        let rows: Vec<_> = records(sample, delimiter).take(HEADER_WITHIN).map_while(Result::ok).collect();
        let (at, strength) = table::find_header(&rows, reader)?;
        Some(((strength, rows[at].len()), delimiter))
    };
    [b'|', b'\t', b';', b','].into_iter().filter_map(fit).max_by_key(|(fit, _)| *fit).map(|(_, delimiter)| delimiter)
}

pub fn read(text: impl Read, delimiter: u8, reader: &Reader, sink: Sink) -> Result<(), Fault> {
    let checked = StrictQuotes { inner: text, delimiter, state: State::CellStart, last: b'\n', fault: None };
    let mut rows =
        records(checked, delimiter).zip(1..).map(|(record, number)| record.map_err(|error| Fault::at(number, error)));
    let mut first = rows.by_ref().take(HEADER_WITHIN).collect::<Result<Vec<_>, _>>()?;
    let (at, _) = table::find_header(&first, reader).ok_or_else(|| table::no_header(reader))?;
    let rest = first.split_off(at + 1);
    let header = Header::new(at + 1, first.swap_remove(at), reader)?;
    for (cells, number) in rest.into_iter().map(Ok).chain(rows).zip(at + 2..) {
        let cells: Vec<Value> = cells?.into_iter().map(Value::String).collect();
        let filled = cells.iter().rposition(|cell| !table::is_empty(cell)).map_or(0, |last| last + 1);
        let row = if filled > header.width() || (filled > 0 && cells.len() < header.width()) {
            let cause = format!(
                "has {} cells where the header has {}; a cell with a delimiter or line break needs quotes",
                cells.len(),
                header.width()
            );
            Some(Row::failed(number, cause))
        } else {
            header.row(number, cells)
        };
        if row.is_some_and(|row| sink(row).is_break()) {
            break;
        }
    }
    Ok(())
}

fn records(text: impl Read, delimiter: u8) -> impl Iterator<Item = csv::Result<Vec<String>>> {
    let reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text);
    reader.into_records().map(|record| Ok(record?.iter().map(str::to_owned).collect()))
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    CellStart,
    Plain,
    Quoted,
    AfterQuote,
}

/// The csv crate never refuses a stray quote: it swallows the rows that follow. This refuses it first.
/// It also gives each empty line a space, since the crate would skip it and the rows' numbers would drift.
struct StrictQuotes<R> {
    inner: R,
    delimiter: u8,
    state: State,
    last: u8,
    fault: Option<&'static str>,
}

impl<R: Read> Read for StrictQuotes<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut chunk = vec![0; buffer.len() / 2];
        let length = if self.fault.is_some() { 0 } else { self.inner.read(&mut chunk)? };
        if length == 0 && self.state == State::Quoted {
            self.fault = Some("a cell opens a quote and never closes it");
        }
        let mut written = 0;
        for &byte in &chunk[..length] {
            let ends_line = matches!(byte, b'\r' | b'\n');
            if self.state == State::CellStart && ends_line && matches!((self.last, byte), (b'\n', _) | (b'\r', b'\r')) {
                buffer[written] = b' ';
                written += 1;
            }
            self.state = match (self.state, byte) {
                (State::Quoted, b'"') => State::AfterQuote,
                (State::Quoted, _) | (State::CellStart | State::AfterQuote, b'"') => State::Quoted,
                _ if ends_line || byte == self.delimiter => State::CellStart,
                (State::AfterQuote, b' ') => State::AfterQuote,
                (State::AfterQuote, _) => {
                    self.fault = Some(
                        "a cell goes on after its closing quote; quote the whole cell and double the quotes inside it",
                    );
                    break;
                }
                _ => State::Plain,
            };
            (buffer[written], self.last) = (byte, byte);
            written += 1;
        }
        self.fault.filter(|_| written == 0).map_or(Ok(written), |fault| Err(io::Error::other(fault)))
    }
}
