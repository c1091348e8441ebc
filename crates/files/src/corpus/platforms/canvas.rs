//! Canvas: a quiz's "Student Analysis", and the pages in a download of submissions.
//!
//! A question's column is named `NUMBER: QUESTION`, and the next column has its points. `id` is the student's and
//! `score` is that of the whole quiz. New Quizzes have `ItemID, ItemType, QUESTION, EarnedPoints, Status` instead.

use foldhash::HashMap;
use serde_json::Value;

use super::{Feeds, HandIn, Part, column, feed, is_number};
use crate::corpus::Mapping;
use crate::corpus::columns::simplify;
use crate::corpus::documents::file_name;

pub fn question_number(name: &str) -> Option<&str> {
    name.trim_start().split_once(':').map(|(number, _)| number).filter(|number| is_number(number))
}

/// Names the questions of New Quizzes as Classic Quizzes do. Their numbers are in the rows below the header.
pub fn number_questions(rows: &mut [Vec<String>]) {
    let Some(at) = rows.iter().position(|row| column(row, "itemtype").is_some()) else { return };
    let [header, below @ ..] = &mut rows[at..] else { return };
    for item in 0..header.len().saturating_sub(2) {
        let number = below.iter().filter_map(|row| row.get(item)).map(|cell| cell.trim()).find(|cell| is_number(cell));
        if let Some(number) =
            number.filter(|_| simplify(&header[item]) == "itemid" && simplify(&header[item + 1]) == "itemtype")
        {
            header[item + 2] = format!("{number}: {}", header[item + 2].trim());
        }
    }
}

/// Makes an id for each essay, `STUDENT-QUESTION-ATTEMPT`.
pub struct Attempts {
    question: String,
    /// The students' column, unless the user has named one for the essays' ids.
    student: Option<usize>,
    attempt: Option<usize>,
    /// New Quizzes' column that says whether the answer is graded.
    status: Option<usize>,
    /// For a report without a column of attempts.
    rows_by_student: HashMap<String, usize>,
}

impl Attempts {
    /// If this is such a report, puts right the fields that the user has left to their usual names.
    pub fn find(names: &[String], feeds: &mut Feeds, mapping: &Mapping) -> Option<Self> {
        let student = column(names, "id")?;
        ["sisid", "sectionid", "ncorrect", "attempt"].iter().find_map(|name| column(names, name))?;
        let (text, _) = *feeds.iter().find(|(_, field)| field == "text")?;
        let question = question_number(&names[text])?.to_owned();
        let heading = |at: usize| names.get(at).map(|name| simplify(name)).unwrap_or_default();
        let has_points = is_number(&heading(text + 1)) || heading(text + 1) == "earnedpoints";
        feed(feeds, mapping, &[("id", None), ("author", Some(student)), ("score", has_points.then_some(text + 1))]);
        let status = (heading(text + 2) == "status").then_some(text + 2);
        let student = (!mapping.names_field("id")).then_some(student);
        Some(Self { question, student, attempt: column(names, "attempt"), status, rows_by_student: HashMap::default() })
    }

    pub fn says_graded(&self, cells: &[Value]) -> bool {
        self.status.and_then(|at| cells.get(at)?.as_str()).is_some_and(|status| simplify(status) == "graded")
    }

    pub fn essay_id(&mut self, cells: &[Value]) -> Option<String> {
        let text = |at: usize| {
            let cell = cells.get(at)?;
            Some(cell.as_str().map_or_else(|| cell.to_string(), |text| text.trim().to_owned()))
                .filter(|t| !t.is_empty())
        };
        let student = text(self.student?)?;
        let attempt = self.attempt.and_then(text).unwrap_or_else(|| {
            let rows = self.rows_by_student.entry(student.clone()).or_default();
            *rows += 1;
            rows.to_string()
        });
        Some(format!("{student}-{}-{attempt}", self.question))
    }
}

/// `NAME_[LATE_]STUDENT_` and then `FILE_title`, `text.html` or `link.html`.
pub fn hand_in(path: &str) -> Option<HandIn<'_>> {
    let (name, rest) = file_name(path).split_once('_')?;
    let (student, rest) = rest.strip_prefix("LATE_").or(rest.strip_prefix("late_")).unwrap_or(rest).split_once('_')?;
    let part = match rest {
        "text.html" => Part::Typed,
        "link.html" => Part::Link,
        _ => rest.split_once('_').filter(|(file, _)| is_number(file) && file.len() > 2).map(|_| Part::Attached)?,
    };
    let is_it = is_number(student) && !name.contains(|c: char| c.is_uppercase() || c == ' ');
    is_it.then_some(HandIn { attempt: student, student: Some(student), name: Some(name), part })
}

/// A typed submission repeats its title, the assignment and the student's name, as its first line.
pub fn without_heading<'a>(path: &str, title: Option<&str>, text: &'a str) -> &'a str {
    let heading = title
        .filter(|_| path.ends_with("_text.html"))
        .map(|title| title.split_whitespace().collect::<Vec<_>>().join(" "));
    heading.and_then(|heading| text.strip_prefix(&heading)).map_or(text, str::trim_start)
}
