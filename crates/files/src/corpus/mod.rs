//! How users' files become essays. One reader serves the command line, batches and the dashboard.

mod acl;
mod archive;
mod columns;
mod dates;
mod decode;
mod delimited;
mod documents;
mod fault;
mod folder;
pub(crate) mod formula_guard;
mod grid;
mod json;
mod markup;
mod metered;
mod platforms;
mod preview;
mod prompts;
mod quotes;
mod repeats;
mod research;
mod row;
mod summary;
mod table;
mod values;
mod workbook;
mod xml;
mod zero_padded;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::ControlFlow;
use std::path::Path;

pub use acl::essay_from_paper;
pub use columns::Mapping;
pub use dates::{DateOrder, timestamp};
pub use decode::to_text;
pub use documents::pdf;
pub use fault::CorpusError;
pub use folder::files_in;
pub use grid::small_tables;
pub use preview::Preview;
pub use prompts::read_prompts;
pub use repeats::likeness;
pub use row::{AUTHOR_NAME, Former, Row, RowError};
pub use summary::Summary;
pub use {columns::shorten, fault::Cause, markup::visible_text};

use analysis::essay::Limits;
use archive::{Archive, Package};
use decode::Text;
use documents::Kind;
use fault::{Fault, PastLimit};
use metered::Allowance;
use row::NoEssay;

/// Stands in messages for a file that came without a name.
pub const UNNAMED: &str = "the `body`";
/// How much of a file's start its format is told from.
const SAMPLE_BYTES: u64 = 64 * 1024;

pub struct Reader<'a> {
    pub mapping: &'a Mapping,
    pub limits: &'a Limits,
    /// The column by which a table's header is recognised: `text`, or `id` for rows that patch.
    pub key: &'static str,
}

/// Takes each row, and may stop the reading.
pub type Sink<'a> = &'a mut dyn FnMut(Row) -> ControlFlow<()>;

pub trait Source: Read + Seek {}
impl<T: Read + Seek> Source for T {}

/// Where the readers of all formats put what they find.
struct Output<'a> {
    sink: Sink<'a>,
    id_prefix: String,
    summary: Summary,
}

impl Output<'_> {
    fn give(&mut self, mut row: Row) -> ControlFlow<()> {
        match row.no_essay {
            Some(NoEssay::Unanswered) => self.summary.unanswered += 1,
            Some(NoEssay::OnlyAttachment) => {
                self.summary.leave_out(&format!("row {}: only names an attachment", row.number))
            }
            None => {
                row.prefix_id(&self.id_prefix);
                return (self.sink)(row);
            }
        }
        ControlFlow::Continue(())
    }
}

impl Reader<'_> {
    /// Reads a file, a folder or, for `-`, standard input.
    pub fn read_path(&self, path: &Path, sink: Sink) -> Result<Summary, CorpusError> {
        let name = display_name(path);
        if path.is_dir() {
            return self.summarise(&name, sink, |output| folder::read_directory(path, self, output));
        }
        self.read(&name, open(path).map_err(|error| Fault::new(error).of(&name))?, sink)
    }

    /// The format is told from the content. `name` is for messages, and is the id of a file that is one essay.
    pub fn read(&self, name: &str, mut content: impl Source, sink: Sink) -> Result<Summary, CorpusError> {
        self.summarise(name, sink, |output| self.read_file(name, &mut content, true, output))
    }

    /// A row may be as large as a request for one essay.
    fn row_allowance(&self) -> Allowance {
        Allowance::new(PastLimit::bytes("is longer", self.limits.body_bytes as u64, "body_bytes"))
    }

    fn summarise(
        &self,
        name: &str,
        sink: Sink,
        read: impl FnOnce(&mut Output) -> Result<(), Fault>,
    ) -> Result<Summary, CorpusError> {
        let mut output = Output { sink, id_prefix: self.mapping.id_prefix.clone(), summary: Summary::default() };
        read(&mut output).map_err(|fault| fault.of(name))?;
        output.summary.columns.suggest();
        Ok(output.summary)
    }

    fn read_file(
        &self,
        name: &str,
        content: &mut dyn Source,
        may_be_folder: bool,
        output: &mut Output,
    ) -> Result<(), Fault> {
        let start = sample(&mut *content)?;
        content.rewind()?;
        if !infer::archive::is_zip(&start) {
            return match Kind::of_binary(&start)? {
                Some(kind) => documents::read_alone(name, kind, content, self, output),
                None => self.read_text(name, content, output),
            };
        }
        let mut archive = Archive::open(&mut *content, self.limits)?;
        match archive.package()? {
            Package::Workbook => workbook::read(archive, self, output),
            Package::Folder if may_be_folder => folder::read_zip(archive, self, output),
            Package::Folder => Err(Fault::new("holds another zip; unpack it first")),
            Package::Word(_) | Package::OpenDocument => {
                documents::read_alone(name, Kind::Zipped, content, self, output)
            }
        }
    }

    fn read_text(&self, name: &str, content: &mut dyn Source, output: &mut Output) -> Result<(), Fault> {
        let mut text = Text::new(content)?;
        let start = sample(text.open()?)?;
        // Excel saves tables as .txt too, but an essay under the heading "Essay" is none.
        let is_plain_text = documents::has_extension(name, "txt");
        let marks: Vec<u8> = start.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).take(3).collect();
        match marks[..] {
            [] if start.len() < SAMPLE_BYTES as usize => return Ok(()),
            [b'[', b'{' | b']', ..] | [b'[', b'[', b'{' | b']'] => return json::read_array(text.open()?, self, output),
            [b'{', b'"', ..] => return json::read_lines(text.open()?, self, output),
            [b'{', ..] if !is_plain_text => return json::read_lines(text.open()?, self, output),
            _ => {}
        }
        if let Some(kind) = Kind::of_text(name, &String::from_utf8_lossy(&start)) {
            return documents::read_alone(name, kind, text.into_source(), self, output);
        }
        match delimited::layout(&start, self, if is_plain_text { 2 } else { 1 }) {
            Some(layout) => delimited::read(&mut text, layout, self, output),
            None if start.split(|byte| *byte == b'\n').any(|line| line.starts_with(b"{\"")) => {
                json::read_lines(text.open()?, self, output)
            }
            None if is_plain_text && !self.mapping.names_field("text") => {
                documents::read_alone(name, Kind::Text, text.into_source(), self, output)
            }
            None => Err(table::no_header(self, &delimited::likely_header(&start))),
        }
    }
}

fn sample(content: impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    content.take(SAMPLE_BYTES).read_to_end(&mut start)?;
    Ok(start)
}

pub fn display_name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

/// A file is read more than once, so a pipe is first copied.
fn open(path: &Path) -> io::Result<File> {
    match path {
        _ if path == Path::new("-") => spool(io::stdin()),
        _ if path.metadata()?.is_file() => File::open(path),
        _ => spool(File::open(path)?),
    }
}

/// A copy in a nameless temporary file.
fn spool(mut content: impl Read) -> io::Result<File> {
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut content, &mut copy)?;
    copy.rewind()?;
    Ok(copy)
}

#[cfg(test)]
mod tests;
