//! One essay in, one result out: the only pipeline, shared by the server, batches and the command line.

mod advisories;
mod input;
mod limits;
mod prompt;
mod result;

use std::cell::OnceCell;

pub use advisories::{Advisory, AdvisoryCode};
pub use input::{Essay, Invalid, Score, check_moment, check_name};
pub use limits::Limits;
pub use prompt::{Passage, Prompt, PromptSpec};
pub use result::{Analysis, Details, EssayResult, Evidence};

use crate::nli::{Abstention, Model, Sample};
use crate::scoring::{Rated, Reading, Scorer, ScorerTraining};
use crate::similarity::Similarity;
use crate::syntax::Syntax;
use crate::text::{Document, Format, Signals};

/// Changes whenever the same essay, prompt and models could give other figures.
pub const ENGINE_VERSION: &str = "1";

/// Which analyses to run, and with what.
#[derive(Clone, Copy, Default)]
pub struct Task<'a> {
    pub prompt: Option<&'a Prompt>,
    pub similarity: bool,
    pub model: Option<&'a Model>,
    pub scorer: Option<&'a Scorer>,
}

impl Task<'_> {
    /// Never fails: what cannot be measured is null, and an advisory says why.
    pub fn analyse(&self, text: &str, format: Format) -> (Analysis, Evidence) {
        let document = Document::new(text, format);
        let (signals, parsed) = (Signals::new(&document), OnceCell::new());
        let syntax = || parsed.get_or_init(|| Syntax::new(&document));
        let is_compared =
            self.similarity || self.scorer.is_some() || self.model.is_some_and(|model| model.card.uses_similarity);
        let sources = self.prompt.and_then(|prompt| prompt.sources.as_ref()).filter(|_| is_compared);
        let comparison = sources.map(|sources| sources.compare(&document, syntax()));

        let language = self.model.map(|model| {
            let measures =
                comparison.as_ref().map_or_else(Vec::new, |comparison| grouping_measures(&comparison.similarity));
            let (mut prediction, evidence) = model.predict(&document, syntax, &measures);
            if advisories::is_not_english(&signals) {
                (prediction.language, prediction.abstained) = (None, Some(Abstention::NotEnglish));
            }
            (prediction, evidence)
        });
        let reading =
            || Reading { document: &document, syntax: syntax(), signals: &signals, comparison: comparison.as_ref() };
        let score = self.scorer.map(|scorer| scorer.predict(&reading()));

        let (similarity, source_use) =
            comparison.filter(|_| self.similarity).map(|found| (found.similarity, found.evidence)).unzip();
        let ((native_language, language_spans), (predicted_score, contributions)) = (language.unzip(), score.unzip());
        let mut analysis = Analysis {
            engine: ENGINE_VERSION.to_owned(),
            words: signals.words,
            similarity,
            native_language,
            predicted_score,
            advisories: Vec::new(),
        };
        analysis.advisories = advisories::advise(self, &analysis, &signals, parsed.get());
        (analysis, Evidence { similarity: source_use, native_language: language_spans, predicted_score: contributions })
    }
}

/// The similarity measures that a classifier of groups may learn from.
fn grouping_measures(similarity: &Similarity) -> Vec<f32> {
    similarity
        .combined
        .values()
        .into_iter()
        .chain([similarity.amc_difference, similarity.relevance])
        .map(|value| value.unwrap_or(f64::NAN) as f32)
        .collect()
}

impl Essay {
    /// Its `l1`, `group` or `prompt`, or a value of its metadata.
    pub fn label(&self, name: &str) -> Option<String> {
        let value = || {
            self.metadata.as_ref()?.get(name.strip_prefix("metadata.").unwrap_or(name)).filter(|value| !value.is_null())
        };
        match name {
            "l1" => self.l1.clone(),
            "group" => self.group.clone(),
            "prompt" => self.prompt.clone(),
            _ => value().map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned)),
        }
    }

    /// For training a classifier of `label`; with a prompt, on the similarity measures too.
    pub fn into_sample(self, label: String, prompt: Option<&Prompt>) -> Sample {
        let format = self.format.unwrap_or_default();
        let compare = |prompt| {
            Task { prompt: Some(prompt), similarity: true, ..Task::default() }.analyse(&self.text, format).0.similarity
        };
        let measures = prompt.and_then(compare).as_ref().map_or_else(Vec::new, grouping_measures);
        Sample { text: self.text, format, label, author: self.author, prompt: self.prompt, measures }
    }

    /// For training a scorer, if it has a score.
    pub fn into_rated(self) -> Option<Rated> {
        let raters = self.score1.zip(self.score2).map(|(first, second)| [first.0, second.0]);
        Some(Rated {
            score: self.score?.0,
            text: self.text,
            format: self.format.unwrap_or_default(),
            raters,
            author: self.author,
            group: self.group,
        })
    }
}

impl Prompt {
    pub fn scorer_training(&self) -> ScorerTraining<'_> {
        ScorerTraining {
            sources: self.sources.as_ref(),
            prompt: &self.fingerprint,
            scale: self.scale,
            with_similarity: true,
            seed: 0,
        }
    }
}

#[cfg(test)]
pub mod tests;
