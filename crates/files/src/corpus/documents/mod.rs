//! Files that are one essay each.

mod body;
mod docx;
mod odt;
pub mod pdf;
mod rtf;
mod style;

use std::io::{self, Cursor};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use text::html::Page;

use super::archive::{Archive, Package, document_allowance};
use super::metered::Allowance;
use super::platforms::{blackboard, canvas, crow};
use super::{Fault, Output, Reader, Row, Source, UNNAMED, decode, folder, markup};
use analysis::essay::{Limits, Reading};

pub const KINDS: &str = ".txt, .docx, .odt, .rtf, .html or .pdf";

/// What a document or a cell shows.
#[derive(Default, Serialize, Deserialize)]
pub struct Content {
    pub text: String,
    pub reading: Reading,
    /// These three are a web page's.
    pub title: Option<String>,
    pub is_table: bool,
    pub is_redirect: bool,
}

impl Content {
    /// As an essay has them.
    pub fn into_fields(self) -> Result<Map<String, Value>, &'static str> {
        if self.text.trim().is_empty() && self.reading.hidden_words > 0 {
            return Err("has only text that is white, tiny or hidden");
        }
        let reading = (!self.reading.is_empty()).then(|| ("file_reading".to_owned(), json!(self.reading)));
        Ok([("text".to_owned(), self.text.into())].into_iter().chain(reading).collect())
    }
}

