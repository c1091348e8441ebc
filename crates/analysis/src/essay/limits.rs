//! The sizes past which input is refused. `config/default.toml` holds the values and says what each is for.

use figment::Figment;
use figment::providers::{Format, Toml};
use serde::Deserialize;

pub const DEFAULT_SETTINGS: &str = include_str!("../../config/default.toml");

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    pub essay_chars: usize,
    pub source_chars: usize,
    pub sources: usize,
    pub prompt_chars: usize,
    pub key_points: usize,
    pub key_point_chars: usize,
    pub traits: usize,
    pub metadata_bytes: usize,
    pub metadata_depth: usize,
    pub body_bytes: usize,
    pub upload_bytes: usize,
    pub batch_rows: usize,
    pub unpacked_bytes: u64,
    pub document_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Figment::from(Toml::string(DEFAULT_SETTINGS)).extract_inner("limits").expect("the default settings are valid")
    }
}
