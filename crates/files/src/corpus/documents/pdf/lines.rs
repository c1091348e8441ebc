//! Gathers glyphs into lines. Distances are in font sizes.

use foldhash::HashMap;
use text::raised;

use super::drawing::Glyph;

/// Beyond the usual gap between a line's letters.
const NARROWEST_SPACE: f64 = 0.12;
/// A wider gap may lie between two columns.
const WIDEST_SPACE: f64 = 1.1;
const RAISED: std::ops::Range<f64> = 0.15..0.6;
/// A letter that is drawn again so near is only made bold.
const OVERPRINT: f64 = 0.1;

/// Places are in points.
#[derive(Clone)]
pub struct Line {
    pub text: String,
    pub left: f64,
    pub right: f64,
    pub first_word_right: f64,
    pub baseline: f64,
    pub size: f64,
}

impl Line {
    pub fn is_level_with(&self, other: &Self) -> bool {
        (self.baseline - other.baseline).abs() < RAISED.end * self.size.max(other.size)
    }

    pub fn words(&self) -> usize {
        self.text.split_whitespace().count()
    }
}

/// In the order of drawing, and cut at every wide gap.
pub fn of(mut glyphs: Vec<Glyph>) -> Vec<Line> {
    drop_overprints(&mut glyphs);
    let are_level =
        |one: &Glyph, next: &Glyph| (one.baseline - next.baseline).abs() < RAISED.end * one.size.max(next.size);
    glyphs.chunk_by(are_level).flat_map(row).collect()
}

fn drop_overprints(glyphs: &mut Vec<Glyph>) {
    const CELL_POINTS: f64 = 4.0;
    let mut drawn = HashMap::<_, (f64, f64)>::default();
    glyphs.retain(|glyph| {
        let reach = OVERPRINT * glyph.size;
        let cell = |[right, up]: [f64; 2]| {
            let [column, row] =
                [glyph.left + right * reach, glyph.baseline + up * reach].map(|at| (at / CELL_POINTS) as i32);
            (glyph.text.clone(), column, row)
        };
        let is_near = |(left, baseline): &(f64, f64)| (left - glyph.left).hypot(baseline - glyph.baseline) < reach;
        let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]];
        let is_again = corners.into_iter().filter_map(|corner| drawn.get(&cell(corner))).any(is_near);
        drawn.insert(cell([0.0; 2]), (glyph.left, glyph.baseline));
        !is_again
    });
}

fn row(glyphs: &[Glyph]) -> Vec<Line> {
    let size = median(glyphs.iter().map(|glyph| glyph.size)).unwrap_or(0.0);
    let baseline = median(glyphs.iter().map(|glyph| glyph.baseline)).unwrap_or(0.0);
    let gaps = glyphs.windows(2).map(|pair| (pair[1].left - pair[0].right) / size);
    let letter_gap = median(gaps).filter(|gap| glyphs.len() > 4 && *gap < WIDEST_SPACE / 2.0).unwrap_or(0.0).max(0.0);
    let mut lines: Vec<Line> = Vec::new();
    let mut is_after_space = false;
    for glyph in glyphs {
        if glyph.text == " " {
            is_after_space = true;
            continue;
        }
        let is_raised = RAISED.contains(&((glyph.baseline - baseline) / size));
        let text = glyph.text.chars().map(|c| if is_raised { raised(c) } else { c });
        let gap = |line: &Line| (glyph.left - line.right) / size;
        match lines.last_mut().filter(|line| (-1.0..WIDEST_SPACE).contains(&gap(line))) {
            Some(line) => {
                if is_after_space || gap(line) > letter_gap + NARROWEST_SPACE {
                    line.text.push(' ');
                } else if line.first_word_right == line.right {
                    line.first_word_right = glyph.right;
                }
                line.text.extend(text);
                line.right = glyph.right;
            }
            None => {
                let Glyph { left, right, .. } = *glyph;
                lines.push(Line { text: text.collect(), left, right, first_word_right: right, baseline, size });
            }
        }
        is_after_space = false;
    }
    lines.retain(|line| !line.text.trim().is_empty());
    lines
}

/// The lower of two in the middle.
pub fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}
