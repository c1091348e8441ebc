//! How a file was read: its format, and what became of its columns.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::columns::{shorten, simplify};
use super::platforms::has_several_answers;

/// How many names a list holds.
const MOST_LISTED: usize = 200;

/// The one column that a folder of plain files has.
pub const FILE_NAME: &str = "file name";

/// Headings that often, but not surely, mean a field. The likeliest come first.
const COMMON_HEADINGS: [(&str, &str); 8] = [
    ("text", "response1 onlinetext studentresponse writing composition submission"),
    (
        "score",
        "mark marks grade finalgrade finalmark finalscorepointsearned points rating band total totalscore result",
    ),
    ("score1", "sc1 marker1 mark1 firstmarker"),
    ("score2", "sc2 marker2 mark2 secondmarker"),
    ("group", "class classname section cohort form course period"),
    (
        "author",
        "anonymizedstudentid username userid emailaddress email studentname name fullname pupil learner filename",
    ),
    ("submitted_at", "submitted datesubmitted datetimeresponsesubmitted completed recordeddate timestamp date"),
    ("id", "spkitemid identifier ref reference"),
];

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[schema(as = FileSummary)]
pub struct Summary {
    #[schema(example = "CSV (Qualtrics)")]
    pub format: Option<String>,
    pub columns: Columns,
    /// Rows in which a student handed in nothing. They are no essays, and fail nothing.
    pub unanswered: usize,
    /// Files and rows that hold no essay, such as a cover note, a link or an index; the first 200.
    pub left_out: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Columns {
    /// For each field, its column as the file names it.
    pub read: IndexMap<String, String>,
    /// The first 200 of the other columns.
    pub ignored: Vec<String>,
    /// For a field that was not read, an ignored column whose heading often means it.
    pub suggested: IndexMap<String, String>,
}

impl Summary {
    pub(super) fn leave_out(&mut self, file: &str) {
        if self.left_out.len() < MOST_LISTED {
            self.left_out.push(shorten(file));
        }
    }

    /// Whether every column is the field of its name and every row an essay, so that there is nothing to tell.
    pub fn is_as_named(&self) -> bool {
        let is_own_name = self.columns.read.iter().all(|(field, column)| field == column);
        is_own_name
            && self.columns.ignored.iter().all(|name| name == FILE_NAME)
            && self.unanswered == 0
            && self.left_out.is_empty()
    }

    /// For a terminal, a line each.
    pub fn notes(&self) -> Vec<String> {
        let Columns { read, ignored, suggested } = &self.columns;
        let quoted = |name: &String| format!("`{}`", name.replace(char::is_control, " "));
        let read = read.iter().map(|(field, column)| format!("{} as {field}", quoted(column)));
        let suggested = suggested.iter().map(|(field, column)| format!("--column {:?}", format!("{field}={column}")));
        let unanswered = (self.unanswered > 0).then(|| self.unanswered.to_string());
        let lists: [(&str, Vec<String>, &str); 5] = [
            ("columns read", read.collect(), ", "),
            ("columns ignored", ignored.iter().map(quoted).collect(), ", "),
            ("perhaps add", suggested.collect(), " "),
            ("unanswered", unanswered.into_iter().collect(), ""),
            ("left out", self.left_out.iter().map(quoted).collect(), ", "),
        ];
        let filled = lists.into_iter().filter(|(_, items, _)| !items.is_empty());
        filled.map(|(title, items, between)| format!("{title}: {}", items.join(between))).collect()
    }
}

impl Columns {
    /// Adds a header, or the keys of a JSON object, with the place of each field's column.
    pub(super) fn note(&mut self, names: &[String], feeds: &[(usize, String)]) {
        let mut is_read = vec![false; names.len()];
        for (at, field) in feeds {
            is_read[*at] = true;
            if self.read.len() < MOST_LISTED {
                self.read.entry(shorten(field)).or_insert_with(|| shorten(&names[*at]));
            }
        }
        names.iter().zip(is_read).filter(|(_, is_read)| !is_read).for_each(|(name, _)| self.ignore(name));
    }

    pub(super) fn ignore(&mut self, name: &str) {
        let name = shorten(name);
        if self.ignored.len() < MOST_LISTED && !name.is_empty() && !self.ignored.contains(&name) {
            self.ignored.push(name);
        }
    }

    /// Counts the columns of the other fields as ignored.
    pub fn keep_only(&mut self, is_used: impl Fn(&str) -> bool) {
        let (used, unused): (IndexMap<_, _>, IndexMap<_, _>) =
            std::mem::take(&mut self.read).into_iter().partition(|(field, _)| is_used(field));
        unused.values().filter(|name| !used.values().any(|kept| kept == *name)).for_each(|name| self.ignore(name));
        self.read = used;
        self.suggested.retain(|field, _| is_used(field));
    }

    pub(super) fn suggest(&mut self) {
        // What follows a slash or bracket is the scale, as in `Grade/5.00` and `Mark (out of 20)`.
        let means = |name: &str, heading: &str| {
            simplify(name) == heading || name.split(['/', '(']).next().is_some_and(|start| simplify(start) == heading)
        };
        let has_total = has_several_answers(self.read.values().chain(&self.ignored));
        let is_wanted = |field: &str| !(self.read.contains_key(field) || (field == "score" && has_total));
        for (field, headings) in COMMON_HEADINGS.into_iter().filter(|(field, _)| is_wanted(field)) {
            let column = headings.split(' ').find_map(|heading| self.ignored.iter().find(|name| means(name, heading)));
            self.suggested.extend(column.map(|column| (field.to_owned(), column.clone())));
        }
    }
}
