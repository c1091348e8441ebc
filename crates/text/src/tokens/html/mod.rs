//! The characters that HTML shows, each with its place in the markup. Requests, cells and pages are all read here.

mod elements;
mod pieces;
mod style;

use std::borrow::Cow;

pub use elements::is_html;
use elements::{BLOCKS, GAPS, VOID};
use pieces::{Piece, Tag, is_among};
pub use style::points;
use style::{Sheet, Style};

use super::{HiddenWords, Span, line_start, raised};

/// As in browsers, elements that are nested deeper only hold text.
const DEEPEST: usize = 256;

/// What a page shows, and what it is.
#[derive(Default)]
pub struct Page {
    pub text: String,
    pub hidden_words: u32,
    pub title: Option<String>,
    pub has_table: bool,
    /// Its first words are a table's headings.
    pub is_table: bool,
    pub is_redirect: bool,
}

impl Page {
    pub fn read(html: &str) -> Self {
        let mut text = String::new();
        let page = characters(html, |c, _| text.push(c));
        Self { text, ..page }
    }
}

/// Returns all of the page but its text.
pub fn characters(html: &str, emit: impl FnMut(char, Span)) -> Page {
    let lays_out = |(_, piece)| matches!(piece, Piece::Start(tag) if tag.name == "br" || is_among(&tag.name, BLOCKS));
    // A text with a few inline tags in it still has its own line ends.
    let style = Style { keeps_line_ends: !elements::read(html).any(lays_out), ..Style::default() };
    let mut reading = Reading {
        emit,
        page: Page::default(),
        sheet: Sheet::default(),
        open: vec![Element { style, ..Element::default() }],
        hidden: HiddenWords::default(),
        gap: Gap::Start,
        span: Span::default(),
    };
    for (written, piece) in elements::read(html) {
        reading.span = Span { start: reading.span.end, end: reading.span.end + written.chars().count() as u32 };
        match piece {
            Piece::Text(text) => reading.write(&text),
            Piece::Start(tag) => reading.open(tag),
            Piece::End(name) => reading.close(&name),
            Piece::Unshown(tag, css) if tag.name == "style" => reading.sheet.add(css),
            Piece::Unshown(tag, title) if tag.name == "title" => reading.page.title = Some(unescaped(title).into()),
            Piece::Unshown(..) | Piece::Remark => {}
        }
    }
    Page { hidden_words: reading.hidden.count, ..reading.page }
}

/// A plain text's characters, with what its entities stand for: forms leave `&nbsp` and `&amp;` in what is typed.
pub fn plain_characters(mut text: &str, mut emit: impl FnMut(char, Span)) {
    let mut start = 0;
    while let Some((length, shown)) = pieces::character(text) {
        let end = start + text[..length].chars().count() as u32;
        shown.chars().for_each(|c| emit(c, Span { start, end }));
        (text, start) = (&text[length..], end);
    }
}

pub fn unescaped(text: &str) -> Cow<'_, str> {
    html_escape::decode_html_entities(text)
}

struct Reading<Emit> {
    emit: Emit,
    page: Page,
    sheet: Sheet,
    /// Never empty.
    open: Vec<Element>,
    hidden: HiddenWords,
    gap: Gap,
    span: Span,
}

#[derive(Default)]
struct Element {
    name: String,
    /// With what it inherits.
    style: Style,
    is_quotation: bool,
    /// A comment, a deletion, or a page's head or foot.
    is_aside: bool,
    closing_mark: &'static str,
}

/// White space, which is held back until a word follows.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Gap {
    None,
    Space,
    Line,
    Paragraph,
    Start,
}

