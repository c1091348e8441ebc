//! Changing what was declared about a stored essay.

use indexmap::IndexMap;
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use analysis::engine::EssayResult;
use analysis::essay::{Details, Essay, Invalid, Limits, Rubric, Score};

use super::Grades;
use crate::platform::http::Precondition;
use crate::platform::{Result, Tenant};

/// A merge patch (RFC 7396): null clears a field, and `traits` and `metadata` are merged key by key.
#[derive(ToSchema, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Patch {
    score: Option<Score>,
    score1: Option<Score>,
    score2: Option<Score>,
    #[schema(value_type = Option<Object>)]
    traits: Option<IndexMap<String, Option<Score>>>,
    group: Option<String>,
    l1: Option<String>,
    #[schema(value_type = Option<Object>)]
    metadata: Option<Map<String, Value>>,
}

impl Patch {
    pub const FIELDS: [&str; 7] = ["score", "score1", "score2", "traits", "group", "l1", "metadata"];

    fn read(fields: Value) -> Result<Essay, Invalid> {
        let Self { score, score1, score2, traits, group, l1, metadata } =
            serde_path_to_error::deserialize(fields).map_err(|error| Invalid::from_serde(&error, "body"))?;
        let traits = traits.map(|traits| traits.into_iter().filter_map(|(name, score)| Some((name, score?))).collect());
        Ok(Essay { score, score1, score2, traits, group, l1, metadata, ..Essay::default() })
    }

    /// A row of a file may hold other prompts' traits, and these are ignored.
    pub fn keep_own_traits(row: &mut Map<String, Value>, rubric: &Rubric) {
        if let Some(Value::Object(traits)) = row.get_mut("traits") {
            let given = std::mem::take(traits).into_iter();
            traits.extend(given.filter_map(|(name, score)| Some((rubric.trait_named(&name)?.to_owned(), score))));
        }
    }

    /// Only the scores that `patch` sets must fit the scale, which may have changed since the others were given.
    pub fn apply(
        patch: &Map<String, Value>,
        details: Details,
        rubric: &Rubric,
        limits: &Limits,
    ) -> Result<Details, Invalid> {
        let patch = Value::Object(patch.clone());
        rubric.check(&Self::read(patch.clone())?)?;
        let Details { score, score1, score2, traits, group, l1, metadata, .. } = &details;
        let mut fields = json!({
            "score": score, "score1": score1, "score2": score2, "traits": traits,
            "group": group, "l1": l1, "metadata": metadata,
        });
        json_patch::merge(&mut fields, &patch);
        let mut patched = Essay { author: details.author, submitted_at: details.submitted_at, ..Self::read(fields)? };
        patched.check_details(limits).map(|()| Details::of(&patched))
    }
}

impl Grades {
    /// The result as it now is, with its entity tag.
    pub(super) async fn patch(
        &self,
        tenant: Tenant,
        id: &str,
        patch: &Map<String, Value>,
        precondition: &Precondition,
    ) -> Result<(EssayResult, String)> {
        let rubric = self.essays.rubric_of(tenant, id).await?;
        let (stored, mut lock) = self.essays.lock(tenant, id).await?;
        precondition.check("essay", Some(&stored.etag()), None)?;
        let details = Patch::apply(patch, stored.details()?, &rubric, &self.settings.limits)?;
        if stored.score_is_rated && patch.contains_key("score") {
            lock.pin_score().await?;
        }
        let saved = lock.save_details(&details).await?;
        let etag = saved.etag();
        Ok((saved.into_result()?, etag))
    }
}
