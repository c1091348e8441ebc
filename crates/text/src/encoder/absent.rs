//! The model, in a build without the feature `deep`.

use std::path::Path;

use super::EncoderError;

pub enum Model {}

impl Model {
    pub fn open(_: &Path) -> Result<Self, EncoderError> {
        Err(EncoderError::NotBuilt)
    }

    pub fn encode(&self, _: &str) -> Vec<f32> {
        match *self {}
    }
}
