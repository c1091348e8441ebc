//! Folders and zip archives of documents.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::archive::{Archive, document_allowance};
use super::columns::simplify;
use super::documents::{self, Content, file_name, has_extension, without_extension};
use super::fault::PastLimit;
use super::metered::Allowance;
use super::platforms::{HandIns, Role, nameless_id};
use super::summary::{Columns, FILE_NAME};
use super::xml::{self, Step};
use super::{Fault, Former, Mapping, Output, Reader, Row, decode, research, spool};
use text::language_code;

const TABLES: [&str; 7] = ["csv", "tsv", "xlsx", "json", "jsonl", "ndjson", "tab"];
/// An FCE script is parsed into a tree.
const LARGEST_SCRIPT: usize = 1 << 20;
const FILES_SOUGHT_IN_INDEX: usize = 50;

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
    Folder { container: "folder", names: &names, files: &mut OnDisk(paths, reader), unpacking: None, reader }
        .read(output)
}

pub fn read_zip(mut archive: Archive, reader: &Reader, output: &mut Output) -> Result<(), Fault> {
    let left = archive.measure(|_| Ok(()))?;
    let stored = archive.file_names()?;
    let names: Vec<_> = stored.iter().map(|name| name.replace('\\', "/")).collect();
    let files = &mut Zipped(archive, stored);
    Folder { container: "zip", names: &names, files, unpacking: Some(&left), reader }.read(output)
}

/// Every file below a folder, in order of name.
pub fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let files = entries.filter(|entry| entry.as_ref().map_or(true, |entry| entry.file_type().is_file()));
    files.map(|entry| Ok(entry?.into_path())).collect()
}

/// A folder that is being read.
struct Folder<'a> {
    container: &'static str,
    names: &'a [String],
    files: &'a mut dyn Files,
    /// What the documents inside a zip may still unpack to.
    unpacking: Option<&'a Allowance>,
    reader: &'a Reader<'a>,
}

impl Folder<'_> {
    fn read(mut self, output: &mut Output) -> Result<(), Fault> {
        let names = self.names;
        let own = |is_wanted: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..names.len()).filter(|at| !is_clutter(&names[*at]) && is_wanted(&names[*at])).collect()
        };
        if let [only] = own(&|_| true)[..]
            && (is_table(&names[only]) || self.reader.mapping.names_field("text"))
        {
            return self.reader.read_file(&names[only], &mut self.files.open(only)?, false, output);
        }
        if let Some(index) = research::Index::find(names, &mut |at| self.files.load(at))? {
            return self.read_documents(&own(&|name| index.lists(name)), Some(&index), output);
        }
        // The whole FCE release has its scripts in `dataset/`.
        let is_release = are_mostly_scripts(names.iter().filter(|name| is_in_dataset(name)));
        if is_release || are_mostly_scripts(names.iter()) {
            self.read_scripts(&own(&|name| has_extension(name, "xml") && (!is_release || is_in_dataset(name))), output);
            return Ok(());
        }
        self.read_documents(&own(&|_| true), None, output)
    }

    fn read_scripts(&mut self, wanted: &[usize], output: &mut Output) {
        output.summary.format = Some(format!("{} (FCE)", self.container));
        let _ = wanted.iter().zip(1..).try_for_each(|(&at, number)| {
            output.give(research::fce_script(number, &self.names[at], self.files.load(at).and_then(checked_script)))
        });
    }

    fn read_documents(
        &mut self,
        wanted: &[usize],
        index: Option<&research::Index>,
        output: &mut Output,
    ) -> Result<(), Fault> {
        if wanted.is_empty() {
            return Err(Fault::new(format!("holds no documents ({}) and no table", documents::KINDS)));
        }
        let paths: Vec<_> = wanted.iter().map(|at| self.names[*at].as_str()).collect();
        let mut hand_ins = HandIns::among(&paths);
        let kind = index.map(|_| "TOEFL11").or(hand_ins.platform);
        output.summary.format = Some(format!("{} ({})", self.container, kind.unwrap_or("documents")));
        let naming = Naming::of(&paths, self.reader.mapping);
        if kind.is_none() {
            naming.offer_authors(&mut output.summary.columns);
        }
        for ((&at, &path), number) in wanted.iter().zip(&paths).zip(1..) {
            let content = self.files.load(at).and_then(|bytes| {
                hand_ins.read_receipt(path, &bytes);
                documents::text_in_folder(path, &bytes, self.unpacking, self.reader.limits)
            });
            self.unpacking.map_or(Ok(()), Allowance::check)?;
            let title = content.as_ref().ok().and_then(|content| content.title.clone());
            let is_pointer = content.as_ref().is_ok_and(|page| page.is_redirect || is_index(path, page, &paths));
            match if is_pointer { Role::LeftOut } else { hand_ins.role(path, content.as_ref().ok()) } {
                Role::Wrapping => {}
                Role::LeftOut => output.summary.leave_out(path),
                Role::Unanswered => output.summary.unanswered += 1,
                Role::Essay => {
                    let mut row = documents::row(number, path, content);
                    naming.describe(path, index, &mut row);
                    hand_ins.identify(path, title.as_deref(), &mut row);
                    if output.give(row).is_break() {
                        break;
                    }
                }
            }
        }
        Ok(())
    }
}