impl From<String> for Content {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl From<Page> for Content {
    fn from(Page { text, hidden_words, title, is_table, is_redirect, .. }: Page) -> Self {
        Self { text, reading: Reading { hidden_words, ..Reading::default() }, title, is_table, is_redirect }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    Html,
    Rtf,
    Pdf,
    /// docx or odt.
    Zipped,
}

impl Kind {
    /// From a file's first bytes. `None` is text, and what cannot be read is refused by name.
    pub fn of_binary(start: &[u8]) -> io::Result<Option<Self>> {
        let unmarked = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii_start();
        let refusal = match start {
            [b'P', b'K', 3, 4, ..] => return Ok(Some(Self::Zipped)),
            _ if unmarked.starts_with(b"%PDF") => return Ok(Some(Self::Pdf)),
            _ if unmarked.starts_with(b"{\\rtf") => return Ok(Some(Self::Rtf)),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => "is an old or encrypted Office file; save it as .xlsx or .docx",
            [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => "is in UTF-32; save it as UTF-8",
            _ if infer::archive::is_gz(start) => "is compressed with gzip; unpack it first",
            _ if infer::archive::is_7z(start) || infer::archive::is_rar(start) => {
                "is a 7z or rar archive; make it a zip"
            }
            _ if infer::image::is_png(start) || infer::image::is_jpeg(start) || infer::image::is_heif(start) => {
                "is a picture; type its text, or have it recognised (OCR)"
            }
            _ => return Ok(None),
        };
        Err(io::Error::other(refusal))
    }

    /// For a text that is surely one essay, and no table.
    pub fn of_text(name: &str, start: &str) -> Option<Self> {
        let has_page_name = ["html", "htm", "xhtml"].iter().any(|extension| has_extension(name, extension));
        let opening: String = start.trim_start().chars().take(300).collect::<String>().to_lowercase();
        let has_page_start =
            opening.starts_with('<') && (opening.contains("<html") || opening.contains("<!doctype html"));
        if crow::body(start).is_some() || blackboard::is_receipt(name, start) {
            return Some(Self::Text);
        }
        (has_page_name || has_page_start).then_some(Self::Html)
    }
}

/// A document that came by itself. Its faults are those of the whole file.
pub fn read_alone(
    name: &str,
    kind: Kind,
    content: &mut dyn Source,
    reader: &Reader,
    output: &mut Output,
) -> Result<(), Fault> {
    content.rewind()?;
    let (format, text) = match kind {
        Kind::Zipped => zipped_text(&mut Archive::open(content, reader.limits)?, reader.limits)?,
        _ => {
            let bytes = document_allowance(reader.limits).read_all(content)?;
            if kind == Kind::Html && is_table_page(name, &decode::to_text(&bytes)?, reader) {
                return Err(Fault::new("is a table saved as a web page; save it as .xlsx or .csv"));
            }
            text_of(name, kind, &bytes, None, reader.limits)?
        }
    };
    output.summary.format = Some(format.to_owned());
    let mut row = row(1, file_name(name), Ok(text));
    if name == UNNAMED {
        row.id = None;
        row.fields.iter_mut().for_each(|fields| drop(fields.shift_remove("id")));
    }
    let _ = output.give(row);
    Ok(())
}

/// An essay may have a table too, but not as its first words.
fn is_table_page(name: &str, page: &str, reader: &Reader) -> bool {
    let page = Page::read(page);
    let is_meant_as_table = reader.mapping.names_field("text") || has_extension(name, "xls") || folder::is_table(name);
    page.is_table || (page.has_table && is_meant_as_table)
}

/// `unpacking` is charged with what a docx or odt unpacks to.
pub fn text_in_folder(name: &str, bytes: &[u8], unpacking: Option<&Allowance>, limits: &Limits) -> io::Result<Content> {
    if folder::is_table(name) {
        return Err(io::Error::other("is a table among other files; give it alone, or move it out of the folder"));
    }
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(super::SAMPLE_BYTES as usize)]);
    let by_name = has_extension(name, "txt").then_some(Kind::Text);
    let kind = Kind::of_binary(bytes)?.or_else(|| Kind::of_text(name, &start)).or(by_name);
    let kind =
        kind.ok_or_else(|| io::Error::other(format!("is not {KINDS}; convert it or move it out of the folder")))?;
    text_of(name, kind, bytes, unpacking, limits).map(|(_, text)| text)
}

/// The format's name, and the text.
fn text_of(
    name: &str,
    kind: Kind,
    bytes: &[u8],
    unpacking: Option<&Allowance>,
    limits: &Limits,
) -> io::Result<(&'static str, Content)> {
    Ok(match kind {
        Kind::Text => ("text", plain_text(name, &decode::to_text(bytes)?)?),
        Kind::Html => ("HTML", web_page(name, &decode::to_text(bytes)?)),
        Kind::Rtf => ("RTF", rtf::text(bytes, limits)?),
        Kind::Pdf => ("PDF", pdf::text(bytes, limits)?),
        Kind::Zipped => {
            let mut content = Cursor::new(bytes);
            let mut archive = Archive::open(&mut content, limits)?;
            let text = zipped_text(&mut archive, limits);
            unpacking.map_or(Ok(()), |allowance| allowance.spend(archive.unpacked))?;
            text?
        }
    })
}

fn web_page(name: &str, html: &str) -> Content {
    let page = Content::from(Page::read(html));
    Content { text: canvas::without_heading(name, page.title.as_deref(), &page.text).to_owned(), ..page }
}

fn plain_text(name: &str, text: &str) -> io::Result<Content> {
    if blackboard::is_receipt(name, text) {
        return blackboard::typed_text(text);
    }
    Ok(markup::shown(crow::body(text).unwrap_or(text)))
}

fn zipped_text(archive: &mut Archive, limits: &Limits) -> io::Result<(&'static str, Content)> {
    match archive.package()? {
        Package::Word(main) => Ok(("docx", docx::text(archive, &main, limits)?)),
        Package::OpenDocument => Ok(("odt", odt::text(archive, limits)?)),
        Package::Workbook | Package::Folder => {
            Err(io::Error::other(format!("is an archive, and not {KINDS}; unpack it or move it out of the folder")))
        }
    }
}

/// The id is the path without its extension.
pub fn row(number: usize, path: &str, content: io::Result<Content>) -> Row {
    let id = without_extension(path);
    let fields = content.and_then(|content| content.into_fields().map_err(io::Error::other));
    let fields = fields.map(|fields| [("id".to_owned(), id.into())].into_iter().chain(fields).collect());
    let fields = fields.map_err(|error| format!("`{path}` {error}"));
    Row { id: Some(id.to_owned()), file: Some(path.to_owned()), ..Row::new(number, fields) }
}

/// `J. Smith` and `draft 1.2` have none.
pub fn without_extension(path: &str) -> &str {
    let is_extension = |end: &str| {
        end.len() <= 5 && end.starts_with(char::is_alphabetic) && end.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    path.rsplit_once('.').filter(|(_, end)| is_extension(end)).map_or(path, |(stem, _)| stem)
}

pub fn has_extension(name: &str, extension: &str) -> bool {
    Path::new(name).extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
