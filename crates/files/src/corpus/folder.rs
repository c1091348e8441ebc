//! Folders and zip archives of documents.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::archive::{Archive, document_allowance};
use super::documents::{self, file_name, has_extension, without_extension};
use super::fault::PastLimit;
use super::metered::Allowance;
use super::platforms::{HandIns, Role};
use super::xml::{self, Step};
use super::{Fault, Output, Reader, Row, decode, research, spool};
use text::language_code;

const TABLES: [&str; 7] = ["csv", "tsv", "xlsx", "json", "jsonl", "ndjson", "tab"];
/// An FCE script is parsed into a tree.
const LARGEST_SCRIPT: usize = 1 << 20;

/// The files of a folder, by their place in the list of names.
trait Files {
    fn load(&mut self, at: usize) -> io::Result<Vec<u8>>;
    fn open(&mut self, at: usize) -> io::Result<File>;
}

struct OnDisk<'a>(Vec<PathBuf>, &'a Reader<'a>);

impl Files for OnDisk<'_> {
    fn load(&mut self, at: usize) -> io::Result<Vec<u8>> {
        document_allowance(self.1.limits).read_all(self.open(at)?)
    }

    fn open(&mut self, at: usize) -> io::Result<File> {
        File::open(&self.0[at])
    }
}

struct Zipped<'a>(Archive<'a>, Vec<String>);

impl Files for Zipped<'_> {
    fn load(&mut self, at: usize) -> io::Result<Vec<u8>> {
        Ok(self.0.part(&self.1[at])?.unwrap_or_default())
    }

    fn open(&mut self, at: usize) -> io::Result<File> {
        spool(self.0.entry(&self.1[at])?)
    }
}

pub fn read_directory(folder: &Path, reader: &Reader, output: &mut Output) -> Result<(), Fault> {
    let paths = files_in(folder)?;
    let relative = |path: &PathBuf| path.strip_prefix(folder).unwrap_or(path).to_string_lossy().replace('\\', "/");
    let names: Vec<_> = paths.iter().map(relative).collect();
    read_all("folder", &names, &mut OnDisk(paths, reader), None, reader, output)
}

pub fn read_zip(mut archive: Archive, reader: &Reader, output: &mut Output) -> Result<(), Fault> {
    let left = archive.measure(|_| Ok(()))?;
    let stored = archive.file_names()?;
    let names: Vec<_> = stored.iter().map(|name| name.replace('\\', "/")).collect();
    read_all("zip", &names, &mut Zipped(archive, stored), Some(&left), reader, output)
}

/// Every file below a folder, in order of name.
pub fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let files = entries.filter(|entry| entry.as_ref().map_or(true, |entry| entry.file_type().is_file()));
    files.map(|entry| Ok(entry?.into_path())).collect()
}

enum Layout {
    Toefl11(research::Index),
    /// Whether it is the whole release, whose scripts are those in `dataset/`.
    Fce {
        is_release: bool,
    },
    Documents,
}

impl Layout {
    fn find(names: &[String], files: &mut dyn Files) -> Result<Self, Fault> {
        if let Some(index) = research::Index::find(names, &mut |at| files.load(at))? {
            return Ok(Self::Toefl11(index));
        }
        let is_release = are_mostly_scripts(names.iter().filter(|name| is_in_dataset(name)));
        let is_fce = is_release || are_mostly_scripts(names.iter());
        Ok(if is_fce { Self::Fce { is_release } } else { Self::Documents })
    }

    fn wants(&self, name: &str) -> bool {
        !is_clutter(name)
            && match self {
                Self::Toefl11(index) => index.lists(name),
                Self::Fce { is_release } => has_extension(name, "xml") && (!is_release || is_in_dataset(name)),
                Self::Documents => true,
            }
    }
}

