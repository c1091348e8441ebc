//! Files that are one essay each, alone, in a folder or in a zip archive.

use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use zip::ZipArchive;

use super::{Fault, Reader, Row, Sink, decode, research, workbook};
use crate::essay::Limits;
use crate::language::language_code;

const WORD_BODY: &str = "word/document.xml";

pub fn read_folder(folder: &Path, reader: &Reader, sink: Sink) -> Result<(), Fault> {
    let paths = files_in(folder)?;
    let relative = |path: &PathBuf| path.strip_prefix(folder).unwrap_or(path).to_string_lossy().replace('\\', "/");
    read_all(&paths.iter().map(relative).collect::<Vec<_>>(), |at| std::fs::read(&paths[at]), reader.limits, sink)
}

/// Every file below a folder, in order of name.
pub fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let files = entries.filter(|entry| entry.as_ref().map_or(true, |entry| entry.file_type().is_file()));
    files.map(|entry| Ok(entry?.into_path())).collect()
}

/// A workbook, a Word document, or a zipped folder.
pub fn read_archive(name: &str, content: impl Read + Seek, reader: &Reader, sink: Sink) -> Result<(), Fault> {
    let mut archive = open_archive(content, reader.limits)?;
    if archive.index_for_name("xl/workbook.xml").is_some() {
        return workbook::read(archive.into_inner(), reader, sink);
    }
    if archive.index_for_name(WORD_BODY).is_some() {
        let _ = sink(row(1, file_name(name), word_text(&mut archive)));
        return Ok(());
    }
    let mut names: Vec<_> =
        archive.file_names().map(|name| name.map(String::from)).collect::<Result<_, _>>().map_err(io::Error::from)?;
    names.retain(|name| !name.ends_with('/'));
    names.sort();
    let unpack = |at: usize| {
        let mut bytes = Vec::new();
        archive.by_name(&names[at])?.read_to_end(&mut bytes).map(|_| bytes)
    };
    read_all(&names, unpack, reader.limits, sink)
}

/// An archive's own word on its size may be false, so each part is unpacked once, into nothing, to measure it.
fn open_archive<R: Read + Seek>(content: R, limits: &Limits) -> io::Result<ZipArchive<R>> {
    let mut archive = ZipArchive::new(content)?;
    let limit = limits.unpacked_bytes;
    let mut total = archive.decompressed_size().filter(|claimed| *claimed > limit.into()).map_or(0, |_| u64::MAX);
    for part in 0..archive.len() {
        if total <= limit {
            total += io::copy(&mut archive.by_index(part)?.take(limit - total + 1), &mut io::sink())?;
        }
    }
    if total > limit {
        return Err(io::Error::other(format!(
            "unpacks to more than the limit of {limit} bytes (limits.unpacked_bytes)"
        )));
    }
    Ok(archive)
}

fn read_all(
    names: &[String],
    mut load: impl FnMut(usize) -> io::Result<Vec<u8>>,
    limits: &Limits,
    sink: Sink,
) -> Result<(), Fault> {
    let index = research::Index::find(names, &mut load)?;
    let count = |extension| names.iter().filter(|name| has_extension(name, extension)).count();
    let is_fce = index.is_none() && count("xml") > count("txt") + count("docx");
    let is_clutter = |name: &str| {
        let is_hidden = name.split('/').any(|part| part.starts_with(['.', '~']) || part == "__MACOSX");
        is_hidden || ["thumbs.db", "desktop.ini"].contains(&file_name(name).to_lowercase().as_str())
    };
    let is_wanted = |name: &str| {
        index.as_ref().map_or(!is_clutter(name) && (!is_fce || has_extension(name, "xml")), |index| index.lists(name))
    };
    // One folder called Ben or IT is no declaration of Bengali or Italian.
    let language = |name: &str| name.rsplit('/').nth(1).map(language_code);
    let is_by_language = names.iter().filter(|name| is_wanted(name)).all(|name| language(name) != Some(None));
    let mut number = 0;
    for (at, name) in names.iter().enumerate().filter(|(_, name)| is_wanted(name)) {
        number += 1;
        let mut row = match () {
            () if is_fce => research::fce_script(number, name, load(at)),
            () if has_extension(name, "txt") => row(number, name, load(at).and_then(|bytes| decode::to_text(&bytes))),
            () if has_extension(name, "docx") => {
                row(number, name, load(at).and_then(|bytes| word_text(&mut open_archive(Cursor::new(bytes), limits)?)))
            }
            () => Row::failed(
                number,
                format!("`{name}` is neither .txt nor .docx; convert it or move it out of the folder"),
            ),
        };
        match (&index, &mut row.fields) {
            (Some(index), Ok(fields)) => index.describe(name, fields),
            (None, Ok(fields)) if is_by_language => _ = fields.entry("l1").or_insert(language(name).flatten().into()),
            _ => {}
        }
        if sink(row).is_break() {
            break;
        }
    }
    if number == 0 { Err(Fault::new("holds no .txt or .docx files")) } else { Ok(()) }
}

/// The id is the path without its extension.
pub fn row(number: usize, path: &str, text: io::Result<String>) -> Row {
    let fields = text.map_err(|error| format!("`{path}` {error}")).map(|text| {
        let id = path.rsplit_once('.').map_or(path, |(stem, _)| stem);

        Map::from_iter([("id", Value::from(id)), ("text", text.into())].map(|(key, value)| (key.to_owned(), value)))
    });
    Row { number, fields, origins: vec![("text".to_owned(), format!("file `{path}`"))] }
}

/// The body as Word shows it with tracked changes accepted, a line for each paragraph.
fn word_text(archive: &mut ZipArchive<impl Read + Seek>) -> io::Result<String> {
    let xml = io::read_to_string(archive.by_name(WORD_BODY)?)?;
    let document = roxmltree::Document::parse(&xml)
        .map_err(|error| io::Error::other(format!("is not a readable document: {error}")))?;
    let mut text = String::new();
    let mut pending = vec![document.root()];
    while let Some(node) = pending.pop() {
        match node.tag_name().name() {
            "del" | "moveFrom" | "Fallback" | "pPr" => continue,
            "r" if node.children().flat_map(|part| part.children()).any(is_hidden_mark) => continue,
            "t" => text.push_str(node.text().unwrap_or("")),
            "p" | "br" | "cr" if !text.is_empty() => text.push('\n'),
            "tab" => text.push('\t'),
            "noBreakHyphen" => text.push('-'),
            _ => {}
        }
        pending.extend(node.children().rev());
    }
    Ok(text)
}

fn is_hidden_mark(node: roxmltree::Node) -> bool {
    node.tag_name().name() == "vanish" && !node.attributes().any(|attribute| matches!(attribute.value(), "0" | "false"))
}

pub fn has_extension(name: &str, extension: &str) -> bool {
    Path::new(name).extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
