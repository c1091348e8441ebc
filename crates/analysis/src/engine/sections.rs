//! JSON by the name of its analysis. It is kept as written, so what a later release stored passes through whole.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sections(IndexMap<Cow<'static, str>, Box<RawValue>>);

impl Sections {
    pub fn has(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|json| json.get() != "null")
    }

    /// `None` if it is absent, null or of another shape.
    pub fn parse<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_str(self.0.get(name)?.get()).ok()?
    }

    pub fn set(&mut self, name: impl Into<Cow<'static, str>>, json: Box<RawValue>) {
        self.0.insert(name.into(), json);
    }

    pub fn take<T: DeserializeOwned>(&mut self, name: &str) -> serde_json::Result<T> {
        serde_json::from_str(self.0.shift_remove(name).unwrap_or_default().get())
    }

    pub fn take_json(&mut self, name: &str) -> Box<RawValue> {
        self.0.shift_remove(name).unwrap_or_default()
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|(name, json)| name.len() + json.get().len() + r#""":,"#.len()).sum()
    }
}

impl PartialEq for Sections {
    fn eq(&self, other: &Self) -> bool {
        let theirs = other.0.iter().map(|(name, json)| (name, json.get()));
        self.0.iter().map(|(name, json)| (name, json.get())).eq(theirs)
    }
}
