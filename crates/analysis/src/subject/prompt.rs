//! A prompt's texts, analysed once for all its essays.

use std::sync::Arc;

use crate::essay::{PromptSpec, Rubric};
use crate::key_points::KeyPoints;
use crate::sources::{Given, Models, Prose, Sources};
use foldhash::HashSet;
use learn::Term;
use text::{Document, Encoder, Format, Token};

/// One version of a prompt, with its sources analysed.
pub struct Prompt {
    pub version: i32,
    pub scale: Option<[f64; 2]>,
    /// Identifies the sources, question, scale, contrast, key points and traits, whatever the version's number.
    pub fingerprint: String,
    pub rubric: Rubric,
    pub sources: Option<Sources>,
    pub(crate) key_points: Option<KeyPoints>,
    pub(crate) source_wording: Given,
    pub(crate) question_wording: Given,
    /// Each token of the sources and the question, and each three in a row.
    words: HashSet<Term>,
}

impl Prompt {
    pub fn new(spec: &PromptSpec, version: i32) -> Self {
        Self::prepare(spec, version, Models::bundled())
    }

    pub fn prepare(spec: &PromptSpec, version: i32, models: &Models) -> Self {
        let passages: Vec<_> = spec.sources.iter().map(|source| (source.name.as_str(), source.text.as_str())).collect();
        let question = spec.instructions.as_deref().unwrap_or("");
        // Scorers record the fingerprint, so the same prompt must keep the same one in every release.
        let mut identity = serde_json::json!([passages, question, spec.scale()]).to_string();
        identity.extend(spec.contrast.as_ref().map(|pair| pair.join("\n")));
        identity.extend(spec.key_points.iter().map(|point| format!("\n{}", point.text)));
        let rubric = spec.rubric();
        identity.extend(rubric.traits.iter().map(|own| format!("\n{}", serde_json::json!(own))));
        let question = Document::new(question, Format::Text);
        let question_prose = Prose::new(&[models.parser.parse(&question)], &models.thesaurus);
        let sources = (!passages.is_empty()).then(|| Sources::new(spec, &question, &question_prose, models));
        let key_points = || KeyPoints::new(&spec.key_points, &question_prose, sources.as_ref(), models);
        let texts: Vec<_> = passages.iter().map(|(_, text)| Document::new(text, Format::Text)).collect();
        Self {
            words: texts.iter().chain([&question]).flat_map(words_and_phrases).collect(),
            source_wording: Given::new(&texts),
            question_wording: Given::new([&question]),
            version,
            scale: spec.scale(),
            fingerprint: learn::learners::fingerprint(identity.as_bytes()),
            key_points: (!spec.key_points.is_empty()).then(key_points),
            rubric,
            sources,
        }
    }

    /// Whether the sources or the question have the word, spelled just so.
    pub fn has_word(&self, word: Term) -> bool {
        self.words.contains(&word)
    }

    /// Whether they have these three tokens in a row.
    pub fn has_phrase(&self, tokens: &[Token]) -> bool {
        self.words.contains(&phrase(tokens))
    }

    pub fn has_sources(&self) -> bool {
        self.sources.is_some()
    }

    pub fn has_key_points(&self) -> bool {
        self.key_points.is_some()
    }

    /// Whether it has key points, and judges none until [`Self::use_encoder`].
    pub fn lacks_encoder(&self) -> bool {
        self.key_points.as_ref().is_some_and(|points| points.encoder.get().is_none())
    }

    pub fn use_encoder(&self, encoder: Arc<Encoder>) {
        self.key_points.as_ref().inspect(|points| _ = points.encoder.set(encoder));
    }

    /// The heap that this holds, roughly.
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.words.capacity() * size_of::<Term>()
            + self.source_wording.bytes()
            + self.question_wording.bytes()
            + self.sources.as_ref().map_or(0, Sources::bytes)
            + self.key_points.as_ref().map_or(0, KeyPoints::bytes)
    }
}

fn words_and_phrases(document: &Document) -> impl Iterator<Item = Term> {
    document.tokens.iter().map(|token| token.term).chain(document.tokens.windows(3).map(phrase))
}

fn phrase(tokens: &[Token]) -> Term {
    tokens.iter().map(|token| token.term).collect()
}
