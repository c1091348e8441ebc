//! Why a whole file could not be read.

use std::io;

#[derive(Debug, thiserror::Error)]
#[error("{file}{}: {cause}", place.as_ref().map_or(String::new(), |place| format!(", {place}")))]
pub struct CorpusError {
    pub file: String,
    pub place: Option<String>,
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("{0}")]
    Unreadable(String),
    /// A table lacks a column that is needed. With the headings that it has.
    #[error("{0}")]
    Unmapped(String, Vec<String>),
    #[error(transparent)]
    PastLimit(PastLimit),
}

/// A size, count or depth is past its limit. It keeps its type inside an [`io::Error`].
#[derive(Clone, Debug, thiserror::Error)]
#[error("{what} than the limit of {limit} {unit}{}", setting.map_or(String::new(), |name| format!(" (limits.{name})")))]
pub struct PastLimit {
    /// Such as "unpacks to more".
    what: &'static str,
    limit: u64,
    unit: &'static str,
    setting: Option<&'static str>,
}

impl PastLimit {
    pub fn fixed(what: &'static str, limit: usize, unit: &'static str) -> Self {
        Self { what, limit: limit as u64, unit, setting: None }
    }

    pub fn bytes(what: &'static str, limit: u64, setting: &'static str) -> Self {
        Self { what, limit, unit: "bytes", setting: Some(setting) }
    }

    pub fn essay_chars(limit: usize) -> Self {
        Self { setting: Some("essay_chars"), ..Self::fixed("is longer", limit, "characters") }
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }
}

impl From<PastLimit> for io::Error {
    fn from(past: PastLimit) -> Self {
        Self::other(past)
    }
}

/// A fault of the file being read, which the reader completes with its name.
#[derive(Debug)]
pub struct Fault {
    place: Option<String>,
    cause: Cause,
}

impl Fault {
    pub fn new(cause: impl ToString) -> Self {
        Self { place: None, cause: Cause::Unreadable(cause.to_string()) }
    }

    pub fn unmapped(cause: String, headings: &[String]) -> Self {
        let cause =
            if headings.is_empty() { Cause::Unreadable(cause) } else { Cause::Unmapped(cause, headings.to_vec()) };
        Self { place: None, cause }
    }

    pub fn in_row(self, row: usize) -> Self {
        self.at(format!("row {row}"))
    }

    pub fn at(self, place: String) -> Self {
        Self { place: Some(place), ..self }
    }

    pub fn of(self, file: &str) -> CorpusError {
        CorpusError { file: file.to_owned(), place: self.place, cause: self.cause }
    }
}

impl From<PastLimit> for Fault {
    fn from(past: PastLimit) -> Self {
        Self { place: None, cause: Cause::PastLimit(past) }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.downcast::<PastLimit>() {
            Ok(past) => past.into(),
            Err(other) => Self::new(other),
        }
    }
}
