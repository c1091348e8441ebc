//! Excel workbooks.

use std::collections::BTreeMap;
use std::io::{self, BufRead};
use std::ops::ControlFlow;

use calamine::{Data, DataRef, DataType, Dimensions, Reader as _, SheetVisible, Style, Xlsx};
use foldhash::HashSet;
use serde_json::Value;

use super::archive::Archive;
use super::columns::MOST_COLUMNS;
use super::fault::PastLimit;
use super::metered::Allowance;
use super::platforms::qualtrics;
use super::table::{self, HEADER_WITHIN, Table};
use super::values::UNCALCULATED;
use super::xml::{self, Node, Step};
use super::{Fault, Output, Reader, Source, zero_padded};

/// The elements that are held in memory, with how many a workbook may have and what a refusal calls them.
const HELD: [(&[&str], usize, &str); 4] = [
    (&["si"], 5_000_000, "distinct texts"),
    (&["mergeCell"], 1_000_000, "merged ranges"),
    (&["xf", "font", "fill", "border", "numFmt", "definedName", "Relationship"], 300_000, "styles, names and links"),
    (&["sheet"], 256, "sheets"),
];
const MOST_UNCALCULATED: usize = 2_000_000;
/// Past this a spreadsheet's number has lost digits.
const EXACT_UP_TO: f64 = 1e15;

type Workbook<'a> = Xlsx<&'a mut dyn Source>;
/// A row and a column, from 0.
type Place = (u32, u32);

pub fn read(mut archive: Archive, reader: &Reader, output: &mut Output) -> Result<(), Fault> {
    let mut census = Census::default();
    archive.measure(|part| census.count(part))?;
    let mut workbook = Xlsx::new(archive.into_source()).map_err(damaged)?;
    let Header { sheet, number, names, body_start } = find_table(&mut workbook, reader)?;
    let mut table = Table::new(number, names, "xlsx", reader, output)?;
    // Each of these takes a pass over the sheet.
    let uncalculated =
        if census.has_formulas { uncalculated(&mut workbook, &sheet, &census)? } else { HashSet::default() };
    let merged = if census.has_merges { workbook.merge_cells_by_sheet_name(&sheet).map_err(damaged)? } else { vec![] };
    let mut merges = Merges::below(number, merged);
    // Shared texts and merged cells are stored once, however many rows show them.
    let shown = Allowance::new(PastLimit::bytes("shows more", reader.limits.upload_bytes as u64, "upload_bytes"));
    each_row(&mut workbook, &sheet, &uncalculated, reader, |number, mut cells| {
        if number < body_start {
            return Ok(ControlFlow::Continue(()));
        }
        merges.fill(number, &mut cells, &reader.row_allowance())?;
        shown.spend(cells.iter().map(size).sum())?;
        Ok(table.give(number, &cells, output))
    })
}

#[derive(Default)]
struct Census {
    held: [usize; HELD.len()],
    has_formulas: bool,
    has_merges: bool,
    /// It asks to be calculated when opened, so a program that does not calculate wrote it.
    awaits_calculation: bool,
}

impl Census {
    fn count(&mut self, part: &mut dyn BufRead) -> io::Result<()> {
        let walked = xml::walk(part, |node| {
            let Node::Open(name, attributes) = node else { return Ok(Step::Enter) };
            self.has_formulas |= name == "f";
            self.has_merges |= name == "mergeCell";
            self.awaits_calculation |=
                name == "calcPr" && matches!(attributes.get("fullCalcOnLoad").as_deref(), Some("1" | "true"));
            for ((names, most, unit), count) in HELD.iter().zip(&mut self.held) {
                *count += usize::from(names.contains(&name));
                if *count > *most {
                    return Err(PastLimit::fixed("has more", *most, unit).into());
                }
            }
            Ok(Step::Enter)
        });
        // Pictures and printer settings are no XML, and a damaged sheet is reported when it is read.
        walked.or_else(|error| error.downcast::<PastLimit>().map_or(Ok(()), |past| Err(past.into())))
    }
}

struct Header {
    sheet: String,
    number: usize,
    names: Vec<String>,
    /// The first row that may hold an essay.
    body_start: usize,
}

