//! CSV and its kin.

use std::collections::VecDeque;
use std::io::{self, Read};

use serde_json::Value;

use super::table::{self, HEADER_WITHIN, Header};
use super::{Fault, Reader, Row, Sink};

/// The delimiter under which the start of the file has the best header, of at least `fewest` fields.
pub fn delimiter(sample: &[u8], reader: &Reader, fewest: usize) -> Option<u8> {
    let fit = |delimiter: u8| {
        let rows: Vec<_> = records(sample, delimiter).take(HEADER_WITHIN).map_while(Result::ok).collect();
        let (at, strength) = table::find_header(&rows, reader)?;
        (rows[at].len() >= fewest && (strength >= fewest || at == 0)).then_some(((strength, rows[at].len()), delimiter))
    };
    [b'|', b'\t', b';', b','].into_iter().filter_map(fit).max_by_key(|(fit, _)| *fit).map(|(_, delimiter)| delimiter)
}

pub fn read(text: impl Read, delimiter: u8, reader: &Reader, sink: Sink) -> Result<(), Fault> {
    let checked = StrictQuotes {
        inner: text,
        delimiter,
        state: State::CellStart,
        last: b'\n',
        spaces: 0,
        ready: VecDeque::new(),
        fault: None,
    };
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
    /// At the start of a cell, held back until it is clear whether a quote follows.
    spaces: usize,
    ready: VecDeque<u8>,
    fault: Option<&'static str>,
}

impl<R: Read> Read for StrictQuotes<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.ready.is_empty() && self.fault.is_none() {
            match self.inner.read(buffer)? {
                0 if self.state == State::Quoted => self.fault = Some("a cell opens a quote and never closes it"),
                0 => return Ok(0),
                length => self.fault = buffer[..length].iter().try_for_each(|&byte| self.accept(byte)).err(),
            }
        }
        self.fault
            .filter(|_| self.ready.is_empty())
            .map_or_else(|| self.ready.read(buffer), |fault| Err(io::Error::other(fault)))
    }
}

impl<R> StrictQuotes<R> {
    fn accept(&mut self, byte: u8) -> Result<(), &'static str> {
        match (self.state, byte) {
            (State::AfterQuote, b' ') => return Ok(()),
            (State::CellStart, b' ') => {
                self.spaces += 1;
                return Ok(());
            }
            (State::CellStart, _) => {
                let is_empty_line = matches!((self.last, byte), (b'\n', b'\r' | b'\n') | (b'\r', b'\r'));
                let spaces = std::mem::take(&mut self.spaces).max(is_empty_line.into());
                self.ready.extend(std::iter::repeat_n(b' ', if byte == b'"' { 0 } else { spaces }));
            }
            _ => {}
        }
        self.state = match (self.state, byte) {
            (State::Quoted, b'"') => State::AfterQuote,
            (State::Quoted, _) | (State::CellStart | State::AfterQuote, b'"') => State::Quoted,
            _ if matches!(byte, b'\r' | b'\n') || byte == self.delimiter => State::CellStart,
            (State::AfterQuote, _) => {
                return Err(
                    "a cell goes on after its closing quote; quote the whole cell and double the quotes inside it",
                );
            }
            _ => State::Plain,
        };
        self.last = byte;
        self.ready.push_back(byte);
        Ok(())
    }
}
