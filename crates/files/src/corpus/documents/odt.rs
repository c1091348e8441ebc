//! OpenDocument texts: the body, with tracked changes accepted and without comments or notes.

use std::io;

use super::body::{Body, Styles};
use crate::corpus::archive::Archive;
use crate::corpus::xml::{self, Node, Step};
use analysis::essay::Limits;

const NOT_TEXT: &str = "annotation tracked-changes note title desc binary-data ruby-text hidden-text placeholder \
    number forms automatic-styles table-of-content-source";

pub fn text(archive: &mut Archive, limits: &Limits) -> io::Result<String> {
    let content = archive.part("content.xml")?.unwrap_or_default();
    let mut styles = Styles::default();
    read_styles(&archive.part("styles.xml")?.unwrap_or_default(), &mut styles)?;
    read_styles(&content, &mut styles)?;
    let mut body = Body::new(limits);
    // For each open paragraph or frame, whether text may stand directly in it.
    let mut takes_text = Vec::new();
    let mut is_after_space = true;
    xml::walk(&content[..], |node| {
        match node {
            Node::Open(name, _) if NOT_TEXT.split(' ').any(|other| other == name) => return Ok(Step::Skip),
            Node::Open("p" | "h" | "span", attributes)
                if styles.hides(attributes.get("style-name").as_deref()) == Some(true) =>
            {
                return Ok(Step::Skip);
            }
            Node::Open("section", attributes) if attributes.get("display").as_deref() == Some("none") => {
                return Ok(Step::Skip);
            }
            Node::Open("p" | "h", _) => {
                takes_text.push(true);
                is_after_space = true;
                body.start_paragraph()?;
            }
            Node::Open("frame" | "custom-shape", _) => {
                takes_text.push(false);
                body.open_boxes += 1;
            }
            Node::Close("p" | "h") => _ = takes_text.pop(),
            Node::Close("frame" | "custom-shape") => {
                takes_text.pop();
                body.open_boxes -= 1;
                is_after_space = false;
            }
            Node::Open("s", attributes) => {
                let count: usize = attributes.get("c").and_then(|count| count.parse().ok()).unwrap_or(1);
                (0..count).try_for_each(|_| body.write(" "))?;
            }
            Node::Open("tab", _) => body.write("\t")?,
            Node::Open("line-break", _) => body.break_line()?,
            Node::Text(text) if takes_text.last() == Some(&true) => body.write(&collapse(text, &mut is_after_space))?,
            _ => {}
        }
        Ok(Step::Enter)
    })?;
    Ok(body.finish())
}

fn read_styles(part: &[u8], styles: &mut Styles) -> io::Result<()> {
    let mut current = String::new();
    xml::walk(part, |node| {
        match node {
            Node::Open("body" | "default-style" | "list-style", _) => return Ok(Step::Skip),
            Node::Open("style", attributes) => {
                current = attributes.get("name").unwrap_or_default();
                styles.entry(&current)?.parent = attributes.get("parent-style-name");
            }
            Node::Open("text-properties", attributes) => {
                if let Some(display) = attributes.get("display") {
                    styles.entry(&current)?.hides = Some(display == "none");
                }
            }
            _ => {}
        }
        Ok(Step::Enter)
    })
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
