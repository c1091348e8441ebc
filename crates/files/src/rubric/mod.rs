//! A rubric as teachers have it: a table of criteria by levels, either way round.

#[cfg(test)]
mod tests;

use serde::Serialize;
use utoipa::ToSchema;

use analysis::essay::{Invalid, Level, Limits, PromptSpec, Score, Total, Trait};

use crate::corpus::small_tables;

const UNITS: [&str; 6] = ["pts", "pt", "points", "point", "marks", "mark"];
/// The fields of a prompt that a rubric sets.
#[derive(Debug, Serialize, ToSchema)]
pub struct RubricTable {
    score_min: Score,
    score_max: Score,
    levels: Vec<Level>,
    traits: Vec<Trait>,
    total: Option<Total>,
}

struct Criterion {
    name: String,
    weight: Option<f64>,
    is_percentage: bool,
    levels: Vec<Level>,
}

pub fn read(file: &[u8], limits: &Limits) -> Result<RubricTable, Invalid> {
    let tables = small_tables(file, limits).map_err(|cause| Invalid::new("body", cause.to_string()))?;
    let tables = tables.into_iter().map(tidied).flat_map(|table| [transposed(&table), table]);
    let readings = tables.map(|table| criteria(&table)).filter(|criteria| !criteria.is_empty());
    let fullest =
        readings.max_by_key(|criteria| criteria.iter().map(|criterion| criterion.levels.len()).sum::<usize>());
    let none = "holds no rubric: that is a table with a score in each level's heading, such as `Good (3)`, and a row for each criterion";
    let rubric = RubricTable::of(fullest.ok_or_else(|| Invalid::new("body", none))?);
    let (score_min, score_max) = (Some(rubric.score_min), Some(rubric.score_max));
    let (levels, traits) = (rubric.levels.clone(), rubric.traits.clone());
    PromptSpec { score_min, score_max, levels, traits, total: rubric.total, ..PromptSpec::default() }.check(limits)?;
    Ok(rubric)
}

/// On one line each, without Markdown's emphasis, its rules, and empty rows.
fn tidied(table: Vec<Vec<String>>) -> Vec<Vec<String>> {
    let tidy = |cell: &String| cell.replace("**", "").split_whitespace().collect::<Vec<_>>().join(" ");
    let rows = table.iter().map(|row| row.iter().map(tidy).collect::<Vec<_>>());
    rows.filter(|row| row.iter().any(|cell| cell.contains(char::is_alphanumeric))).collect()
}

fn transposed(table: &[Vec<String>]) -> Vec<Vec<String>> {
    const MOST_COLUMNS: usize = 300;
    // A title above the table has one cell.
    let rows: Vec<_> =
        table.iter().filter(|row| row.iter().filter(|cell| !cell.is_empty()).count() > 1).take(MOST_COLUMNS).collect();
    let width = rows.iter().map(|row| row.len()).max().unwrap_or(0).min(MOST_COLUMNS);
    tidied((0..width).map(|at| rows.iter().map(|row| row.get(at).cloned().unwrap_or_default()).collect()).collect())
}

fn numbers(text: &str) -> impl Iterator<Item = f64> {
    let parts = text.split(|letter: char| !letter.is_ascii_digit() && !".,".contains(letter));
    parts.filter_map(|part| part.trim_matches(['.', ',']).replace(',', ".").parse().ok())
}

/// The lowest and highest score that a heading such as `Good (7-8 points)` names.
fn band(heading: &str) -> Option<[f64; 2]> {
    const LONGEST_HEADING_WORDS: usize = 7;
    let is_heading = heading.split_whitespace().count() <= LONGEST_HEADING_WORDS;
    // In `Level 2 (10 points)` the points count.
    let counted =
        heading.rsplit_once('(').map(|(_, last)| last).filter(|last| numbers(last).next().is_some()).unwrap_or(heading);
    let [lowest, highest] = [f64::min, f64::max].map(|end| numbers(counted).reduce(end));
    Some([lowest?, highest?]).filter(|_| is_heading)
}

/// The points that a cell such as `5 pts: Every claim is supported` begins with, and the rest of it.
fn own_points(cell: &str) -> Option<(f64, &str)> {
    let (number, rest) = cell.trim_start_matches('(').split_once(' ')?;
    let (unit, text) = rest.split_at(rest.find(|letter: char| !letter.is_alphabetic())?);
    let points = number
        .replace(',', ".")
        .parse()
        .ok()
        .filter(|points: &f64| points.is_finite() && UNITS.contains(&&*unit.to_lowercase()))?;
    Some((points, text.trim_start_matches([' ', ':', ')', '-', '–', '.'])))
}

