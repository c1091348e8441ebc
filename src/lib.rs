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

pub use analysis::advisories::{Advisory, AdvisoryCode};
pub use analysis::engine::{Evidence, Figures, Findings, Task};
pub use analysis::essay::{Invalid, KeyPoint, Limits, Passage, PromptSpec, Score};
pub use analysis::first_language::{Model, NativeLanguage};
pub use analysis::key_points::{PointResult, PointStatus};
pub use analysis::score::{PredictedScore, Scorer, ScorerFile};
pub use analysis::sources::{Mark, MarkKind, Measures, Similarity, SimilarityEvidence};
pub use analysis::subject::{ENGINE_VERSION, Prompt};
pub use learn::learners::OpenError;
pub use text::{Encoder, EncoderError, Format, Span};