/// The chosen sheet, or the one visible sheet that has a header.
fn find_table(workbook: &mut Workbook, reader: &Reader) -> Result<Header, Fault> {
    let chosen = reader.mapping.sheet.as_ref();
    let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == calamine::SheetType::WorkSheet);
    let wanted =
        sheets.filter(|sheet| chosen.map_or(sheet.visible == SheetVisible::Visible, |name| *name == sheet.name));
    let wanted: Vec<_> = wanted.map(|sheet| sheet.name.clone()).collect();
    if let Some(name) = chosen.filter(|_| wanted.is_empty()) {
        return Err(Fault::new(format!("has no sheet `{name}`")));
    }
    let mut found: Option<Header> = None;
    let mut likely = Vec::new();
    for sheet in wanted {
        let mut numbers = Vec::new();
        let mut first: Vec<Vec<String>> = Vec::new();
        each_row(workbook, &sheet, &HashSet::default(), reader, |number, cells| {
            numbers.push(number);
            first
                .push(cells.iter().map(|cell| cell.as_str().map_or_else(|| cell.to_string(), str::to_owned)).collect());
            Ok(if first.len() < HEADER_WITHIN { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        let Some((at, _)) = table::find_header(&mut first, reader) else {
            likely = table::fullest([vec![likely], first].concat());
            continue;
        };
        if let Some(Header { sheet: other, .. }) = found {
            return Err(Fault::new(format!(
                "has essays on the sheets `{other}` and `{sheet}`; choose one with the option `sheet`"
            )));
        }
        let body_start = numbers[at + qualtrics::header_rows(&first[at..]) - 1] + 1;
        found = Some(Header { sheet, number: numbers[at], names: first.swap_remove(at), body_start });
    }
    found.ok_or_else(|| table::no_header(reader, &likely))
}

/// The cells whose formula has no saved value, as a program that only writes workbooks leaves them. Some store 0.
fn uncalculated(workbook: &mut Workbook, sheet: &str, census: &Census) -> Result<HashSet<Place>, Fault> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let mut places = HashSet::default();
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
        let is_stand_in = census.awaits_calculation && cell.value.as_f64() == Some(0.0);
        if cell.formula.is_some() && (cell.value.is_empty() || is_stand_in) {
            places.insert(cell.pos);
        }
        if places.len() > MOST_UNCALCULATED {
            return Err(PastLimit::fixed("has more", MOST_UNCALCULATED, "formulas without a saved value").into());
        }
    }
    Ok(places)
}

/// Cell by cell, since a dense range grows with the furthest cell, however empty the sheet.
fn each_row(
    workbook: &mut Workbook,
    sheet: &str,
    uncalculated: &HashSet<Place>,
    reader: &Reader,
    mut take: impl FnMut(usize, Vec<Value>) -> Result<ControlFlow<()>, PastLimit>,
) -> Result<(), Fault> {
    let mut take = |number, row| take(number, row).map_err(|past| Fault::from(past).in_row(number));
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let allowance = reader.row_allowance();
    let mut current = 0;
    let mut row = Vec::new();
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
        let place = cell.get_position();
        let number = place.0 as usize + 1;
        let column = place.1 as usize;
        if number != current && !row.is_empty() {
            allowance.renew();
            if take(current, std::mem::take(&mut row))?.is_break() {
                return Ok(());
            }
        }
        if column >= MOST_COLUMNS {
            return Err(Fault::new("has a cell past Excel's last column").in_row(number));
        }
        current = number;
        let value = match cell.get_value() {
            _ if uncalculated.contains(&place) => UNCALCULATED.into(),
            DataRef::Empty => continue,
            stored => value(stored.clone().into(), cells.styles().get(style)),
        };
        allowance.spend(size(&value)).map_err(|past| Fault::from(past).in_row(number))?;
        put(&mut row, column, value);
    }
    if !row.is_empty() {
        let _ = take(current, row)?;
    }
    Ok(())
}

/// Cells that are merged downwards. Only the first row of each stores the value.
struct Merges {
    /// The last to start comes first.
    waiting: Vec<Dimensions>,
    /// By column: the value, and the last row that shows it.
    open: BTreeMap<usize, (Value, usize)>,
}

impl Merges {
    fn below(header: usize, mut waiting: Vec<Dimensions>) -> Self {
        waiting.retain(|range| range.start.0 as usize >= header && range.end.0 > range.start.0);
        waiting.sort_by_key(|range| std::cmp::Reverse(range.start));
        Self { waiting, open: BTreeMap::new() }
    }

    fn fill(&mut self, number: usize, cells: &mut Vec<Value>, allowance: &Allowance) -> Result<(), PastLimit> {
        self.open.retain(|_, (_, last)| *last >= number);
        for (column, (value, _)) in &self.open {
            allowance.spend(size(value))?;
            put(cells, *column, value.clone());
        }
        while let Some(range) = self.waiting.pop_if(|range| (range.start.0 as usize) < number) {
            let column = range.start.1 as usize;
            if let Some(value) = cells.get(column).filter(|_| range.start.0 as usize + 1 == number) {
                self.open.insert(column, (value.clone(), range.end.0 as usize + 1));
            }
        }
        Ok(())
    }
}

fn put(row: &mut Vec<Value>, column: usize, value: Value) {
    row.resize(row.len().max(column + 1), "".into());
    row[column] = value;
}

fn size(cell: &Value) -> u64 {
    1 + cell.as_str().map_or(0, str::len) as u64
}

fn value(cell: Data, style: Option<&Style>) -> Value {
    match cell {
        Data::Float(number) if number.fract() == 0.0 && number.abs() < EXACT_UP_TO => whole(number as i64, style),
        Data::Float(number) => number.into(),
        Data::Int(number) => whole(number, style),
        Data::String(text) => text.into(),
        Data::DateTime(_) => cell.as_datetime().map_or_else(|| cell.to_string(), |moment| moment.to_string()).into(),
        Data::Error(calamine::CellErrorType::NA) => "".into(),
        other => other.to_string().into(),
    }
}

fn whole(number: i64, style: Option<&Style>) -> Value {
    let format = style.and_then(|style| style.number_format.as_ref()).map_or("", |format| &format.format_code);
    u64::try_from(number).ok().and_then(|number| zero_padded::shown(number, format)).map_or(number.into(), Value::from)
}

fn damaged(error: calamine::XlsxError) -> Fault {
    Fault::new(format!("is not a readable workbook: {error}"))
}
