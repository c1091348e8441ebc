//! Shows how an essay uses its sources, what a rater would give it, and which first language shows in it.
//!
//! ```
//! use essaylens::{Format, Passage, Prompt, PromptSpec, Task};
//!
//! let reading = Passage { name: "reading".into(), text: "The committee rejected the plan.".into() };
//! let prompt = Prompt::new(&PromptSpec { sources: vec![reading], ..PromptSpec::default() }, 1);
//! let task = Task { prompt: Some(&prompt), similarity: true, ..Task::default() };
//! let (analysis, _evidence) = task.analyse("The plan was rejected by the committee.", Format::Text);
//! assert_eq!(analysis.similarity.unwrap().combined.paraphrase, Some(1.0));
//! ```

// Without the server, much that only it calls is left unused.
#![cfg_attr(not(feature = "server"), allow(dead_code, unused_imports))]

mod analyses;
mod api;
#[cfg(feature = "cli")]
mod cli;
mod cohort;
mod compute;
#[cfg(feature = "server")]
mod dashboard;
mod engine;
mod essay;
#[cfg(feature = "server")]
mod fairness;
mod features;
#[cfg(feature = "cli")]
mod formats;
#[cfg(test)]
mod generators;
#[cfg(feature = "server")]
mod http;
#[cfg(feature = "server")]
mod jobs;
mod language;
mod learn;
mod matching;
#[cfg(feature = "server")]
mod postgres;
#[cfg(feature = "server")]
mod service;
#[cfg(feature = "cli")]
mod settings;
mod stats;
#[cfg(feature = "server")]
mod store;

pub use analyses::first_language::{
    Abstention, Accuracy, Adaptation, Answers, Card, LanguageEvidence, LearnedFrom, LengthAccuracy, Model,
    NativeLanguage, Recipe, TopFeature,
};
pub use analyses::score::{
    Concern, Contribution, Factor, PredictedScore, Scorer, ScorerFile, SetAside, SetAsideReason, TraitScore,
};
pub use analyses::{Advisory, AdvisoryCode};
pub use api::{Analysis, Evidence, ModelError, PromptSpec, Task};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;
pub use engine::ENGINE_VERSION;
pub use essay::{Invalid, KeyPoint, Limits, Passage, Score};
pub use language::{Encoder, EncoderError, Format, Span};
pub use learn::{FeatureName, OpenError};
pub use matching::{
    ClauseMatch, CopiedSpan, CopyKind, Differs, Mark, MarkKind, MatchKind, Measures, PointEvidence, PointResult,
    PointStatus, Prompt, Similarity, SimilarityEvidence, SourceSpan,
};
