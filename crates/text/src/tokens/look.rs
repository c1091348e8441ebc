//! Whether a reader would see a stretch of text, in whatever format it came.

/// In points. Smaller type is a speck on the page.
const SMALLEST_TYPE: f32 = 4.0;
/// Of 255. Ink must differ from its ground by this much in red, green or blue.
const LEAST_CONTRAST: u8 = 24;

/// What a style or an element says of its text. What it leaves open is inherited.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Look {
    pub is_hidden: Option<bool>,
    pub ink: Option<Colour>,
    pub ground: Option<Colour>,
    pub points: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Colour {
    Rgb([u8; 3]),
    /// A picture, a pattern, or ink that a program chooses to suit the ground.
    Unknown,
}

impl Colour {
    pub const WHITE: Self = Self::Rgb([255; 3]);

    /// As CSS writes it, where six hexadecimal digits need no `#`. `None` if it is transparent, or no colour.
    pub fn named(name: &str) -> Option<Self> {
        let [red, green, blue, opacity] = csscolorparser::parse(name).ok()?.to_rgba8();
        (opacity > 0).then_some(if opacity == u8::MAX { Self::Rgb([red, green, blue]) } else { Self::Unknown })
    }
}

impl Look {
    pub fn over(self, inherited: Self) -> Self {
        Self {
            is_hidden: self.is_hidden.or(inherited.is_hidden),
            ink: self.ink.or(inherited.ink),
            ground: self.ground.or(inherited.ground),
            points: self.points.or(inherited.points),
        }
    }

    pub fn is_visible(self) -> bool {
        let blends_in = match (self.ink, self.ground.unwrap_or(Colour::WHITE)) {
            (Some(Colour::Rgb(ink)), Colour::Rgb(ground)) => {
                (0..3).all(|at| ink[at].abs_diff(ground[at]) < LEAST_CONTRAST)
            }
            _ => false,
        };
        self.is_hidden != Some(true) && self.points.is_none_or(|points| points >= SMALLEST_TYPE) && !blends_in
    }
}

/// Counts the words of text that is left out for being invisible.
#[derive(Default)]
pub struct HiddenWords {
    pub count: u32,
    is_in_word: bool,
}

impl HiddenWords {
    pub fn add(&mut self, text: &str) {
        for c in text.chars() {
            self.count += u32::from(c.is_alphanumeric() && !self.is_in_word);
            self.is_in_word = c.is_alphanumeric() || (self.is_in_word && !c.is_whitespace());
        }
    }

    /// Visible text, or the end of a line, came next.
    pub fn pause(&mut self) {
        self.is_in_word = false;
    }
}

/// A raised digit or sign as its own character, so that 10² is not read as 102.
pub fn raised(c: char) -> char {
    "0123456789+-−".chars().zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻".chars()).find(|pair| pair.0 == c).map_or(c, |pair| pair.1)
}
