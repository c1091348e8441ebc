//! Fills grades into a platform's own sheet, and leaves the rest of it as it was, so that the platform takes it back.

mod layout;
mod matching;

use serde::Serialize;
use utoipa::ToSchema;

use analysis::essay::{Invalid, Score};

use crate::corpus::to_text;
use layout::Layout;
use matching::{Match, match_students};

const MARK: &str = "\u{feff}";

/// An essay, graded or not.
#[derive(Default)]
pub struct Work {
    pub id: String,
    pub author: Option<String>,
    pub author_name: Option<String>,
    pub score: Option<Score>,
    pub scale: Option<[f64; 2]>,
    pub comments: Vec<String>,
}

/// Which of a sheet's assignments is meant.
#[derive(Default)]
pub struct Assignment {
    /// Its column's heading, its name or its number.
    pub named: Option<String>,
    /// Taken if none is named and one is called so.
    pub likely_names: Vec<String>,
}

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Filled {
    #[serde(skip)]
    pub sheet: Vec<u8>,
    /// `moodle` or `canvas`.
    pub platform: &'static str,
    /// The heading of the column that was filled.
    pub column: String,
    /// The number of grades.
    pub filled: usize,
    /// The sheet's students who got no grade. Their cells stay as they were.
    pub unmatched_students: Vec<Unmatched>,
    /// The graded essays that are in no row.
    pub unmatched_essays: Vec<Unmatched>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Unmatched {
    pub name: String,
    pub why: &'static str,
}

pub fn fill(file: &[u8], assignment: &Assignment, works: &[Work]) -> Result<Filled, Invalid> {
    let unreadable = |cause: &dyn std::fmt::Display| Invalid::new("body", format!("cannot be read as CSV: {cause}"));
    let text = to_text(file).map_err(|cause| unreadable(&cause))?;
    let text = text.trim_start_matches(MARK);
    let header = text.lines().next().unwrap_or_default();
    let delimiter =
        [b'\t', b';', b','].into_iter().max_by_key(|mark| header.matches(char::from(*mark)).count()).unwrap_or(b',');
    let reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let mut rows: Vec<Vec<String>> =
        reader.into_deserialize().collect::<Result<_, _>>().map_err(|cause| unreadable(&cause))?;
    let layout = Layout::of(&rows, assignment)?;
    let mut filled = Filled { platform: layout.platform, column: rows[0][layout.grade].clone(), ..Filled::default() };

    let mut is_placed = vec![false; works.len()];
    for (student, found) in layout.students.iter().zip(match_students(&layout.students, works)) {
        let outcome = match found {
            Match::Graded(_) if student.is_locked => Err("the platform does not let this grade be changed"),
            Match::Graded(ref own) => Ok(&works[own[0]]),
            Match::Ungraded => Err("the essay has no final score yet"),
            Match::Nothing => Err("no essay has this author"),
            Match::Ambiguous => Err("several students or differently graded essays go by this name"),
        };
        if let Match::Graded(own) = found {
            own.into_iter().for_each(|work| is_placed[work] = true);
        }
        match outcome {
            Ok(work) => {
                layout.write(&mut rows[student.row], work, student.maximum)?;
                filled.filled += 1;
            }
            Err(why) => filled.unmatched_students.push(Unmatched { name: student.shown_name(), why }),
        }
    }
    for (work, _) in works.iter().zip(is_placed).filter(|(work, is_placed)| work.score.is_some() && !is_placed) {
        let name = work.author_name.as_ref().or(work.author.as_ref()).unwrap_or(&work.id).clone();
        filled.unmatched_essays.push(Unmatched { name, why: "no one student of the sheet is its author" });
    }

    let ending = if text.contains("\r\n") { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') };
    let start = if std::str::from_utf8(file).is_ok_and(|given| !given.starts_with(MARK)) { "" } else { MARK };
    let mut writer =
        csv::WriterBuilder::new().delimiter(delimiter).terminator(ending).flexible(true).from_writer(Vec::from(start));
    rows.iter().for_each(|row| writer.write_record(row).expect("memory takes every write"));
    filled.sheet = writer.into_inner().expect("memory takes every write");
    Ok(filled)
}

#[cfg(test)]
mod tests;
