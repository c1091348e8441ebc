//! Blackboard's assignment download: for each attempt a receipt, `…_attempt_DATE.txt`, and its attachments,
//! `…_attempt_DATE_NAME`.

use std::io;

use super::{HandIn, Part};
use crate::corpus::documents::{Content, file_name};
use crate::corpus::{decode, markup};

const ATTEMPT: &str = "_attempt_";
const DATE_SHAPE: &str = "0000-00-00-00-00-00";
const TYPED_TEXT: &str = "Submission Field:";
const NO_TYPED_TEXT: &str = "There is no student submission text data";

pub fn hand_in(path: &str) -> Option<HandIn<'_>> {
    let name_start = path.len() - file_name(path).len();
    path.match_indices(ATTEMPT).filter(|(at, _)| *at >= name_start).find_map(|(at, _)| {
        let date_start = at + ATTEMPT.len();
        let (attempt, rest) = path.split_at_checked(date_start + DATE_SHAPE.len())?;
        let shape = attempt[date_start..].chars().map(|c| if c.is_ascii_digit() { '0' } else { c });
        let part = if rest.eq_ignore_ascii_case(".txt") { Part::Typed } else { Part::Attached };
        shape.eq(DATE_SHAPE.chars()).then_some(HandIn { attempt, student: None, name: None, part })
    })
}

/// The user name and the full name, from the receipt's first line, `Name: FULL NAME (USER NAME)`.
pub fn student(receipt: &[u8]) -> Option<(String, String)> {
    let text = decode::to_text(receipt).ok()?;
    let (name, user) = lines(text.trim_start()).next()?.trim_end().strip_suffix(')')?.rsplit_once('(')?;
    let name = name.split_once(':').map_or(name, |(_, name)| name);
    (!user.trim().is_empty()).then(|| (user.trim().to_owned(), name.trim().to_owned()))
}

pub fn is_receipt(path: &str, text: &str) -> bool {
    let by_content = text.trim_start().starts_with("Name:") && lines(text).any(|line| line.trim() == TYPED_TEXT);
    by_content || hand_in(path).is_some_and(|file| file.part == Part::Typed)
}

/// What the student typed into the form, without the receipt around it.
pub fn typed_text(receipt: &str) -> io::Result<Content> {
    let lines: Vec<_> = lines(receipt).collect();
    let start = lines.iter().position(|line| line.trim() == TYPED_TEXT).ok_or_else(|| {
        io::Error::other(format!(
            "is a Blackboard receipt without `{TYPED_TEXT}`; download it with the site in English"
        ))
    })?;
    let mut typed = &lines[start + 1..];
    for heading in ["Files:", "Comments:"] {
        typed = &typed[..typed.iter().rposition(|line| line.trim() == heading).unwrap_or(typed.len())];
    }
    let typed = typed.join("\n");
    Ok(if typed.trim().starts_with(NO_TYPED_TEXT) { Content::default() } else { markup::shown(typed.trim()) })
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}
