//! OpenDocument texts: the body, with tracked changes accepted and without comments.

use std::io;

use analysis::essay::Limits;
use text::Colour;
use text::html::points;

use super::Content;
use super::body::Body;
use super::style::{Style, Styles, is_for_quotations};
use crate::corpus::archive::Archive;
use crate::corpus::xml::{self, Attributes, Node, Step};

const NOT_TEXT: &str = "annotation tracked-changes note-citation title desc binary-data ruby-text hidden-text \
    placeholder number forms automatic-styles table-of-content-source";

/// An open element.
#[derive(Clone, Copy, Default)]
struct Element {
    style: Style,
    /// Between paragraphs, white space only lays out the XML.
    takes_text: bool,
}

pub fn text(archive: &mut Archive, limits: &Limits) -> io::Result<Content> {
    let content = archive.part("content.xml")?.unwrap_or_default();
    let mut styles = Styles::default();
    read_styles(&archive.part("styles.xml")?.unwrap_or_default(), &mut styles)?;
    read_styles(&content, &mut styles)?;
    let mut body = Body::new(limits);
    let page = Element { style: styles.resolve(Some("")), takes_text: false };
    let mut open = Vec::new();
    let mut is_after_space = true;
    xml::walk(&content[..], |node| {
        let mut element = *open.last().unwrap_or(&page);
        match node {
            Node::Open(name, _) if NOT_TEXT.split(' ').any(|other| other == name) => return Ok(Step::Skip),
            Node::Open(name, attributes) => {
                element.style = styles.resolve(attributes.get("style-name").as_deref()).over(element.style);
                is_after_space |= matches!(name, "p" | "h");
                enter(name, &attributes, &mut element, &mut body)?;
                open.push(element);
            }
            Node::Close(name) => {
                open.pop();
                body.open_boxes -= usize::from(is_box(name));
                body.is_in_note &= name != "note";
                is_after_space &= !is_box(name) && name != "note";
            }
            Node::Text(text) if element.takes_text => {
                body.write(&collapse(text, &mut is_after_space), &element.style)?
            }
            Node::Text(_) => {}
        }
        Ok(Step::Enter)
    })?;
    Ok(body.finish())
}

fn enter(name: &str, attributes: &Attributes, element: &mut Element, body: &mut Body) -> io::Result<()> {
    let style = &mut element.style;
    match name {
        "p" | "h" => {
            element.takes_text = true;
            body.start_paragraph()?;
        }
        "note" => {
            element.takes_text = false;
            body.start_note()?;
        }
        _ if is_box(name) => {
            element.takes_text = false;
            style.look.ground = Some(Colour::Unknown);
            body.open_boxes += 1;
        }
        "section" if attributes.get("display").as_deref() == Some("none") => style.look.is_hidden = Some(true),
        "list" => style.hangs = Some(true),
        "object" | "object-ole" => body.has_gap = true,
        "s" => {
            let count: usize = attributes.get("c").and_then(|count| count.parse().ok()).unwrap_or(1);
            (0..count).try_for_each(|_| body.write(" ", &Style::default()))?;
        }
        "tab" => body.write("\t", style)?,
        "line-break" => body.break_line()?,
        _ => {}
    }
    Ok(())
}

fn is_box(name: &str) -> bool {
    matches!(name, "frame" | "custom-shape")
}

/// The style without a name holds the page's colour.
fn read_styles(part: &[u8], styles: &mut Styles) -> io::Result<()> {
    let mut current = String::new();
    xml::walk(part, |node| {
        match node {
            Node::Open(
                "body" | "default-style" | "list-style" | "outline-style" | "header-style" | "footer-style",
                _,
            ) => {
                return Ok(Step::Skip);
            }
            Node::Open("page-layout", _) => current.clear(),
            Node::Open("style", attributes) => {
                current = attributes.get("name").unwrap_or_default();
                let named = styles.entry(&current)?;
                named.parent = attributes.get("parent-style-name");
                named.style.is_quotation = is_for_quotations(&current.replace("_20_", " "));
            }
            Node::Open(name, attributes) if name.ends_with("-properties") => {
                set(&mut styles.entry(&current)?.style, name, &attributes);
            }
            _ => {}
        }
        Ok(Step::Enter)
    })
}

fn set(style: &mut Style, properties: &str, attributes: &Attributes) {
    let get = |name: &str| attributes.get(name);
    let colour = |name: &str| Colour::named(&get(name)?);
    let fill = get("fill").filter(|fill| fill != "none").map(|_| colour("fill-color").unwrap_or(Colour::Unknown));
    style.look.ground = colour("background-color").or(fill).or(style.look.ground);
    if properties == "text-properties" {
        let is_automatic = get("use-window-font-color").as_deref() == Some("true");
        style.look.ink = if is_automatic { Some(Colour::Unknown) } else { colour("color") };
        style.look.is_hidden = get("display").map(|display| display == "none");
        style.look.points = get("font-size").and_then(|size| points(&size));
        style.is_raised = get("text-position").map(|place| !place.starts_with(['0', '-']) && !place.starts_with("sub"));
        style.is_symbol = get("font-name").map(|font| font.trim_end_matches(char::is_numeric) == "Symbol");
    } else if properties == "paragraph-properties" {
        style.indent = get("margin-left").and_then(|margin| points(&margin));
        style.hangs = get("text-indent").filter(|indent| indent.starts_with('-')).map(|_| true);
    }
}

/// A run of white space in the XML is one space.
fn collapse(text: &str, is_after_space: &mut bool) -> String {
    let kept = text.chars().filter_map(|c| {
        let is_space = c.is_ascii_whitespace();
        let was_after_space = std::mem::replace(is_after_space, is_space);
        if is_space { (!was_after_space).then_some(' ') } else { Some(c) }
    });
    kept.collect()
}
