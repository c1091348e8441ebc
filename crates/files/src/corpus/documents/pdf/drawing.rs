//! The glyphs that a PDF's pages draw, and whether each can be seen.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use hayro_interpret::font::{Glyph as FontGlyph, GlyphRun};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::hayro_syntax::object::{self, Dict, Name};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect, Shape};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, InterpreterWarning, Paint, RenderContent, SoftMask, interpret_page,
};
use text::{Colour, Look};
use unicode_normalization::UnicodeNormalization;

use crate::corpus::documents::style::symbol;

/// A glyph's own units in one font size.
const EM: f64 = 1000.0;
/// A rectangle's path has no more steps.
const RECTANGLE_STEPS: usize = 6;
/// Of 255. Darker ink shows on a page, and a shape behind it is known only by its outer bounds.
const LIGHT_INK: u8 = 160;

/// Places are in points, along and across the direction of writing, upwards from the page's foot.
pub struct Glyph {
    pub text: String,
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    pub size: f64,
    /// In whole degrees.
    pub direction: i16,
    pub ink: Ink,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ink {
    Visible,
    Hidden,
    /// As a scan's text layer is drawn, over or under its picture.
    None,
}

#[derive(Default)]
pub struct Drawing {
    pub paper: Rect,
    pub glyphs: Vec<Glyph>,
    pub has_picture: bool,
    /// Its content, or one of its fonts, could not be read.
    pub has_gap: bool,
    /// Glyphs whose font does not say which letters they are.
    pub unknown_glyphs: usize,
    grounds: Vec<(Rect, Colour)>,
    marks: Vec<Mark>,
}

/// A marked stretch that is open.
struct Mark {
    is_margin: bool,
    /// What its glyphs stand for together. The first takes it.
    text: Option<String>,
}

impl Drawing {
    /// Annotations, which hold a teacher's comments, are not drawn.
    pub fn of<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Self {
        let (width, height) = page.render_dimensions();
        let paper = Rect::new(0.0, 0.0, width.into(), height.into());
        let has_bad_font = Arc::new(AtomicBool::new(false));
        let flag = has_bad_font.clone();
        let settings = InterpreterSettings {
            render_content: RenderContent::PAGE,
            warning_sink: Arc::new(move |warning| {
                _ = flag.fetch_or(matches!(warning, InterpreterWarning::UnsupportedFont), Relaxed)
            }),
            ..InterpreterSettings::default()
        };
        let upright = Affine::new(page.initial_transform(false).as_coeffs());
        let mut drawing = Self { paper, ..Self::default() };
        interpret_page(page, &mut Context::new(upright, paper, cache, page.xref(), settings), &mut drawing);
        let is_unreadable = page.page_stream().is_none() && page.raw().contains_key(b"Contents".as_slice());
        Self { has_gap: is_unreadable || has_bad_font.load(Relaxed), ..drawing }
    }

    fn ink(&self, paint: &Paint, mode: &DrawMode, centre: Point, size: f64) -> Ink {
        let Some(ink) = colour(paint).filter(|_| !matches!(mode, DrawMode::Invisible)) else { return Ink::None };
        let is_light = matches!(ink, Colour::Rgb(own) if own.iter().all(|level| *level > LIGHT_INK));
        let behind =
            || self.grounds.iter().rev().find(|(bounds, _)| bounds.contains(centre)).map(|(_, colour)| *colour);
        let look = Look {
            is_hidden: None,
            ink: Some(ink),
            ground: is_light.then(behind).flatten(),
            points: Some(size as f32),
        };
        if look.is_visible() && self.paper.contains(centre) { Ink::Visible } else { Ink::Hidden }
    }
}

impl<'a> Device<'a> for Drawing {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        if self.marks.iter().any(|mark| mark.is_margin) {
            return;
        }
        for glyph in run.glyphs() {
            let said = self.marks.last_mut().and_then(|mark| mark.text.as_mut()).map(std::mem::take);
            let own = glyph.as_unicode().map(|letters| match letters {
                BfString::Char(c) => plain(&c.to_string()),
                BfString::String(letters) => plain(&letters),
            });
            let text = said.or(own.filter(|text| !text.is_empty()));
            self.unknown_glyphs += usize::from(text.is_none());
            let width = f64::from(
                match &**glyph {
                    FontGlyph::Outline(outline) => outline.advance_width(),
                    FontGlyph::Type3(drawn) => drawn.advance_width(),
                }
                .unwrap_or(0.0),
            );
            let place = props.transform * glyph.transform();
            let [along_x, along_y, up_x, up_y, x, y] = place.as_coeffs();
            let scale = along_x.hypot(along_y);
            let left = (x * along_x + y * along_y) / scale;
            let size = EM * up_x.hypot(up_y);
            self.glyphs.push(Glyph {
                text: text.unwrap_or_default(),
                left,
                right: left + width * scale,
                baseline: (y * along_x - x * along_y) / scale,
                size,
                direction: along_y.atan2(along_x).to_degrees().round() as i16,
                ink: self.ink(&props.paint, mode, place * Point::new(width / 2.0, EM / 3.0), size),
            });
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        if let (DrawMode::Fill(_) | DrawMode::FillAndStroke(..), Some(fill)) = (mode, colour(&props.paint)) {
            let is_plain = path.elements().len() <= RECTANGLE_STEPS || fill == Colour::WHITE;
            let bounds = props.transform.transform_rect_bbox(path.bounding_box());
            self.grounds.push((bounds, if is_plain { fill } else { Colour::Unknown }));
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        self.grounds.push((props.transform.transform_rect_bbox(pixels), Colour::Unknown));
        self.has_picture = true;
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let kind = properties.and_then(|own| own.get::<Name>(b"Type".as_slice()));
        let text = properties.and_then(|own| own.get::<object::String>(b"ActualText".as_slice()));
        let text = text.map(|text| plain(&encoding_rs::WINDOWS_1252.decode(text.as_bytes()).0));
        self.marks.push(Mark { is_margin: kind.is_some_and(|kind| kind.as_str() == "Pagination"), text });
    }

    fn end_marked_content(&mut self) {
        self.marks.pop();
    }

    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode, _: bool, _: bool) {}
    fn pop_transparency_group(&mut self) {}
}

/// `None` if it is transparent.
fn colour(paint: &Paint) -> Option<Colour> {
    let Paint::Color(colour) = paint else { return Some(Colour::Unknown) };
    let [red, green, blue, opacity] = colour.to_rgba().to_rgba8();
    (opacity > 0).then_some(Colour::Rgb([red, green, blue]))
}

/// With a ligature as its letters, and without the codes that stand for no character.
fn plain(letters: &str) -> String {
    if letters.contains(|c| matches!(c, 'ﬀ'..='ﬆ')) {
        return letters.nfkc().collect();
    }
    let shown = letters.chars().map(|c| match c {
        '\u{f020}'..='\u{f0ff}' => symbol(c),
        _ if c.is_whitespace() => ' ',
        _ => c,
    });
    shown.filter(|c| !c.is_control() && !matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{fffd}')).collect()
}
