//! How users' files become essays. One reader serves the command line, batches and the dashboard.

mod acl;
mod columns;
mod decode;
mod delimited;
mod documents;
mod json;
mod research;
mod table;
mod values;
mod workbook;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::ControlFlow;
use std::path::Path;

use serde_json::{Map, Value};

pub use acl::essay_from_paper;
pub use columns::Mapping;
pub use decode::to_text;
pub use documents::files_in;
pub use json::read_prompts;
pub use values::timestamp;

use crate::essay::{Essay, Invalid, Limits};

/// A fault of a whole file, or of one row.
#[derive(Debug, thiserror::Error)]
#[error("{file}{}: {cause}", place.as_ref().map_or(String::new(), |place| format!(", {place}")))]
pub struct CorpusError {
    pub file: String,
    pub place: Option<String>,
    pub cause: String,
}

/// One record of a file.
pub struct Row {
    /// As an editor or spreadsheet counts: the line, the sheet's row, or the place in an array or folder, from 1.
    pub number: usize,
    /// Under the names that [`Essay`] has for them, or else why the row could not be read.
    pub fields: Result<Map<String, Value>, String>,
    /// For a field that came from a column or file of another name, that name.
    origins: Vec<(String, String)>,
}

impl Row {
    fn failed(number: usize, cause: impl ToString) -> Self {
        Self { number, fields: Err(cause.to_string()), origins: Vec::new() }
    }

    /// The checked essay. `prompt` is for a row that names none.
    pub fn essay(mut self, prompt: Option<&str>, limits: &Limits) -> Result<Essay, String> {
        let mut fields = std::mem::replace(&mut self.fields, Ok(Map::new()))?;
        if let Some(prompt) = prompt {
            fields.entry("prompt").or_insert(prompt.into());
        }
        if !fields.contains_key("text") {
            return Err(self.explain(&Invalid::new("text", "is missing")));
        }
        let parsed =
            serde_path_to_error::deserialize(Value::Object(fields)).map_err(|error| Invalid::from_serde(&error, "row"));
        parsed
            .and_then(|mut essay: Essay| essay.check(limits).map(|()| essay))
            .map_err(|invalid| self.explain(&invalid))
    }

    fn explain(&self, invalid: &Invalid) -> String {
        let origin = self.origins.iter().find(|(field, _)| *field == invalid.field);
        origin.map_or_else(|| invalid.to_string(), |(_, origin)| format!("{invalid} ({origin})"))
    }
}

pub struct Reader<'a> {
    pub mapping: &'a Mapping,
    pub limits: &'a Limits,
    /// The column by which a table's header is recognised: `text`, or `id` for rows that patch.
    pub key: &'static str,
}

/// Takes each row, and may stop the reading.
pub type Sink<'a> = &'a mut dyn FnMut(Row) -> ControlFlow<()>;

/// A fault of the file being read, which [`Reader`] completes with its name.
#[derive(Debug)]
struct Fault(Option<String>, String);

impl Fault {
    fn new(cause: impl ToString) -> Self {
        Self(None, cause.to_string())
    }

    fn at(row: usize, cause: impl ToString) -> Self {
        Self(Some(format!("row {row}")), cause.to_string())
    }

    fn of(self, file: &str) -> CorpusError {
        CorpusError { file: file.to_owned(), place: self.0, cause: self.1 }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::new(error)
    }
}

impl Reader<'_> {
    /// Reads a file, a folder or, for `-`, standard input.
    pub fn read_path(&self, path: &Path, sink: Sink) -> Result<(), CorpusError> {
        let name = display_name(path);
        if path.is_dir() {
            return documents::read_folder(path, self, sink).map_err(|fault| fault.of(&name));
        }
        self.read(&name, open(path).map_err(|error| Fault::new(error).of(&name))?, sink)
    }

    /// The format is told from the content. `name` is for messages, and is the id of a file that is one essay.
    pub fn read(&self, name: &str, mut content: impl Read + Seek, sink: Sink) -> Result<(), CorpusError> {
        let mut dispatch = || {
            let mut start = Vec::new();
            content.by_ref().take(8).read_to_end(&mut start)?;
            content.rewind()?;
            match start[..] {
                [b'P', b'K', 3, 4, ..] => documents::read_archive(name, &mut content, self, sink),
                [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                    Err(Fault::new("is an old or encrypted Office file; save it as .xlsx or .docx"))
                }
                [b'%', b'P', b'D', b'F', ..] => Err(Fault::new("is a PDF; save its text as .txt or .docx")),
                [0x1f, 0x8b, ..] => Err(Fault::new("is compressed with gzip; unpack it first")),
                _ => self.read_text(name, decode::reader(&mut content)?, sink),
            }
        };
        dispatch().map_err(|fault| fault.of(name))
    }

    fn read_text(&self, name: &str, mut text: impl Read, sink: Sink) -> Result<(), Fault> {
        const SAMPLE: u64 = 64 * 1024;
        let mut sample = Vec::new();
        text.by_ref().take(SAMPLE).read_to_end(&mut sample)?;
        let whole = io::BufReader::new(sample.as_slice().chain(text));
        // Excel saves tables as .txt too, but an essay under the heading "Essay" is none.
        let is_plain_text = documents::has_extension(name, "txt");
        let mut marks = sample.iter().filter(|byte| !byte.is_ascii_whitespace());
        match (marks.next(), marks.next()) {
            (None, _) if sample.len() < SAMPLE as usize => Ok(()),
            (Some(b'['), Some(b'{' | b']')) => json::read_array(whole, self, sink),
            (Some(b'{'), second) if !is_plain_text || second == Some(&b'"') => json::read_lines(whole, self, sink),
            _ => match delimited::delimiter(&sample, self, if is_plain_text { 2 } else { 1 }) {
                Some(delimiter) => delimited::read(whole, delimiter, self, sink),
                None if sample.split(|byte| *byte == b'\n').any(|line| line.starts_with(b"{\"")) => {
                    json::read_lines(whole, self, sink)
                }
                None if is_plain_text => {
                    let _ = sink(documents::row(1, documents::file_name(name), Ok(io::read_to_string(whole)?)));
                    Ok(())
                }
                None => Err(table::no_header(self)),
            },
        }
    }
}

pub fn display_name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

/// Telling the encoding takes a pass of its own, so a pipe is first copied to a nameless temporary file.
fn open(path: &Path) -> io::Result<File> {
    let mut pipe: Box<dyn Read> = match path {
        _ if path == Path::new("-") => Box::new(io::stdin()),
        _ if path.metadata()?.is_file() => return File::open(path),
        _ => Box::new(File::open(path)?),
    };
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut pipe, &mut copy)?;
    copy.rewind()?;
    Ok(copy)
}

#[cfg(test)]
pub mod tests;

#[cfg(test)]
mod properties;
