//! As much of CSS as tells whether text shows, and where a paragraph stands.

use foldhash::HashMap;

use super::pieces::Tag;
use crate::tokens::{Colour, Look};

/// In points.
const USUAL_TYPE: f32 = 12.0;
const FAR_OFF_THE_PAGE: f32 = -700.0;

#[derive(Clone, Copy, Default)]
pub struct Style {
    pub look: Look,
    /// In points.
    pub indent: Option<f32>,
    pub hangs: bool,
    pub is_raised: bool,
    pub keeps_line_ends: bool,
    /// Word saves a comment and a page's head and foot with the text.
    pub is_word_margin: bool,
}

/// A page's rules for a tag, a class or an id. Editors write no others.
#[derive(Default)]
pub struct Sheet(HashMap<String, Style>);

impl Sheet {
    pub fn add(&mut self, css: &str) {
        for (selectors, declarations) in css.split('}').filter_map(|rule| rule.split_once('{')) {
            let selectors = selectors.rsplit([';', '/']).next().unwrap_or_default().trim().trim_start_matches("<!--");
            let style = Style::declared(declarations);
            for selector in selectors.split(',').map(|selector| selector.trim().to_ascii_lowercase()) {
                let known = self.0.entry(selector).or_default();
                *known = style.over(*known);
            }
        }
    }

    pub fn style_of(&self, tag: &Tag) -> Style {
        let colour = |attribute| tag.get(attribute).and_then(Colour::named);
        let look = Look {
            is_hidden: tag.get("hidden").map(|_| true),
            ink: colour("color").or(colour("text")),
            ground: tag.get("background").map(|_| Colour::Unknown).or(colour("bgcolor")),
            points: None,
        };
        let classes = tag.get("class").unwrap_or_default().split_whitespace();
        let selectors = std::iter::once(tag.name.clone())
            .chain(classes.flat_map(|class| [format!(".{class}"), format!("{}.{class}", tag.name)]))
            .chain(tag.get("id").map(|id| format!("#{id}")));
        let rules = selectors.filter_map(|selector| self.0.get(&selector.to_ascii_lowercase()).copied());
        let own = tag.get("style").map(Style::declared);
        rules.chain(own).fold(Style { look, ..Style::default() }, |earlier, later| later.over(earlier))
    }
}

impl Style {
    fn declared(declarations: &str) -> Self {
        let mut style = Self::default();
        let declarations = declarations.to_ascii_lowercase();
        for (property, value) in declarations.split(';').filter_map(|declaration| declaration.split_once(':')) {
            style.set(property.trim(), value.trim().trim_end_matches("!important").trim_end());
        }
        style
    }

    fn set(&mut self, property: &str, value: &str) {
        let length = points(value);
        match (property, value) {
            ("display", "none") | ("visibility", "hidden" | "collapse") | ("color", "transparent") => {
                self.look.is_hidden = Some(true);
            }
            ("opacity", _) if value.parse().is_ok_and(|opacity: f32| opacity < 0.1) => self.look.is_hidden = Some(true),
            ("left" | "top" | "text-indent" | "margin-left", _) if length.is_some_and(|at| at < FAR_OFF_THE_PAGE) => {
                self.look.is_hidden = Some(true);
            }
            ("color", "inherit") | ("background" | "background-color" | "background-image", "none" | "transparent") => {
            }
            ("color", _) => self.look.ink = Colour::named(value).or(Some(Colour::Unknown)),
            ("background-color", _) => self.look.ground = Colour::named(value),
            ("background" | "background-image", _) => self.look.ground = Colour::named(value).or(Some(Colour::Unknown)),
            ("font-size", _) => self.look.points = length.or(Some(USUAL_TYPE)),
            ("margin-left" | "padding-left", _) => self.indent = length.filter(|indent| *indent > 0.0).or(self.indent),
            ("margin", _) => self.indent = value.split_whitespace().nth(3).and_then(points).or(self.indent),
            ("text-indent", _) => self.hangs = value.starts_with('-'),
            ("vertical-align", "super") => self.is_raised = true,
            ("white-space", _) => self.keeps_line_ends = value.starts_with("pre"),
            ("mso-element", "comment-list" | "header" | "footer") => self.is_word_margin = true,
            _ => {}
        }
    }

    fn over(self, earlier: Self) -> Self {
        Self {
            look: self.look.over(earlier.look),
            indent: self.indent.or(earlier.indent),
            hangs: self.hangs || earlier.hangs,
            is_raised: self.is_raised || earlier.is_raised,
            keeps_line_ends: self.keeps_line_ends || earlier.keeps_line_ends,
            is_word_margin: self.is_word_margin || earlier.is_word_margin,
        }
    }
}

/// A length as CSS and OpenDocument write it.
pub fn points(length: &str) -> Option<f32> {
    let number = length.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%');
    let unit = match &length[number.len()..] {
        "pt" => 1.0,
        "px" | "" => 0.75,
        "em" | "rem" | "pc" => USUAL_TYPE,
        "%" => USUAL_TYPE / 100.0,
        "in" => 72.0,
        "cm" => 72.0 / 2.54,
        "mm" => 7.2 / 2.54,
        _ => return None,
    };
    Some(number.parse::<f32>().ok()? * unit)
}
