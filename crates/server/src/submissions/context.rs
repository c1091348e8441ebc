//! Which prompt, model and scorer an essay is analysed with. That is for the database to say, so that replicas agree.

use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::{SubsecRound, Utc};
use quick_cache::sync::Cache;

use analysis::engine::{EssayResult, Evidence, Findings, Task};
use analysis::essay::{Essay, PromptSpec, ReviewRule, Rubric, ScoreFrom};
use analysis::first_language::Model;
use analysis::score::Scorer;
use analysis::sources::Models;
use analysis::subject::Prompt;
use analysis::watch::Watch;
use text::Format;

use super::Submissions;
use super::choice::Choice;
use crate::platform::database::known_part;
use crate::platform::fairness::Priority;
use crate::platform::{Error, LONG_TEXT, Result, Tenant, Workers, gently_if};
use crate::prompts::PromptKey;

const RECENT_CHOICES: usize = 1024;
const RECENT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
pub enum Analyses {
    All,
    Similarity,
    NativeLanguage,
}

/// A [`Task`] that owns its parts, so that it can go to another thread.
#[derive(Clone)]
pub struct Context {
    pub prompt: Option<Arc<Prompt>>,
    pub similarity: bool,
    pub model: Option<Arc<Model>>,
    pub language_precision: Option<f64>,
    pub scorer: Option<Arc<Scorer>>,
    pub watch: Option<Arc<Watch>>,
    pub rule: ReviewRule,
    /// Of the confidences in the scorer's validation.
    pub percentiles: Arc<[f64]>,
}

impl Context {
    pub fn task(&self) -> Task<'_> {
        Task {
            prompt: self.prompt.as_deref(),
            similarity: self.similarity,
            model: self.model.as_deref(),
            language_precision: self.language_precision,
            scorer: self.scorer.as_deref(),
            ..Task::default()
        }
    }

    pub fn analyse(&self, text: &str, format: Option<Format>) -> (Findings, Evidence) {
        /// In memory: sources of some twenty thousand words.
        const LARGE_PROMPT: usize = 16 << 20;
        let format = format.unwrap_or_default();
        let is_long =
            text.len() > LONG_TEXT || self.prompt.as_ref().is_some_and(|prompt| prompt.bytes() > LARGE_PROMPT);
        let task = Task { watch: self.watch.as_deref(), ..self.task() };
        let (mut findings, evidence) = gently_if(is_long, || task.examine(text, format));
        findings.watched.get_or_insert_default();
        metrics::counter!("essaylens_essays_analysed_total").increment(1);
        for code in findings.advisories.codes() {
            metrics::counter!("essaylens_advisories_total", "code" => code).increment(1);
        }
        (findings, evidence)
    }
}

/// What the database last answered to each question, and when.
pub struct RecentChoices(Cache<Question, (Arc<Choice>, Instant)>);

impl Default for RecentChoices {
    fn default() -> Self {
        Self(Cache::new(RECENT_CHOICES))
    }
}

/// The tenant, the prompt and the model that an essay names.
type Question = (Tenant, Option<String>, Option<String>);

fn question(tenant: Tenant, essay: &Essay) -> Question {
    (tenant, essay.prompt.clone(), essay.model.clone())
}

impl Submissions {
    /// What applies to this essay now.
    pub async fn context(
        &self,
        tenant: Tenant,
        essay: &Essay,
        analyses: Analyses,
        priority: Priority,
    ) -> Result<Context> {
        let choice = Arc::new(self.choose(tenant, essay.prompt.as_deref(), essay.model.as_deref()).await?);
        self.choices.0.insert(question(tenant, essay), (choice.clone(), Instant::now()));
        self.context_of(&choice, tenant, essay, analyses, priority).await
    }

    /// What applied to such an essay a moment ago. A result that rests on it counts only once the database confirms it.
    pub(super) async fn recent_context(
        &self,
        tenant: Tenant,
        essay: &Essay,
        analyses: Analyses,
    ) -> Option<(Context, Arc<Choice>)> {
        // Inline sources would be analysed twice whenever the insert is refused.
        if essay.sources.is_some() {
            return None;
        }
        let (choice, _) = self.choices.0.get(&question(tenant, essay)).filter(|(_, since)| since.elapsed() < RECENT)?;
        Some((self.context_of(&choice, tenant, essay, analyses, Priority::Request).await.ok()?, choice))
    }

