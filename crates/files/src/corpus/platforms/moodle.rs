//! Moodle: the quiz responses report, the grading worksheet, and "Download all submissions".
//!
//! A submission is in `NAME_ID_assignsubmission_onlinetext/` or `NAME_ID_assignsubmission_file/`. Older versions end
//! those names with `_`, or put the file's own name there in place of a folder.

use super::{Feeds, HandIn, Part, column, feed, is_number};
use crate::corpus::columns::simplify;
use crate::corpus::{AUTHOR_NAME, Mapping};

/// What a report has in a cell with nothing to show.
pub const NOTHING: &str = "-";
const SUBMISSION: &str = "_assignsubmission_";

pub fn is_quiz_report(names: &[String]) -> bool {
    names.iter().any(|name| is_response(name))
        && ["state", "status", "timetaken"].iter().any(|name| column(names, name).is_some())
}

pub fn is_response(name: &str) -> bool {
    simplify(name).strip_prefix("response").is_some_and(is_number)
}

/// If this is the grading worksheet, reads what a grade needs to go back into it.
pub fn read_as_worksheet(names: &[String], feeds: &mut Feeds, mapping: &Mapping) -> bool {
    let [id, author, name] = ["identifier", "emailaddress", "fullname"].map(|name| column(names, name));
    let is_worksheet =
        id.is_some() && ["onlinetext", "gradecanbechanged"].iter().any(|name| column(names, name).is_some());
    if is_worksheet {
        feed(feeds, mapping, &[("id", id), ("author", author), (&format!("metadata.{AUTHOR_NAME}"), name)]);
    }
    is_worksheet
}

/// A quiz's response without the `Attachments: essay.docx (14.2 KB)` that ends it, if one does.
pub fn before_attachments(response: &str) -> Option<&str> {
    let (typed, files) = response.rsplit_once("Attachments: ")?;
    let has_size = ["B)", "bytes)"].iter().any(|unit| files.trim_end().ends_with(unit));
    (has_size && !files.trim_end().contains('\n')).then(|| typed.trim_end())
}

/// The number is the student's in this assignment, and the worksheet's `Participant NUMBER`.
pub fn hand_in(path: &str) -> Option<HandIn<'_>> {
    let (attempt, rest) = path.split_once(SUBMISSION)?;
    let part = match rest.strip_prefix("onlinetext") {
        Some(file) if file.ends_with(".html") => Part::Typed,
        Some(_) => Part::Embedded,
        None => Part::Attached,
    };
    let (name, student) = attempt.rsplit('/').next()?.rsplit_once('_').filter(|(_, number)| is_number(number)).unzip();
    Some(HandIn { attempt, student, name: name.map(str::trim).filter(|name| !name.is_empty()), part })
}
