//! Zip archives, and the office documents that are one inside.

use std::io::{self, BufReader, Read};

use zip::ZipArchive;

use super::Source;
use super::fault::PastLimit;
use super::metered::Allowance;
use super::xml::{self, Node, Step};
use analysis::essay::Limits;

/// Enough for about 300,000 files.
const LARGEST_DIRECTORY: usize = 32 << 20;
const WORD_BODY: &str = "word/document.xml";

pub struct Archive<'a> {
    zip: ZipArchive<&'a mut dyn Source>,
    limits: &'a Limits,
    /// What [`Self::part`] has unpacked.
    pub unpacked: u64,
}

pub enum Package {
    Workbook,
    /// With the name of its main part.
    Word(String),
    OpenDocument,
    Folder,
}

pub fn unpacked_allowance(limits: &Limits) -> Allowance {
    Allowance::new(PastLimit::bytes("unpacks to more", limits.unpacked_bytes, "unpacked_bytes"))
}

pub fn document_allowance(limits: &Limits) -> Allowance {
    Allowance::new(PastLimit::bytes("is a larger document", limits.document_bytes, "document_bytes"))
}

impl<'a> Archive<'a> {
    pub fn open(content: &'a mut dyn Source, limits: &'a Limits) -> io::Result<Self> {
        // The whole list of files is held in memory, so a first reading of it is metered.
        let directory = Allowance::new(PastLimit::fixed("has a longer list of files", LARGEST_DIRECTORY, "bytes"));
        let trial = ZipArchive::new(directory.meter(&mut *content)).map(drop);
        directory.check()?;
        let zip = trial.and_then(|()| ZipArchive::new(content)).map_err(damaged)?;
        if let Some(claimed) = zip.decompressed_size() {
            unpacked_allowance(limits).spend(claimed.try_into().unwrap_or(u64::MAX))?;
        }
        Ok(Self { zip, limits, unpacked: 0 })
    }

    pub fn package(&mut self) -> io::Result<Package> {
        if self.has("xl/workbook.xml") {
            return Ok(Package::Workbook);
        }
        if self.has("content.xml") {
            let kind = self.part("mimetype")?.unwrap_or_default();
            return match kind.strip_prefix(b"application/vnd.oasis.opendocument.") {
                Some(kind) if !kind.starts_with(b"text") => {
                    Err(io::Error::other("is an OpenDocument file that is no text; save a table as .xlsx or .csv"))
                }
                _ => Ok(Package::OpenDocument),
            };
        }
        match self.related("", "officeDocument")?.filter(|main| self.has(main)) {
            Some(main) if main.starts_with("xl/") || main.starts_with("ppt/") => {
                Err(io::Error::other("is an Office file that is neither .docx nor .xlsx; save it as one of those"))
            }
            Some(main) => Ok(Package::Word(main)),
            None if self.has(WORD_BODY) => Ok(Package::Word(WORD_BODY.to_owned())),
            None => Ok(Package::Folder),
        }
    }

    /// The part that `from`, or for "" the package, is related to in the way `kind`.
    pub fn related(&mut self, from: &str, kind: &str) -> io::Result<Option<String>> {
        let (folder, file) = from.split_at(from.rfind('/').map_or(0, |slash| slash + 1));
        let Some(relationships) = self.part(&format!("{folder}_rels/{file}.rels"))? else { return Ok(None) };
        let mut target = None;
        xml::walk(&relationships[..], |node| {
            if let Node::Open("Relationship", attributes) = node
                && attributes.get("Type").is_some_and(|own| own.rsplit('/').next() == Some(kind))
            {
                target = target.take().or(attributes.get("Target"));
            }
            Ok(Step::Enter)
        })?;
        Ok(target.map(|target| match target.strip_prefix('/') {
            Some(absolute) => absolute.to_owned(),
            None => format!("{folder}{}", target.trim_start_matches("./")),
        }))
    }

    /// A part in memory, if there is one of this name.
    pub fn part(&mut self, name: &str) -> io::Result<Option<Vec<u8>>> {
        if !self.has(name) {
            return Ok(None);
        }
        let entry = self.zip.by_name(name).map_err(damaged)?;
        let claimed = entry.size();
        document_allowance(self.limits).spend(claimed)?;
        self.unpacked += claimed;
        let mut bytes = Vec::new();
        entry.take(claimed + 1).read_to_end(&mut bytes).map_err(damaged)?;
        if bytes.len() as u64 > claimed {
            return Err(damaged("a part is larger than it says"));
        }
        Ok(Some(bytes))
    }

    pub fn entry(&mut self, name: &str) -> io::Result<impl Read> {
        self.zip.by_name(name).map_err(damaged)
    }

    /// Without the folders, in order.
    pub fn file_names(&self) -> io::Result<Vec<String>> {
        let names = self.zip.file_names().map(|name| name.map(String::from));
        let mut names: Vec<_> = names.collect::<Result<_, _>>().map_err(damaged)?;
        names.retain(|name| !name.ends_with(['/', '\\']));
        names.sort();
        Ok(names)
    }

    /// An archive's own word on its size may be false, so each part is unpacked once to measure it. `inspect` may
    /// read it meanwhile. Returns the allowance that is left.
    pub fn measure(
        &mut self,
        mut inspect: impl FnMut(&mut dyn io::BufRead) -> io::Result<()>,
    ) -> io::Result<Allowance> {
        let allowance = unpacked_allowance(self.limits);
        for at in 0..self.zip.len() {
            let mut part = BufReader::new(allowance.meter(self.zip.by_index(at).map_err(damaged)?));
            let read = inspect(&mut part).and_then(|()| io::copy(&mut part, &mut io::sink()).map_err(damaged));
            allowance.check()?;
            read?;
        }
        Ok(allowance)
    }

    pub fn into_source(self) -> &'a mut dyn Source {
        self.zip.into_inner()
    }

    fn has(&self, name: &str) -> bool {
        self.zip.index_for_name(name).is_some()
    }
}

fn damaged(error: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("is not a readable zip archive: {error}"))
}
