//! The parts of an essay that are not its own running text. They are told from its lines, whatever the format was.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Span;

const REFERENCE_TITLES: [&str; 11] = [
    "works cited",
    "work cited",
    "works consulted",
    "references",
    "reference",
    "reference list",
    "bibliography",
    "sources",
    "sources cited",
    "source list",
    "citations",
];
const NOTE_TITLES: [&str; 3] = ["notes", "footnotes", "endnotes"];
const GREETINGS: [&str; 4] = ["dear", "hello", "hi", "greetings"];
const MOST_HEADING_LINES: usize = 9;
const MOST_HEADING_WORDS: usize = 16;
const MOST_WORDS_IN_CAPITALS: usize = 10;
/// In a title, a word of at most this many letters may be in lower case.
const MINOR_WORD: usize = 4;
/// In bytes. A longer line was not wrapped, and is a whole paragraph.
const LONGEST_WRAPPED_LINE: usize = 130;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct EssayPart {
    pub kind: PartKind,
    #[serde(flatten)]
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PartKind {
    /// The writer, class, date and title above the text.
    Heading,
    BlockQuotation,
    References,
    Notes,
}

/// How a reader of files starts a line, so that its part can be told here. `indent` is in points.
pub fn line_start(is_quotation: bool, indent: Option<f32>) -> &'static str {
    const TAB_STOP: f32 = 36.0;
    const TABS: &str = "\t\t\t\t";
    if is_quotation { "> " } else { &TABS[..((indent.unwrap_or(0.0) / TAB_STOP).round() as usize).min(TABS.len())] }
}

/// A line that is not blank. Blank lines tell nothing: pasted text has them anywhere.
struct Line<'a> {
    start: usize,
    indent: usize,
    text: &'a str,
}

/// Each part with its bytes, in order, for a text in plain typography.
pub fn find(text: &str) -> Vec<(PartKind, Range<usize>)> {
    let mut start = 0;
    let mut lines = Vec::new();
    for line in text.split('\n') {
        let indent = line.len() - line.trim_start().len();
        lines.extend((indent < line.len()).then(|| Line { start: start + indent, indent, text: line.trim() }));
        start += line.len() + 1;
    }
    let mut at = heading_lines(&lines);
    let body = at;
    let mut parts = Vec::from_iter((at > 0).then_some((PartKind::Heading, 0..at)));
    while at < lines.len() {
        let part = match at.checked_sub(1).filter(|before| *before >= body) {
            Some(before) => part_at(&lines[before], &lines[at..]),
            None => {
                Some((PartKind::BlockQuotation, marked_lines(&lines[at..]))).filter(|part| at + part.1 < lines.len())
            }
        };
        let (kind, length) = part.filter(|(_, length)| *length > 0).unzip();
        parts.extend(kind.zip(length).map(|(kind, length)| (kind, at..at + length)));
        at += length.unwrap_or(1);
    }
    let end = |line: &Line| line.start + line.text.len();
    parts.into_iter().map(|(kind, own)| (kind, lines[own.start].start..end(&lines[own.end - 1]))).collect()
}

/// The bytes that give no tokens: all parts but quotations, and the marks that point to those and to notes.
pub fn outside_running_text(text: &str, parts: Vec<(PartKind, Range<usize>)>) -> Vec<Range<usize>> {
    let mut outside = Vec::new();
    if parts.iter().any(|(kind, _)| *kind == PartKind::Notes) {
        outside.extend(text.match_indices('[').filter_map(|(at, _)| Some(at..at + note_number(&text[at..])?)));
    }
    for (kind, bytes) in parts {
        if kind == PartKind::BlockQuotation {
            let marks = text[bytes.clone()].match_indices('>').map(|(at, _)| bytes.start + at);
            outside.extend(marks.filter(|at| *at == bytes.start || text[..*at].ends_with('\n')).map(|at| at..at + 1));
        } else {
            outside.push(bytes);
        }
    }
    outside
}

