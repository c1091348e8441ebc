//! The order in which a page's lines are read. It is that of drawing, unless that is plainly another.

use super::lines::Line;

/// In font sizes.
const NARROWEST_GUTTER: f64 = 0.8;
const FEWEST_ROWS_IN_COLUMNS: usize = 2;

/// The lines in order, and whether that order is sure.
pub fn for_reading(drawn: Vec<Line>) -> (Vec<Line>, bool) {
    let mut is_sure = true;
    let mut lines = join_rows(part_columns(drawn, &mut is_sure));
    let goes_back_up = |pair: &[Line]| {
        pair[1].baseline > pair[0].baseline && pair[1].left < pair[0].right && pair[0].left < pair[1].right
    };
    if lines.windows(2).any(goes_back_up) {
        let mut downwards = lines.clone();
        downwards.sort_by(|one, other| other.baseline.total_cmp(&one.baseline));
        if downwards.windows(2).any(|pair| pair[0].is_level_with(&pair[1])) {
            is_sure = false;
        } else {
            lines = downwards;
        }
    }
    (lines, is_sure)
}

/// Puts one after the other the columns of prose that were drawn a row at a time. A table keeps its rows.
fn part_columns(lines: Vec<Line>, is_sure: &mut bool) -> Vec<Line> {
    let rows: Vec<_> = lines.chunk_by(Line::is_level_with).collect();
    let mut ordered = Vec::new();
    let mut at = 0;
    while at < rows.len() {
        let (count, gutter) = beside_gutter(&rows[at..]).unwrap_or((1, f64::INFINITY));
        let block = rows[at..at + count].concat();
        let (left, right): (Vec<_>, Vec<_>) = block.iter().cloned().partition(|line| line.left < gutter);
        if is_prose(&left) && is_prose(&right) {
            ordered.extend(left);
            ordered.extend(part_columns(right, is_sure));
        } else {
            *is_sure &= !(is_wordy(&left) && is_wordy(&right));
            ordered.extend(block);
        }
        at += count;
    }
    ordered
}

/// How many rows leave free the first gap of the first, and where that gutter is.
fn beside_gutter(rows: &[&[Line]]) -> Option<(usize, f64)> {
    let [first, second, ..] = rows[0] else { return None };
    let (mut start, mut end) = (first.right, second.left);
    let leaves_free = |row: &&&[Line]| {
        let (left, right): (Vec<_>, Vec<_>) = row.iter().partition(|line| line.left < first.right);
        let narrowed_start = left.iter().map(|line| line.right).fold(start, f64::max);
        let narrowed_end = right.iter().map(|line| line.left).fold(end, f64::min);
        let is_free = narrowed_end - narrowed_start > NARROWEST_GUTTER * first.size;
        (start, end) = if is_free { (narrowed_start, narrowed_end) } else { (start, end) };
        is_free
    };
    let count = rows.iter().take_while(leaves_free).count();
    let on_both_sides = rows[..count].iter().filter(|row| row.len() > 1).count();
    (on_both_sides >= FEWEST_ROWS_IN_COLUMNS).then_some((count, start))
}

fn is_wordy(lines: &[Line]) -> bool {
    !lines.is_empty() && lines.iter().map(Line::words).sum::<usize>() >= 3 * lines.len()
}

/// Its sentences run from line to line.
fn is_prose(lines: &[Line]) -> bool {
    is_wordy(lines) && 3 * lines.iter().filter(|line| line.text.starts_with(char::is_lowercase)).count() >= lines.len()
}

fn join_rows(mut lines: Vec<Line>) -> Vec<Line> {
    lines.dedup_by(|next, line| {
        let goes_on = line.is_level_with(next);
        if goes_on {
            line.text = format!("{} {}", line.text, next.text);
            line.right = line.right.max(next.right);
        }
        goes_on
    });
    lines
}