fn criteria(table: &[Vec<String>]) -> Vec<Criterion> {
    let heads_levels = |row: &Vec<String>| {
        row.iter()
            .filter(|cell| band(cell).is_some() && own_points(cell).is_none_or(|(_, text)| text.split(' ').count() < 3))
            .count()
            >= 2
    };
    let header_at = table.iter().position(heads_levels);
    let header = header_at.map_or(&[][..], |at| &table[at]);
    let weights = header.iter().position(|heading| heading.to_lowercase().starts_with("weight"));
    // Markdown begins each row with an empty cell.
    let is_filled = |at: &usize| table.iter().any(|row| row.get(*at).is_some_and(|cell| !cell.is_empty()));
    let holds_names =
        |at: &usize| Some(*at) != weights && header.get(*at).is_none_or(|heading| band(heading).is_none());
    let mut columns = (0..header.len().max(2)).filter(is_filled);
    let names = columns.clone().find(holds_names).or(columns.next()).unwrap_or(0);
    let rows = table[header_at.map_or(0, |at| at + 1)..].iter().filter(|row| row.len() > names);
    let criterion = |row: &Vec<String>| {
        let mut levels = Vec::new();
        for (at, cell) in row
            .iter()
            .enumerate()
            .filter(|(at, cell)| *at != names && Some(*at) != weights && cell.contains(char::is_alphabetic))
        {
            let ([lowest, highest], text) = match (own_points(cell), header.get(at).and_then(|heading| band(heading))) {
                (Some((points, text)), _) => ([points; 2], text),
                (None, Some(band)) => (band, cell.as_str()),
                (None, None) => continue,
            };
            levels.extend([lowest, highest].map(|score| Level { score: Score(score), text: text.to_owned() }));
        }
        levels.sort_by(|a, b| a.score.0.total_cmp(&b.score.0));
        levels.dedup_by_key(|level| level.score);
        let (name, in_name) = weighted_name(&row[names]);
        let weight = weights.and_then(|at| row.get(at)).map(String::as_str).or(in_name);
        let is_percentage = weight.is_some_and(|weight| weight.contains('%'));
        (levels.len() >= 2).then(|| Criterion {
            name,
            weight: weight.and_then(|weight| numbers(weight).next()),
            is_percentage,
            levels,
        })
    };
    rows.filter_map(criterion).collect()
}

/// `Evidence (x2)` and `Evidence (30%)` have a weight.
fn weighted_name(cell: &str) -> (String, Option<&str>) {
    let is_weight = |text: &str| {
        numbers(text).count() == 1 && text.contains(['%', '×', 'x']) && text.len() <= "weight: 100%)".len()
    };
    match cell.rsplit_once('(').filter(|(_, weight)| is_weight(weight)) {
        Some((name, weight)) => (name.trim().to_owned(), Some(weight)),
        None => (cell.to_owned(), None),
    }
}

impl RubricTable {
    /// One criterion is the scale itself. Several add up, or are averaged if their weights are percentages.
    fn of(mut criteria: Vec<Criterion>) -> Self {
        let ends = |levels: &[Level]| [levels[0].score, levels[levels.len() - 1].score];
        if let [only] = &mut criteria[..] {
            let [score_min, score_max] = ends(&only.levels);
            return Self {
                score_min,
                score_max,
                levels: std::mem::take(&mut only.levels),
                traits: Vec::new(),
                total: None,
            };
        }
        let is_mean = criteria.iter().all(|criterion| criterion.is_percentage);
        let weight = |criterion: &Criterion| criterion.weight.unwrap_or(1.0);
        let divisor = if is_mean { criteria.iter().map(weight).sum() } else { 1.0 };
        let [score_min, score_max] = [0, 1].map(|end| {
            let sum: f64 = criteria.iter().map(|criterion| weight(criterion) * ends(&criterion.levels)[end].0).sum();
            Score((sum / divisor * 100.0).round() / 100.0)
        });
        let traits = criteria.into_iter().map(|criterion| {
            let mut own = Trait::new(criterion.name);
            [own.min, own.max] = ends(&criterion.levels).map(Some);
            (own.weight, own.levels) = (criterion.weight.map(Score), criterion.levels);
            own
        });
        Self {
            score_min,
            score_max,
            levels: Vec::new(),
            traits: traits.collect(),
            total: Some(if is_mean { Total::Mean } else { Total::Sum }),
        }
    }
}
