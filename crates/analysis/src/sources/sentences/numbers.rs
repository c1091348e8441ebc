//! The amount that a word stands for, in digits or in letters.

use learn::Term;
use text::{Syntax, Upos, Word};

const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
    sixteen seventeen eighteen nineteen twenty";
const TENS: &str = "thirty forty fifty sixty seventy eighty ninety";
const ORDINALS: &str = "second third fourth fifth sixth seventh eighth ninth tenth";

/// With its multiplier, so that "3 million" is 3,000,000 and its "million" no number.
pub fn value_at(syntax: &Syntax, at: usize) -> Option<f32> {
    let word = &syntax.words[at];
    let form = word.form.as_str();
    let value = if form.starts_with(|c: char| c.is_ascii_digit()) {
        form.trim_end_matches(char::is_alphabetic).replace(',', "").parse().ok()
    } else if word.tag.upos == Upos::Numeral && form != "one" {
        spelled_value(syntax, at)
    } else if word.tag.upos == Upos::Adjective && form.ends_with(['d', 'h']) {
        place_in(ORDINALS, form).map(|place| place + 2.0)
    } else {
        None
    };
    let multipliers = syntax.words[at + 1..].iter().map_while(|next| multiplier(next.form.as_str()));
    let value = value? * multipliers.product::<f32>() + hundreds_before(&syntax.words[..at]);
    value.is_finite().then_some(value)
}

/// The 100 of "one hundred and forty".
fn hundreds_before(words: &[Word]) -> f32 {
    let mut before = words.iter().rev().map(|word| word.form.as_str()).skip_while(|word| *word == "and");
    if before.next() != Some("hundred") {
        return 0.0;
    }
    100.0 * before.next().and_then(|word| place_in(SMALL, word)).unwrap_or(1.0)
}

/// "Twenty-nine" is 29, and its "nine" no number.
fn spelled_value(syntax: &Syntax, at: usize) -> Option<f32> {
    let form = |at: usize| syntax.words.get(at).map_or("", |word| word.form.as_str());
    let alone = |word| place_in(SMALL, word).or_else(|| place_in(TENS, word).map(|place| 10.0 * (place + 3.0)));
    if at > 0 && (form(at - 1) == "-" || form(at - 1).ends_with("ty") && alone(form(at - 1)).is_some()) {
        return None;
    }
    let value = alone(form(at))?;
    let next = form(if form(at + 1) == "-" { at + 2 } else { at + 1 });
    Some(value + alone(next).filter(|units| value >= 20.0 && *units < 10.0).unwrap_or_default())
}

fn place_in(list: &str, word: &str) -> Option<f32> {
    list.split(' ').position(|listed| listed == word).map(|place| place as f32)
}

fn multiplier(word: &str) -> Option<f32> {
    match word {
        "dozen" => Some(12.0),
        "hundred" => Some(1e2),
        "thousand" => Some(1e3),
        "million" => Some(1e6),
        "billion" => Some(1e9),
        _ => None,
    }
}

pub fn loosens_a_number(word: Term) -> bool {
    const LOOSENING: [&str; 10] =
        ["than", "under", "over", "about", "around", "nearly", "almost", "before", "after", "least"];
    LOOSENING.into_iter().any(|loosening| Term::of(loosening) == word)
}

/// Whether `given` is `exact`, or a fair rounding of it.
pub fn agrees(given: f32, exact: f32) -> bool {
    const ROUNDING: f32 = 0.12;
    let is_year = (1000.0..2100.0).contains(&exact) && exact.fract() == 0.0;
    let is_round = given % 5.0 == 0.0 || exact.fract() != 0.0;
    let century = if given % 100.0 == 0.0 { given..given + 100.0 } else { given..given + 10.0 };
    let abbreviates =
        |short: f32, year: f32| (1900.0..2100.0).contains(&year) && short >= 10.0 && short == year % 100.0;
    given == exact
        || abbreviates(given, exact)
        || abbreviates(exact, given)
        || (is_year && given % 10.0 == 0.0 && century.contains(&exact))
        || (!is_year && is_round && (given - exact).abs() <= ROUNDING * exact)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rounded_number_agrees_and_another_does_not() {
        for (given, exact, expected) in [
            (120.0, 118.0, true),
            (218.0, 118.0, false),
            (119.0, 118.0, false),
            (2.0, 1.9, true),
            (1970.0, 1976.0, true),
            (1998.0, 2001.0, false),
            (1998.0, 98.0, true),
            (3.0, 2.0, false),
        ] {
            assert_eq!(agrees(given, exact), expected, "{given} for {exact}");
        }
    }
}
