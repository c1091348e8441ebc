//! Reads a cell as the type that its field has.

use serde_json::{Map, Value};

use super::columns::{OBJECT_FIELDS, shorten};
use super::documents::Content;
use super::platforms::{moodle, open_edx};
use super::row::NoEssay;
use super::{DateOrder, Reader, Row, dates, markup};
use analysis::essay::Invalid;

const SPREADSHEET_ERRORS: [&str; 6] = ["#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!"];
/// Stands in a cell whose formula has no saved value.
pub const UNCALCULATED: &str = "#UNCALCULATED!";

/// A record's cells, with their names and the place of each field's.
pub struct Record<'a> {
    pub number: usize,
    pub names: &'a [String],
    pub feeds: &'a [(usize, String)],
    pub cells: &'a [Value],
    /// A platform's export has a row for each student, also for those who wrote nothing.
    pub is_export: bool,
}

impl Record<'_> {
    pub fn read(&self, reader: &Reader) -> Row {
        let mut row = Row::new(self.number, Ok(Map::new()));
        row.columns = self.feeds.iter().map(|(at, field)| (field.clone(), shorten(&self.names[*at]))).collect();
        let id = self.cell("id").and_then(|cell| convert("id", cell.clone(), None).ok()?);
        row.id = id.and_then(|id| id.as_str().map(str::to_owned));
        match self.fields(reader) {
            Ok(Ok(fields)) => row.fields = Ok(fields),
            Ok(Err(cause)) => row.no_essay = Some(cause),
            Err(invalid) => {
                row.faulty_column = row.column_of(&invalid.field).map(str::to_owned);
                row.fields = Err(invalid.to_string());
            }
        }
        row
    }

    fn fields(&self, reader: &Reader) -> Result<Result<Map<String, Value>, NoEssay>, Invalid> {
        let mut fields = Map::new();
        match self.answer().map_err(|cause| Invalid::new("text", cause))? {
            Answer::Given(text) => drop(fields.insert("text".to_owned(), text)),
            Answer::Shown(content) => fields = content.into_fields().map_err(|cause| Invalid::new("text", cause))?,
            Answer::None(cause) if reader.key == "text" => return Ok(Err(cause)),
            Answer::None(_) | Answer::Absent => {}
        }
        for (at, field) in self.feeds.iter().filter(|(_, field)| field != "text") {
            let Some(cell) = self.cells.get(*at) else { continue };
            let mut cell = cell.clone();
            if let Some((score, top)) = out_of(&cell).filter(|_| field == "score") {
                insert(&mut fields, "file_reading.score_out_of", top);
                cell = score;
            }
            let value = convert(field, cell, reader.mapping.dates).map_err(|cause| Invalid::new(field, cause))?;
            value.into_iter().for_each(|value| insert(&mut fields, field, value));
        }
        Ok(Ok(fields))
    }

    fn answer(&self) -> Result<Answer, String> {
        let nothing = if self.is_export { Answer::None(NoEssay::Unanswered) } else { Answer::Absent };
        let Some((at, _)) = self.feeds.iter().find(|(_, field)| field == "text") else { return Ok(Answer::Absent) };
        let Some(cell) = self.cells.get(*at) else { return Ok(nothing) };
        let Some(value) = convert("text", cell.clone(), None)? else { return Ok(nothing) };
        // A row that states its format is taken at its word.
        if self.cell("format").and_then(Value::as_str).is_some_and(|format| !format.trim().is_empty()) {
            return Ok(Answer::Given(value));
        }
        let Some(mut content) = open_edx::answer(&value)?.or_else(|| value.as_str().map(markup::shown)) else {
            return Ok(Answer::Given(value));
        };
        if let Some(typed) = moodle::before_attachments(&content.text).filter(|_| self.is_export) {
            if typed.is_empty() {
                return Ok(Answer::None(NoEssay::OnlyAttachment));
            }
            content.text.truncate(typed.len());
        }
        let was_wrapped = value.as_str() != Some(&content.text);
        let is_blank = content.text.trim().is_empty() && content.reading.is_empty() && (self.is_export || was_wrapped);
        let is_dash = content.text.trim() == moodle::NOTHING && self.names[*at] != "text";
        Ok(if is_blank || is_dash { Answer::None(NoEssay::Unanswered) } else { Answer::Shown(content) })
    }

    fn cell(&self, field: &str) -> Option<&Value> {
        self.feeds.iter().find(|(_, own)| own == field).and_then(|(at, _)| self.cells.get(*at))
    }
}

enum Answer {
    Given(Value),
    Shown(Content),
    None(NoEssay),
    Absent,
}

/// The two numbers of `4 / 5`.
fn out_of(cell: &Value) -> Option<(Value, Value)> {
    let (score, top) = cell.as_str()?.split_once('/')?;
    Some((score.trim().into(), number(top.trim()).ok()?))
}

