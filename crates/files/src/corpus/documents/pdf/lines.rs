//! Gathers the glyphs that a PDF draws into lines.

use pdf_extract::{MediaBox, OutputDev, OutputError, Transform};
use unicode_normalization::UnicodeNormalization;

/// In font sizes: a wider gap is a space, and a further step up or down is a new line.
const NARROWEST_SPACE: f64 = 0.12;
const HIGHEST_SUPERSCRIPT: f64 = 0.6;

/// Places are in points, along and across the direction of writing.
pub struct Line {
    pub text: String,
    pub left: f64,
    pub right: f64,
    pub first_word_right: f64,
    pub baseline: f64,
    pub font_size: f64,
}

pub struct Page {
    pub height: f64,
    /// In the order of drawing.
    pub lines: Vec<Line>,
}

#[derive(Default)]
pub struct Drawing {
    pub pages: Vec<Page>,
    pub glyphs: usize,
    /// Glyphs whose font does not say which letters they are.
    pub unknown_glyphs: usize,
    /// A space was drawn since the last glyph.
    is_after_space: bool,
    is_at_string_start: bool,
}

impl Drawing {
    fn add(&mut self, glyph: Line) {
        let Some(page) = self.pages.last_mut() else { return };
        let is_level = |line: &&mut Line| {
            (line.baseline - glyph.baseline).abs() <= HIGHEST_SUPERSCRIPT * line.font_size.max(glyph.font_size)
        };
        let Some(line) = page.lines.last_mut().filter(is_level) else { return page.lines.push(glyph) };
        let step = (glyph.left - line.right) / glyph.font_size;
        let is_apart = self.is_at_string_start && !(-1.0..=NARROWEST_SPACE).contains(&step);
        if self.is_after_space || is_apart {
            line.text.push(' ');
        } else if line.first_word_right == line.right {
            line.first_word_right = glyph.right;
        }
        line.text.push_str(&glyph.text);
        line.right = glyph.right;
    }
}

impl OutputDev for Drawing {
    fn begin_page(&mut self, _: u32, paper: &MediaBox, _: Option<(f64, f64, f64, f64)>) -> Result<(), OutputError> {
        self.pages.push(Page { height: paper.ury, lines: Vec::new() });
        Ok(())
    }

    fn output_character(
        &mut self,
        place: &Transform,
        width: f64,
        _: f64,
        font_size: f64,
        letters: &str,
    ) -> Result<(), OutputError> {
        if !letters.is_empty() && letters.trim().is_empty() {
            self.is_after_space = true;
            return Ok(());
        }
        let text = plain(letters);
        self.glyphs += 1;
        self.unknown_glyphs += usize::from(text.is_empty());
        let scale = place.m11.hypot(place.m12);
        let left = (place.m31 * place.m11 + place.m32 * place.m12) / scale;
        let baseline = (place.m32 * place.m11 - place.m31 * place.m12) / scale;
        let font_size = font_size.abs() * scale;
        let right = left + width * font_size;
        self.add(Line { text, left, right, first_word_right: right, baseline, font_size });
        self.is_after_space = false;
        self.is_at_string_start = false;
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        self.is_at_string_start = true;
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        self.pages.last_mut().into_iter().for_each(|page| page.lines.retain(|line| !line.text.trim().is_empty()));
        Ok(())
    }
}

/// With a ligature as its letters, and without the codes that stand for no character.
fn plain(letters: &str) -> String {
    if letters.contains(|c| matches!(c, 'ﬀ'..='ﬆ')) {
        return letters.nfkc().collect();
    }
    letters.replace(|c: char| c.is_control() || matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{fffd}'), "")
}
