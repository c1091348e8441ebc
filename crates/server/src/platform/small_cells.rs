//! What a `stats` key may see: only the fields that an answer's type declares, and in those no entry that counts fewer
//! essays or authors than the smallest cell. Where something is left out, `NAME_suppressed: true` appears beside it.
//!
//! The answer is read as JSON, so a field that a later release stored is withheld like any other that is not declared.

use serde::Serialize;
use serde_json::{Map, Value};

use super::tenant::Scope;

/// The fields in which an entry of a list counts its essays or its authors.
const COUNTS: [&str; 2] = ["n", "authors"];

/// An answer that a `stats` key may be given.
pub trait Aggregate: Serialize {
    const FIELDS: Fields;
}

/// The names of fields, with spaces between, for each way of showing them.
pub type Fields = &'static [(Disclosure, &'static str)];

#[derive(Clone, Copy)]
pub enum Disclosure {
    /// It tells nothing of a few essays, or its maker has left that out.
    Whole,
    /// Lists, at any depth, whose entries count what they rest on.
    Entries,
    /// A map of counts, or of such maps.
    Tally,
    /// A map of lists of words from essays. Older cards do not count a word's authors, and so show none.
    Words,
    Object(Fields),
}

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
    pub fn hide<A: Aggregate>(self, answer: &A) -> Value {
        // By way of text, since `to_value` would widen each `f32` and so change its digits.
        let text = serde_json::to_string(answer).expect("an answer is plain data");
        let mut answer = serde_json::from_str(&text).expect("it was just written");
        if let Some(smallest) = self.smallest {
            Disclosure::Object(A::FIELDS).apply(&mut answer, smallest);
        }
        answer
    }
}

impl Disclosure {
    /// Whether any of the value's own entries were left out.
    fn apply(self, value: &mut Value, smallest: u64) -> bool {
        let is_small = |count: &Value| count.as_u64().is_some_and(|count| count < smallest);
        match (self, value) {
            (Self::Object(declared), Value::Object(fields)) => {
                let find =
                    |name: &str| declared.iter().find(|(_, names)| names.split_whitespace().any(|own| own == name));
                apply_to_fields(fields, |name| find(name).map(|(disclosure, _)| *disclosure), smallest);
                false
            }
            (Self::Whole | Self::Object(_), _) => false,
            _ if smallest <= 1 => false,
            (Self::Entries, Value::Object(fields)) => {
                apply_to_fields(fields, |_| Some(Self::Entries), smallest);
                false
            }
            (Self::Entries, list) => {
                let has_changed = prune(list, &|entry| COUNTS.iter().any(|count| is_small(&entry[count])));
                for entry in list.as_array_mut().into_iter().flatten() {
                    self.apply(entry, smallest);
                }
                has_changed
            }
            // Zeros go too, or they would show where the small counts are.
            (Self::Tally, map) => prune(map, &is_small),
            (Self::Words, map) => {
                prune(map, &|entry| entry.is_object() && (entry["authors"].is_null() || is_small(&entry["authors"])))
            }
        }
    }
}

fn apply_to_fields(fields: &mut Map<String, Value>, disclosure_of: impl Fn(&str) -> Option<Disclosure>, smallest: u64) {
    let mut marks = Vec::new();
    fields.retain(|name, field| {
        let disclosure = disclosure_of(name);
        if disclosure.is_none_or(|disclosure| disclosure.apply(field, smallest)) {
            marks.push((format!("{name}_suppressed"), Value::Bool(true)));
        }
        disclosure.is_some()
    });
    fields.extend(marks);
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
