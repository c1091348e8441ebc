//! Numbers as amounts, with their sign and unit, in digits or in letters.

use std::ops::Range;

use learn::Term;
use text::{Span, Upos, Word};

#[rustfmt::skip]
const SMALL: [&str; 20] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine",
    "ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
];
const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const ORDINALS: [&str; 9] = ["second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];
/// A round number may stand for one that is this far from it.
const ROUNDING: f64 = 0.12;

#[derive(Clone, Debug)]
pub struct Amount {
    /// Among its text's words, from its sign to its unit.
    pub words: Range<usize>,
    /// Of the number alone, and with its unit.
    pub span: Span,
    pub whole: Span,
    /// Whether it may be a piece of a longer number: "61. 7", "fourty three".
    pub is_garbled: bool,
    unit: Unit,
    value: f64,
    bound: Bound,
    is_year: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Unit {
    /// With its size in the first unit of its quantity.
    Measure(Quantity, f64),
    /// The word after the number, as in "16 crossings".
    Count(Term),
    Rank,
    Bare,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Quantity {
    Share,
    Dollars,
    Euros,
    Pounds,
    Length,
    Mass,
    Time,
    Degrees,
    Celsius,
    Fahrenheit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Bound {
    Exactly,
    About,
    AtLeast,
    AtMost,
}

impl Amount {
    /// Whether a writer who had read `exact` might fairly give this: the same, converted, rounded or bounded.
    pub fn agrees_with(&self, exact: &Self) -> bool {
        let Some(theirs) = exact.in_unit(self.unit) else { return false };
        let is_rough = self.value % 5.0 == 0.0 || theirs.fract() != 0.0 || self.bound != Bound::Exactly;
        let is_near = if exact.is_year {
            let period = if self.value % 100.0 == 0.0 { 100.0 } else { 10.0 };
            self.value == theirs % 100.0 || self.value == theirs - theirs % period
        } else {
            let is_rough = is_rough || exact.bound != Bound::Exactly;
            let is_nearest_ten = self.bound == Bound::About && self.value == (theirs / 10.0).round() * 10.0;
            let is_rounded = is_rough && (self.value - theirs).abs() <= ROUNDING * theirs.abs();
            is_rounded || self.value == theirs.round() || is_nearest_ten || self.value == 1900.0 + theirs
        };
        let is_within = match self.bound {
            Bound::AtLeast => theirs > self.value && exact.bound != Bound::AtMost,
            Bound::AtMost => theirs < self.value && exact.bound != Bound::AtLeast,
            _ => false,
        };
        self.value == theirs || is_near || is_within
    }

    /// Whether the two could be given in answer to one question.
    pub fn is_comparable_with(&self, other: &Self) -> bool {
        match (self.unit, other.unit) {
            (Unit::Measure(..), Unit::Measure(..)) => self.value == other.value || other.in_unit(self.unit).is_some(),
            (Unit::Bare | Unit::Count(_), Unit::Bare | Unit::Count(_)) => {
                // A year is no answer to the number of a footnote or a day.
                let is_apart = self.is_year != other.is_year && self.value.min(other.value) < 100.0;
                (self.unit == other.unit && !is_apart) || (self.is_year && other.is_year)
            }
            (ours, theirs) => ours == theirs,
        }
    }

    /// Whether both are years, or count the same thing. Two shares or two spans of time are often of different things.
    pub fn names_same_thing_as(&self, other: &Self) -> bool {
        let is_vague =
            matches!(self.unit, Unit::Bare | Unit::Rank | Unit::Measure(Quantity::Share | Quantity::Time, _));
        (self.unit == other.unit && !is_vague) || (self.is_year && other.is_year)
    }

    /// As 30% is of 70%.
    pub fn is_rest_of(&self, other: &Self) -> bool {
        matches!(self.unit, Unit::Measure(Quantity::Share, _))
            && self.unit == other.unit
            && self.value + other.value == 100.0
    }

    /// Whether it is two neighbours among these, added up.
    pub fn is_sum_of<'a>(&self, others: impl Iterator<Item = &'a Self>) -> bool {
        let terms: Vec<_> = others.filter(|other| other.unit == self.unit).map(|other| other.value).collect();
        terms.array_windows().any(|[first, second]| first + second == self.value)
    }

    pub fn differs_only_in_unit(&self, other: &Self) -> bool {
        self.value == other.value
    }

    /// `None` if it measures something else. A number without a unit may be meant in any.
    fn in_unit(&self, unit: Unit) -> Option<f64> {
        use Quantity::{Celsius, Degrees, Fahrenheit};
        let (Unit::Measure(own, own_size), Unit::Measure(wanted, size)) = (self.unit, unit) else {
            return Some(self.value);
        };
        match (own, wanted) {
            _ if own == wanted => Some(self.value * own_size / size),
            (Degrees, Celsius | Fahrenheit) | (Celsius | Fahrenheit, Degrees) => Some(self.value),
            (Celsius, Fahrenheit) => Some(self.value * 1.8 + 32.0),
            (Fahrenheit, Celsius) => Some((self.value - 32.0) / 1.8),
            _ => None,
        }
    }
}

/// Those of one sentence, in their order.
pub fn amounts(words: &[Word], sentence: Range<usize>) -> impl Iterator<Item = Amount> {
    let mut cursor = Cursor { words: &words[..sentence.end], at: sentence.start };
    std::iter::from_fn(move || {
        while cursor.at < sentence.end {
            let start = cursor.at;
            let may_start = matches!(words[start].tag.upos, Upos::Numeral | Upos::Adjective | Upos::Noun)
                || !cursor.form(0).starts_with(char::is_alphabetic)
                || matches!(cursor.form(0), "minus" | "a" | "half");
            match may_start.then(|| cursor.amount()).flatten() {
                None => cursor.at = start + 1,
                found => return found,
            }
        }
        None
    })
}

struct Cursor<'a> {
    words: &'a [Word],
    at: usize,
}

impl<'a> Cursor<'a> {
    fn amount(&mut self) -> Option<Amount> {
        let start = self.at;
        let is_negative =
            self.is_at_minus_sign() && self.take(&["-"]) || self.take(&["minus"]) || self.take(&["negative"]);
        let currency = Some(self.form(0)).filter(|sign| matches!(*sign, "$" | "€" | "£")).and_then(measure);
        self.at += usize::from(currency.is_some());
        let (value, own_unit) = self.number()?;
        let number_end = self.at;
        let span = self.words[start].span.through(self.words[self.at - 1].span);
        let unit = currency.or(own_unit).unwrap_or_else(|| self.unit());
        // "One" is more often a pronoun.
        if self.words[start].form.as_str() == "one" && value == 1.0 && !matches!(unit, Unit::Measure(..)) {
            return None;
        }
        // Before a count or an age, a dash is only a dash.
        let may_be_negative = matches!(unit, Unit::Measure(quantity, _) if quantity != Quantity::Time);
        let value = if (is_negative && may_be_negative) || self.take(&["below", "zero"]) { -value } else { value };
        let whole = span.through(self.words[self.at - 1].span);
        let is_garbled = self.is_beside_number(start, number_end);
        let is_spelled = self.words[number_end - 1].form.as_str().starts_with(char::is_alphabetic);
        let is_year = !is_spelled && (1000.0..2100.0).contains(&value) && !matches!(unit, Unit::Measure(..));
        let bound = self.bound(start);
        value.is_finite().then_some(Amount {
            words: start..self.at,
            span,
            whole,
            is_garbled,
            is_year,
            unit,
            value,
            bound,
        })
    }

    /// Whether more digits follow or precede these words, or a misspelled word does that may be one of their number.
    fn is_beside_number(&self, start: usize, end: usize) -> bool {
        let is_spelled = self.words[start].form.as_str().starts_with(char::is_alphabetic);
        let is_piece = |near: &mut dyn Iterator<Item = &Word>| {
            near.take(2).find(|word| !matches!(word.form.as_str(), "." | "," | "-")).is_some_and(|word| {
                let is_group =
                    word.form.as_str().len() <= 3 && word.form.as_str().starts_with(|c: char| c.is_ascii_digit());
                if is_spelled {
                    word.misspelled || word.form.entry.is_none() || word.tag.upos == Upos::Numeral
                } else {
                    is_group
                }
            })
        };
        // "April 5, 1998" is a date.
        let is_long = self.words[start].form.as_str().len() > 3;
        ((is_spelled || !is_long) && is_piece(&mut self.words[..start].iter().rev()))
            || is_piece(&mut self.words[end..].iter())
    }

    /// A dash that touches what follows it and nothing before it.
    fn is_at_minus_sign(&self) -> bool {
        let touches = |at: usize| self.words.get(at).is_some_and(|word| self.words[at - 1].span.end == word.span.start);
        self.form(0) == "-" && touches(self.at + 1) && (matches!(self.form(-1), "" | "(") || !touches(self.at))
    }

    /// With the unit that its own word gives it, as in "5km", "third" or "half".
    fn number(&mut self) -> Option<(f64, Option<Unit>)> {
        let form = self.form(0);
        if let Some(place) = place_in(ORDINALS, form).filter(|_| self.words[self.at].tag.upos == Upos::Adjective) {
            self.at += 1;
            return Some((place + 2.0, Some(Unit::Rank)));
        }
        let mut value = if form.starts_with(|c: char| c.is_ascii_digit()) {
            let (digits, suffix) = form.split_at(form.trim_end_matches(char::is_alphabetic).len());
            let value = digits.replace(',', "").parse().ok()?;
            self.at += 1;
            match suffix {
                "" | "s" => value,
                "st" | "nd" | "rd" | "th" => return Some((value, Some(Unit::Rank))),
                _ => return Some((value, Some(measure(suffix)?))),
            }
        } else if self.take(&["half", "a"]) || self.take(&["half", "of", "a"]) || self.take(&["half", "an"]) {
            0.5
        } else if self.take(&["half"]) {
            return Some((50.0, measure("%")));
        } else if form == "a"
            && (multiplier(self.form(1)).is_some() || self.form(2) == "of" && parts(self.form(1)).is_some())
        {
            self.at += 1;
            1.0
        } else {
            self.below_hundred()?
        };
        if let Some(parts) = parts(self.form(isize::from(self.form(0) == "-"))).filter(|parts| value < *parts) {
            self.at += 1 + usize::from(self.form(0) == "-");
            return Some((100.0 * value / parts, measure("%")));
        }
        if self.take(&["and", "a", "half"]) {
            value += 0.5;
        }
        let mut finished = 0.0;
        while let Some(factor) = multiplier(self.form(0)) {
            self.at += 1;
            value *= factor;
            if factor > 100.0 {
                finished += std::mem::take(&mut value);
            }
            let end = self.at;
            self.take(&["and"]);
            match self.below_hundred() {
                Some(rest) => value += rest,
                None => self.at = end,
            }
        }
        Some((finished + value, None))
    }

    fn below_hundred(&mut self) -> Option<f64> {
        if let Some(small) = place_in(SMALL, self.form(0)) {
            self.at += 1;
            return Some(small);
        }
        let tens = 10.0 * (place_in(TENS, self.form(0))? + 2.0);
        let gap = 1 + usize::from(self.form(1) == "-");
        let units = place_in(SMALL, self.form(gap as isize)).filter(|units| *units < 10.0);
        self.at += if units.is_some() { gap + 1 } else { 1 };
        Some(tens + units.unwrap_or(0.0))
    }

    fn unit(&mut self) -> Unit {
        let end = self.at;
        self.take(&["-"]);
        let is_per_cent = self.form(1) == "cent" && self.take(&["per"]);
        let Some(word) = self.words.get(self.at) else { return Unit::Bare };
        let Some(unit) = measure(if is_per_cent { "%" } else { word.form.as_str() }) else {
            self.at = end;
            let counted = self.words[end..].iter().find(|word| word.tag.upos != Upos::Adjective);
            return counted.filter(|word| word.tag.is_noun()).map_or(Unit::Bare, |word| Unit::Count(word.lemma.term));
        };
        self.at += 1;
        let scale = match self.form(0) {
            _ if unit != Unit::Measure(Quantity::Degrees, 1.0) => return unit,
            "c" | "c." | "celsius" | "centigrade" => Quantity::Celsius,
            "f" | "f." | "fahrenheit" => Quantity::Fahrenheit,
            _ => return unit,
        };
        self.at += 1;
        Unit::Measure(scale, 1.0)
    }

    fn bound(&self, start: usize) -> Bound {
        let before = Cursor { words: self.words, at: start };
        match [before.form(-2), before.form(-1)] {
            ["less" | "fewer", "than"] | ["up", "to"] | [_, "under" | "below" | "within" | "before" | "until"] => {
                Bound::AtMost
            }
            [_, "than" | "over" | "above" | "least" | "after"] => Bound::AtLeast,
            [_, "about" | "around" | "nearly" | "almost" | "roughly" | "approximately" | "some"] => Bound::About,
            _ => Bound::Exactly,
        }
    }

    fn take(&mut self, forms: &[&str]) -> bool {
        let is_there = forms.iter().zip(0..).all(|(form, offset)| self.form(offset) == *form);
        self.at += if is_there { forms.len() } else { 0 };
        is_there
    }

    fn form(&self, offset: isize) -> &'a str {
        self.at.checked_add_signed(offset).and_then(|at| self.words.get(at)).map_or("", |word| word.form.as_str())
    }
}

#[inline]
fn place_in<const N: usize>(list: [&str; N], word: &str) -> Option<f64> {
    list.iter().position(|listed| *listed == word).map(|place| place as f64)
}

/// What a fraction's whole is cut into.
fn parts(word: &str) -> Option<f64> {
    match word.trim_end_matches('s') {
        "second" => None,
        "half" => Some(2.0),
        "quarter" => Some(4.0),
        word => place_in(ORDINALS, word).map(|place| place + 2.0),
    }
}

fn multiplier(word: &str) -> Option<f64> {
    match word {
        "dozen" => Some(12.0),
        "hundred" => Some(1e2),
        "thousand" => Some(1e3),
        "million" => Some(1e6),
        "billion" => Some(1e9),
        _ => None,
    }
}

fn measure(word: &str) -> Option<Unit> {
    use Quantity::*;
    const DAY: f64 = 86_400.0;
    const YEAR: f64 = 365.25 * DAY;
    let (quantity, size) = match word.strip_suffix('s').unwrap_or(word) {
        "%" | "percent" => (Share, 1.0),
        "$" | "dollar" => (Dollars, 1.0),
        "€" | "euro" => (Euros, 1.0),
        "£" => (Pounds, 1.0),
        "metre" | "meter" => (Length, 1.0),
        "millimetre" | "millimeter" | "mm" => (Length, 1e-3),
        "centimetre" | "centimeter" | "cm" => (Length, 1e-2),
        "kilometre" | "kilometer" | "km" => (Length, 1e3),
        "inch" | "inche" => (Length, 0.0254),
        "foot" | "feet" | "ft" => (Length, 0.3048),
        "yard" => (Length, 0.9144),
        "mile" => (Length, 1609.344),
        "gram" => (Mass, 1.0),
        "kilogram" | "kilo" | "kg" => (Mass, 1e3),
        "lb" => (Mass, 453.6),
        "ton" | "tonne" => (Mass, 1e6),
        "second" => (Time, 1.0),
        "minute" => (Time, 60.0),
        "hour" => (Time, 3600.0),
        "day" => (Time, DAY),
        "week" => (Time, 7.0 * DAY),
        "month" => (Time, YEAR / 12.0),
        "year" => (Time, YEAR),
        "decade" => (Time, 10.0 * YEAR),
        "century" | "centurie" => (Time, 100.0 * YEAR),
        "°" | "degree" => (Degrees, 1.0),
        _ => return None,
    };
    Some(Unit::Measure(quantity, size))
}

#[cfg(test)]
mod tests {
    use text::{Document, Format};

    use super::*;
    use crate::sources::Models;

    fn only_amount(phrase: &str) -> Amount {
        let syntax = Models::bundled().parser.parse(&Document::new(&format!("It was {phrase} then."), Format::Text));
        let found: Vec<_> = amounts(&syntax.words, 0..syntax.words.len()).collect();
        assert_eq!(found.len(), 1, "{phrase}: {found:?}");
        found[0].clone()
    }

    #[test]
    fn amounts_agree_in_other_words_and_units_but_not_with_another_sign_or_quantity() {
        for (given, exact, agrees) in [
            ("5 degrees", "-5 degrees", false),
            ("five degrees below zero", "−5 °C", true),
            ("minus 40 degrees Fahrenheit", "-40 degrees Celsius", true),
            ("800 degrees Celsius", "800 degrees Fahrenheit", false),
            ("$20", "20%", false),
            ("twenty per cent", "20%", true),
            ("a fifth of it", "20 percent", true),
            ("two and a half metres", "2.5 metres", true),
            ("250 centimetres", "2.5 metres", true),
            ("2.5cm", "2.5 metres", false),
            ("half a million miles", "500,000 miles", true),
            ("$2 million", "two million dollars", true),
            ("two thousand one hundred and forty-six cows", "2,146 cows", true),
            ("120 euros", "118 euros", true),
            ("119 euros", "118 euros", false),
            ("over 500 degrees", "800 degrees", true),
            ("under 500 degrees", "800 degrees", false),
            ("the 1970s", "1976", true),
            ("1998", "'98", true),
            ("1998", "2001", false),
            ("the 2nd planet", "the second planet", true),
        ] {
            assert_eq!(only_amount(given).agrees_with(&only_amount(exact)), agrees, "{given} for {exact}");
        }
    }
}
