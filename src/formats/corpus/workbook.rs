//! Excel workbooks.

use std::io::{Read, Seek};
use std::ops::ControlFlow;

use calamine::{Data, DataType, Reader as _, SheetVisible, Xlsx};
use serde_json::Value;

use super::table::{self, HEADER_WITHIN, Header};
use super::{Fault, Reader, Sink};

/// Excel's own limit; a damaged file may claim more.
const COLUMNS: usize = 16_384;

pub fn read(content: impl Read + Seek, reader: &Reader, sink: Sink) -> Result<(), Fault> {
    let mut workbook = Xlsx::new(content).map_err(damaged)?;
    let chosen = reader.mapping.sheet.as_ref();
    let wanted = workbook
        .sheets_metadata()
        .iter()
        .filter(|sheet| chosen.map_or(sheet.visible == SheetVisible::Visible, |name| *name == sheet.name));
    let names: Vec<_> =
        wanted.filter(|sheet| sheet.typ == calamine::SheetType::WorkSheet).map(|sheet| sheet.name.clone()).collect();
    let mut tables = Vec::new();
    for name in &names {
        let mut numbers = Vec::new();
        let mut first = Vec::new();
        each_row(&mut workbook, name, |number, cells| {
            numbers.push(number);
            first.push(cells.iter().map(Data::to_string).collect::<Vec<_>>());
            if first.len() < HEADER_WITHIN { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        tables.extend(table::find_header(&first, reader).map(|(at, _)| (name, numbers[at], first.swap_remove(at))));
    }
    if let [(first, ..), (second, ..), ..] = tables[..] {
        return Err(Fault::new(format!(
            "has essays on the sheets `{first}` and `{second}`; choose one with the option `sheet`"
        )));
    }
    let absent = || {
        chosen
            .filter(|_| names.is_empty())
            .map_or_else(|| table::no_header(reader), |name| Fault::new(format!("has no sheet `{name}`")))
    };
    let (name, header_row, columns) = tables.pop().ok_or_else(absent)?;
    let header = Header::new(header_row, columns, reader)?;
    each_row(&mut workbook, name, |number, cells| {
        let row = (number > header_row).then(|| header.row(number, cells.into_iter().map(value).collect())).flatten();
        row.map_or(ControlFlow::Continue(()), &mut *sink)
    })
}

/// Cell by cell, since a dense range grows with the furthest cell, however empty the sheet.
fn each_row<R: Read + Seek>(
    workbook: &mut Xlsx<R>,
    sheet: &str,
    mut take: impl FnMut(usize, Vec<Data>) -> ControlFlow<()>,
) -> Result<(), Fault> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let mut current = 0;
    let mut row = Vec::new();
    while let Some(cell) = cells.next_cell().map_err(damaged)? {
        let number = cell.get_position().0 as usize + 1;
        let column = cell.get_position().1 as usize;
        if number != current && !row.is_empty() && take(current, std::mem::take(&mut row)).is_break() {
            return Ok(());
        }
        if column >= COLUMNS {
            return Err(Fault::at(number, "has a cell past Excel's last column"));
        }
        current = number;
        if !cell.get_value().is_empty() {
            row.resize(row.len().max(column + 1), Data::Empty);
            row[column] = cell.get_value().clone().into();
        }
    }
    if !row.is_empty() {
        let _ = take(current, row);
    }
    Ok(())
}

fn value(cell: Data) -> Value {
    match cell {
        Data::Float(number) if number.fract() == 0.0 && number.abs() < 1e15 => (number as i64).into(),
        Data::Float(number) => number.into(),
        Data::Int(number) => number.into(),
        Data::String(text) => text.into(),
        Data::DateTime(_) => cell.as_datetime().map_or_else(|| cell.to_string(), |moment| moment.to_string()).into(),
        Data::Error(calamine::CellErrorType::NA) => "".into(),

        other => other.to_string().into(),
    }
}

fn damaged(error: calamine::XlsxError) -> Fault {
    Fault::new(format!("is not a readable workbook: {error}"))
}
