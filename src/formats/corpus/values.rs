//! Reads a cell as the type that its field has.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Utc};
use serde_json::{Map, Value};

use super::Row;
use super::columns::METADATA_PREFIX;
use crate::essay::Invalid;

const SPREADSHEET_ERRORS: [&str; 6] = ["#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!"];

/// A row from cells, each with its field and the name that it stood under.
pub fn row<'a>(number: usize, cells: impl Iterator<Item = (&'a str, &'a str, Value)>) -> Row {
    let mut row = Row { number, fields: Ok(Map::new()), origins: Vec::new() };
    let mut fields = Map::new();
    let mut metadata = Map::new();
    for (field, name, value) in cells {
        if name != field {
            row.origins.push((field.to_owned(), format!("column `{name}`")));
        }
        match (convert(field, value), field.strip_prefix(METADATA_PREFIX)) {
            (Err(cause), _) => return Row::failed(number, row.explain(&Invalid::new(field, cause))),
            (Ok(None), _) => {}
            (Ok(Some(Value::Object(own))), _) if field == "metadata" => metadata.extend(own),
            (Ok(Some(value)), Some(key)) => drop(metadata.insert(key.to_owned(), value)),
            (Ok(Some(value)), None) => drop(fields.insert(field.to_owned(), value)),
        }
    }
    if !metadata.is_empty() {
        fields.entry("metadata").or_insert(metadata.into());
    }
    Row { fields: Ok(fields), ..row }
}

/// `None` is an empty cell. JSON's null is kept for the fields that a patch can clear with it.
fn convert(field: &str, value: Value) -> Result<Option<Value>, String> {
    let is_number = matches!(field, "score" | "score1" | "score2" | "prompt_version");
    let is_label = matches!(field, "text" | "id" | "prompt" | "author" | "group" | "l1" | "model");
    Ok(Some(match value {
        Value::Null if matches!(field, "text" | "prompt") => return Ok(None),
        Value::Number(number) if is_label => label(&number)?.into(),
        Value::Bool(flag) if is_label => flag.to_string().into(),
        Value::String(text) if SPREADSHEET_ERRORS.contains(&text.trim()) => {
            return Err(format!("holds the spreadsheet error {}", text.trim()));
        }
        Value::Bool(_) if field == "store" => value,
        Value::Object(_) | Value::Null if field == "traits" => value,
        _ if matches!(field, "store" | "traits") => return Ok(None),
        Value::String(text) if field == "text" => text.into(),
        Value::String(text) => match text.trim() {
            "" => return Ok(None),
            cell if (is_number || field == "submitted_at") && is_missing(cell) => return Ok(None),
            "NA" | "N/A" | "#N/A" | "NULL" | "null" | "NaN" if matches!(field, "l1" | "author") => return Ok(None),
            cell if is_number => number(cell)?,
            cell if field == "submitted_at" => timestamp(cell)?.to_rfc3339().into(),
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
    ["na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—"].iter().any(|mark| mark.eq_ignore_ascii_case(cell))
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

/// A moment with the year first. One without a zone is in UTC.
pub fn timestamp(cell: &str) -> Result<DateTime<Utc>, String> {
    let iso = cell.replace('/', "-").replacen(' ', "T", 1);
    let local = || {
        let with_time = ["%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%dT%H:%M"]
            .iter()
            .find_map(|form| NaiveDateTime::parse_from_str(&iso, form).ok());
        with_time.or_else(|| Some(NaiveDate::parse_from_str(&iso, "%Y-%m-%d").ok()?.and_time(NaiveTime::MIN)))
    };
    let starts_with_year = iso.bytes().take_while(u8::is_ascii_digit).count() == 4;
    let zoned = || DateTime::parse_from_str(&iso, "%Y-%m-%dT%H:%M:%S%.f%#z").ok().map(|moment| moment.to_utc());
    let parsed = iso.parse().ok().or_else(zoned).or_else(|| Some(local()?.and_utc())).filter(|_| starts_with_year);
    parsed.ok_or_else(|| format!("is {}; write the year first, as in 2026-03-02 or 2026-03-02T09:30:00Z", shown(cell)))
}

/// A cell of words is probably a name or an essay in the wrong column, and stays out of messages.
fn shown(cell: &str) -> String {
    if cell.len() <= 40 && cell.bytes().filter(u8::is_ascii_alphabetic).count() <= 8 {
        format!("`{}`", cell.escape_debug())
    } else {
        "a text".to_owned()
    }
}
