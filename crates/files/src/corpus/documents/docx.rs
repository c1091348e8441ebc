//! Word documents: the body as Word shows it, with tracked changes accepted.

use std::io;

use analysis::essay::Limits;
use foldhash::HashSet;
use text::Colour;

use super::Content;
use super::body::Body;
use super::style::{Style, Styles, is_for_quotations};
use crate::corpus::archive::Archive;
use crate::corpus::xml::{self, Attributes, Node, Step};

/// Each has properties of its own, which what it holds inherits.
const FRAMES: [(&str, &str); 5] = [("tbl", "tblPr"), ("tc", "tcPr"), ("p", "pPr"), ("r", "rPr"), ("txbxContent", "")];
const TWIPS_IN_POINT: f32 = 20.0;

pub fn text(archive: &mut Archive, main: &str, limits: &Limits) -> io::Result<Content> {
    let styles = archive.related(main, "styles")?.unwrap_or_else(|| "word/styles.xml".to_owned());
    let styles = read_styles(&archive.part(&styles)?.unwrap_or_default())?;
    let mut reading = Reading {
        frames: vec![("", styles.resolve(Some("")))],
        styles,
        body: Body::new(limits),
        notes: HashSet::default(),
        is_in_properties: false,
        is_in_text: false,
        is_placeholder: false,
    };
    reading.read(&archive.part(main)?.unwrap_or_default())?;
    for kind in ["footnotes", "endnotes"] {
        let part = archive.related(main, kind)?.unwrap_or_else(|| format!("word/{kind}.xml"));
        reading.read(&archive.part(&part)?.unwrap_or_default())?;
    }
    Ok(reading.body.finish())
}

/// The style without a name holds the document's defaults.
fn read_styles(part: &[u8]) -> io::Result<Styles> {
    let mut styles = Styles::default();
    let mut current = String::new();
    let mut is_for_tables = false;
    xml::walk(part, |node| {
        let Node::Open(name, attributes) = node else { return Ok(Step::Enter) };
        match name {
            "latentStyles" | "rPrChange" | "pPrChange" => return Ok(Step::Skip),
            "style" => {
                current = attributes.get("styleId").unwrap_or_default();
                is_for_tables = attributes.get("type").as_deref() == Some("table");
            }
            // A table's style fills some of its rows and not others.
            "shd" if is_for_tables => styles.entry(&current)?.style.look.ground = Some(Colour::Unknown),
            "basedOn" => styles.entry(&current)?.parent = attributes.get("val"),
            _ if is_for_tables => {}
            "name" => {
                styles.entry(&current)?.style.is_quotation =
                    attributes.get("val").is_some_and(|name| is_for_quotations(&name))
            }
            _ => set(&mut styles.entry(&current)?.style, name, &attributes),
        }
        Ok(Step::Enter)
    })?;
    Ok(styles)
}

fn set(style: &mut Style, property: &str, attributes: &Attributes) {
    let value = attributes.get("val");
    let number = |name: &str| attributes.get(name)?.parse::<f32>().ok();
    let look = &mut style.look;
    match (property, value.as_deref()) {
        ("vanish", _) => look.is_hidden = Some(is_on(attributes)),
        ("color", Some(colour)) => look.ink = Colour::named(colour).or(Some(Colour::Unknown)),
        ("sz", _) => look.points = number("val").map(|halves| halves / 2.0),
        ("highlight", Some("none")) | ("shd", Some("nil")) => {}
        ("highlight", Some(colour)) => look.ground = Colour::named(colour).or(Some(Colour::Unknown)),
        ("shd", Some("clear") | None) => {
            look.ground = attributes.get("fill").and_then(|fill| Colour::named(&fill)).or(look.ground);
        }
        ("shd", _) => look.ground = Some(Colour::Unknown),
        ("vertAlign", place) => style.is_raised = Some(place == Some("superscript")),
        ("rFonts", _) => style.is_symbol = attributes.get("ascii").map(|font| font == "Symbol").or(style.is_symbol),
        ("numPr", _) => style.hangs = Some(true),
        ("ind", _) => {
            style.indent = number("left").or(number("start")).map(|twips| twips / TWIPS_IN_POINT).or(style.indent);
            style.hangs = number("hanging").filter(|twips| *twips > 0.0).map(|_| true).or(style.hangs);
        }
        _ => {}
    }
}