/// `unpacking` is what the documents inside a zip may still unpack to.
fn read_all(
    container: &str,
    names: &[String],
    files: &mut dyn Files,
    unpacking: Option<&Allowance>,
    reader: &Reader,
    output: &mut Output,
) -> Result<(), Fault> {
    let own: Vec<_> = (0..names.len()).filter(|at| !is_clutter(&names[*at])).collect();
    if let [only] = own[..]
        && (is_table(&names[only]) || reader.mapping.names_field("text"))
    {
        return reader.read_file(&names[only], &mut files.open(only)?, false, output);
    }
    let layout = Layout::find(names, files)?;
    let wanted: Vec<_> = own.into_iter().filter(|at| layout.wants(&names[*at])).collect();
    if wanted.is_empty() {
        return Err(Fault::new(format!("holds no documents ({}) and no table", documents::KINDS)));
    }
    let wanted_names = || wanted.iter().map(|at| names[*at].as_str());
    let mut hand_ins = HandIns::among(wanted_names());
    let kind = match layout {
        Layout::Toefl11(_) => "TOEFL11",
        Layout::Fce { .. } => "FCE",
        Layout::Documents => hand_ins.platform.unwrap_or("documents"),
    };
    output.summary.format = Some(format!("{container} ({kind})"));
    // One folder called Ben or IT is no declaration of Bengali or Italian.
    let language = |name: &str| name.rsplit('/').nth(1).map(language_code);
    let is_by_language = wanted_names().all(|name| language(name) != Some(None));
    let mut stems: HashMap<&str, usize> = HashMap::default();
    wanted_names().for_each(|name| *stems.entry(without_extension(name)).or_default() += 1);
    for (&at, number) in wanted.iter().zip(1..) {
        let name = names[at].as_str();
        let mut row = if let Layout::Fce { .. } = layout {
            research::fce_script(number, name, files.load(at).and_then(checked_script))
        } else {
            let text = files.load(at).and_then(|bytes| {
                hand_ins.read_receipt(name, &bytes);
                documents::text_in_folder(name, &bytes, unpacking, reader.limits)
            });
            unpacking.map_or(Ok(()), Allowance::check)?;
            match hand_ins.role(name, text.as_deref().ok()) {
                Role::Essay => documents::row(number, name, text),
                Role::Unanswered => Row::unanswered(number),
                Role::Wrapping => continue,
                Role::Aside => {
                    output.summary.leave_out(name);
                    continue;
                }
            }
        };
        if stems[without_extension(name)] > 1 {
            row.set("id", name);
        }
        if let Some(author) = hand_ins.author(name) {
            row.set("author", author);
        }
        match (&layout, &mut row.fields) {
            (Layout::Toefl11(index), Ok(fields)) => index.describe(name, fields),
            (_, Ok(fields)) if is_by_language => _ = fields.entry("l1").or_insert(language(name).flatten().into()),
            _ => {}
        }
        if let Ok(fields) = &mut row.fields {
            research::read_icle_code(fields);
        }
        if output.give(row).is_break() {
            break;
        }
    }
    Ok(())
}

fn checked_script(bytes: Vec<u8>) -> io::Result<Vec<u8>> {
    if bytes.len() > LARGEST_SCRIPT {
        return Err(PastLimit::fixed("is a larger script", LARGEST_SCRIPT, "bytes").into());
    }
    xml::walk(decode::to_text(&bytes)?.as_bytes(), |_| Ok(Step::Enter))?;
    Ok(bytes)
}

pub fn is_table(name: &str) -> bool {
    TABLES.iter().any(|extension| has_extension(name, extension))
}

fn are_mostly_scripts<'a>(names: impl Iterator<Item = &'a String> + Clone) -> bool {
    let count = |extension| names.clone().filter(|name| has_extension(name, extension)).count();
    count("xml") > ["txt", "docx", "odt", "rtf", "html", "pdf"].map(count).iter().sum()
}

fn is_in_dataset(name: &str) -> bool {
    name.split('/').any(|part| part == "dataset")
}

fn is_clutter(name: &str) -> bool {
    let is_hidden = name.split('/').any(|part| part.starts_with(['.', '~']) || part == "__MACOSX");
    is_hidden || ["thumbs.db", "desktop.ini"].contains(&file_name(name).to_lowercase().as_str())
}
