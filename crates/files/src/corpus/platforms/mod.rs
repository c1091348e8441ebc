//! What is particular to each platform's exports, a file for each.

pub mod blackboard;
mod brightspace;
pub mod canvas;
pub mod crow;
mod hand_ins;
pub mod moodle;
pub mod open_edx;
pub mod qualtrics;

use hand_ins::{HandIn, Part};
pub use hand_ins::{HandIns, Role, nameless_id};

use super::Mapping;
use super::columns::simplify;

/// Each field of a table's rows, after its column's place.
type Feeds = Vec<(usize, String)>;

/// The place of the column that simplifies to `name`.
fn column(names: &[String], name: &str) -> Option<usize> {
    names.iter().position(|own| simplify(own) == name)
}

/// Takes each field from the platform's column for it, or from none, unless the user has chosen.
fn feed(feeds: &mut Feeds, mapping: &Mapping, own: &[(&str, Option<usize>)]) {
    for (field, at) in own.iter().filter(|(field, _)| !mapping.names_field(field)) {
        feeds.retain(|(_, fed)| fed != field);
        feeds.extend(at.map(|at| (at, (*field).to_owned())));
    }
}

/// Whether a quiz's report has several answers in a row, so that its total is no one essay's score.
pub fn has_several_answers<'a>(names: impl Iterator<Item = &'a String>) -> bool {
    names.filter(|name| moodle::is_response(name) || name.ends_with("[Score]")).count() > 1
}

pub fn is_google_form(names: &[String]) -> bool {
    column(names, "timestamp").is_some() && ["score", "totalscore"].iter().any(|name| column(names, name).is_some())
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
