//! The number formats with which a spreadsheet shows an id, such as `00000`, `000-000` and `"S"0000`.

const LONGEST_FORMAT: usize = 64;
/// With fewer zeros, a format's words are more likely a unit, as in `0" points"`.
const FEWEST_ZEROS_AMONG_TEXT: usize = 3;

enum Place {
    Digit,
    Text(char),
}

/// The number as the sheet shows it. `None` for any other format, and where it shows just the number.
pub fn shown(number: u64, format: &str) -> Option<String> {
    let places = places(format.split(';').next().filter(|own| own.len() <= LONGEST_FORMAT)?)?;
    let zeros = places.iter().filter(|place| matches!(place, Place::Digit)).count();
    if zeros < places.len() && zeros < FEWEST_ZEROS_AMONG_TEXT {
        return None;
    }
    let padded = format!("{number:0zeros$}");
    let mut digits = padded.chars();
    // The first place takes all the digits that the others have no room for.
    let mut extra = padded.len() - zeros;
    let mut text = String::new();
    for place in places {
        match place {
            Place::Digit => text.extend(digits.by_ref().take(1 + std::mem::take(&mut extra))),
            Place::Text(c) => text.push(c),
        }
    }
    Some(text).filter(|text| zeros > 0 && *text != number.to_string())
}

fn places(format: &str) -> Option<Vec<Place>> {
    let mut codes = format.chars();
    let mut places = Vec::new();
    while let Some(code) = codes.next() {
        match code {
            '0' => places.push(Place::Digit),
            '-' | ' ' => places.push(Place::Text(code)),
            '\\' => places.push(Place::Text(codes.next()?)),
            '"' => places.extend(codes.by_ref().take_while(|c| *c != '"').map(Place::Text)),
            // Room for the next character, which is not shown.
            '_' => _ = codes.next(),
            _ => return None,
        }
    }
    Some(places)
}
