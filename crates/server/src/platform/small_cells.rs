//! The one rule for what a `stats` key may not see: an entry that counts fewer essays or authors than the smallest cell.
//!
//! It reads an answer as JSON, so it also covers what a later release stored. The entry is left out of its list or map,
//! and `NAME_suppressed: true` appears beside that.

use serde::Serialize;
use serde_json::Value;

use super::tenant::Scope;

/// The fields in which an entry of any list counts its essays or its authors.
const COUNTS: [&str; 2] = ["n", "authors"];
/// Maps of counts, or of such maps.
const TALLIES: [&str; 6] =
    ["languages", "declared_languages", "left_out", "confusions", "predicted_scores", "advisories"];

/// A map of lists of words from essays. Older cards do not count a word's authors, and so show none.
const WORDS: &str = "top_features";

#[derive(Clone, Copy)]
pub struct SmallCells {
    /// `None` for a key that may read the essays themselves.
    smallest: Option<u64>,
}

impl SmallCells {
    pub fn new(scope: Scope, smallest_cell: usize) -> Self {
        Self { smallest: (scope < Scope::Read).then_some(smallest_cell as u64) }
    }

    /// The answer as this key may see it.
    pub fn hide(self, answer: &impl Serialize) -> Value {
        // By way of text, since `to_value` would widen each `f32` and so change its digits.
        let text = serde_json::to_string(answer).expect("an answer is plain data");
        let mut answer = serde_json::from_str(&text).expect("it was just written");
        if let Some(smallest) = self.smallest.filter(|smallest| *smallest > 1) {
            hide_within(&mut answer, smallest);
        }
        answer
    }
}

fn hide_within(value: &mut Value, smallest: u64) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| hide_within(item, smallest)),
        Value::Object(fields) => {
            let mut suppressed = Vec::new();
            for (name, field) in fields.iter_mut() {
                if leave_out_small(name, field, smallest) {
                    suppressed.push(format!("{name}_suppressed"));
                }
                hide_within(field, smallest);
            }
            fields.extend(suppressed.into_iter().map(|mark| (mark, Value::Bool(true))));
        }
        _ => {}
    }
}

/// Whether anything was left out.
fn leave_out_small(name: &str, field: &mut Value, smallest: u64) -> bool {
    let is_small = |count: &Value| count.as_u64().is_some_and(|count| count < smallest);
    match field {
        Value::Array(_) => prune(field, &|entry| COUNTS.iter().any(|count| is_small(&entry[count]))),
        // Zeros go too, or they would show where the small counts are.
        Value::Object(_) if TALLIES.contains(&name) => prune(field, &is_small),
        Value::Object(_) if name == WORDS => {
            prune(field, &|entry| entry.is_object() && (entry["authors"].is_null() || is_small(&entry["authors"])))
        }
        _ => false,
    }
}

/// A map's rows are pruned in turn, and one that nothing is left of goes as well: its name would tell.
fn prune(collection: &mut Value, is_hidden: &dyn Fn(&Value) -> bool) -> bool {
    let mut has_changed = false;
    match collection {
        Value::Array(entries) => entries.retain(|entry| {
            has_changed |= is_hidden(entry);
            !is_hidden(entry)
        }),
        Value::Object(entries) => entries.retain(|_, entry| {
            has_changed |= prune(entry, is_hidden);
            let goes = is_hidden(entry) || is_empty(entry);
            has_changed |= goes;
            !goes
        }),
        _ => {}
    }
    has_changed
}

fn is_empty(row: &Value) -> bool {
    row.as_array().is_some_and(Vec::is_empty) || row.as_object().is_some_and(serde_json::Map::is_empty)
}
