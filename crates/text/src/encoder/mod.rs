//! The frozen pretrained encoder of the scorer recipe `deep`.

#[cfg_attr(not(feature = "deep"), path = "absent.rs")]
mod deberta;
mod files;

use std::path::Path;

pub use files::{PinnedFile, REPOSITORY, REVISION};
#[cfg(feature = "deep")]
use files::{TOKENIZER, WEIGHTS};

/// What a scorer of the recipe `deep` reads essays with. One serves any number of scorers and threads.
pub struct Encoder(deberta::Model);

impl Encoder {
    /// Scorers record it, so it changes whenever a text could get another vector.
    pub const NAME: &str = "nli-deberta-v3-xsmall/1";

    /// From the folder that `essaylens encoder install` filled.
    pub fn open(folder: &Path) -> Result<Self, EncoderError> {
        deberta::Model::open(folder).map(Self)
    }

    /// Without reading the files.
    pub fn seems_to_be_in(folder: &Path) -> bool {
        cfg!(feature = "deep") && PinnedFile::ALL.iter().all(|file| file.seems_to_be_in(folder))
    }

    pub fn encode(&self, plain_text: &str) -> Vec<f32> {
        self.0.encode(plain_text)
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum EncoderError {
    #[error("the recipe `deep` needs a build with the Cargo feature `deep`")]
    NotBuilt,
    #[error("the recipe `deep` needs its encoder, and {0} is missing; run `essaylens encoder install`")]
    Missing(&'static str),
    #[error("the encoder's {0} is damaged or of another revision; run `essaylens encoder install`")]
    Differs(&'static str),
    #[error("the encoder's {0} cannot be read: {1}")]
    Unreadable(&'static str, std::io::ErrorKind),
    #[error("the scorer was fitted with an encoder that this release does not have; upgrade essaylens")]
    Unknown,
}
