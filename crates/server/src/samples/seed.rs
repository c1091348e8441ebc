//! The sample prompt, with its model-written essays and a scorer fitted on them.

use chrono::{Duration, SubsecRound, Utc};
use futures_util::future::try_join_all;
use serde_json::{Value, json};

use analysis::essay::{Essay, KeyPoint, PromptSpec};

use super::Samples;
use crate::essays::{Filter, Parts};
use crate::platform::database::to_json;
use crate::platform::{Result, Tenant};

pub const PROMPT: &str = "sample-group-work";
/// Apart from the other, since key points need the encoder and a first start must not.
const PROMPT_WITH_POINTS: &str = "sample-key-points";
const POINTS: [(&str, &str); 3] = [
    ("slower", "The teams were slower than one person, because they lost time in meetings."),
    ("silenced", "People kept quiet about a bad idea, because confident members took over."),
    ("unrewarded", "Managers could not see who had worked hard, so good workers left."),
];
/// A learner's, with errors to correct.
const ESSAY_FOR_POINTS: &str = "sample-11";
/// Spreads the essays over a week, so that the plots by day have something to show.
const HOURS_APART: i64 = 3;

/// The body of a request that scores an essay against the sample prompt.
pub fn sample_request() -> Value {
    let text = "The reading claims that groups solve problems faster. The lecturer disagrees: in one company, a few members did the work \
        while the others took the credit, and the teams needed many meetings to reach a decision.";
    json!({"prompt": PROMPT, "text": text})
}

fn sample_prompt() -> PromptSpec {
    let [mut prompt]: [serde_json::Map<_, _>; 1] =
        serde_json::from_str(include_str!("../../samples/prompt.json")).expect("the sample prompt is JSON");
    prompt.remove("id");
    serde_json::from_value(prompt.into()).expect("the sample prompt is valid")
}

fn prompt_with_points() -> PromptSpec {
    let key_points = POINTS.map(|(name, text)| KeyPoint::new(name, text)).into();
    PromptSpec { title: Some("Sample: key points".to_owned()), key_points, ..sample_prompt() }
}

fn sample_essays() -> Vec<Essay> {
    let dated = |(line, age): (&str, i64)| Essay {
        submitted_at: Some(Utc::now().trunc_subsecs(0) - Duration::hours(HOURS_APART * age)),
        ..serde_json::from_str(line).expect("the sample essays are valid")
    };
    include_str!("../../samples/essays.jsonl").lines().zip(0..).map(dated).collect()
}

impl Samples {
    /// Changes nothing that is there already: no prompt, scorer or essay. Returns the prompt's id.
    pub async fn add_samples(&self, tenant: Tenant) -> Result<&'static str> {
        if self.has_samples(tenant).await? {
            return Ok(PROMPT);
        }
        let spec = sample_prompt();
        let prompt = match self.prompts.stored(tenant, PROMPT, None).await? {
            Some(prompt) => prompt,
            None => self.prompts.write(tenant, PROMPT, &spec, |_| Result::<()>::Ok(())).await??.0,
        };
        // A prompt that a user has rewritten is hers, and the samples do not answer it.
        if !prompt.spec.scores_like(&spec) {
            return Ok(PROMPT);
        }
        if prompt.scorer.is_none() {
            self.scorers.fit_first_scorer(&prompt, sample_essays()).await?;
        }
        try_join_all(sample_essays().into_iter().map(|essay| self.submissions.store_sample(tenant, essay))).await?;
        Ok(PROMPT)
    }

    /// One essay, `sample-key-points`, on a prompt of that id. Returns the id.
    pub async fn add_sample_with_points(&self, tenant: Tenant) -> Result<&'static str> {
        let id = PROMPT_WITH_POINTS;
        if self.essays.stored(tenant, id, Parts::default()).await?.is_some()
            || self.prompts.latest(tenant, id).await?.is_some()
        {
            return Ok(id);
        }
        self.prompts.write(tenant, id, &prompt_with_points(), |_| Result::<()>::Ok(())).await??;
        let essay = sample_essays().into_iter().find(|essay| essay.id.as_deref() == Some(ESSAY_FOR_POINTS));
        let essay = Essay { id: Some(id.to_owned()), prompt: Some(id.to_owned()), ..essay.expect("it is a sample") };
        if let Err(error) = self.submissions.store_sample(tenant, essay).await {
            self.privacy.delete_unless_used(tenant, id, false).await?;
            return Err(error);
        }
        Ok(id)
    }

    /// A prompt and its scorer stay if a user has edited it, or while other essays, stored or queued, use them.
    pub async fn remove_samples(&self, tenant: Tenant) -> Result<()> {
        let as_made = |spec: &PromptSpec| to_json(&PromptSpec { review: None, ..spec.clone() });
        for (id, spec) in [(PROMPT, sample_prompt()), (PROMPT_WITH_POINTS, prompt_with_points())] {
            self.privacy.delete_samples(tenant, id).await?;
            if self
                .prompts
                .stored(tenant, id, None)
                .await?
                .is_some_and(|prompt| as_made(&prompt.spec) == as_made(&spec))
            {
                self.privacy.delete_unless_used(tenant, id, false).await?;
            }
        }
        Ok(())
    }

    pub async fn has_samples(&self, tenant: Tenant) -> Result<bool> {
        let filter = Filter { prompt: Some(PROMPT.to_owned()), is_sample: Some(true), ..Filter::default() };
        Ok(!self.essays.list(tenant, &filter, Parts::default(), None, 1).await?.is_empty())
    }

    /// True once for each database, and only if it has no prompt yet.
    pub async fn claim_first_start(&self) -> Result<bool> {
        let claim = "UPDATE installation SET samples_offered = true WHERE NOT samples_offered RETURNING NOT EXISTS (SELECT FROM prompts)";
        Ok(sqlx::query_scalar(claim).fetch_optional(&self.db.pool()).await?.unwrap_or(false))
    }
}