/// The part that starts with these lines, and how many it takes.
fn part_at(before: &Line, lines: &[Line]) -> Option<(PartKind, usize)> {
    let first = &lines[0];
    let with_title = |kind, entries: usize| (entries > 0).then_some((kind, 1 + entries));
    if is_titled(first, &REFERENCE_TITLES) {
        with_title(PartKind::References, entries(&lines[1..], is_reference))
    } else if is_titled(first, &NOTE_TITLES) || first.text.starts_with("___") {
        with_title(
            PartKind::Notes,
            entries(&lines[1..], |line| line.starts_with(|c: char| c == '[' || c.is_ascii_digit())),
        )
    } else if first.text.starts_with("[1]") {
        // Wrapping can bring a note's number in the text to the start of a line, too.
        let length = entries(lines, |line| note_number(line).is_some());
        let is_last = lines.get(length).is_none_or(|next| is_titled(next, &REFERENCE_TITLES));
        let is_in_sentence = before.text.len() <= LONGEST_WRAPPED_LINE && before.text.ends_with(char::is_lowercase);
        (is_last && !is_in_sentence).then_some((PartKind::Notes, length))
    } else if first.text.starts_with("> ") {
        (!before.text.starts_with('>')).then(|| (PartKind::BlockQuotation, marked_lines(lines)))
    } else {
        (first.indent > before.indent).then(|| (PartKind::BlockQuotation, indented_quotation(before, lines)))
    }
}

fn is_titled(line: &Line, titles: &[&str]) -> bool {
    let title = line.text.trim_matches(['*', '#', '_', ':', ' ']);
    titles.iter().any(|known| known.eq_ignore_ascii_case(title)) && title.starts_with(char::is_uppercase)
}

fn heading_lines(lines: &[Line]) -> usize {
    let width = lines.iter().map(|line| line.text.len()).max().unwrap_or(0);
    let stands_alone = |pair: &&[Line]| {
        let next_word = pair[1].text.split(' ').next().unwrap_or_default();
        let words: Vec<_> = pair[0].text.split_whitespace().take(MOST_HEADING_WORDS + 1).collect();
        let ends_as_prose =
            pair[0].text.ends_with([',', ';', ':', '-']) || (pair[0].text.ends_with('.') && !is_date(&words));
        let had_room = 4 * (pair[0].text.len() + next_word.len()) < 3 * width;
        had_room
            && words.len() <= MOST_HEADING_WORDS
            && !is_greeting(pair[0].text)
            && !ends_as_prose
            && !next_word.starts_with(char::is_lowercase)
    };
    let alone = lines.windows(2).take(MOST_HEADING_LINES).take_while(stands_alone).count();
    let labels = lines[..alone].iter().take_while(|line| is_label(line.text)).count();
    // Below a name and a date, a title may be written as a sentence is.
    let count = if labels >= 2 { alone.min(labels + 1) } else { labels };
    let letters =
        |lines: &[Line]| lines.iter().flat_map(|line| line.text.chars()).filter(|c| c.is_alphabetic()).count();
    if count > 0 && letters(&lines[..count]) < letters(&lines[count..]) { count } else { 0 }
}

fn is_greeting(line: &str) -> bool {
    let first_word = line.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    GREETINGS.iter().any(|word| word.eq_ignore_ascii_case(first_word))
}

fn is_date(words: &[&str]) -> bool {
    words.len() <= 3 && words[words.len() - 1].starts_with(|c: char| c.is_ascii_digit())
}

/// A name, a date, a title in capitals, or `Class: anything`.
fn is_label(line: &str) -> bool {
    let is_lower = |word: &&str| word.starts_with(char::is_lowercase);
    let words: Vec<_> = line.split(':').next().unwrap_or_default().split_whitespace().collect();
    let is_titled = words.iter().copied().filter(is_lower).all(|word| word.len() <= MINOR_WORD);
    let is_shouted_prose = words.len() > MOST_WORDS_IN_CAPITALS && !line.contains(char::is_lowercase);
    is_titled
        && !is_shouted_prose
        && 2 * words.iter().copied().filter(is_lower).count() < words.len()
        && !line.starts_with('>')
}

/// How many lines belong to a list whose items are as `opens_item` says. An item may run on over wrapped lines.
fn entries(lines: &[Line], opens_item: impl Fn(&str) -> bool) -> usize {
    let runs_on = |at: usize| {
        let before = at.checked_sub(1).map(|before| &lines[before]);
        let is_wrapped = |line: &Line| line.text.len() <= LONGEST_WRAPPED_LINE;
        before.is_some_and(|before| is_wrapped(before) && is_wrapped(&lines[at]) && !before.text.ends_with('.'))
    };
    (0..lines.len()).take_while(|at| opens_item(lines[*at].text) || runs_on(*at)).count()
}

/// Names, titles and numbers make up much of a reference, and little of prose.
fn is_reference(line: &str) -> bool {
    let words = line.split_whitespace();
    let marked = words.clone().filter(|word| word.contains(|c: char| c.is_uppercase() || c.is_ascii_digit())).count();
    let has_sign = ["http", "www.", "doi", "(19", "(20", "n.d."].iter().any(|sign| line.contains(sign));
    marked * if has_sign { 7 } else { 3 } >= words.count() || line.starts_with("http") || line.starts_with("www.")
}

