//! Word documents: the body as Word shows it, with tracked changes accepted.

use std::io;

use super::body::{Body, Styles};
use crate::corpus::archive::Archive;
use crate::corpus::xml::{self, Attributes, Node, Step};
use analysis::essay::Limits;

pub fn text(archive: &mut Archive, main: &str, limits: &Limits) -> io::Result<String> {
    let document = archive.part(main)?.unwrap_or_default();
    let styles = archive.related(main, "styles")?.unwrap_or_else(|| "word/styles.xml".to_owned());
    let mut reading = Reading {
        styles: read_styles(&archive.part(&styles)?.unwrap_or_default())?,
        body: Body::new(limits),
        paragraphs_hide: Vec::new(),
        runs: Vec::new(),
        is_in_properties: false,
        is_in_text: false,
        is_placeholder: false,
    };
    xml::walk(&document[..], |node| match node {
        Node::Open(name, attributes) => reading.open(name, &attributes),
        Node::Text(text) if reading.is_in_text => reading.body.write(text).map(|()| Step::Enter),
        Node::Text(_) => Ok(Step::Enter),
        Node::Close(name) => {
            reading.close(name);
            Ok(Step::Enter)
        }
    })?;
    Ok(reading.body.finish())
}

fn read_styles(part: &[u8]) -> io::Result<Styles> {
    let mut styles = Styles::default();
    let mut current = String::new();
    xml::walk(part, |node| {
        match node {
            Node::Open("docDefaults" | "latentStyles" | "rPrChange" | "tblStylePr", _) => return Ok(Step::Skip),
            Node::Open("style", attributes) => current = attributes.get("styleId").unwrap_or_default(),
            Node::Open("basedOn", attributes) => styles.entry(&current)?.parent = attributes.get("val"),
            Node::Open("vanish", attributes) => styles.entry(&current)?.hides = Some(is_on(&attributes)),
            _ => {}
        }
        Ok(Step::Enter)
    })?;
    Ok(styles)
}

/// Paragraphs and runs are stacks, since a run may hold a text box with paragraphs of its own.
struct Reading {
    styles: Styles,
    body: Body,
    paragraphs_hide: Vec<bool>,
    runs: Vec<Run>,
    is_in_properties: bool,
    is_in_text: bool,
    /// The next content control still shows its prompt, such as "Click here to enter text".
    is_placeholder: bool,
}

/// Whether the run itself, and its style, say to hide it.
#[derive(Default)]
struct Run {
    own: Option<bool>,
    by_style: Option<bool>,
}

impl Reading {
    fn open(&mut self, name: &str, attributes: &Attributes) -> io::Result<Step> {
        if self.is_in_properties {
            self.note_property(name, attributes);
            // Whatever is deeper is the paragraph mark's format, a tab stop or an earlier format.
            return Ok(Step::Skip);
        }
        match name {
            // A fallback repeats its choice for older programs.
            "del" | "moveFrom" | "Fallback" | "rt" => return Ok(Step::Skip),
            "altChunk" => {
                return Err(io::Error::other("has its text in an embedded file; open it in Word and save it"));
            }
            "pPr" | "rPr" => self.is_in_properties = true,
            "showingPlcHdr" => self.is_placeholder = is_on(attributes),
            "sdtContent" if std::mem::take(&mut self.is_placeholder) => return Ok(Step::Skip),
            "r" => self.runs.push(Run::default()),
            _ if self.is_hidden() => return Ok(Step::Skip),
            "p" => {
                self.paragraphs_hide.push(false);
                self.body.start_paragraph()?;
            }
            "txbxContent" => self.body.open_boxes += 1,
            "t" => self.is_in_text = true,
            "br" | "cr" => self.body.break_line()?,
            "tab" | "ptab" => self.body.write("\t")?,
            "noBreakHyphen" => self.body.write("-")?,
            _ => {}
        }
        Ok(Step::Enter)
    }

    fn note_property(&mut self, name: &str, attributes: &Attributes) {
        let style_hides = || self.styles.hides(attributes.get("val").as_deref());
        let is_in_run = self.runs.len() > self.body.open_boxes;
        match (name, self.paragraphs_hide.last_mut(), self.runs.last_mut().filter(|_| is_in_run)) {
            ("pStyle", Some(hides), _) => *hides = style_hides() == Some(true),
            ("rStyle", _, Some(run)) => run.by_style = style_hides(),
            ("vanish", _, Some(run)) => run.own = Some(is_on(attributes)),
            _ => {}
        }
    }

    fn close(&mut self, name: &str) {
        match name {
            "pPr" | "rPr" => self.is_in_properties = false,
            "p" => _ = self.paragraphs_hide.pop(),
            "r" => _ = self.runs.pop(),
            "txbxContent" => self.body.open_boxes -= 1,
            "t" => self.is_in_text = false,
            _ => {}
        }
    }

    fn is_hidden(&self) -> bool {
        let run = self.runs.last().filter(|_| self.runs.len() > self.body.open_boxes);
        run.is_some_and(|run| run.own.or(run.by_style).unwrap_or(self.paragraphs_hide.last() == Some(&true)))
    }
}

fn is_on(attributes: &Attributes) -> bool {
    !matches!(attributes.get("val").as_deref(), Some("0" | "false" | "off"))
}
