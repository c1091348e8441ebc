//! The encoder's files, pinned by revision and hash.

use std::path::Path;

use sha2::{Digest, Sha256};

use super::EncoderError;

pub const REPOSITORY: &str = "cross-encoder/nli-deberta-v3-xsmall";
pub const REVISION: &str = "a150876415327c80daeff35ca6f68f5ed8cf5c24";

pub const TOKENIZER: PinnedFile = PinnedFile {
    name: "tokenizer.json",
    bytes: 8_656_624,
    sha256: "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
};

pub const WEIGHTS: PinnedFile = PinnedFile {
    name: "model.safetensors",
    bytes: 283_353_172,
    sha256: "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
};

pub struct PinnedFile {
    pub name: &'static str,
    pub bytes: u64,
    sha256: &'static str,
}

impl PinnedFile {
    pub const ALL: [Self; 2] = [TOKENIZER, WEIGHTS];

    pub fn matches(&self, content: &[u8]) -> bool {
        hex::encode(Sha256::digest(content)) == self.sha256
    }

    /// By its size alone.
    pub fn seems_to_be_in(&self, folder: &Path) -> bool {
        folder.join(self.name).metadata().is_ok_and(|found| found.len() == self.bytes)
    }

    pub fn read(&self, folder: &Path) -> Result<Vec<u8>, EncoderError> {
        let path = folder.join(self.name);
        let unreadable = |error: std::io::Error| match error.kind() {
            std::io::ErrorKind::NotFound => EncoderError::Missing(self.name),
            kind => EncoderError::Unreadable(self.name, kind),
        };
        if path.metadata().map_err(unreadable)?.len() != self.bytes {
            return Err(EncoderError::Differs(self.name));
        }
        let content = std::fs::read(&path).map_err(unreadable)?;
        self.matches(&content).then_some(content).ok_or(EncoderError::Differs(self.name))
    }
}
