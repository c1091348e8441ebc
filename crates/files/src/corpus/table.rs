//! Rows of cells under a header, wherever they come from.

use std::ops::ControlFlow;

use foldhash::HashSet;
use serde_json::Value;

use super::formula_guard::unguarded;
use super::platforms::{self, canvas, moodle, open_edx, qualtrics};
use super::values::Record;
use super::{Fault, Former, Output, Reader, Row};

/// How far down a header may stand, below titles and notes.
pub const HEADER_WITHIN: usize = 30;

pub struct Table<'a> {
    reader: &'a Reader<'a>,
    names: Vec<String>,
    /// The names in lower case, by which a second header is known.
    folded: HashSet<String>,
    longest_name: usize,
    feeds: Vec<(usize, String)>,
    is_export: bool,
    canvas: Option<canvas::Attempts>,
    /// The platform gives an answer 0 until someone grades it.
    zero_is_ungraded: bool,
    /// What formats up to 2 made of each row, where that was otherwise.
    former: Option<Former>,
}

/// Among a table's first rows, the place of the header and how many fields it names. A title may look like a poor one.
pub fn find_header(rows: &mut [Vec<String>], reader: &Reader) -> Option<(usize, usize)> {
    canvas::number_questions(rows);
    let strength = |row: &Vec<String>| reader.mapping.header_strength(row, reader.key);
    let candidates = rows.iter().enumerate().filter_map(|(at, row)| Some((at, strength(row)?)));
    let (at, strength) = candidates.reduce(|best, next| if best.1 == 1 && next.1 > 1 { next } else { best })?;
    // A cell below the header may read as the column that was asked for.
    let names_people = |row: &Vec<String>| reader.mapping.header_strength(row, "id").is_some();
    let is_full =
        |row: &Vec<String>| 2 * row.iter().filter(|cell| !cell.trim().is_empty()).count() > rows[at].len().max(4);
    (names_people(&rows[at]) || !rows[..at].iter().any(|row| is_full(row) && names_people(row)))
        .then_some((at, strength))
}

/// The first of the fullest rows, for when none names the column that is needed.
pub fn fullest(rows: Vec<Vec<String>>) -> Vec<String> {
    let filled = |row: &Vec<String>| row.iter().filter(|cell| !cell.trim().is_empty()).count();
    rows.into_iter().rev().max_by_key(filled).unwrap_or_default()
}

pub fn no_header(reader: &Reader, likely: &[String]) -> Fault {
    let key = reader.key;
    let lack = match reader.mapping.column_for(key) {
        Some(column) => format!("has no header with a column `{column}`"),
        None => format!("is not JSON, and has no header with a column for `{key}`"),
    };
    let remedy = format!("name that column with the column mapping {key}=COLUMN (--column, or in a batch `columns=`)");
    Fault::unmapped(format!("{lack}; {remedy}{}", listed(likely)), likely)
}

/// A long cell may be an essay, and stays out of messages.
fn listed(names: &[String]) -> String {
    const LONGEST: usize = 60;
    const MOST: usize = 40;
    let short = names.iter().map(|name| canvas::question_number(name).unwrap_or(name.trim()));
    let short = short.filter(|name| (1..=LONGEST).contains(&name.len()) && !name.contains(char::is_control));
    let quoted: Vec<_> = short.take(MOST).map(|name| format!("`{name}`")).collect();
    if quoted.len() < 2 { String::new() } else { format!("; its columns include {}", quoted.join(", ")) }
}

impl<'a> Table<'a> {
    /// `number` is the header's row. `format` goes into the summary, with the platform if the header shows one.
    pub fn new(
        number: usize,
        names: Vec<String>,
        format: &str,
        reader: &'a Reader,
        output: &mut Output,
    ) -> Result<Self, Fault> {
        if let Some(column) = reader.mapping.missing(&names) {
            let cause = format!("the header has no column `{column}`{}", listed(&names));
            return Err(Fault::unmapped(cause, &names).in_row(number));
        }
        let mut feeds = reader.mapping.resolve(&names).map_err(|cause| Fault::new(cause).in_row(number))?;
        let canvas = canvas::Attempts::find(&names, &mut feeds, reader.mapping);
        let is_unnamed = feeds.iter().all(|(_, field)| field != "id" && field != "author");
        let is_worksheet = moodle::read_as_worksheet(&names, &mut feeds, reader.mapping);
        let is_google_form = platforms::is_google_form(&names);
        let platforms = [
            ("Canvas", canvas.is_some()),
            ("Moodle", moodle::is_quiz_report(&names) || is_worksheet),
            ("Google Forms", is_google_form),
            ("Open edX", open_edx::is_report(&names)),
            ("Qualtrics", qualtrics::is_export(&names)),
        ];
        let platform = platforms.into_iter().find_map(|(name, is_it)| is_it.then_some(name));
        output.summary.format = Some(platform.map_or(format.to_owned(), |platform| format!("{format} ({platform})")));
        output.summary.columns.note(&names, &feeds);
        Ok(Self {
            reader,
            folded: names.iter().map(|name| fold(name)).collect(),
            longest_name: names.iter().map(String::len).max().unwrap_or(0),
            names,
            feeds,
            is_export: platform.is_some(),
            zero_is_ungraded: canvas.is_some() || is_google_form,
            former: (is_worksheet && is_unnamed).then_some(Former { id: None, author: None }),
            canvas,
        })
    }

    /// The number of columns up to the last named one.
    pub fn width(&self) -> usize {
        self.names.iter().rposition(|name| !name.trim().is_empty()).map_or(0, |last| last + 1)
    }

    /// Passes over an empty row, and the header again, which joined exports repeat.
    pub fn give(&mut self, number: usize, cells: &[Value], output: &mut Output) -> ControlFlow<()> {
        let is_header = cells.len() >= self.width()
            && cells.iter().zip(&self.names).all(|(cell, name)| cell.as_str().map(unmarked) == Some(name));
        if is_header || cells.iter().all(is_empty) || qualtrics::is_further_header(&self.names, cells) {
            return ControlFlow::Continue(());
        }
        let texts = cells.iter().filter_map(Value::as_str).map(|cell| unmarked(cell).trim());
        let names =
            texts.filter(|text| (1..=self.longest_name).contains(&text.len()) && self.folded.contains(&fold(text)));
        if names.count() >= self.width().max(2) {
            let cause = "is another header, with the columns in another order; split the file there";
            return output.give(Row::failed(number, cause));
        }
        let as_written = |cell: &Value| cell.as_str().map_or_else(|| cell.clone(), |text| unguarded(text).into());
        let cells = &cells.iter().map(as_written).collect::<Vec<_>>();
        let record = Record { number, names: &self.names, feeds: &self.feeds, cells, is_export: self.is_export };
        let mut row = Row { former: self.former.clone(), ..record.read(self.reader) };
        let is_graded = self.canvas.as_ref().is_some_and(|attempts| attempts.says_graded(cells));
        if let (Ok(fields), true) = (&mut row.fields, self.zero_is_ungraded && !is_graded) {
            fields.retain(|field, value| field != "score" || *value != 0);
        }
        if let Some(id) = self.canvas.as_mut().and_then(|attempts| attempts.essay_id(cells)) {
            row.id = Some(id);
        }
        output.give(row)
    }
}

pub fn is_empty(cell: &Value) -> bool {
    cell.as_str().is_some_and(|text| text.trim().is_empty())
}

fn fold(name: &str) -> String {
    name.trim().to_ascii_lowercase()
}

fn unmarked(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}
