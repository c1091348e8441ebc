//! Small tables, read whole: a sheet, the tables of a document, or one that was pasted.

use std::io::{self, Cursor};

use calamine::{Data, Reader as _, Xlsx};

use super::archive::{Archive, Package};
use super::fault::PastLimit;
use super::xml::{self, Node, Step};
use super::{delimited, to_text};
use analysis::essay::Limits;

const MOST_BYTES: usize = 4 << 20;
const MOST_ROWS_AND_COLUMNS: usize = 300;

pub type Grid = Vec<Vec<String>>;

/// Text gives one table for each way of reading it, for the caller to choose among.
pub fn small_tables(file: &[u8], limits: &Limits) -> io::Result<Vec<Grid>> {
    if file.len() > MOST_BYTES {
        return Err(PastLimit::fixed("is larger", MOST_BYTES, "bytes").into());
    }
    if !infer::archive::is_zip(file) {
        return Ok(of_text(&to_text(file)?));
    }
    let limits = Limits { unpacked_bytes: 8 * MOST_BYTES as u64, ..limits.clone() };
    let mut content = Cursor::new(file);
    let mut archive = Archive::open(&mut content, &limits)?;
    archive.measure(|_| Ok(()))?;
    match archive.package()? {
        Package::Workbook => of_workbook(file),
        Package::Word(main) => of_document(&archive.part(&main)?.unwrap_or_default(), ["tbl", "tr", "tc"]),
        Package::OpenDocument => {
            of_document(&archive.part("content.xml")?.unwrap_or_default(), ["table", "table-row", "table-cell"])
        }
        Package::Folder => Err(io::Error::other("is a zip of files, not a table")),
    }
}

fn of_text(text: &str) -> Vec<Grid> {
    let text = text.trim_start_matches('\u{feff}');
    let read = |delimiter| delimited::records(text.as_bytes(), delimiter, true).map_while(Result::ok).collect();
    [b'\t', b'|', b';', b','].into_iter().filter(|mark| text.contains(char::from(*mark))).map(read).collect()
}

fn of_workbook(file: &[u8]) -> io::Result<Vec<Grid>> {
    let mut workbook = Xlsx::new(Cursor::new(file)).map_err(io::Error::other)?;
    let mut sheets = Vec::new();
    for sheet in workbook.sheet_names() {
        let Ok(mut cells) = workbook.worksheet_cells_reader(&sheet) else { continue };
        let mut grid = Grid::new();
        while let Some(cell) = cells.next_cell().map_err(io::Error::other)? {
            let text = Data::from(cell.get_value().clone()).to_string();
            let [row, column] = <[u32; 2]>::from(cell.get_position()).map(|at| at as usize);
            if text.is_empty() {
                continue;
            }
            if row.max(column) >= MOST_ROWS_AND_COLUMNS || text.len() > MOST_BYTES / MOST_ROWS_AND_COLUMNS {
                return Err(io::Error::other("has a sheet that is far too large for a rubric"));
            }
            grid.resize(grid.len().max(row + 1), Vec::new());
            let width = grid[row].len().max(column + 1);
            grid[row].resize(width, String::new());
            grid[row][column] = text;
        }
        sheets.push(grid);
    }
    Ok(sheets)
}

fn of_document(xml: &[u8], [table, row, cell]: [&str; 3]) -> io::Result<Vec<Grid>> {
    let mut tables: Vec<Grid> = Vec::new();
    let mut is_in_cell = false;
    xml::walk(xml, |node| {
        let mut write = |text: &str| {
            if let Some(current) = tables.last_mut().and_then(|rows| rows.last_mut()?.last_mut()).filter(|_| is_in_cell)
            {
                current.push_str(text);
            }
        };
        match node {
            Node::Text(text) => write(text),
            Node::Close("p" | "br" | "tab" | "s" | "line-break") => write(" "),
            Node::Close(name) if name == cell => is_in_cell = false,
            Node::Open("del" | "instrText" | "annotation", _) => return Ok(Step::Skip),
            Node::Open(name, _) if name == table => tables.push(Grid::new()),
            Node::Open(name, _) if name == row => tables.last_mut().into_iter().for_each(|rows| rows.push(Vec::new())),
            Node::Open(name, _) if name == cell => {
                is_in_cell = true;
                tables
                    .last_mut()
                    .and_then(|rows| rows.last_mut())
                    .into_iter()
                    .for_each(|cells| cells.push(String::new()));
            }
            _ => {}
        }
        Ok(Step::Enter)
    })?;
    Ok(tables)
}
