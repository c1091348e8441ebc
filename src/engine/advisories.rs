//! What a reader of the figures should know. `docs/measures.md` lists the thresholds.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Analysis, Task};
use crate::nli::Abstention;
use crate::similarity::Similarity;
use crate::syntax::Syntax;
use crate::text::Signals;

const LEAST_FLUENCY: f64 = -0.05;
/// For an essay of [`FULL_LENGTH`] words. A shorter one shares fewer words by chance, so the bar falls with the root of its length.
const LEAST_RELEVANCE: f64 = 0.105;
const FULL_LENGTH: f64 = 250.0;
const MOSTLY: f64 = 0.5;
const MOSTLY_QUESTION: f64 = 0.6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Advisory {
    pub code: AdvisoryCode,
    pub detail: String,
}

/// The codes are stable; later releases may add more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AdvisoryCode {
    TooShort,
    NoClauses,
    SourceHasNoClauses,
    NotEnglish,
    Scrambled,
    OffTopic,
    Copied,
    RestatesQuestion,
    Repetitive,
    LanguageAbstained,
    NeedsReview,
    ScorerOutdated,
}

impl AdvisoryCode {
    pub fn name(self) -> String {
        serde_json::to_value(self).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
    }
}

pub fn is_not_english(signals: &Signals) -> bool {
    signals.words > 0 && signals.english < Signals::LEAST_ENGLISH
}

pub fn advise(task: &Task, analysis: &Analysis, signals: &Signals, syntax: Option<&Syntax>) -> Vec<Advisory> {
    use AdvisoryCode::*;
    let mut advisories = Vec::new();
    let mut advise = |code, detail: String| advisories.push(Advisory { code, detail });
    if signals.words < Signals::FEWEST_WORDS {
        let detail = format!(
            "The essay has {} words; under {} the measures are unsteady, and one that needs more words is null.",
            signals.words,
            Signals::FEWEST_WORDS
        );
        advise(TooShort, detail);
    }
    if is_not_english(signals) {
        advise(
            NotEnglish,
            format!(
                "Only {} of the text is English words, and every analysis assumes English.",
                percent(signals.english)
            ),
        );
    } else if signals.words >= Signals::FEWEST_WORDS && signals.fluency < LEAST_FLUENCY {
        advise(Scrambled, "The words do not follow each other as they do in sentences.".to_owned());
    }
    if signals.repeated >= Signals::MOST_REPEATED {
        advise(Repetitive, format!("{} of the words repeat an earlier passage.", percent(signals.repeated)));
    }
    if let Some((similarity, syntax)) = analysis.similarity.as_ref().zip(syntax) {
        advise_on_sources(similarity, syntax, signals.words, &mut advise);
    }
    if let Some(reason) = analysis.native_language.as_ref().and_then(|prediction| prediction.abstained) {
        advise(LanguageAbstained, format!("No first language is named: {}.", remedy(reason)));
    }
    if let Some(score) = analysis.predicted_score.as_ref().filter(|score| score.needs_review) {
        let reasons: Vec<_> = score.concerns.iter().map(|concern| concern.describe()).collect();
        advise(NeedsReview, format!("A person should read this essay: {}.", reasons.join("; ")));
    }
    if task.scorer.zip(task.prompt).is_some_and(|(scorer, prompt)| scorer.prompt != prompt.fingerprint) {
        advise(ScorerOutdated, "The scorer was fitted on another version of this prompt; fit it again.".to_owned());
    }
    advisories.sort_by_key(|advisory| advisory.code as usize);
    advisories
}

fn advise_on_sources(
    similarity: &Similarity,
    syntax: &Syntax,
    words: usize,
    advise: &mut impl FnMut(AdvisoryCode, String),
) {
    use AdvisoryCode::*;
    if syntax.clauses.is_empty() {
        advise(NoClauses, "No clause was found in the essay, so `amc` is null.".to_owned());
    } else if let Some((name, _)) = similarity.sources.iter().find(|(_, measures)| measures.amc.is_none()) {
        advise(SourceHasNoClauses, format!("No clause was found in the source `{name}`, so its `amc` is null."));
    }
    let bar = LEAST_RELEVANCE * (words as f64 / FULL_LENGTH).min(1.0).sqrt();
    if let Some(relevance) = similarity.relevance.filter(|relevance| *relevance < bar) {
        advise(
            OffTopic,
            format!("The essay shares few content words with the sources and the question (relevance {relevance:.2})."),
        );
    }
    if let Some(copied) = similarity.combined.copied.filter(|copied| *copied >= MOSTLY) {
        advise(
            Copied,
            format!("{} of the words are copied from the sources without quotation marks.", percent(copied)),
        );
    }
    if let Some(share) = similarity.combined.question_wording.filter(|share| *share >= MOSTLY_QUESTION) {
        advise(RestatesQuestion, format!("{} of the words repeat the question.", percent(share)));
    }
}

fn remedy(reason: Abstention) -> &'static str {
    match reason {
        Abstention::TooShort => "the text is too short; send a longer one",
        Abstention::NotEnglish => "the text is not English; send one that is",
        Abstention::UnlikeTrainingText => {
            "the text is unlike those that the model learned from; train one on your own essays with `essaylens nli train` or POST /v1/models"
        }
        Abstention::Unsure => "no language stands out; a longer text, or a model trained on more essays, may tell",
    }
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}
