//! The envelope of a model file: a signature, a format version, a SHA-256 checksum and a postcard payload.

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

#[derive(Clone, Copy)]
pub enum ModelKind {
    NativeLanguage,
    Scorer,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ModelError {
    #[error("is not an essaylens {0} model")]
    Foreign(&'static str),
    #[error("has format {0}, which is newer than this release reads; upgrade essaylens")]
    Newer(u32),
    #[error("is damaged: {0}")]
    Damaged(&'static str),
}

const FORMAT: u32 = 1;
const CHECKSUM_BYTES: usize = 32;

impl ModelKind {
    fn signature(self) -> (&'static [u8], &'static str) {
        match self {
            Self::NativeLanguage => (b"essaylens nli\n", "native-language"),
            Self::Scorer => (b"essaylens scorer\n", "score"),
        }
    }

    pub fn seal(self, content: &impl Serialize) -> Vec<u8> {
        let mut header = [self.signature().0, &FORMAT.to_le_bytes()].concat();
        let checksum = header.len()..header.len() + CHECKSUM_BYTES;
        header.resize(checksum.end, 0);
        header.reserve(postcard::serialize_with_flavor(content, postcard::ser_flavors::Size::default()).unwrap_or(0));
        let mut file = postcard::to_extend(content, header).expect("a model has no unsized parts");
        let digest = Sha256::digest(&file[checksum.end..]);
        file[checksum].copy_from_slice(&digest);
        file
    }

    /// The content, and a short form of its checksum that serves as its version.
    pub fn open<T: DeserializeOwned>(self, file: &[u8]) -> Result<(T, String), ModelError> {
        let (signature, name) = self.signature();
        let rest = file.strip_prefix(signature).ok_or(ModelError::Foreign(name))?;
        let (format, rest) = rest.split_first_chunk().ok_or(ModelError::Damaged("it is cut short"))?;
        let (checksum, payload) =
            rest.split_first_chunk::<CHECKSUM_BYTES>().ok_or(ModelError::Damaged("it is cut short"))?;
        match u32::from_le_bytes(*format) {
            FORMAT if Sha256::digest(payload)[..] == checksum[..] => {}
            newer if newer > FORMAT => return Err(ModelError::Newer(newer)),
            _ => return Err(ModelError::Damaged("its checksum does not match")),
        }
        Ok((
            postcard::from_bytes(payload).map_err(|_| ModelError::Damaged("its content cannot be read"))?,
            shorten(checksum),
        ))
    }
}

pub fn fingerprint(bytes: &[u8]) -> String {
    shorten(&Sha256::digest(bytes))
}

fn shorten(checksum: &[u8]) -> String {
    hex::encode(&checksum[..6])
}