struct Reading {
    styles: Styles,
    body: Body,
    /// The name of each open frame's properties, and its style. Never empty.
    frames: Vec<(&'static str, Style)>,
    /// The notes that the text points to, by kind and id.
    notes: HashSet<(String, Option<String>)>,
    is_in_properties: bool,
    is_in_text: bool,
    /// The next content control still shows its prompt, such as "Click here to enter text".
    is_placeholder: bool,
}

impl Reading {
    fn read(&mut self, part: &[u8]) -> io::Result<()> {
        xml::walk(part, |node| match node {
            Node::Open(name, attributes) => self.open(name, &attributes),
            Node::Text(text) if self.is_in_text => self.write(text).map(|()| Step::Enter),
            Node::Text(_) => Ok(Step::Enter),
            Node::Close(name) => self.close(name).map(|()| Step::Enter),
        })
    }

    fn open(&mut self, name: &str, attributes: &Attributes) -> io::Result<Step> {
        let (properties, style) = self.frames.last_mut().expect("the document's own frame stays");
        if self.is_in_properties {
            match name {
                "pStyle" | "rStyle" | "tblStyle" => {
                    *style = self.styles.resolve(attributes.get("val").as_deref()).over(*style)
                }
                _ => set(style, name, attributes),
            }
            // Whatever is deeper is the paragraph mark's format, a tab stop or an earlier format.
            return Ok(Step::Skip);
        }
        let inherited = *style;
        match name {
            _ if name == *properties => self.is_in_properties = true,
            // A fallback repeats its choice for older programs.
            "del" | "moveFrom" | "Fallback" | "rt" | "rPr" => return Ok(Step::Skip),
            "altChunk" => {
                return Err(io::Error::other("has its text in an embedded file; open it in Word and save it"));
            }
            "background" => style.look.ground = attributes.get("color").and_then(|colour| Colour::named(&colour)),
            "showingPlcHdr" => self.is_placeholder = is_on(attributes),
            "sdtContent" if std::mem::take(&mut self.is_placeholder) => return Ok(Step::Skip),
            "footnoteReference" | "endnoteReference" => {
                self.notes.insert((name.trim_end_matches("Reference").to_owned(), attributes.get("id")));
            }
            "footnote" | "endnote" if self.notes.remove(&(name.to_owned(), attributes.get("id"))) => {
                self.body.start_note()?
            }
            "footnote" | "endnote" => return Ok(Step::Skip),
            "p" => self.body.start_paragraph()?,
            "txbxContent" => self.body.open_boxes += 1,
            "t" => self.is_in_text = true,
            "br" | "cr" => self.body.break_line()?,
            "sym" => self.write_symbol(attributes)?,
            "object" | "nary" | "m" => self.body.has_gap = true,
            // One and a quarter is not eleven quarters.
            "f" if self.body.ends_with_digit() => self.write(" ")?,
            "sup" => self.frames.push(("", Style { is_raised: Some(true), ..inherited })),
            _ => self.write(opening_mark(name))?,
        }
        if let Some((_, properties)) = FRAMES.iter().find(|(frame, _)| *frame == name) {
            let mut style = if name == "txbxContent" { self.frames[0].1 } else { inherited };
            // A text box may have any fill.
            style.look.ground = if name == "txbxContent" { Some(Colour::Unknown) } else { style.look.ground };
            self.frames.push((properties, style));
        }
        Ok(Step::Enter)
    }

    fn close(&mut self, name: &str) -> io::Result<()> {
        if name == "sup" || FRAMES.iter().any(|(frame, _)| *frame == name) {
            self.frames.pop();
        }
        self.is_in_properties = false;
        self.is_in_text = false;
        self.body.open_boxes -= usize::from(name == "txbxContent");
        if name == "d" { self.write(")") } else { Ok(()) }
    }

    /// Other fonts than Symbol hold bullets and pictures.
    fn write_symbol(&mut self, attributes: &Attributes) -> io::Result<()> {
        let code = attributes.get("char").and_then(|code| char::from_u32(u32::from_str_radix(&code, 16).ok()?));
        let is_symbol = attributes.get("font").as_deref() == Some("Symbol");
        let shown = code.filter(|c| is_symbol || !('\u{f000}'..='\u{f0ff}').contains(c)).unwrap_or(' ');
        self.body.write(&shown.to_string(), &Style { is_symbol: Some(is_symbol), ..self.style() })
    }

    fn write(&mut self, text: &str) -> io::Result<()> {
        self.body.write(text, &self.style())
    }

    fn style(&self) -> Style {
        self.frames[self.frames.len() - 1].1
    }
}

/// The last three are the equation editor's.
fn opening_mark(element: &str) -> &'static str {
    match element {
        "tab" | "ptab" => "\t",
        "noBreakHyphen" => "-",
        "den" => "/",
        "rad" => "√",
        "d" => "(",
        _ => "",
    }
}

fn is_on(attributes: &Attributes) -> bool {
    !matches!(attributes.get("val").as_deref(), Some("0" | "false" | "off"))
}
