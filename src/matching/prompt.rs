//! A prompt's texts, analysed once for all its essays.

use super::{Models, Sources};
use crate::essay::PromptSpec;

/// One version of a prompt, with its sources analysed.
pub struct Prompt {
    pub version: i32,
    pub scale: Option<[f64; 2]>,
    /// Identifies the sources, question, scale and contrast, whatever the version's number.
    pub fingerprint: String,
    pub(crate) sources: Option<Sources>,
}

impl Prompt {
    pub(crate) fn prepare(spec: &PromptSpec, version: i32, models: &Models) -> Self {
        let passages: Vec<_> = spec.sources.iter().map(|source| (source.name.as_str(), source.text.as_str())).collect();
        let question = spec.instructions.as_deref().unwrap_or("");
        // Scorers record the fingerprint, so the same prompt must keep the same one in every release.
        let mut identity = serde_json::json!([passages, question, spec.scale()]).to_string();
        identity.extend(spec.contrast.as_ref().map(|pair| pair.join("\n")));
        let sources = || Sources::new(&passages, question, spec.contrast_positions(), models);
        Self {
            version,
            scale: spec.scale(),
            fingerprint: crate::learn::fingerprint(identity.as_bytes()),
            sources: (!passages.is_empty()).then(sources),
        }
    }

    pub fn has_sources(&self) -> bool {
        self.sources.is_some()
    }

    /// The heap that this holds, roughly.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.sources.as_ref().map_or(0, Sources::bytes)
    }
}
