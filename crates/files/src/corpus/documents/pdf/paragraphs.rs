//! Infers a PDF's paragraphs from where its lines stand.

use foldhash::HashMap;

use super::lines::{Line, Page};

/// In points. Browsers print a page's title and address closer to the paper's edge than this.
const MARGIN: f64 = 60.0;
/// Times the distance between two lines of one paragraph.
const WIDE_GAP: f64 = 1.15;
/// In font sizes. A line that starts further in is centred, or of another column.
const INDENTS: std::ops::Range<f64> = 0.8..8.0;
/// In font sizes: a space, and some slack for text that was wrapped by counting characters.
const ROOM_BESIDE_WORD: f64 = 1.5;
/// How many lines above and below show the width of a line's column.
const NEIGHBOURS: usize = 10;

/// A line for each paragraph, without page numbers and running heads.
pub fn text_of(mut pages: Vec<Page>) -> String {
    let spacing = line_spacing(&pages);
    drop_margins(&mut pages, spacing);
    let lines: Vec<_> =
        pages.iter().zip(0..).flat_map(|(page, at)| page.lines.iter().zip(std::iter::repeat(at))).collect();
    let mut text = String::new();
    for (at, (line, page)) in lines.iter().enumerate() {
        text.push_str(line.text.trim());
        let Some((next, next_page)) = lines.get(at + 1) else { break };
        let near = lines[at.saturating_sub(NEIGHBOURS)..lines.len().min(at + NEIGHBOURS)].iter();
        let column = near.filter(|(other, _)| other.left < line.right).map(|(other, _)| other.right);
        let turn = Turn {
            line,
            next,
            column_right: column.fold(line.right, f64::max),
            has_wide_gap: page == next_page && line.baseline - next.baseline > WIDE_GAP * spacing,
        };
        let is_broken_word = text.strip_suffix(['-', '\u{ad}']).is_some_and(|word| word.ends_with(char::is_alphabetic));
        if !is_broken_word {
            text.push(if turn.ends_paragraph() { '\n' } else { ' ' });
        }
    }
    text.replace('\u{ad}', "")
}

/// From one line to the next.
struct Turn<'a> {
    line: &'a Line,
    next: &'a Line,
    column_right: f64,
    has_wide_gap: bool,
}

impl Turn<'_> {
    fn ends_paragraph(&self) -> bool {
        let Self { line, next, .. } = self;
        let room = self.column_right - line.right;
        let had_room_for_word = room > next.first_word_right - next.left + ROOM_BESIDE_WORD * line.font_size;
        if ends_sentence(line) {
            let is_indented = INDENTS.contains(&((next.left - line.left) / line.font_size));
            return self.has_wide_gap || is_indented || had_room_for_word;
        }
        // A heading or a greeting.
        let is_short = had_room_for_word && room > line.right - line.left;
        (self.has_wide_gap || is_short) && !next.text.starts_with(char::is_lowercase)
    }
}

fn ends_sentence(line: &Line) -> bool {
    line.text.trim_end_matches(['"', '”', '’', '\'', ')', ' ']).ends_with(['.', '!', '?'])
}

/// The usual distance between two lines in mid-sentence.
fn line_spacing(pages: &[Page]) -> f64 {
    let pairs = pages.iter().flat_map(|page| page.lines.windows(2));
    let in_sentences = pairs.filter(|pair| !ends_sentence(&pair[0]) && pair[0].baseline > pair[1].baseline);
    let mut gaps: Vec<_> = in_sentences.map(|pair| pair[0].baseline - pair[1].baseline).collect();
    gaps.sort_by(f64::total_cmp);
    gaps.get(gaps.len().saturating_sub(1) / 2).copied().unwrap_or(f64::INFINITY)
}

fn drop_margins(pages: &mut [Page], spacing: f64) {
    let mut at_edges = HashMap::<String, usize>::default();
    for page in pages.iter() {
        let edges = page.lines.iter().filter(|line| distance_to_rest(line, page).is_some());
        edges.for_each(|line| *at_edges.entry(letters(line)).or_default() += 1);
    }
    let fewest_repeats = pages.len().saturating_sub(1).max(2);
    for page in pages {
        let is_margin = |line: &Line| {
            let Some(distance) = distance_to_rest(line, page) else { return false };
            let letters = letters(line);
            let is_page_number = matches!(letters.as_str(), "" | "page" | "pageof");
            let to_paper_edge = line.baseline.min(page.height - line.baseline);
            let is_outside_body = (0.0..MARGIN).contains(&to_paper_edge) && distance > WIDE_GAP * spacing;
            at_edges[&letters] >= fewest_repeats || ((is_page_number || is_outside_body) && !ends_sentence(line))
        };
        let mut are_margins = page.lines.iter().map(is_margin).collect::<Vec<_>>().into_iter();
        page.lines.retain(|_| are_margins.next() == Some(false));
    }
}

/// For a page's highest or lowest line, how far the nearest line at another height is.
fn distance_to_rest(line: &Line, page: &Page) -> Option<f64> {
    let steps = || page.lines.iter().map(|other| other.baseline - line.baseline).filter(|step| step.abs() > 1.0);
    let is_between = steps().any(|step| step > 0.0) && steps().any(|step| step < 0.0);
    (!is_between).then(|| steps().map(f64::abs).fold(f64::INFINITY, f64::min))
}

fn letters(line: &Line) -> String {
    line.text.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect()
}
