//! XML as a stream, so that memory does not grow with the number of elements.

use std::io::{self, BufRead};

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};

use super::fault::PastLimit;

pub const DEEPEST: usize = 256;

/// Names are without their prefixes.
pub enum Node<'a> {
    Open(&'a str, Attributes<'a>),
    Text(&'a str),
    Close(&'a str),
}

/// What follows an element's start.
#[derive(PartialEq)]
pub enum Step {
    Enter,
    /// Neither its content nor its end is visited.
    Skip,
}

pub struct Attributes<'a>(&'a BytesStart<'a>);

impl Attributes<'_> {
    pub fn get(&self, name: &str) -> Option<String> {
        let mut all = self.0.attributes();
        all.with_checks(false);
        let found = all.map_while(Result::ok).find(|attribute| attribute.key.local_name().into_inner() == name)?;
        Some(found.normalized_value(quick_xml::XmlVersion::Explicit1_0).ok()?.into_owned())
    }
}

/// No entity that a document defines is expanded.
pub fn walk(xml: impl BufRead, mut visit: impl FnMut(Node) -> io::Result<Step>) -> io::Result<()> {
    let mut reader = quick_xml::Reader::from_reader(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut buffer = Vec::new();
    let mut depth = 0;
    let mut skipped_at = None;
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Start(_) if depth == DEEPEST => {
                return Err(PastLimit::fixed("is nested deeper", DEEPEST, "levels").into());
            }
            Event::Start(start) => {
                depth += 1;
                let node = Node::Open(start.local_name().into_inner(), Attributes(&start));
                if skipped_at.is_none() && visit(node)? == Step::Skip {
                    skipped_at = Some(depth);
                }
            }
            Event::End(end) => {
                if skipped_at.is_none() {
                    visit(Node::Close(end.local_name().into_inner()))?;
                }
                skipped_at.take_if(|at| *at == depth);
                depth -= 1;
            }
            Event::Eof if depth == 0 => return Ok(()),
            Event::Eof => return Err(damaged("it is cut short")),
            _ if skipped_at.is_some() => {}
            Event::Text(text) => _ = visit(Node::Text(&text.xml10_content()))?,
            Event::CData(text) => _ = visit(Node::Text(&text.xml10_content()))?,
            Event::GeneralRef(reference) => {
                let character = reference.resolve_char_ref().map_err(damaged)?.map(String::from);
                let text = character.as_deref().or_else(|| resolve_predefined_entity(&reference));
                visit(Node::Text(text.ok_or_else(|| damaged("it has an unknown entity"))?))?;
            }
            _ => {}
        }
    }
}

fn damaged(cause: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("is not a readable document: {cause}"))
}
