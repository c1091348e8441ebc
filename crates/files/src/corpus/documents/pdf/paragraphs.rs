//! Infers a PDF's paragraphs from where its lines stand.

use text::{is_one_word, line_start};

use super::lines::{Line, median};

/// Times the distance between two lines of one paragraph.
const WIDE_GAP: f64 = 1.15;
/// In font sizes. A line that starts further in is centred, or of another column.
const INDENTS: std::ops::Range<f64> = 0.8..8.0;
/// In font sizes: a space, and some slack for text that was wrapped by counting characters.
const ROOM_BESIDE_WORD: f64 = 1.5;
/// How many lines above and below show the edges of a line's column.
const NEIGHBOURS: usize = 12;

/// A line in its column.
struct Placed<'a> {
    line: &'a Line,
    page: usize,
    /// In points, to the column's edges.
    indent: f64,
    room: f64,
}

/// A line for each paragraph.
pub fn text_of(pages: &[Vec<Line>]) -> String {
    let spacing = line_spacing(pages);
    let lines: Vec<_> =
        pages.iter().zip(0..).flat_map(|(own, page)| own.iter().map(move |line| (line, page))).collect();
    let place = |(at, &(line, page)): (usize, &(_, usize))| {
        let line: &Line = line;
        let near =
            lines[at.saturating_sub(NEIGHBOURS)..lines.len().min(at + NEIGHBOURS)].iter().map(|(other, _)| other);
        let column = near.filter(|other| other.left < line.right && line.left < other.right);
        let (left, right) =
            column.fold((line.left, line.right), |edges, other| (other.left.min(edges.0), other.right.max(edges.1)));
        Placed { line, page, indent: line.left - left, room: right - line.right }
    };
    let placed: Vec<_> = lines.iter().enumerate().map(place).collect();
    let paragraphs = placed.chunk_by(|line, next| !ends_paragraph(line, next, spacing));
    paragraphs.map(paragraph).collect::<Vec<_>>().join("\n").replace('\u{ad}', "")
}

fn paragraph(lines: &[Placed]) -> String {
    let is_indented = |placed: &Placed| INDENTS.contains(&(placed.indent / placed.line.size));
    let is_block = lines.len() > 1 && lines.iter().all(is_indented);
    let mut text = line_start(false, is_block.then(|| lines[1].indent.max(36.0) as f32)).to_owned();
    for (at, Placed { line, .. }) in lines.iter().enumerate() {
        let word = |text: &str| text.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default().to_owned();
        let broken =
            text.strip_suffix(['-', '\u{2010}', '\u{ad}']).filter(|text| text.ends_with(char::is_alphanumeric));
        match broken.and_then(|text| text.rsplit(|c: char| !c.is_alphabetic()).next()) {
            Some(head) if !head.is_empty() && is_one_word(head, &word(&line.text)) => _ = text.pop(),
            Some(_) if !matches!(word(&line.text).as_str(), "and" | "or") => {}
            _ if is_at_dash(&text, &line.text) => {}
            _ => text.extend((at > 0).then_some(' ')),
        }
        text.push_str(line.text.trim());
    }
    text
}

/// A line may break on either side of a dash that has no spaces.
fn is_at_dash(before: &str, after: &str) -> bool {
    (before.ends_with('—') && !before.ends_with(" —")) || (after.starts_with('—') && !after.starts_with("— "))
}

fn ends_paragraph(placed: &Placed, following: &Placed, spacing: f64) -> bool {
    let (line, next) = (placed.line, following.line);
    let has_wide_gap = placed.page == following.page && line.baseline - next.baseline > WIDE_GAP * spacing;
    let had_room_for_word = placed.room > next.first_word_right - next.left + ROOM_BESIDE_WORD * line.size;
    let shift = (following.indent - placed.indent) / line.size;
    if ends_sentence(line) {
        let ends_quotation = line.text.ends_with(')') && INDENTS.contains(&-shift);
        let precedes_heading = following.room > next.right - next.left
            && !ends_sentence(next)
            && next.text.starts_with(char::is_uppercase);
        return has_wide_gap || INDENTS.contains(&shift) || had_room_for_word || ends_quotation || precedes_heading;
    }
    // A heading, a greeting or a title in the centre.
    let is_short = had_room_for_word && placed.room + placed.indent > (line.right - line.left) / 2.0;
    (has_wide_gap || is_short) && !next.text.starts_with(char::is_lowercase)
}

/// Or leads into a quotation, or cites one.
fn ends_sentence(line: &Line) -> bool {
    line.text.trim_end_matches(['"', '”', '’', '\'', ' ']).ends_with(['.', '!', '?', ':', ')'])
}

/// The usual distance between two lines in mid-sentence.
fn line_spacing(pages: &[Vec<Line>]) -> f64 {
    let pairs = pages.iter().flat_map(|lines| lines.windows(2));
    let in_sentences = pairs.filter(|pair| !ends_sentence(&pair[0]) && pair[0].baseline > pair[1].baseline);
    median(in_sentences.map(|pair| pair[0].baseline - pair[1].baseline)).unwrap_or(f64::INFINITY)
}
