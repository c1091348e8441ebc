//! The envelope of a model file: a signature, a format number, a SHA-256 checksum and a postcard payload.
//!
//! In format 2 the payload is a list of models, each with a manifest that is read before its weights are.
//! In format 1 it is the weights alone.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const FORMAT: u32 = 2;
const CHECKSUM_BYTES: usize = 32;

#[derive(Clone, Copy)]
pub enum ModelKind {
    NativeLanguage,
    Scorer,
}

/// What a model was fitted with. It is stored as JSON, so that a later release can add to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub engine: String,
    /// Decides how the weights are laid out.
    pub recipe: String,
    pub features: Vec<FeatureName>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FeatureName {
    pub name: String,
    pub version: u32,
}

/// One model of a file.
pub struct Part<'a> {
    pub name: &'a str,
    pub manifest: Manifest,
    pub weights: &'a [u8],
}

pub enum Content<'a> {
    Format1(&'a [u8]),
    Parts(Vec<Part<'a>>),
}

/// Why a model file cannot be served.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum OpenError {
    #[error("is not an essaylens {0} model")]
    Foreign(&'static str),
    #[error("has format {0}, which is newer than this release reads; upgrade essaylens")]
    Newer(u32),
    #[error("is damaged: {0}")]
    Damaged(&'static str),
    #[error("was fitted by the recipe {0:?}, which this release lacks; upgrade essaylens")]
    UnknownRecipe(String),
    #[error("was fitted on version {} of the features {:?}, which this release lacks; upgrade essaylens", .0.version, .0.name)]
    UnknownFeatures(FeatureName),
}

/// A part's name, its manifest as JSON, and its weights.
type StoredPart<'a> = (&'a str, String, &'a serde_bytes::Bytes);

impl ModelKind {
    pub fn seal(self, parts: &[Part]) -> Vec<u8> {
        let stored: Vec<StoredPart> = parts
            .iter()
            .map(|part| {
                let manifest = serde_json::to_string(&part.manifest).expect("a manifest is plain data");
                (part.name, manifest, serde_bytes::Bytes::new(part.weights))
            })
            .collect();
        let mut header = [self.signature(), &FORMAT.to_le_bytes()].concat();
        let checksum = header.len()..header.len() + CHECKSUM_BYTES;
        header.resize(checksum.end, 0);
        let mut file = postcard::to_extend(&stored, header).expect("a model has no unsized parts");
        let digest = Sha256::digest(&file[checksum.end..]);
        file[checksum].copy_from_slice(&digest);
        file
    }

    /// The content, and a short form of its checksum that serves as its version.
    pub fn open(self, file: &[u8]) -> Result<(Content<'_>, String), OpenError> {
        const CUT_SHORT: OpenError = OpenError::Damaged("it is cut short");
        let rest = file.strip_prefix(self.signature()).ok_or(OpenError::Foreign(self.name()))?;
        let (format, rest) = rest.split_first_chunk().ok_or(CUT_SHORT)?;
        let (checksum, payload) = rest.split_first_chunk::<CHECKSUM_BYTES>().ok_or(CUT_SHORT)?;
        let format = u32::from_le_bytes(*format);
        if format > FORMAT {
            return Err(OpenError::Newer(format));
        }
        if format == 0 || Sha256::digest(payload)[..] != checksum[..] {
            return Err(OpenError::Damaged("its checksum does not match"));
        }
        let content = if format == 1 { Content::Format1(payload) } else { Content::Parts(read_parts(payload)?) };
        Ok((content, shorten(checksum)))
    }

    fn signature(self) -> &'static [u8] {
        match self {
            Self::NativeLanguage => b"essaylens nli\n",
            Self::Scorer => b"essaylens scorer\n",
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::NativeLanguage => "native-language",
            Self::Scorer => "score",
        }
    }
}

fn read_parts(payload: &[u8]) -> Result<Vec<Part<'_>>, OpenError> {
    let mut parts = Vec::new();
    for (name, manifest, weights) in read_weights::<Vec<StoredPart>>(payload)? {
        let manifest =
            serde_json::from_str(&manifest).map_err(|_| OpenError::Damaged("its manifest cannot be read"))?;
        parts.push(Part { name, manifest, weights });
    }
    Ok(parts)
}

pub fn write_weights(weights: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(weights).expect("a model has no unsized parts")
}

pub fn read_weights<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, OpenError> {
    postcard::from_bytes(bytes).map_err(|_| OpenError::Damaged("its content cannot be read"))
}

pub fn fingerprint(bytes: &[u8]) -> String {
    shorten(&Sha256::digest(bytes))
}

fn shorten(checksum: &[u8]) -> String {
    hex::encode(&checksum[..6])
}
