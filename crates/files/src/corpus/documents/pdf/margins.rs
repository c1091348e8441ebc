//! What stands on a page and is not its running text: heads, page numbers and footnotes.

use foldhash::HashMap;
use text::raised;

use super::lines::{Line, median};
use super::{Page, text_size};

/// In points. Browsers print a page's title and address nearer the paper's edge than a half-inch margin allows text.
const BROWSERS_MARGIN: f64 = 32.0;
/// Such as a title page, before the one that is numbered 1.
const MOST_UNNUMBERED_PAGES: usize = 2;
const MOST_ROWS_IN_HEAD: usize = 3;
/// Times the size of the text.
const LARGEST_NOTE: f64 = 0.93;

pub fn drop_heads_and_feet(pages: &mut [Page]) {
    let mut repeats = HashMap::<_, usize>::default();
    for (page, number) in pages.iter().zip(1..) {
        let mut outermost = from_edges(&page.lines).concat().concat();
        outermost.sort_unstable();
        outermost.dedup();
        outermost.into_iter().for_each(|at| *repeats.entry(likeness(&page.lines[at], number)).or_default() += 1);
    }
    let size = text_size(pages.iter().flat_map(|page| &page.lines));
    // The first page often has no head, and the left and right pages may each have their own.
    let fewest_repeats = (pages.len().saturating_sub(1) / 2).max(2);
    for (page, number) in pages.iter_mut().zip(1..) {
        let is_margin = |line: &Line, is_outermost: bool| {
            let is_at_edge = (0.0..BROWSERS_MARGIN).contains(&line.baseline.min(page.height - line.baseline));
            let is_browsers = is_at_edge && !line.text.ends_with(['.', ',']) && line.size < size;
            let ends_paragraph = line.text.starts_with(char::is_lowercase) && line.text.ends_with('.');
            (repeats[&likeness(line, number)] >= fewest_repeats && !ends_paragraph)
                || (is_outermost && (is_browsers || is_page_number(line, number, page)))
        };
        let mut are_margins = vec![false; page.lines.len()];
        for rows in from_edges(&page.lines) {
            for (depth, row) in rows.into_iter().enumerate() {
                row.iter().for_each(|at| are_margins[*at] |= is_margin(&page.lines[*at], depth == 0));
                if !row.iter().all(|at| are_margins[*at]) {
                    break;
                }
            }
        }
        let mut are_margins = are_margins.into_iter();
        page.lines.retain(|_| are_margins.next() == Some(false));
    }
}

/// The places of the lines in the first rows from the top, and from the bottom.
fn from_edges(lines: &[Line]) -> [Vec<Vec<usize>>; 2] {
    let mut order: Vec<_> = (0..lines.len()).collect();
    order.sort_by(|one, other| lines[*other].baseline.total_cmp(&lines[*one].baseline));
    let rows = || order.chunk_by(|one, other| lines[*one].is_level_with(&lines[*other])).map(<[_]>::to_vec);
    [rows().take(MOST_ROWS_IN_HEAD).collect(), rows().rev().take(MOST_ROWS_IN_HEAD).collect()]
}

/// The same for a line that stands at one height on each page, with that page's number.
fn likeness(line: &Line, page: usize) -> (String, i32) {
    let is_its_number =
        |piece: &str| piece.parse().is_ok_and(|number: usize| number.abs_diff(page) <= MOST_UNNUMBERED_PAGES);
    let has_its_number = line.text.split(|c: char| !c.is_ascii_digit()).any(is_its_number);
    (line.text.replace(|c: char| has_its_number && c.is_ascii_digit(), ""), (line.baseline / 2.0).round() as i32)
}

/// "2", "Page 2 of 3", or on the right "Ash 2".
fn is_page_number(line: &Line, number: usize, page: &Page) -> bool {
    let letters = line.text.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    let has_number = line.text.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.parse() == Ok(number));
    let is_after_name = line.words() <= 3 && line.left > page.width / 2.0 && line.text.ends_with(char::is_numeric);
    has_number && !line.text.ends_with('.') && (matches!(letters.as_str(), "" | "page" | "pageof") || is_after_name)
}

/// Takes the notes from the foot of each column, and their numbers from the text. `size` is that of the text.
pub fn take_footnotes(lines: &mut Vec<Line>, size: f64) -> Vec<String> {
    let mut notes: Vec<(String, String)> = Vec::new();
    for column in std::mem::take(lines).chunk_by(|line, next| next.baseline < line.baseline) {
        let (text, foot) = column.split_at(first_note(column, size).unwrap_or(column.len()));
        lines.extend_from_slice(text);
        for line in foot {
            match (note_number(line, size), notes.last_mut()) {
                (Some(number), _) => {
                    let note = line.text[number.len()..].trim_start_matches(['.', ' ']);
                    notes.push((number.chars().map(raised).collect(), note.to_owned()));
                }
                (None, last) => last.into_iter().for_each(|(_, note)| *note = format!("{note} {}", line.text)),
            }
        }
    }
    for (mark, _) in &notes {
        if let Some(marked) = lines.iter_mut().find(|line| line.text.contains(mark)) {
            marked.text = marked.text.replacen(mark, "", 1);
        }
    }
    notes.into_iter().map(|(_, note)| note).collect()
}

/// Notes are in smaller type, or else set apart with a raised number.
fn first_note(column: &[Line], size: f64) -> Option<usize> {
    let smaller = column.iter().rev().take_while(|line| line.size < LARGEST_NOTE * size).count();
    let is_at_foot = |at: usize| if smaller > 0 { at >= column.len() - smaller } else { is_set_apart(&column[..=at]) };
    (1..column.len()).find(|at| note_number(&column[*at], size).is_some() && is_at_foot(*at))
}

fn note_number(line: &Line, size: f64) -> Option<&str> {
    let digits = line.text.split(|c: char| !c.is_numeric()).next()?;
    let is_set_off = !digits.is_ascii() || line.size < LARGEST_NOTE * size;
    ((1..=3).contains(&digits.chars().count()) && is_set_off).then_some(digits)
}

/// Whether the last of these lines stands further from the one before than most do.
fn is_set_apart(lines: &[Line]) -> bool {
    let mut gaps = lines.windows(2).map(|pair| pair[0].baseline - pair[1].baseline);
    gaps.next_back() > median(gaps).map(|usual| 1.15 * usual)
}
