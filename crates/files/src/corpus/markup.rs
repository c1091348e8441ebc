//! What a cell or a text file shows, which may or may not be HTML.

use std::borrow::Cow;

use text::html::{self, Page};

use super::documents::Content;

/// Plain text stays as it is, whatever `<`, `>` and `&` it has.
pub fn shown(cell: &str) -> Content {
    // An editor escapes every `&` and `<` that was typed, and some exports escape its tags too.
    let unescaped = html::unescaped(cell);
    let starts_entity = |rest: &str| rest.split_once(';').is_some_and(|(name, _)| !name.contains(' '));
    let is_escaped =
        matches!(unescaped, Cow::Owned(_)) && !cell.contains('<') && cell.split('&').skip(1).all(starts_entity);
    let written = if is_escaped { &unescaped } else { cell };
    if html::is_html(written) { Page::read(written).into() } else { written.to_owned().into() }
}

pub fn visible_text(cell: &str) -> String {
    shown(cell).text
}
