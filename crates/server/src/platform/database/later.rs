//! Reading JSON that a later release may have stored.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::{Path, Segment};

use super::from_json;
use crate::platform::{Error, Result};

/// A value as this release knows it, or else as it was written, to be passed on.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Stored<T> {
    Known(T),
    Later(Value),
}

impl<T: DeserializeOwned> Stored<T> {
    pub fn read(json: &str) -> Result<Self> {
        from_json(json).map(Self::Known).or_else(|_| from_json(json).map(Self::Later))
    }
}

/// Reads a type that refuses unknown fields, as a request's does, leaving out each field that it refuses.
pub fn known_part<T: DeserializeOwned>(json: &str) -> Result<T> {
    let mut value: Value = from_json(json)?;
    loop {
        let refused = match serde_path_to_error::deserialize(&value) {
            Ok(known) => return Ok(known),
            Err(error) => error.path().clone(),
        };
        remove(&mut value, &refused).ok_or_else(|| Error::refused("a stored value cannot be read".to_owned()))?;
    }
}

fn remove(mut value: &mut Value, path: &Path) -> Option<Value> {
    let mut segments = path.iter();
    let Segment::Map { key: field } = segments.next_back()? else { return None };
    for segment in segments {
        value = match segment {
            Segment::Seq { index } => value.get_mut(index)?,
            Segment::Map { key } | Segment::Enum { variant: key } => value.get_mut(key)?,
            Segment::Unknown => return None,
        };
    }
    value.as_object_mut()?.shift_remove(field)
}
