//! What a cell or a text file shows, which may or may not be HTML.

use std::borrow::Cow;

use text::html::{self, Page};

use super::documents::Content;

/// Plain text stays as it is, whatever `<`, `>` and `&` it has.
pub fn shown(cell: &str) -> Content {
    if html::is_html(cell) {
        return Page::read(cell).into();
    }
    // An editor escapes every `&` that was typed, and some exports escape its tags too.
    let unescaped = html::unescaped(cell);
    let starts_entity = |rest: &str| rest.split_once(';').is_some_and(|(name, _)| !name.contains(' '));
    if matches!(unescaped, Cow::Borrowed(_)) || !cell.split('&').skip(1).all(starts_entity) {
        return cell.to_owned().into();
    }
    if html::is_html(&unescaped) { Page::read(&unescaped).into() } else { unescaped.into_owned().into() }
}

pub fn visible_text(cell: &str) -> String {
    shown(cell).text
}
