//! Strict quoting for CSV and its kin.

use std::collections::VecDeque;
use std::io::{self, Read};

use super::columns::MOST_COLUMNS;
use super::fault::PastLimit;
use super::metered::Allowance;

#[derive(Clone, Copy, PartialEq)]
enum State {
    CellStart,
    Plain,
    Quoted,
    AfterQuote,
}

/// The csv crate never refuses a stray quote: it swallows the rows that follow. This refuses it first, and a row past
/// its limits too. It also gives each empty line a space, since the crate would skip it and the rows' numbers would drift.
pub struct StrictQuotes<R> {
    inner: R,
    delimiter: u8,
    /// Otherwise a quote is a character like any other.
    has_quoting: bool,
    state: State,
    last: u8,
    /// At the start of a cell, held back until it is clear whether a quote follows.
    spaces: usize,
    row_bytes: Allowance,
    row_cells: usize,
    ready: VecDeque<u8>,
    /// Waits until the rows before it have been read.
    fault: Option<io::Error>,
}

impl<R: Read> Read for StrictQuotes<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.ready.is_empty() {
            if let Some(fault) = self.fault.take() {
                return Err(fault);
            }
            match self.inner.read(buffer)? {
                0 if self.state == State::Quoted => {
                    return Err(io::Error::other("a cell opens a quote and never closes it"));
                }
                0 => return Ok(0),
                length => self.fault = buffer[..length].iter().try_for_each(|&byte| self.accept(byte)).err(),
            }
        }
        self.ready.read(buffer)
    }
}

impl<R> StrictQuotes<R> {
    pub fn new(inner: R, delimiter: u8, has_quoting: bool, row_bytes: Allowance) -> Self {
        Self {
            inner,
            delimiter,
            has_quoting,
            state: State::CellStart,
            last: b'\n',
            spaces: 0,
            row_bytes,
            row_cells: 1,
            ready: VecDeque::new(),
            fault: None,
        }
    }

    fn accept(&mut self, byte: u8) -> io::Result<()> {
        self.row_bytes.spend(1)?;
        let is_quote = byte == b'"' && self.has_quoting;
        match (self.state, byte) {
            (State::AfterQuote, b' ') => return Ok(()),
            (State::CellStart, b' ') => {
                self.spaces += 1;
                return Ok(());
            }
            (State::CellStart, _) => {
                let is_empty_line = matches!((self.last, byte), (b'\n', b'\r' | b'\n') | (b'\r', b'\r'));
                let spaces = std::mem::take(&mut self.spaces).max(is_empty_line.into());
                self.ready.extend(std::iter::repeat_n(b' ', if is_quote { 0 } else { spaces }));
            }
            _ => {}
        }
        self.state = match (self.state, is_quote) {
            (State::Quoted, true) => State::AfterQuote,
            (State::Quoted, false) | (State::CellStart | State::AfterQuote, true) => State::Quoted,
            _ if matches!(byte, b'\r' | b'\n') => {
                self.row_bytes.renew();
                self.row_cells = 1;
                State::CellStart
            }
            _ if byte == self.delimiter => {
                self.row_cells += 1;
                if self.row_cells > MOST_COLUMNS {
                    return Err(PastLimit::fixed("has more", MOST_COLUMNS, "columns").into());
                }
                State::CellStart
            }
            (State::AfterQuote, _) => {
                return Err(io::Error::other(
                    "a cell goes on after its closing quote; quote the whole cell and double the quotes inside it",
                ));
            }
            _ => State::Plain,
        };
        self.last = byte;
        self.ready.push_back(byte);
        Ok(())
    }
}