/// What the paths of plain files say of their essays.
struct Naming<'a> {
    /// How many files have each path but for its extension.
    stems: HashMap<&'a str, usize>,
    is_by_language: bool,
    names_authors: bool,
}

impl<'a> Naming<'a> {
    fn of(paths: &[&'a str], mapping: &Mapping) -> Self {
        let mut stems = HashMap::default();
        paths.iter().for_each(|path| *stems.entry(without_extension(path)).or_default() += 1);
        Self {
            stems,
            // One folder called Ben or IT is no declaration of Bengali or Italian.
            is_by_language: paths.iter().filter_map(|path| folder_of(path)).all(|name| language_code(name).is_some()),
            names_authors: mapping.column_for("author").is_some_and(|column| simplify(column) == simplify(FILE_NAME)),
        }
    }

    fn offer_authors(&self, columns: &mut Columns) {
        columns.note(&[FILE_NAME.to_owned()], &Vec::from_iter(self.names_authors.then(|| (0, "author".to_owned()))));
    }

    fn describe(&self, path: &str, index: Option<&research::Index>, row: &mut Row) {
        if self.stems[without_extension(path)] > 1 {
            row.set_id(path.to_owned());
        }
        if self.names_authors {
            row.former = Some(Former { id: row.id.clone(), author: None });
            row.set_id(nameless_id(None, path));
            row.set("author", without_extension(file_name(path)));
        }
        let Ok(fields) = &mut row.fields else { return };
        match index {
            Some(index) => index.describe(path, fields),
            None if self.is_by_language => {
                _ = fields.insert("l1".to_owned(), folder_of(path).and_then(language_code).into())
            }
            None => {}
        }
        research::read_icle_code(fields);
    }
}

fn folder_of(path: &str) -> Option<&str> {
    path.rsplit('/').nth(1)
}

/// A page that lists the files beside it.
fn is_index(path: &str, page: &Content, paths: &[&str]) -> bool {
    let is_listed = |other: &&str| {
        let own_name = file_name(other).rsplit(" - ").next().unwrap_or_default();
        *other != path && page.text.contains(without_extension(own_name))
    };
    let has_its_name = ["index.html", "index.htm"].iter().any(|name| file_name(path).eq_ignore_ascii_case(name));
    has_its_name
        && paths.iter().all(|other| other.starts_with(&path[..path.len() - file_name(path).len()]))
        && (page.is_table || paths.iter().take(FILES_SOUGHT_IN_INDEX).any(is_listed))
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
