//! Cuts HTML into tags, entities and characters, each as it is written. DOM parsers discard those places.

use std::borrow::Cow;

use html5gum::{Error, Token, Tokenizer};

/// Elements whose content is no text of the page, and may hold any character.
pub const UNSHOWN: &str = "script style title template xml";
/// Bounds the search when a quote in a tag never closes.
const LONGEST_ATTRIBUTES: usize = 1000;
const LONGEST_ENTITY: usize = 34;

pub enum Piece<'a> {
    /// A character, or what an entity stands for.
    Text(Cow<'a, str>),
    Start(Tag),
    End(String),
    /// One of [`UNSHOWN`], with its content.
    Unshown(Tag, &'a str),
    /// A comment or a declaration.
    Remark,
}

pub struct Tag {
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub closes_itself: bool,
}

impl Tag {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }
}

/// Each piece after how it is written. A `<` that opens no complete tag is text, so that no word is lost.
pub fn pieces(html: &str) -> impl Iterator<Item = (&str, Piece<'_>)> {
    let mut rest = html;
    let comments_end = html.rfind("-->").unwrap_or(0);
    std::iter::from_fn(move || {
        let may_comment = html.len() - rest.len() < comments_end;
        let markup = rest.starts_with('<').then(|| markup(rest, may_comment)).flatten();
        let (length, piece) = markup.or_else(|| character(rest).map(|(length, text)| (length, Piece::Text(text))))?;
        let written;
        (written, rest) = rest.split_at(length);
        Some((written, piece))
    })
}

/// The length of the entity or character at the start, and what it shows.
pub fn character(text: &str) -> Option<(usize, Cow<'_, str>)> {
    let length = text.chars().next()?.len_utf8();
    text.starts_with('&').then(|| entity(text)).flatten().or(Some((length, text[..length].into())))
}

fn entity(text: &str) -> Option<(usize, Cow<'_, str>)> {
    let name = text.bytes().skip(1).take(LONGEST_ENTITY).position(|byte| !byte.is_ascii_alphanumeric() && byte != b'#');
    let written = name.and_then(|length| text.get(..length + "&;".len())).unwrap_or("");
    let decoded = html_escape::decode_html_entities(written);
    if decoded != written {
        return Some((written.len(), decoded));
    }
    text.starts_with("&nbsp").then_some(("&nbsp".len(), " ".into()))
}

fn markup(text: &str, may_comment: bool) -> Option<(usize, Piece<'_>)> {
    if text.starts_with("<!--") {
        return Some((may_comment.then(|| text.find("-->"))?? + "-->".len(), Piece::Remark));
    }
    let named = text[1..].strip_prefix(['/', '!', '?']).unwrap_or(&text[1..]);
    if !named.starts_with(|c: char| c.is_ascii_alphabetic() || c == '[') {
        return None;
    }
    match tag(text)? {
        (length, Piece::Start(tag)) if is_among(&tag.name, UNSHOWN) && !tag.closes_itself => {
            let name_at = |at: usize| text.get(at + "</".len()..)?.get(..tag.name.len());
            let closes =
                |at: &usize| *at >= length && name_at(*at).is_some_and(|own| own.eq_ignore_ascii_case(&tag.name));
            let end = text.match_indices("</").map(|(at, _)| at).find(closes).unwrap_or(text.len());
            Some((end, Piece::Unshown(tag, &text[length..end])))
        }
        other => Some(other),
    }
}

/// A tag ends before the next `<`, unless that stands in a quoted value.
fn tag(text: &str) -> Option<(usize, Piece<'static>)> {
    let up_to_open_after = |start: usize| {
        let start = text.ceil_char_boundary(start);
        &text[..text[start..].find('<').map_or(text.len(), |at| start + at)]
    };
    let plain = up_to_open_after(1);
    first_tag(plain).or_else(|| plain.contains(['"', '\'']).then(|| first_tag(up_to_open_after(LONGEST_ATTRIBUTES)))?)
}

fn first_tag(text: &str) -> Option<(usize, Piece<'static>)> {
    let may_hold_another = text[1..].contains('<');
    let string = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let mut tokens = Tokenizer::new_with_emitter(text, html5gum::DefaultEmitter::<usize>::new_with_span());
    let (end, piece) = loop {
        let Ok(token) = tokens.next()?;
        break match token {
            Token::Error(error) if may_hold_another || matches!(*error, Error::EofInTag | Error::EofInDoctype) => {
                return None;
            }
            Token::Error(_) => continue,
            Token::StartTag(tag) => {
                let attributes = tag.attributes.iter().map(|(name, value)| (string(name), string(value))).collect();
                (
                    tag.span.end,
                    Piece::Start(Tag { name: string(&tag.name), attributes, closes_itself: tag.self_closing }),
                )
            }
            Token::EndTag(tag) => (tag.span.end, Piece::End(string(&tag.name))),
            Token::String(_) => return None,
            _ => (text.find('>')? + 1, Piece::Remark),
        };
    };
    text.get(..end).is_some_and(|tag| tag.ends_with('>')).then_some((end, piece))
}

pub fn is_among(name: &str, names: &str) -> bool {
    names.split_ascii_whitespace().any(|known| known == name)
}
