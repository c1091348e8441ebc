//! Moodle: the quiz responses report, the grading worksheet, and "Download all submissions".
//!
//! A submission is in `NAME_ID_assignsubmission_onlinetext/` or `NAME_ID_assignsubmission_file/`. Older versions end
//! those names with `_`, or put the file's own name there in place of a folder.

use super::{HandIn, Part, column, is_number};
use crate::corpus::columns::simplify;

/// What a report has in a cell with nothing to show.
pub const NOTHING: &str = "-";
const SUBMISSION: &str = "_assignsubmission_";

pub fn is_quiz_report(names: &[String]) -> bool {
    let is_response = |name: &String| simplify(name).strip_prefix("response").is_some_and(is_number);
    names.iter().any(is_response) && ["state", "status", "timetaken"].iter().any(|name| column(names, name).is_some())
}

pub fn is_worksheet(names: &[String]) -> bool {
    ["identifier", "onlinetext"].iter().all(|name| column(names, name).is_some())
}

pub fn hand_in(path: &str) -> Option<HandIn<'_>> {
    let (attempt, rest) = path.split_once(SUBMISSION)?;
    let part = match rest.strip_prefix("onlinetext") {
        Some(file) if file.ends_with(".html") => Part::Typed,
        Some(_) => Part::Embedded,
        None => Part::Attached,
    };
    Some(HandIn { attempt, part })
}

/// The student's name. The number after it is another in each assignment.
pub fn author(path: &str) -> Option<&str> {
    let folder = path.split_once(SUBMISSION)?.0.rsplit('/').next()?;
    let (name, number) = folder.rsplit_once('_')?;
    Some(name.trim()).filter(|name| !name.is_empty() && is_number(number) && *name != "Participant")
}
