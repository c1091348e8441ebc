//! What an essay is graded on, and under which rule.

use sqlx::PgExecutor;

use analysis::essay::{PromptSpec, ReviewRule, Rubric};

use crate::platform::database::known_part;
use crate::platform::{Error, Result, Tenant};

#[derive(Clone, Default)]
pub struct Terms {
    /// Without its sources.
    pub spec: PromptSpec,
    pub rubric: Rubric,
    pub rule: ReviewRule,
}

/// Those of the latest version while it has the essay's scales, so that a rubric can be refined as grading goes on.
/// Otherwise those of the essay's own version, with the traits that the prompt has gained since.
pub async fn terms_of(executor: impl PgExecutor<'_>, tenant: Tenant, prompt: Option<(&str, i32)>) -> Result<Terms> {
    let Some((id, version)) = prompt else { return Ok(Terms::default()) };
    let select = "SELECT (own.spec::jsonb - 'sources')::text, (latest.spec::jsonb - 'sources')::text, review_rule::text
        FROM prompts JOIN prompt_versions own ON own.prompt = key AND own.version = $3
            JOIN prompt_versions latest ON latest.prompt = key AND latest.version = prompts.version
        WHERE tenant = $1 AND id = $2";
    let found = sqlx::query_as(select).bind(tenant).bind(id).bind(version).fetch_optional(executor).await?;
    let (own, latest, rule): (String, String, String) = found.ok_or_else(Error::prompt_gone)?;
    let (own, latest): (PromptSpec, PromptSpec) = (known_part(&own)?, known_part(&latest)?);
    let (own_rubric, latest_rubric) = (own.rubric(), latest.rubric());
    let is_kept = |(name, scale)| latest_rubric.traits.get(name).is_none_or(|latest| latest == scale);
    let mut rule: ReviewRule = known_part(&rule)?;
    if own.scale() != latest.scale() {
        // A gap is in points of a scale.
        rule.largest_gap = own.review.clone().unwrap_or_default().largest_gap;
    }
    let (spec, mut rubric, other) = if own.scale() == latest.scale() && own_rubric.traits.iter().all(is_kept) {
        (latest, latest_rubric, own_rubric)
    } else {
        (own, own_rubric, latest_rubric)
    };
    for (name, scale) in other.traits {
        rubric.traits.entry(name).or_insert(scale);
    }
    Ok(Terms { spec, rubric, rule })
}