    async fn context_of(
        &self,
        choice: &Choice,
        tenant: Tenant,
        essay: &Essay,
        analyses: Analyses,
        priority: Priority,
    ) -> Result<Context> {
        let prompt = match (pinned_version(choice, essay)?, &essay.sources) {
            (Some(version), _) if analyses == Analyses::NativeLanguage => {
                Some(self.prompts.prepared(version, priority).await?)
            }
            (Some(version), _) => Some(self.prompts.equipped(version, priority).await?),
            (None, Some(sources)) => {
                let spec = PromptSpec { sources: sources.clone(), ..PromptSpec::default() };
                spec.check(&self.settings.limits)?;
                Some(Arc::new(self.workers.run(priority, move || Prompt::prepare(&spec, 0, Models::bundled())).await?))
            }
            (None, None) => None,
        };
        let model = match (analyses, self.settings.server.native_language && choice.native_language) {
            (Analyses::NativeLanguage, false) => return Err(Error::LanguageDisabled),
            (Analyses::Similarity, _) | (_, false) => None,
            _ => Some(
                self.models
                    .open(tenant, choice.model.as_deref().unwrap_or(Model::BUNDLED_NAME), choice.model_version.clone())
                    .await?,
            ),
        };
        let scorer = match prompt.as_ref().filter(|_| analyses == Analyses::All) {
            Some(prompt) => self.scorer_for(choice, prompt).await?,
            None => None,
        };
        let watch = match choice.watch_version {
            Some(version) => {
                Some(self.watch((tenant, version, pinned_version(choice, essay)?), essay, priority).await?)
            }
            None => None,
        };
        let percentiles = match choice.prompt.zip(scorer.as_ref().filter(|_| choice.scorer.is_some())) {
            Some((key, scorer)) => self.percentiles.get_or_insert_with(&(key, scorer.version), || {
                Ok::<_, Error>(scorer.validation().confidence_percentiles.into())
            })?,
            None => Arc::default(),
        };
        Ok(Context {
            percentiles,
            rule: choice.rule.as_deref().map(known_part).transpose()?.unwrap_or_default(),
            watch,
            prompt,
            similarity: analyses != Analyses::NativeLanguage,
            model,
            language_precision: choice.language_precision,
            scorer,
        })
    }
}

fn pinned_version(choice: &Choice, essay: &Essay) -> Result<Option<(PromptKey, i32)>> {
    let Some(id) = &essay.prompt else { return Ok(None) };
    let (key, latest) =
        choice.prompt.zip(choice.latest_version).ok_or_else(|| Error::missing("prompt", "prompt", id))?;
    let version = essay.prompt_version.unwrap_or(latest);
    if !(1..=latest).contains(&version) {
        return Err(Error::missing("prompt_version", "version of that prompt", &version.to_string()));
    }
    Ok(Some((key, version)))
}

impl Context {
    pub fn check_scores(&self, essay: &Essay) -> Result<()> {
        Ok(self.prompt.as_ref().map_or(&Rubric::default(), |prompt| &prompt.rubric).check(essay)?)
    }

    /// A row of a file may hold other prompts' traits, and these are ignored.
    pub fn with_own_traits(&self, row: Essay) -> Essay {
        Essay { traits: self.prompt.as_ref().and_then(|prompt| prompt.rubric.own_traits(row.traits)), ..row }
    }

    /// The result, without its evidence, which comes beside it.
    pub fn result(&self, essay: &Essay) -> (EssayResult, Evidence) {
        let (findings, evidence) = self.analyse(&essay.text, essay.format);
        let id = essay.id.clone().unwrap_or_else(|| uuid::Uuid::now_v7().to_string());
        let version = self.prompt.as_ref().filter(|_| essay.prompt.is_some()).map(|prompt| prompt.version);
        let mut result = EssayResult::new(id, essay, version, findings);
        let total = self.prompt.as_ref().and_then(|prompt| prompt.rubric.total_of(&result.details.traits));
        if total.is_some() {
            (result.details.score, result.details.score_from) = (total, Some(ScoreFrom::Set));
        }
        result.details.submitted_at.get_or_insert_with(|| Utc::now().trunc_subsecs(6));
        (result, evidence)
    }
}

impl Submissions {
    /// An essay for the encoder takes far longer than another, which must not wait behind it.
    pub fn workers_for(&self, context: &Context) -> &Workers {
        let is_deep = context.scorer.as_ref().is_some_and(|scorer| scorer.encoder().is_some());
        let has_points = context.similarity && context.prompt.as_ref().is_some_and(|prompt| prompt.has_key_points());
        if is_deep || has_points { &self.encoder.workers } else { &self.workers }
    }

    /// The last activated one of the essay's own scale, or else the live one. While none is live, perhaps the provisional one.
    async fn scorer_for(&self, choice: &Choice, prompt: &Prompt) -> Result<Option<Arc<Scorer>>> {
        let Some((key, live)) = choice.prompt.zip(choice.scorer) else {
            return Ok(choice.provisional_scores.then(|| Scorer::provisional(prompt)).flatten().map(Arc::new));
        };
        let on_scale = self.scorers.on_scale(key, prompt.version, &choice.activated).await?;
        Ok(Some(self.scorers.open((key, on_scale.unwrap_or(live))).await?))
    }
}
