//! JSON Lines and JSON arrays.

use std::io::{self, BufRead, Read};
use std::ops::ControlFlow;

use serde::Deserializer;
use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::columns::MOST_COLUMNS;
use super::metered::Allowance;
use super::values::Record;
use super::{Fault, Output, Reader, Row};

pub fn read_lines(mut text: impl BufRead, reader: &Reader, output: &mut Output) -> Result<(), Fault> {
    output.summary.format = Some("JSON Lines".to_owned());
    let allowance = reader.row_allowance();
    let mut objects = Objects::new(reader, output);
    let mut line = Vec::new();
    for number in 1.. {
        if !next_line(&mut text, &mut line, &allowance).map_err(|error| Fault::from(error).in_row(number))? {
            break;
        }
        let line = std::str::from_utf8(&line).map_err(|_| Fault::new("is not UTF-8").in_row(number))?;
        let line = line.trim().trim_start_matches('\u{feff}');
        if number == 1 && line == "{" {
            return read_indented(b"{\n".chain(text), objects);
        }
        let flow = match serde_json::from_str(line) {
            _ if line.is_empty() => continue,
            Ok(value) => objects.give(number, value, false),
            Err(error) => {
                let cause = format!("is not JSON: {error}").replace(" at line 1 ", " at ");
                objects.output.give(Row::failed(number, cause))
            }
        };
        if flow.is_break() {
            break;
        }
    }
    Ok(())
}

/// A line ends with LF, CR or both. False at the end of the text.
fn next_line(text: &mut impl BufRead, line: &mut Vec<u8>, allowance: &Allowance) -> io::Result<bool> {
    line.clear();
    allowance.renew();
    loop {
        let ready = text.fill_buf()?;
        if ready.is_empty() {
            return Ok(!line.is_empty());
        }
        let length = ready.iter().position(|byte| matches!(byte, b'\r' | b'\n')).unwrap_or(ready.len());
        let end = ready.get(length).copied();
        allowance.spend(length as u64)?;
        line.extend(&ready[..length]);
        text.consume(length + usize::from(end.is_some()));
        if end == Some(b'\r') && text.fill_buf()?.starts_with(b"\n") {
            text.consume(1);
        }
        if end.is_some() {
            return Ok(true);
        }
    }
}

/// Objects that each take several lines, as `jq` prints them.
fn read_indented(text: impl Read, mut objects: Objects) -> Result<(), Fault> {
    let allowance = objects.reader.row_allowance();
    for (value, number) in serde_json::Deserializer::from_reader(allowance.meter(text)).into_iter().zip(1..) {
        allowance.renew();
        if objects.give(number, value.map_err(|error| not_json(error).in_row(number))?, false).is_break() {
            break;
        }
    }
    Ok(())
}

/// An array of essays, or Moodle's array of sheets, each an array of rows.
pub fn read_array(text: impl BufRead, reader: &Reader, output: &mut Output) -> Result<(), Fault> {
    output.summary.format = Some("JSON".to_owned());
    let allowance = reader.row_allowance();
    let mut json = serde_json::Deserializer::from_reader(allowance.meter(text));
    let mut array = Array { objects: Objects::new(reader, output), allowance: &allowance, rows: 0, is_stopped: false };
    let outcome = json.deserialize_seq(Item { array: &mut array, depth: 0 });
    if array.is_stopped {
        return Ok(());
    }
    allowance.check().map_err(|past| Fault::from(past).in_row(array.rows + 1))?;
    outcome.and_then(|()| json.end()).map_err(not_json)
}

fn not_json(error: serde_json::Error) -> Fault {
    if error.is_io() { io::Error::from(error).into() } else { Fault::new(format!("is not JSON: {error}")) }
}

struct Array<'a, 's> {
    objects: Objects<'a, 's>,
    allowance: &'a Allowance,
    rows: usize,
    is_stopped: bool,
}

/// Streams an array: no more than one row is in memory.
struct Item<'i, 'a, 's> {
    array: &'i mut Array<'a, 's>,
    depth: usize,
}

impl Item<'_, '_, '_> {
    /// The depth of a row in a sheet.
    const IN_SHEET: usize = 2;

    fn give<E: Error>(self, value: Value) -> Result<(), E> {
        let array = self.array;
        array.rows += 1;
        array.allowance.renew();
        array.is_stopped = array.objects.give(array.rows, value, self.depth == Self::IN_SHEET).is_break();
        if array.is_stopped { Err(E::custom("stopped")) } else { Ok(()) }
    }
}

impl<'de> DeserializeSeed<'de> for Item<'_, '_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        if self.depth == Self::IN_SHEET {
            return self.give(serde::Deserialize::deserialize(json)?);
        }
        json.deserialize_any(self)
    }
}

/// Whatever is neither an array nor an object is a row that fails.
macro_rules! visit_as_bad_row {
    ($($visit:ident($($kind:ty)?)),+) => {
        $(fn $visit<E: Error>(self $(, _: $kind)?) -> Result<(), E> {
            self.give(Value::Null)
        })+
    };
}

impl<'de> Visitor<'de> for Item<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an array of essays")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(Item { array: self.array, depth: self.depth + 1 })?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, object: A) -> Result<(), A::Error> {
        self.give(serde::Deserialize::deserialize(serde::de::value::MapAccessDeserializer::new(object))?)
    }

    visit_as_bad_row!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));
}

/// Turns objects into rows. Their keys are looked up again only when they change.
struct Objects<'a, 's> {
    reader: &'a Reader<'a>,
    output: &'a mut Output<'s>,
    names: Vec<String>,
    feeds: Result<Vec<(usize, String)>, String>,
}

impl<'a, 's> Objects<'a, 's> {
    fn new(reader: &'a Reader<'a>, output: &'a mut Output<'s>) -> Self {
        Self { reader, output, names: Vec::new(), feeds: Ok(Vec::new()) }
    }

    fn give(&mut self, number: usize, value: Value, is_export: bool) -> ControlFlow<()> {
        let row = self.row(number, value, is_export).unwrap_or_else(|cause| Row::failed(number, cause));
        self.output.give(row)
    }

    fn row(&mut self, number: usize, value: Value, is_export: bool) -> Result<Row, String> {
        let Value::Object(mut object) = value else { return Err("is not a JSON object".to_owned()) };
        if object.len() > MOST_COLUMNS {
            return Err(format!("has more than the limit of {MOST_COLUMNS} keys"));
        }
        let mapping = self.reader.mapping;
        let columns = &mut self.output.summary.columns;
        // In a program's JSON, `language` is more likely the essay's, and a result's `native_language` is a prediction.
        object.retain(|name, value| {
            let is_no_field =
                (name == "language" && !mapping.names_column(name)) || (name == "native_language" && value.is_object());
            if is_no_field {
                columns.ignore(name);
            }
            !is_no_field
        });
        let (names, cells): (Vec<_>, Vec<_>) = object.into_iter().unzip();
        if names != self.names {
            self.feeds = mapping.resolve(&names);
            self.feeds.iter().for_each(|feeds| columns.note(&names, feeds));
            self.names = names;
        }
        let feeds = self.feeds.as_ref().map_err(String::clone)?;
        Ok(Record { number, names: &self.names, feeds, cells: &cells, is_export }.read(self.reader))
    }
}
