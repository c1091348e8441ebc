//! A document's text as it is gathered: a line for each paragraph, a text box after the paragraph that holds it, and
//! the notes at the end.

use std::io;

use analysis::essay::{Limits, Reading};
use text::{HiddenWords, line_start, raised};

use super::Content;
use super::style::{Style, symbol};
use crate::corpus::fault::PastLimit;

#[derive(Default)]
pub struct Body {
    text: String,
    /// The text boxes of the current paragraph.
    boxed: String,
    notes: Vec<String>,
    pub open_boxes: usize,
    pub is_in_note: bool,
    /// A formula or another object could not be read.
    pub has_gap: bool,
    hidden: HiddenWords,
    characters: usize,
    limit: usize,
}

impl Body {
    pub fn new(limits: &Limits) -> Self {
        Self { limit: limits.essay_chars, ..Self::default() }
    }

    pub fn write(&mut self, text: &str, style: &Style) -> io::Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        if !style.look.is_visible() {
            self.hidden.add(text);
            // White or tiny type takes up room, so the words around it stay apart.
            let parts_words = style.look.is_hidden != Some(true) && !self.current().ends_with(char::is_whitespace);
            return if parts_words && !self.is_at_line_start() { self.push(" ") } else { Ok(()) };
        }
        self.hidden.pause();
        if self.is_at_line_start() && !self.is_in_note {
            self.push(line_start(style.is_quotation, style.indent.filter(|_| style.hangs != Some(true))))?;
        }
        let shown = |c| {
            let c = if style.is_symbol == Some(true) { symbol(c) } else { c };
            if style.is_raised == Some(true) { raised(c) } else { c }
        };
        self.push(&text.chars().map(shown).collect::<String>())
    }

    pub fn break_line(&mut self) -> io::Result<()> {
        self.hidden.pause();
        let end = if self.is_in_note { " " } else { "\n" };
        if self.current().is_empty() { Ok(()) } else { self.push(end) }
    }

    pub fn start_paragraph(&mut self) -> io::Result<()> {
        if self.open_boxes == 0 && !self.is_in_note {
            self.place_boxes();
        }
        self.break_line()
    }

    pub fn start_note(&mut self) -> io::Result<()> {
        self.notes.push(String::new());
        self.is_in_note = true;
        self.push(" ")
    }

    pub fn ends_with_digit(&mut self) -> bool {
        self.current().ends_with(|c: char| c.is_ascii_digit())
    }

    pub fn finish(mut self) -> Content {
        self.place_boxes();
        let reading = Reading { hidden_words: self.hidden.count, unsure_layout: self.has_gap, ..Reading::default() };
        Content { reading, ..with_notes(&self.text, &self.notes).into() }
    }

    fn push(&mut self, text: &str) -> io::Result<()> {
        self.characters += text.chars().count();
        if self.characters > self.limit {
            return Err(PastLimit::essay_chars(self.limit).into());
        }
        self.current().push_str(text);
        Ok(())
    }

    fn is_at_line_start(&mut self) -> bool {
        self.current().is_empty() || self.current().ends_with('\n')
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
        match self.notes.last_mut() {
            Some(note) if self.is_in_note => note,
            _ if self.open_boxes > 0 => &mut self.boxed,
            _ => &mut self.text,
        }
    }
}

/// A line for each note, as in `[1] See the survey.`
pub fn with_notes(text: &str, notes: &[String]) -> String {
    let notes = notes.iter().map(|note| note.trim()).filter(|note| !note.is_empty());
    let lines = notes.zip(1..).map(|(note, number)| format!("\n[{number}] {note}"));
    std::iter::once(text.trim_end().to_owned()).chain(lines).collect()
}
