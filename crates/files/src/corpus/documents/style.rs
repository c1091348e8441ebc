//! What a word processor's styles say of a text, as far as it changes what is read.

use std::io;

use foldhash::HashMap;
use text::Look;

use crate::corpus::fault::PastLimit;

/// How many styles one may be based on, in a row. A loop ends there too.
const LONGEST_ANCESTRY: usize = 32;
const MOST_STYLES: usize = 100_000;

/// What it leaves open is inherited.
#[derive(Clone, Copy, Default)]
pub struct Style {
    pub look: Look,
    pub is_quotation: bool,
    /// Of the whole paragraph, in points.
    pub indent: Option<f32>,
    /// The first line stands further out, as in a list.
    pub hangs: Option<bool>,
    pub is_raised: Option<bool>,
    /// In the font Symbol, where Latin letters stand for others.
    pub is_symbol: Option<bool>,
}

impl Style {
    pub fn over(self, inherited: Self) -> Self {
        Self {
            look: self.look.over(inherited.look),
            is_quotation: self.is_quotation || inherited.is_quotation,
            indent: self.indent.or(inherited.indent),
            hangs: self.hangs.or(inherited.hangs),
            is_raised: self.is_raised.or(inherited.is_raised),
            is_symbol: self.is_symbol.or(inherited.is_symbol),
        }
    }
}

/// By name.
#[derive(Default)]
pub struct Styles(HashMap<String, Named>);

#[derive(Default)]
pub struct Named {
    pub parent: Option<String>,
    pub style: Style,
}

impl Styles {
    pub fn entry(&mut self, name: &str) -> io::Result<&mut Named> {
        if self.0.len() >= MOST_STYLES {
            return Err(PastLimit::fixed("has more", MOST_STYLES, "styles").into());
        }
        Ok(self.0.entry(name.to_owned()).or_default())
    }

    /// With all that it is based on.
    pub fn resolve(&self, name: Option<&str>) -> Style {
        let own = name.and_then(|name| self.0.get(name));
        let ancestry = std::iter::successors(own, |named| self.0.get(named.parent.as_ref()?));
        ancestry.take(LONGEST_ANCESTRY).fold(Style::default(), |style, ancestor| style.over(ancestor.style))
    }
}

/// Word's and LibreOffice's own styles for one. Files hold these names in English.
pub fn is_for_quotations(style_name: &str) -> bool {
    ["quote", "intense quote", "quotations", "block quotation"].iter().any(|name| name.eq_ignore_ascii_case(style_name))
}

/// What the font Symbol shows for a character. Word adds 0xF000 to its codes.
pub fn symbol(c: char) -> char {
    const FROM_SPACE: &str =
        " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼";
    const FROM_A0: &str = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑";
    let shown = match c as usize {
        code @ (0x20..=0x7e | 0xf020..=0xf07e) => FROM_SPACE.chars().nth(code % 0x100 - 0x20),
        code @ (0xa0..=0xff | 0xf0a0..=0xf0ff) => FROM_A0.chars().nth(code % 0x100 - 0xa0),
        _ => None,
    };
    shown.unwrap_or(c)
}
