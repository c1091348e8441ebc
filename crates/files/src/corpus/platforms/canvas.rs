//! Canvas: a quiz's "Student Analysis", and the pages in a download of submissions.
//!
//! A question's column is named `NUMBER: QUESTION`, and the next column has its points. `id` is the student's and
//! `score` is that of the whole quiz.

use foldhash::HashMap;
use serde_json::Value;

use super::{column, is_number};
use crate::corpus::Mapping;

pub fn question_number(name: &str) -> Option<&str> {
    name.trim_start().split_once(':').map(|(number, _)| number).filter(|number| is_number(number))
}

/// Makes an id for each essay, `STUDENT-QUESTION-ATTEMPT`.
pub struct Attempts {
    question: String,
    /// The students' column, unless the user has named one for the essays' ids.
    student: Option<usize>,
    attempt: Option<usize>,
    /// For a report without a column of attempts.
    rows_by_student: HashMap<String, usize>,
}

impl Attempts {
    /// If this is such a report, puts right the fields that the user has left to their usual names.
    pub fn find(names: &[String], feeds: &mut Vec<(usize, String)>, mapping: &Mapping) -> Option<Self> {
        let student = column(names, "id")?;
        ["sisid", "sectionid", "ncorrect", "attempt"].iter().find_map(|name| column(names, name))?;
        let (text, _) = *feeds.iter().find(|(_, field)| field == "text")?;
        let question = question_number(&names[text])?.to_owned();
        let has_points = names.get(text + 1).is_some_and(|name| name.trim().replace(',', ".").parse::<f64>().is_ok());
        let own = [("id", None), ("author", Some(student)), ("score", has_points.then_some(text + 1))];
        for (field, at) in own.into_iter().filter(|(field, _)| !mapping.names_field(field)) {
            feeds.retain(|(_, fed)| fed != field);
            feeds.extend(at.map(|at| (at, field.to_owned())));
        }
        let student = (!mapping.names_field("id")).then_some(student);
        Some(Self { question, student, attempt: column(names, "attempt"), rows_by_student: HashMap::default() })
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

/// A typed submission, `NAME_ID_text.html`, repeats its title, the assignment and the student's name, as a heading.
pub fn without_heading<'a>(path: &str, page: &'a str) -> &'a str {
    let after_heading = || {
        let title = page.split_once("<title>")?.1.split_once("</title>")?.0;
        let (heading, rest) = page.split_once("<h1>")?.1.split_once("</h1>")?;
        (path.ends_with("_text.html") && heading.trim() == title.trim()).then_some(rest)
    };
    after_heading().unwrap_or(page)
}
