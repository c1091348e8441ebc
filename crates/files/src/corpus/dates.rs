//! Dates and times as exports write them. One without a zone is in UTC.

use chrono::{DateTime, FixedOffset, Month, NaiveDate, NaiveDateTime, NaiveTime, Utc, Weekday};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::values::shown;

/// How to read a date such as 01/02/2026.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    /// Day, month, year
    Dmy,
    /// Month, day, year
    Mdy,
}

enum Unread {
    TwoWays,
    NoDate,
}

/// A moment with the year first.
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

/// A moment in any form that can be read only one way, or else in `order`.
pub fn moment(cell: &str, order: Option<DateOrder>) -> Result<DateTime<Utc>, String> {
    timestamp(cell).or_else(|_| written_out(cell, order)).map_err(|unread| match unread {
        Unread::TwoWays => format!(
            "is {}, where the day or the month could be first; give --dates dmy or mdy (in a batch, `dates=`), or write the year first",
            shown(cell)
        ),
        Unread::NoDate => format!(
            "is {}, which is no date{}; write it as 2026-03-02, 2 March 2026 9:30 AM or 2026-03-02T09:30:00+01:00",
            shown(cell),
            if order.is_some() { " in the order given" } else { "" }
        ),
    })
}

fn written_out(cell: &str, order: Option<DateOrder>) -> Result<DateTime<Utc>, Unread> {
    const LONGEST: usize = 80;
    let cell = Some(cell).filter(|cell| cell.len() <= LONGEST).ok_or(Unread::NoDate)?.to_lowercase();
    let time_start = cell.find(':').map(|colon| cell[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let (day, clock) = cell.split_at(time_start.unwrap_or(cell.len()));
    let day = date(day, order)?;
    let (time, zone) = time_and_zone(clock).ok_or(Unread::NoDate)?;
    day.and_time(time).and_local_timezone(zone).single().map(|moment| moment.to_utc()).ok_or(Unread::NoDate)
}

fn date(text: &str, order: Option<DateOrder>) -> Result<NaiveDate, Unread> {
    let is_filler = |word: &&str| matches!(*word, "" | "at" | "of") || word.parse::<Weekday>().is_ok();
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !is_filler(word)).collect();
    let [first, second, third] = words[..] else { return Err(Unread::NoDate) };
    let (year, month, day) = match order {
        _ if first.len() == 4 && number(first).is_some_and(|year| year > 31) => (first, second, third),
        _ if month_named(first).is_some() => (third, first, second),
        _ if month_named(second).is_some() => (third, second, first),
        Some(DateOrder::Dmy) => (third, second, first),
        Some(DateOrder::Mdy) => (third, first, second),
        None => {
            return match (assemble(third, second, first), assemble(third, first, second)) {
                (None, None) => Err(Unread::NoDate),
                // With two digits, the year could be first as well.
                _ if third.len() != 4 => Err(Unread::TwoWays),
                (Some(one), Some(other)) if one != other => Err(Unread::TwoWays),
                (Some(date), _) | (_, Some(date)) => Ok(date),
            };
        }
    };
    assemble(year, month, day).ok_or(Unread::NoDate)
}

fn assemble(year: &str, month: &str, day: &str) -> Option<NaiveDate> {
    let month = month_named(month).or_else(|| month.parse().ok())?;
    let form = match year.len() {
        2 => "%y-%m-%d",
        4 => "%Y-%m-%d",
        _ => return None,
    };
    NaiveDate::parse_from_str(&format!("{year}-{month}-{}", number(day)?), form).ok()
}

fn month_named(word: &str) -> Option<u32> {
    let word = if word == "sept" { "sep" } else { word };
    word.parse::<Month>().ok().map(|month| month.number_from_month())
}

fn number(word: &str) -> Option<u32> {
    ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word).parse().ok()
}

/// A zone is an offset, UTC or GMT. Other abbreviations mean different zones in different countries.
fn time_and_zone(text: &str) -> Option<(NaiveTime, FixedOffset)> {
    let compact = text.replace(char::is_whitespace, "").replace("a.m.", "am").replace("p.m.", "pm");
    let forms = ["%I:%M:%S%.f%p", "%I:%M%p", "%H:%M:%S%.f", "%H:%M"];
    let (time, rest) = match compact.as_str() {
        "" => (NaiveTime::MIN, ""),
        clock => forms.iter().find_map(|form| NaiveTime::parse_and_remainder(clock, form).ok())?,
    };
    let offset = ["utc", "gmt", "z"].iter().find_map(|name| rest.strip_prefix(name)).unwrap_or(rest);
    if !offset.bytes().all(|byte| byte.is_ascii_digit() || b"+-:".contains(&byte)) {
        return None;
    }
    Some((time, if offset.is_empty() { FixedOffset::east_opt(0)? } else { offset.parse().ok()? }))
}
