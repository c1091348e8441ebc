//! The sample prompt, with its model-written essays and a scorer fitted on them.

use chrono::{Duration, SubsecRound, Utc};
use futures_util::future::try_join_all;
use serde_json::{Value, json};

use super::{Analyses, Result, Service};
use crate::essay::{Essay, PromptSpec};
use crate::store::Tenant;

pub const PROMPT: &str = "sample-group-work";
/// Spreads the essays over a week, so that the plots by day have something to show.
const HOURS_APART: i64 = 3;

/// The body of a request that scores an essay against the sample prompt.
pub fn sample_request() -> Value {
    let text = "The reading claims that groups solve problems faster. The lecturer disagrees: in one company, a few members did the work \
        while the others took the credit, and the teams needed many meetings to reach a decision.";
    json!({"prompt": PROMPT, "text": text})
}

impl Service {
    /// Leaves them alone if they are there already. Returns the prompt's id.
    pub async fn add_samples(&self, tenant: Tenant) -> Result<&'static str> {
        if self.has_samples(tenant).await? {
            return Ok(PROMPT);
        }
        let [mut prompt]: [serde_json::Map<_, _>; 1] =
            serde_json::from_str(include_str!("../../samples/prompt.json")).expect("the sample prompt is JSON");
        prompt.remove("id");
        let spec: PromptSpec = serde_json::from_value(prompt.into()).expect("the sample prompt is valid");
        self.store.put_prompt(tenant, PROMPT, &spec).await?;
        let dated = |(line, age): (&str, i64)| Essay {
            submitted_at: Some(Utc::now().trunc_subsecs(0) - Duration::hours(HOURS_APART * age)),
            ..serde_json::from_str(line).expect("the sample essays are valid")
        };
        let essays: Vec<_> = include_str!("../../samples/essays.jsonl").lines().zip(0..).map(dated).collect();
        self.fit_scorer_on(tenant, PROMPT, async { Ok(essays.clone()) }).await?;
        try_join_all(essays.into_iter().map(|essay| self.submit(tenant, essay, Analyses::All))).await?;
        Ok(PROMPT)
    }

    pub async fn remove_samples(&self, tenant: Tenant) -> Result<()> {
        self.store.delete_prompt(tenant, PROMPT, true).await?;
        Ok(())
    }

    pub async fn has_samples(&self, tenant: Tenant) -> Result<bool> {
        Ok(self.store.choose(tenant, Some(PROMPT), None).await?.prompt.is_some())
    }
}