/// An object's keys may come from its own cell and from a column each.
fn insert(fields: &mut Map<String, Value>, field: &str, value: Value) {
    let (object, keys) = match (field.split_once('.'), value) {
        (Some((object, key)), value) => (object, Map::from_iter([(key.to_owned(), value)])),
        (None, Value::Object(keys)) if OBJECT_FIELDS.contains(&field) => (field, keys),
        (None, value) => return drop(fields.insert(field.to_owned(), value)),
    };
    if !keys.is_empty()
        && let Value::Object(known) = fields.entry(object).or_insert(Map::new().into())
    {
        known.extend(keys);
    }
}

/// `None` is an empty cell. JSON's null is kept for the fields that a patch can clear with it.
fn convert(field: &str, value: Value, order: Option<DateOrder>) -> Result<Option<Value>, String> {
    let is_number = matches!(field, "score" | "score1" | "score2" | "prompt_version") || field.starts_with("traits.");
    let is_label = matches!(field, "text" | "id" | "prompt" | "author" | "group" | "l1" | "model" | "revises");
    Ok(Some(match value {
        Value::Null if matches!(field, "text" | "prompt") => return Ok(None),
        Value::Number(number) if is_label => label(&number)?.into(),
        Value::Number(number) if field == "submitted_at" => {
            dates::moment(&number.to_string(), order)?.to_rfc3339().into()
        }
        Value::Bool(flag) if is_label => flag.to_string().into(),
        Value::String(text) if SPREADSHEET_ERRORS.contains(&text.trim()) => {
            return Err(format!("holds the spreadsheet error {}", text.trim()));
        }
        Value::String(text) if text == UNCALCULATED => {
            return Err("is a formula with no saved value; open the workbook in a spreadsheet and save it".to_owned());
        }
        Value::Bool(_) if field == "store" => value,
        Value::Object(_) | Value::Null if matches!(field, "traits" | "file_reading") => value,
        _ if matches!(field, "store" | "traits" | "file_reading") => return Ok(None),
        Value::String(text) if field == "text" => text.into(),
        Value::String(text) => match text.trim() {
            "" => return Ok(None),
            cell if (is_number || field == "submitted_at") && is_missing(cell) => return Ok(None),
            "NA" | "N/A" | "#N/A" | "NULL" | "null" | "NaN" if matches!(field, "l1" | "author") => return Ok(None),
            cell if is_number => number(cell)?,
            cell if field == "submitted_at" => dates::moment(cell, order)?.to_rfc3339().into(),
            cell if field == "metadata" => {
                serde_json::from_str(cell).map_err(|error| format!("is not a JSON object: {error}"))?
            }
            cell if field == "format" => cell.to_lowercase().into(),
            cell if is_label && is_scientific(cell) => {
                return Err(format!(
                    "is `{cell}`, which a spreadsheet has rounded; format the column as text and export it again"
                ));
            }
            cell => cell.into(),
        },
        other => other,
    }))
}

fn label(number: &serde_json::Number) -> Result<String, String> {
    const EXACT_UP_TO: f64 = 1e15;
    match number.as_f64().filter(|_| number.is_f64()) {
        Some(float) if float.abs() >= EXACT_UP_TO => {
            Err("is a number too long to have kept its digits; store it as text".to_owned())
        }
        Some(float) => Ok(float.to_string()),
        None => Ok(number.to_string()),
    }
}

fn is_missing(cell: &str) -> bool {
    const MARKS: &str = "na|n/a|#n/a|nan|null|none|-|–|—|not yet graded|not graded|ungraded|needs grading|\
        needs marking|requires grading|ex|excused|exempt|--";
    MARKS.split('|').any(|mark| mark.eq_ignore_ascii_case(cell))
}

fn is_scientific(cell: &str) -> bool {
    cell.split_once("E+").is_some_and(|(mantissa, power)| {
        mantissa.replace(',', ".").parse::<f64>().is_ok() && power.parse::<u8>().is_ok()
    })
}

pub fn number(cell: &str) -> Result<Value, String> {
    if cell.split_once(',').is_some_and(|(whole, rest)| rest.len() == 3 && whole != "0") {
        return Err(format!(
            "is `{cell}`, where the comma could mark decimals or thousands; write it with a point or with neither"
        ));
    }
    let parsed = cell.replace(',', ".").replace('−', "-").parse::<f64>().ok().filter(|number| number.is_finite());
    let number = parsed.ok_or_else(|| format!("is {}, which is not a number", shown(cell)))?;
    Ok(if number.fract() == 0.0 && number.abs() < 1e15 { (number as i64).into() } else { number.into() })
}

/// A cell of words is probably a name or an essay in the wrong column, and stays out of messages.
pub fn shown(cell: &str) -> String {
    if cell.len() <= 40 && cell.bytes().filter(u8::is_ascii_alphabetic).count() <= 8 {
        format!("`{}`", cell.escape_debug())
    } else {
        "a text".to_owned()
    }
}
