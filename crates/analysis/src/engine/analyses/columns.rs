//! An analysis's columns in a table. They read its JSON, so a status of a later release passes through.

use serde_json::Value;
use utoipa::PartialSchema;
use utoipa::openapi::{RefOr, Schema};

/// What the prompts of an export call their parts.
#[derive(Default)]
pub struct ExportNames {
    pub sources: Vec<String>,
    pub key_points: Vec<String>,
    pub traits: Vec<String>,
    /// Whether a model may have had something to say of a first language.
    pub has_languages: bool,
}

pub struct Column {
    pub header: String,
    /// From the section's figures, which are null where it did not run.
    pub cell: Box<dyn Fn(&Value) -> Value + Send + Sync>,
}

impl Column {
    pub fn new(header: impl Into<String>, cell: impl Fn(&Value) -> Value + Send + Sync + 'static) -> Self {
        Self { header: header.into(), cell: Box::new(cell) }
    }

    pub fn field(header: impl Into<String>, field: impl Into<String>) -> Self {
        let field = field.into();
        Self::new(header, move |figures| figures[&field].clone())
    }

    /// A column `SECTION.FIELD` for each field, or one for the whole of what has no fields.
    pub fn for_each_field<T: PartialSchema>(section: &str) -> Vec<Self> {
        match T::schema() {
            RefOr::T(Schema::Object(object)) if !object.properties.is_empty() => {
                object.properties.keys().map(|field| Self::field(format!("{section}.{field}"), field)).collect()
            }
            _ => vec![Self::new(section, Value::clone)],
        }
    }
}
