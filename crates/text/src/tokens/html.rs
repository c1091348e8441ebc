//! The visible characters of HTML, each with its place in the markup. DOM parsers discard those places.

use std::borrow::Cow;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Error, Tokenizer};

use super::Span;

const INLINE: [&str; 21] = [
    "a", "abbr", "b", "big", "cite", "code", "del", "em", "font", "i", "ins", "mark", "s", "small", "span", "strike",
    "strong", "sub", "sup", "u", "wbr",
];
const HIDDEN: [&str; 5] = ["script", "style", "title", "template", "xml"];
/// Bounds the search when a quote in a tag never closes.
const LONGEST_ATTRIBUTES: usize = 1000;
const LONGEST_ENTITY: usize = 34;

/// A stretch of markup: its length in bytes, and what it shows.
type Piece<'a> = (usize, Cow<'a, str>);

pub fn characters(html: &str, mut emit: impl FnMut(char, Span)) {
    let mut start = 0;
    for (written, shown) in pieces(html) {
        let end = start + written.chars().count() as u32;
        shown.chars().for_each(|c| emit(c, Span { start, end }));
        start = end;
    }
}

/// Each tag, entity or character as it is written, with what it shows.
pub fn pieces(html: &str) -> impl Iterator<Item = (&str, Cow<'_, str>)> {
    let mut rest = html;
    std::iter::from_fn(move || {
        let c = rest.chars().next()?;
        let piece = match c {
            '<' => markup(rest),
            '&' => entity(rest),
            _ => None,
        };
        let (length, shown) = piece.unwrap_or_else(|| (c.len_utf8(), rest[..c.len_utf8()].into()));
        let written;
        (written, rest) = rest.split_at(length);
        Some((written, shown))
    })
}

fn entity(text: &str) -> Option<Piece<'_>> {
    let name = text.bytes().skip(1).take(LONGEST_ENTITY).position(|byte| !byte.is_ascii_alphanumeric() && byte != b'#');
    let written = name.and_then(|length| text.get(..length + "&;".len())).unwrap_or("");
    let decoded = html_escape::decode_html_entities(written);
    if decoded != written {
        return Some((written.len(), decoded));
    }
    text.starts_with("&nbsp").then_some(("&nbsp".len(), " ".into()))
}

/// The tag, comment or hidden element at the start. A `<` that opens no complete tag is text, so that no word is lost.
fn markup(text: &str) -> Option<Piece<'_>> {
    if text.starts_with("<!--") {
        return Some((text.find("-->").map_or(text.len(), |at| at + "-->".len()), "".into()));
    }
    let named = text[1..].strip_prefix(['/', '!', '?']).unwrap_or(&text[1..]);
    if !named.starts_with(|c: char| c.is_ascii_alphabetic() || c == '[') {
        return None;
    }
    let name = &named[..named.find(|c: char| !c.is_ascii_alphanumeric())?];
    let length = tag_length(text)?;
    let is_among = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    let is_opening = named.len() + 1 == text.len();
    if is_opening && is_among(&HIDDEN) {
        let closes = |at: &usize| text.get(at + 2..at + 2 + name.len()).is_some_and(|n| n.eq_ignore_ascii_case(name));
        let close = text.match_indices("</").map(|(at, _)| at).find(closes);
        return Some((close.unwrap_or(text.len()), "".into()));
    }
    Some((length, if is_among(&INLINE) { "" } else { " " }.into()))
}

/// A tag ends before the next `<`, unless that stands in a quoted value.
fn tag_length(text: &str) -> Option<usize> {
    let up_to_open_after = |start: usize| {
        let start = text.ceil_char_boundary(start);
        &text[..text[start..].find('<').map_or(text.len(), |at| start + at)]
    };
    let plain = up_to_open_after(1);
    first_tag(plain).or_else(|| plain.contains(['"', '\'']).then(|| first_tag(up_to_open_after(LONGEST_ATTRIBUTES)))?)
}

fn first_tag(text: &str) -> Option<usize> {
    let may_hold_another = text[1..].contains('<');
    let emitter = CallbackEmitter::new(|event: CallbackEvent, span: html5gum::Span| match event {
        CallbackEvent::Error(Error::EofInTag | Error::EofInDoctype) => Some(None),
        CallbackEvent::Error(_) if may_hold_another => Some(None),
        CallbackEvent::CloseStartTag { .. }
        | CallbackEvent::EndTag { .. }
        | CallbackEvent::Comment { .. }
        | CallbackEvent::Doctype { .. }
        | CallbackEvent::ProcessingInstruction { .. } => Some(Some(span.end)),
        _ => None,
    });
    let Ok(end) = Tokenizer::new_with_emitter(text, emitter).next()?;
    end.filter(|end| text.get(..*end).is_some_and(|tag| tag.ends_with('>')))
}