impl<Emit: FnMut(char, Span)> Reading<Emit> {
    fn open(&mut self, tag: Tag) {
        let name = tag.name.as_str();
        // These need no end tag.
        let ends_previous = if is_among(name, "li td th") {
            name
        } else if is_among(name, BLOCKS) {
            "p"
        } else {
            ""
        };
        if !ends_previous.is_empty() && self.innermost().name == ends_previous {
            self.close(ends_previous);
        }
        self.note(&tag);
        self.part_at(name);
        if tag.closes_itself || is_among(name, VOID) || self.open.len() > DEEPEST {
            return;
        }
        let (own, outer) = (self.sheet.style_of(&tag), self.innermost());
        let is_note_number = tag.get("class") == Some("sdfootnotesym");
        let [opening_mark, closing_mark] = if name == "q" {
            ["“", "”"]
        } else if is_note_number {
            ["[", "] "]
        } else {
            [""; 2]
        };
        let style = Style {
            look: own.look.over(outer.style.look),
            indent: if name == "p" { own.indent.filter(|_| !own.hangs) } else { outer.style.indent },
            is_raised: name == "sup" || own.is_raised || outer.style.is_raised,
            keeps_line_ends: name == "pre" || own.keeps_line_ends || outer.style.keeps_line_ends,
            ..own
        };
        let is_quotation = outer.is_quotation || name == "blockquote";
        let is_aside = outer.is_aside || own.is_word_margin || is_aside(&tag);
        self.open.push(Element { name: tag.name, style, is_quotation, is_aside, closing_mark });
        self.write(opening_mark);
    }

    fn note(&mut self, tag: &Tag) {
        self.page.has_table |= tag.name == "table";
        self.page.is_table |= tag.name == "th" && self.gap == Gap::Start;
        self.page.is_redirect |= tag.get("http-equiv").is_some_and(|header| header.eq_ignore_ascii_case("refresh"));
        // Google Docs saves a comment as a box that opens with a link back to its place.
        if tag.get("href").is_some_and(|target| target.starts_with("#cmnt_ref")) {
            let comment = self.open.iter().rposition(|element| element.name == "div").unwrap_or(self.open.len());
            self.open[comment..].iter_mut().for_each(|element| element.is_aside = true);
        }
    }

    fn close(&mut self, name: &str) {
        if let Some(at) = self.open.iter().rposition(|element| element.name == name) {
            self.write(self.open[at].closing_mark);
            self.open.truncate(at);
        }
        self.part_at(name);
    }

    fn part_at(&mut self, name: &str) {
        match name {
            _ if self.innermost().is_aside => {}
            "br" => self.break_line(),
            _ if is_among(name, BLOCKS) => self.widen(Gap::Paragraph),
            _ if is_among(name, GAPS) => self.widen(Gap::Space),
            _ => {}
        }
    }

    fn break_line(&mut self) {
        self.widen(if self.gap == Gap::Line { Gap::Paragraph } else { Gap::Line });
    }

    fn widen(&mut self, gap: Gap) {
        self.hidden.pause();
        if gap > self.gap {
            self.gap = gap;
        }
    }

    fn write(&mut self, text: &str) {
        let &Element { style, is_quotation, is_aside, .. } = self.innermost();
        for c in text.chars().filter(|_| !is_aside) {
            match c {
                '\n' if style.keeps_line_ends => self.break_line(),
                _ if c.is_whitespace() => self.widen(Gap::Space),
                _ if !style.look.is_visible() => self.hidden.add(c.encode_utf8(&mut [0; 4])),
                _ => {
                    let gap = std::mem::replace(&mut self.gap, Gap::None);
                    let space = ["", " ", "\n", "\n\n", ""][gap as usize];
                    let start = if gap >= Gap::Line { line_start(is_quotation, style.indent) } else { "" };
                    let shown = space.chars().chain(start.chars()).chain([if style.is_raised { raised(c) } else { c }]);
                    shown.for_each(|c| (self.emit)(c, self.span));
                    self.hidden.pause();
                }
            }
        }
    }

    fn innermost(&self) -> &Element {
        self.open.last().expect("the text as a whole is never closed")
    }
}

/// As Google Docs, Word and LibreOffice mark them.
fn is_aside(tag: &Tag) -> bool {
    let has = |attribute, values| tag.get(attribute).is_some_and(|own| is_among(&own.to_ascii_lowercase(), values));
    is_among(&tag.name, "del rt rp annotation")
        || tag.get("href").is_some_and(|target| target.starts_with("#cmnt"))
        || has("class", "msocommentreference msocomanchor msodel sdfootnoteanc")
        || (tag.name == "div" && has("title", "header footer"))
}
