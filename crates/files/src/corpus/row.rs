//! One record of a file, and what is said of it when it fails.

use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use analysis::essay::{Essay, Invalid, Limits, check_name};

pub struct Row {
    /// As an editor or spreadsheet counts: the line, the sheet's row, or the place in an array or folder, from 1.
    pub number: usize,
    /// Under the names that [`Essay`] has for them, or else why the row could not be read.
    pub fields: Result<Map<String, Value>, String>,
    /// Known also when the other fields could not be read.
    pub(super) id: Option<String>,
    /// Each field with its column, as the file names it.
    pub(super) columns: Vec<(String, String)>,
    /// The column that made `fields` an error.
    pub(super) faulty_column: Option<String>,
    /// The document that the row is.
    pub(super) file: Option<String>,
    /// What format 2 and earlier made of the row, where that was otherwise.
    pub former: Option<Former>,
    pub(super) no_essay: Option<NoEssay>,
}

/// The metadata that holds a student's name, where her `author` is a platform's id.
pub const AUTHOR_NAME: &str = "author_name";

/// An essay may be stored under these, and is then the same essay.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Former {
    /// `None` for a row that got a UUID.
    pub id: Option<String>,
    pub author: Option<String>,
}

/// Why a row is neither an essay nor a fault.
#[derive(Clone, Copy)]
pub(super) enum NoEssay {
    Unanswered,
    OnlyAttachment,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct RowError {
    /// The line of JSON Lines, the row as a spreadsheet counts it, or the place in an array or folder, from 1.
    pub row: usize,
    pub detail: String,
    /// The essay's id, if the row has one.
    pub id: Option<String>,
    /// The column at fault, as the file names it.
    pub column: Option<String>,
}

impl RowError {
    /// The detail names the column too, where the cause does not, and the id.
    pub fn new(row: usize, cause: &str, column: Option<&str>, id: Option<&str>) -> Self {
        let id = id.filter(|id| check_name("id", id).is_ok());
        let unsaid = |name: &&str| !cause.contains(&format!("`{name}`"));
        let places = [("column", column.filter(unsaid)), ("id", id.filter(unsaid))];
        let places = places.into_iter().filter_map(|(kind, name)| Some(format!(" ({kind} `{}`)", name?)));
        let detail = std::iter::once(cause.to_owned()).chain(places).collect();
        Self { row, detail, id: id.map(str::to_owned), column: column.map(str::to_owned) }
    }
}

impl Row {
    pub(super) fn new(number: usize, fields: Result<Map<String, Value>, String>) -> Self {
        Self {
            number,
            fields,
            id: None,
            columns: Vec::new(),
            faulty_column: None,
            file: None,
            former: None,
            no_essay: None,
        }
    }

    pub(super) fn failed(number: usize, cause: impl ToString) -> Self {
        Self::new(number, Err(cause.to_string()))
    }

    /// Whether it is a document, whose id was made from its name.
    pub fn is_file(&self) -> bool {
        self.file.is_some()
    }

    pub(super) fn set(&mut self, field: &str, value: impl Into<Value>) {
        if let Ok(fields) = &mut self.fields {
            fields.insert(field.to_owned(), value.into());
        }
    }

    pub(super) fn set_id(&mut self, id: String) {
        self.set("id", id.as_str());
        self.id = Some(id);
    }

    pub(super) fn set_author_name(&mut self, name: &str) {
        self.set("metadata", serde_json::json!({AUTHOR_NAME: name}));
    }

    pub(super) fn prefix_id(&mut self, prefix: &str) {
        self.former.iter_mut().flat_map(|former| &mut former.id).for_each(|id| id.insert_str(0, prefix));
        if let Some(Value::String(earlier)) = self.fields.as_mut().ok().and_then(|fields| fields.get_mut("revises")) {
            earlier.insert_str(0, prefix);
        }
        let own = self.fields.as_ref().ok().and_then(|fields| fields.get("id")?.as_str());
        self.id = own.or(self.id.as_deref()).map(|id| format!("{prefix}{id}"));
        if let Some(id) = self.id.clone() {
            self.set("id", id);
        }
    }

    /// Takes the fields out of the row.
    pub fn take_fields(&mut self) -> Result<Map<String, Value>, RowError> {
        let fields = std::mem::replace(&mut self.fields, Ok(Map::new()));
        fields.map_err(|cause| RowError::new(self.number, &cause, self.faulty_column.as_deref(), self.id.as_deref()))
    }

    /// Takes the checked essay out of the row. `prompt` is for a row that names none.
    pub fn take_essay(&mut self, prompt: Option<&str>, limits: &Limits) -> Result<Essay, RowError> {
        let mut fields = self.take_fields()?;
        if let Some(prompt) = prompt {
            fields.entry("prompt").or_insert(prompt.into());
        }
        // In an export of ours, that is no person's score.
        if fields.shift_remove("score_from").is_some_and(|origin| origin == "accepted") {
            fields.retain(|field, _| field != "score" && field != "traits");
        }
        if !fields.contains_key("text") {
            let hint = "is missing; if it has another name, give the column mapping text=COLUMN";
            let cause = if self.column_of("text").is_some() { "is empty" } else { hint };
            return Err(self.explain(&Invalid::new("text", cause)));
        }
        let parsed = serde_path_to_error::deserialize(Value::Object(fields));
        let mut essay: Essay = parsed.map_err(|error| self.explain(&Invalid::from_serde(&error, "row")))?;
        essay.check(limits).map_err(|invalid| self.explain(&invalid))?;
        Ok(essay)
    }

    /// A fault of one of the row's fields, with where the file has that field.
    pub fn explain(&self, invalid: &Invalid) -> RowError {
        let cause = match &self.file {
            Some(file) => format!("{invalid} (file `{file}`)"),
            None => invalid.to_string(),
        };
        RowError::new(self.number, &cause, self.column_of(&invalid.field), self.id.as_deref())
    }

    /// A fault that is of no one field.
    pub fn fail(&self, cause: &str) -> RowError {
        RowError::new(self.number, cause, None, self.id.as_deref())
    }

    /// Roughly, in bytes.
    pub fn size(&self) -> usize {
        let of_value = |value: &Value| value.as_str().map_or_else(|| value.to_string().len(), str::len);
        let of_fields = self.fields.as_ref().map_or(0, |fields| fields.values().map(of_value).sum());
        of_fields + self.columns.iter().map(|(field, column)| field.len() + column.len()).sum::<usize>()
    }

    pub(super) fn column_of(&self, field: &str) -> Option<&str> {
        self.columns.iter().find(|(own, _)| own == field).map(|(_, column)| column.as_str())
    }
}
