//! A document's text as it is gathered: a line for each paragraph, and a text box after the paragraph that holds it.

use std::io;

use foldhash::HashMap;

use crate::corpus::fault::PastLimit;
use analysis::essay::Limits;

/// How many styles one may be based on, in a row. A loop ends there too.
const LONGEST_ANCESTRY: usize = 32;

pub struct Body {
    text: String,
    /// The text boxes of the current paragraph.
    boxed: String,
    pub open_boxes: usize,
    characters: usize,
    limit: usize,
}

impl Body {
    pub fn new(limits: &Limits) -> Self {
        Self { text: String::new(), boxed: String::new(), open_boxes: 0, characters: 0, limit: limits.essay_chars }
    }

    pub fn write(&mut self, text: &str) -> io::Result<()> {
        self.characters += text.chars().count();
        if self.characters > self.limit {
            return Err(PastLimit::essay_chars(self.limit).into());
        }
        self.current().push_str(text);
        Ok(())
    }

    pub fn break_line(&mut self) -> io::Result<()> {
        if self.current().is_empty() { Ok(()) } else { self.write("\n") }
    }

    pub fn start_paragraph(&mut self) -> io::Result<()> {
        if self.open_boxes == 0 {
            self.place_boxes();
        }
        self.break_line()
    }

    pub fn finish(mut self) -> String {
        self.place_boxes();
        self.text
    }

    fn place_boxes(&mut self) {
        let boxed = std::mem::take(&mut self.boxed);
        if !boxed.trim().is_empty() {
            if !self.text.is_empty() && !self.text.ends_with('\n') {
                self.text.push('\n');
            }
            self.text.push_str(boxed.trim_end());
        }
    }

    fn current(&mut self) -> &mut String {
        if self.open_boxes > 0 { &mut self.boxed } else { &mut self.text }
    }
}

/// Which of a document's styles hide their text.
#[derive(Default)]
pub struct Styles(HashMap<String, Style>);

#[derive(Default)]
pub struct Style {
    pub parent: Option<String>,
    pub hides: Option<bool>,
}

impl Styles {
    pub fn entry(&mut self, name: &str) -> io::Result<&mut Style> {
        const MOST: usize = 100_000;
        if self.0.len() >= MOST {
            return Err(PastLimit::fixed("has more", MOST, "styles").into());
        }
        Ok(self.0.entry(name.to_owned()).or_default())
    }

    /// `None` if neither the style nor any that it is based on says.
    pub fn hides(&self, name: Option<&str>) -> Option<bool> {
        let ancestry = std::iter::successors(self.0.get(name?), |style| self.0.get(style.parent.as_ref()?));
        ancestry.take(LONGEST_ANCESTRY).find_map(|style| style.hides)
    }
}
