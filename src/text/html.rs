//! The visible characters of HTML, each with its place in the markup. DOM parsers discard those places.

use super::Span;

const INLINE: [&str; 21] = [
    "a", "abbr", "b", "big", "cite", "code", "del", "em", "font", "i", "ins", "mark", "s", "small", "span", "strike",
    "strong", "sub", "sup", "u", "wbr",
];
const HIDDEN: [&str; 5] = ["script", "style", "title", "template", "xml"];
/// Bounds the search when a quote in a tag never closes.
const LONGEST_ATTRIBUTES: usize = 1000;
const LONGEST_ENTITY: usize = 34;

pub fn characters(html: &str, mut emit: impl FnMut(char, Span)) {
    let (mut rest, mut start) = (html, 0);
    while let Some(c) = rest.chars().next() {
        let mut buffer = [0; 4];
        let found = match c {
            '<' => markup(rest).map(|(length, shown)| (length, shown.into())),
            '&' => entity(rest).or_else(|| rest.starts_with("&nbsp").then_some((5, " ".into()))),
            _ => None,
        };
        let (length, shown) = found.unwrap_or_else(|| (c.len_utf8(), (&*c.encode_utf8(&mut buffer)).into()));
        let end = start + rest[..length].chars().count() as u32;
        shown.chars().for_each(|c| emit(c, Span { start, end }));
        (rest, start) = (&rest[length..], end);
    }
}

fn entity(text: &str) -> Option<(usize, std::borrow::Cow<'_, str>)> {
    let length =
        2 + text.bytes().skip(1).take(LONGEST_ENTITY).position(|byte| !byte.is_ascii_alphanumeric() && byte != b'#')?;
    let written = text.get(..length)?;
    let decoded = html_escape::decode_html_entities(written);
    (decoded != written).then_some((length, decoded))
}

/// The length of the tag, comment or hidden element at the start, and what it shows.
/// A `<` that opens no complete tag is text, so that no word is lost.
fn markup(text: &str) -> Option<(usize, &'static str)> {
    if text.starts_with("<!--") {
        return Some((text.find("-->").map_or(text.len(), |at| at + 3), ""));
    }
    let named = text[1..].strip_prefix(['/', '!', '?']).unwrap_or(&text[1..]);
    if !named.starts_with(|c: char| c.is_ascii_alphabetic() || c == '[') {
        return None;
    }
    let name = &named[..named.find(|c: char| !c.is_ascii_alphanumeric())?];
    let length = tag_length(text)?;
    let is_among = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    if is_among(&HIDDEN) && named.len() + 1 == text.len() {
        let closes = |at: &usize| text.get(at + 2..at + 2 + name.len()).is_some_and(|n| n.eq_ignore_ascii_case(name));
        let close = text.match_indices("</").map(|(at, _)| at).find(closes);
        return Some((close.unwrap_or(text.len()), ""));
    }
    Some((length, if is_among(&INLINE) { "" } else { " " }))
}

fn tag_length(text: &str) -> Option<usize> {
    let (mut quote, mut last) = (None, b'<');
    for (at, byte) in text.bytes().enumerate().skip(1) {
        match byte {
            b'<' if quote.is_none() || at > LONGEST_ATTRIBUTES => return None,
            b'"' | b'\'' if quote.is_none() && last == b'=' => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            b'>' if quote.is_none() => return Some(at + 1),
            _ => {}
        }
        last = if byte == b' ' { last } else { byte };
    }
    None
}
