//! Which prompt version, scorer and model apply to an essay.

use super::Submissions;
use crate::platform::{Result, Tenant};
use crate::prompts::PromptKey;

/// The query for a [`Choice`], given expressions for the tenant, the prompt's id and the model asked for.
macro_rules! select_choice {
    ($tenant:literal, $prompt:literal, $model:literal) => {
        concat!(
            "SELECT native_language, language_precision, watch_version, model, prompts.key AS prompt, version AS latest_version, scorer,
                review_rule::text AS rule, coalesce(activated, '{}') AS activated, provisional_scores IS TRUE AS provisional_scores,
                (SELECT version FROM models WHERE tenant = ",
            $tenant,
            " AND model IN (name, name || '@' || version)
                ORDER BY created_at DESC LIMIT 1) AS model_version
            FROM (SELECT native_language, language_precision, CASE WHEN watch_phrases <> '{}' THEN watch_version END AS watch_version,
                coalesce(",
            $model,
            ", default_models[1]) AS model
                FROM tenants WHERE key = ",
            $tenant,
            ") AS settings
            LEFT JOIN prompts ON tenant = ",
            $tenant,
            " AND id = ",
            $prompt
        )
    };
}

pub(super) use select_choice;

/// What is in force for a request. Only the database knows, so that every replica agrees.
#[derive(Clone, sqlx::FromRow)]
pub struct Choice {
    pub native_language: bool,
    pub language_precision: Option<f64>,
    /// That of the tenant's watch phrases, if it has any.
    pub watch_version: Option<i32>,
    /// The model asked for or else the tenant's default, as name or name@version.
    pub model: Option<String>,
    /// Its version, if the tenant has it in the database.
    pub model_version: Option<String>,
    pub prompt: Option<PromptKey>,
    pub latest_version: Option<i32>,
    /// The live one.
    pub scorer: Option<i32>,
    /// The scorers that have been live and were not rolled back, the most recent first.
    pub activated: Vec<i32>,
    pub provisional_scores: bool,
    /// The prompt's rule of review, as JSON.
    pub rule: Option<String>,
    /// All of the above as Postgres writes it, for an insert to check that it still holds.
    pub whole: String,
}

impl Submissions {
    pub(super) async fn choose(&self, tenant: Tenant, prompt: Option<&str>, model: Option<&str>) -> Result<Choice> {
        let select = concat!("SELECT *, choice::text AS whole FROM (", select_choice!("$1", "$2", "$3"), ") AS choice");
        self.db
            .promptly(async {
                Ok(sqlx::query_as(select).bind(tenant).bind(prompt).bind(model).fetch_one(&self.db.pool()).await?)
            })
            .await
    }
}
