//! The encoder's files, pinned by revision and hash.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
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

#[derive(Clone, Copy)]
pub struct PinnedFile {
    pub name: &'static str,
    pub bytes: u64,
    sha256: &'static str,
}

impl PinnedFile {
    pub const ALL: [Self; 2] = [TOKENIZER, WEIGHTS];

    /// By its size alone.
    pub fn seems_to_be_in(&self, folder: &Path) -> bool {
        folder.join(self.name).metadata().is_ok_and(|found| found.len() == self.bytes)
    }

    /// At its start, once its hash is known to be the pinned one.
    pub fn open(&self, folder: &Path) -> Result<File, EncoderError> {
        let unreadable = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => EncoderError::Missing(self.name),
            kind => EncoderError::Unreadable(self.name, kind),
        };
        let mut file = File::open(folder.join(self.name)).map_err(unreadable)?;
        if file.metadata().map_err(unreadable)?.len() != self.bytes || !self.has_hash(&file).map_err(unreadable)? {
            return Err(EncoderError::Differs(self.name));
        }
        file.rewind().map_err(unreadable)?;
        Ok(file)
    }

    pub fn has_hash(&self, content: impl Read) -> io::Result<bool> {
        let mut hash = Sha256::new();
        let mut reader = BufReader::with_capacity(1 << 18, content);
        while let chunk @ [_, ..] = reader.fill_buf()? {
            hash.update(chunk);
            let length = chunk.len();
            reader.consume(length);
        }
        Ok(hex::encode(hash.finalize()) == self.sha256)
    }
}
