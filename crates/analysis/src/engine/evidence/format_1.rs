//! Frozen: evidence as format 1 stored it. Postcard has no names, so the order of every field and variant counts.

use serde::{Deserialize, Serialize};

pub fn to_json(postcard: &[u8]) -> Option<Vec<u8>> {
    serde_json::to_vec(&postcard::from_bytes::<Evidence>(postcard).ok()?).ok()
}

#[derive(Serialize, Deserialize)]
struct Evidence {
    similarity: Option<Similarity>,
    native_language: Option<Vec<Support>>,
    predicted_score: Option<Vec<Contribution>>,
}

#[derive(Serialize, Deserialize)]
struct Similarity {
    clauses: Vec<Clause>,
    copied: Vec<Run>,
    missed: Vec<SourceSpan>,
}

#[derive(Serialize, Deserialize)]
struct Clause {
    essay: Span,
    source: Option<SourceSpan>,
    kind: ClauseKind,
    strength: f32,
    weight: f32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ClauseKind {
    Verbatim,
    Paraphrase,
    Contradiction,
    None,
}

#[derive(Serialize, Deserialize)]
struct Run {
    essay: Span,
    source: Option<SourceSpan>,
    kind: RunKind,
    words: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum RunKind {
    Copied,
    Quoted,
    Question,
}

#[derive(Serialize, Deserialize)]
struct Span {
    start: u32,
    end: u32,
}

#[derive(Serialize, Deserialize)]
struct SourceSpan {
    name: String,
    start: u32,
    end: u32,
}

#[derive(Serialize, Deserialize)]
struct Support {
    start: u32,
    end: u32,
    weight: f32,
}

#[derive(Serialize, Deserialize)]
struct Contribution {
    factor: Factor,
    points: f32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Factor {
    Length,
    Vocabulary,
    Mechanics,
    Sentences,
    SourceUse,
    Content,
    Concerns,
}
