//! Where Moodle's grading worksheet and Canvas's gradebook export keep their students and grades.

use analysis::essay::Invalid;

use super::{Assignment, Work};

pub struct Layout {
    pub platform: &'static str,
    pub grade: usize,
    comments: Option<usize>,
    has_decimal_comma: bool,
    pub students: Vec<Student>,
}

#[derive(Default)]
pub struct Student {
    pub row: usize,
    /// What the platform knows her by.
    pub ids: Vec<String>,
    /// Moodle's number for her in this one assignment, which anything else may have by chance.
    pub participant: Option<String>,
    /// As shown first, then in any other order.
    pub names: Vec<String>,
    pub maximum: f64,
    pub is_locked: bool,
}

impl Student {
    pub fn shown_name(&self) -> String {
        self.names.iter().chain(&self.ids).next().cloned().unwrap_or_default()
    }
}

struct Table<'a>(&'a [Vec<String>]);

impl Table<'_> {
    fn column(&self, heading: &str) -> Option<usize> {
        self.0.first()?.iter().position(|own| own.trim().eq_ignore_ascii_case(heading))
    }

    fn cell(&self, row: usize, column: Option<usize>) -> &str {
        column.and_then(|column| self.0[row].get(column)).map_or("", |cell| cell.trim())
    }

    /// The cells under these headings that are not empty.
    fn cells(&self, row: usize, headings: &[&str]) -> Vec<String> {
        let cells = headings.iter().map(|heading| self.cell(row, self.column(heading)));
        cells.filter(|cell| !cell.is_empty()).map(str::to_owned).collect()
    }
}

impl Layout {
    pub fn of(rows: &[Vec<String>], assignment: &Assignment) -> Result<Self, Invalid> {
        let table = Table(rows);
        match (table.column("Identifier").and(table.column("Grade")), table.column("ID").and(table.column("Section"))) {
            (Some(grade), _) => Self::of_moodle(&table, grade),
            (_, Some(_)) => Self::of_canvas(&table, assignment),
            _ => Err(Invalid::new(
                "body",
                "is neither Moodle's grading worksheet nor Canvas's gradebook export, as CSV with English headings",
            )),
        }
    }

    fn of_moodle(table: &Table, grade: usize) -> Result<Self, Invalid> {
        let by_scale = || Invalid::new("body", "has no `Maximum grade`; set the assignment's grade type to points");
        let maximum = Some(table.column("Maximum grade").ok_or_else(by_scale)?);
        let student = |row: usize| {
            let identifier = table.cell(row, table.column("Identifier"));
            Ok(Student {
                row,
                ids: table.cells(row, &["Identifier", "Email address", "ID number", "Username"]),
                participant: Some(identifier.chars().filter(char::is_ascii_digit).collect()),
                names: table.cells(row, &["Full name"]),
                maximum: read_maximum(table.cell(row, maximum))?,
                is_locked: table.cell(row, table.column("Grade can be changed")) == "No",
            })
        };
        let rows = (1..table.0.len()).filter(|row| !table.cells(*row, &["Identifier"]).is_empty());
        let students: Vec<_> = rows.map(student).collect::<Result<_, Invalid>>()?;
        let has_decimal_comma = students.iter().any(|student| table.cell(student.row, maximum).contains(','));
        Ok(Self { platform: "moodle", grade, comments: table.column("Feedback comments"), has_decimal_comma, students })
    }

    fn of_canvas(table: &Table, assignment: &Assignment) -> Result<Self, Invalid> {
        let grade = canvas_column(&table.0[0], assignment)?;
        let points = (1..table.0.len()).find(|row| table.cell(*row, Some(0)) == "Points Possible");
        let points = points.ok_or_else(|| Invalid::new("body", "lacks Canvas's row `Points Possible`"))?;
        let maximum = table.cell(points, Some(grade));
        let student = |row: usize| {
            let listed = table.cells(row, &["Student", "LastName", "FirstName"]).join(", ");
            let spoken = listed.split_once(", ").map(|(last, first)| format!("{first} {last}"));
            Ok(Student {
                row,
                ids: table.cells(row, &["ID", "SIS User ID", "SIS Login ID", "Integration ID"]),
                participant: None,
                names: [listed].into_iter().chain(spoken).collect(),
                maximum: read_maximum(maximum)?,
                // Excused, or not assigned.
                is_locked: matches!(table.cell(row, Some(grade)), "EX" | "N/A"),
            })
        };
        let rows = (points + 1..table.0.len()).filter(|row| !table.cells(*row, &["ID"]).is_empty());
        let students = rows.map(student).collect::<Result<_, Invalid>>()?;
        Ok(Self { platform: "canvas", grade, comments: None, has_decimal_comma: maximum.contains(','), students })
    }

    /// 3 of 6 is half of the maximum, also on a scale that starts at 1. A score of an open scale goes in as it is.
    pub fn write(&self, row: &mut Vec<String>, work: &Work, maximum: f64) -> Result<(), Invalid> {
        let score = work.score.map_or(0.0, |score| score.0);
        let points = work.scale.map_or(score, |[low, high]| maximum * (score - low.min(0.0)) / (high - low.min(0.0)));
        if !(0.0..=maximum + 1e-9).contains(&points) {
            let cause = format!(
                "has a maximum of {maximum}, and a score is {score}; give the prompt `score_min` and `score_max`"
            );
            return Err(Invalid::new("body", cause));
        }
        row.resize(row.len().max(self.grade.max(self.comments.unwrap_or(0)) + 1), String::new());
        row[self.grade] = format!("{points:.2}").replace('.', if self.has_decimal_comma { "," } else { "." });
        // Moodle reads the cell as HTML, and a spreadsheet takes no cell that starts with a tag for a formula.
        if let Some(column) = self.comments.filter(|_| !work.comments.is_empty()) {
            let lines = work.comments.iter().flat_map(|comment| comment.lines()).filter(|line| !line.trim().is_empty());
            row[column] = lines.map(|line| maud::html! { p { (line) } }.into_string()).collect();
        }
        Ok(())
    }
}

fn read_maximum(cell: &str) -> Result<f64, Invalid> {
    let maximum = cell.replace(',', ".").parse().ok().filter(|maximum: &f64| *maximum > 0.0 && maximum.is_finite());
    maximum
        .ok_or_else(|| Invalid::new("body", "gives the assignment no maximum above 0; set its points on the platform"))
}

/// An assignment's heading is its name with its number in brackets.
fn canvas_column(headings: &[String], assignment: &Assignment) -> Result<usize, Invalid> {
    let split = |(column, heading): (usize, &String)| {
        let (name, number) = heading.trim().strip_suffix(')')?.rsplit_once(" (")?;
        number.parse::<u64>().is_ok().then(|| (column, [heading.trim(), name, number].map(str::to_lowercase)))
    };
    let all: Vec<_> = headings.iter().enumerate().filter_map(split).collect();
    let called = |name: &String| match all
        .iter()
        .filter(|(_, own)| own.contains(&name.trim().to_lowercase()))
        .collect::<Vec<_>>()[..]
    {
        [(column, _)] => Some(*column),
        _ => None,
    };
    let found = match (&assignment.named, &all[..]) {
        (Some(name), _) => called(name),
        (None, [(only, _)]) => Some(*only),
        (None, _) => assignment.likely_names.iter().find_map(called),
    };
    let listed = || all.iter().map(|(column, _)| headings[*column].as_str()).collect::<Vec<_>>().join("; ");
    found.ok_or_else(|| Invalid::new("assignment", format!("must name one of the sheet's assignments: {}", listed())))
}
