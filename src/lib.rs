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

mod cli;
mod corpus;
mod dashboard;
mod engine;
mod http;
mod kernel;
mod learn;
mod lexicon;
mod nli;
#[cfg(test)]
mod properties;
mod report;
mod scoring;
mod service;
mod settings;
mod similarity;
mod stats;
mod store;
mod study;
mod syntax;
mod text;

#[doc(hidden)]
pub use cli::main;
pub use engine::{Analysis, ENGINE_VERSION, Evidence, Passage, Prompt, PromptSpec, Task};
pub use learn::ModelError;
pub use nli::Model;
pub use scoring::{Scorer, ScorerFile};
pub use text::Format;