/// The length of the `[12]` at the start.
fn note_number(text: &str) -> Option<usize> {
    let digits = text.strip_prefix('[')?.bytes().take_while(u8::is_ascii_digit).count();
    (digits > 0 && text[1 + digits..].starts_with(']')).then_some(digits + "[]".len())
}

fn marked_lines(lines: &[Line]) -> usize {
    lines.iter().take_while(|line| line.text.starts_with('>')).count()
}

/// An indented passage is a quotation if it is introduced, or cited after its last full stop.
fn indented_quotation(before: &Line, lines: &[Line]) -> usize {
    let is_item = |line: &Line| {
        let marker = line.text.split(' ').next().unwrap_or_default();
        matches!(marker, "-" | "*" | "•") || (marker.len() <= 3 && marker.ends_with(['.', ')']))
    };
    let is_cited = |line: &Line| {
        let before_citation = line.text.strip_suffix(')').and_then(|text| text.rsplit_once('('));
        before_citation.is_some_and(|(text, _)| text.trim_end().ends_with(['.', '?', '!']))
    };
    let block = lines.iter().take_while(|line| line.indent >= lines[0].indent && !is_item(line));
    let mut length = 0;
    for line in block {
        length += 1;
        if is_cited(line) {
            return length;
        }
        if line.text.len() > LONGEST_WRAPPED_LINE {
            break;
        }
    }
    // One indented line that stops in mid-sentence only starts a paragraph.
    let is_whole = lines[..length].last().is_some_and(|last| last.text.ends_with(['.', '?', '!', '"', ')']));
    let is_introduced = before.text.ends_with(':') && !is_greeting(before.text) && !is_label(before.text);
    if is_introduced && is_whole { length } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::PartKind::*;
    use crate::{Document, Format};

    const BODY: &str = "Trees cool a street in the summer, and they hold back the water of a storm for many hours.";

    #[test]
    fn parts_are_told_from_the_lines() {
        let heading = "Ann Ash\nMs. Elm\nEnglish 10, Period 2\n2 March 2026\nWhy we need more trees";
        let references =
            "Works Cited\nMarsh, Ivy. \"Urban Shade.\" Town Planning, vol. 12,\npp. 41-58.\nwww.example.org";
        let quotation = "Shade is worth more than stone. (Marsh 2)";
        for (text, expected) in [
            (format!("{heading}\n{BODY}"), vec![(Heading, heading)]),
            (format!("The Case for Trees\r\n\r\n{BODY}"), vec![(Heading, "The Case for Trees")]),
            (format!("{BODY}\n\n{references}\n{BODY} {BODY}"), vec![(References, references)]),
            (format!("{BODY}\n[1] See the survey.\n[2] Ibid."), vec![(Notes, "[1] See the survey.\n[2] Ibid.")]),
            (format!("{BODY}\nNotes\n1. See the survey."), vec![(Notes, "Notes\n1. See the survey.")]),
            (format!("{BODY}\n\t{quotation}\n\t{BODY}"), vec![(BlockQuotation, quotation)]),
            (format!("She says this:\n  Shade is\n  good.\n{BODY}"), vec![(BlockQuotation, "Shade is\n  good.")]),
            (format!("> Shade is good.\n{BODY}"), vec![(BlockQuotation, "> Shade is good.")]),
            (format!("Dear Mayor:\n\t{BODY}"), vec![]),
            (format!("I think\nthat trees are good. {BODY}"), vec![]),
            (format!("{BODY}\nSources\n{BODY}"), vec![]),
            (format!("\tThere are two reasons:\n\t{BODY}"), vec![]),
            (format!("There are two reasons:\n\t1. {BODY}"), vec![]),
            (format!("> {BODY}\n> {BODY}"), vec![]),
        ] {
            let parts = Document::of_essay(&text, Format::Text).parts;
            let found: Vec<_> = parts.iter().map(|part| (part.kind, &text[part.span.range()])).collect();
            assert_eq!(found, expected, "{text}");
        }
    }

    #[test]
    fn only_the_body_has_words() {
        let words = |text: &str, format| Document::of_essay(text, format).plain_text();
        let text =
            format!("Ann Ash\nTrees\n{BODY}¹ {BODY}[2]\n¹ A note.\n[2] More.\nReferences\nMarsh, I. (2019). Shade.");
        assert_eq!(words(&text, Format::Text), format!("{BODY} {BODY}"));
        assert_eq!(words(&format!("<p>{}</p>", text.replace('\n', "</p><p>")), Format::Html), format!("{BODY} {BODY}"));
    }
}
