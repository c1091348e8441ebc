//! Changing what was declared about a stored essay.

use indexmap::IndexMap;
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use super::{Precondition, Priority, Result, Service};
use crate::store::{Parts, Tenant};
use analysis::engine::EssayResult;
use analysis::essay::{Details, Essay, Invalid, Limits, Rubric, Score};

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

    fn read(fields: Value) -> std::result::Result<Essay, Invalid> {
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
    ) -> std::result::Result<Details, Invalid> {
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

impl Service {
    /// The result as it now is, with its entity tag.
    pub async fn patch(
        &self,
        tenant: Tenant,
        id: &str,
        patch: &Map<String, Value>,
        precondition: &Precondition,
    ) -> Result<(EssayResult, String)> {
        let rubric = self.rubric_of(tenant, id).await?;
        let (stored, mut lock) = self.lock(tenant, id).await?;
        precondition.check("essay", Some(&stored.etag()), None)?;
        let details = Patch::apply(patch, stored.details()?, &rubric, &self.settings.limits)?;
        if stored.score_is_rated && patch.contains_key("score") {
            lock.pin_score().await?;
        }
        let saved = lock.save_details(&details).await?;
        let etag = saved.etag();
        Ok((saved.into_result()?, etag))
    }

    /// That of the prompt version that a stored essay was scored under, with the traits that the prompt has gained since.
    pub async fn rubric_of(&self, tenant: Tenant, id: &str) -> Result<Rubric> {
        let stored = self.find_essay(tenant, id, Parts::default()).await?;
        let choice = self.store.choose(tenant, stored.prompt.as_deref(), None).await?;
        let (Some(key), Some(own), Some(latest)) = (choice.prompt, stored.prompt_version, choice.latest_version) else {
            return Ok(Rubric::default());
        };
        let mut rubric = self.prompt((key, own), Priority::Request).await?.rubric.clone();
        for (name, scale) in &self.prompt((key, latest), Priority::Request).await?.rubric.traits {
            rubric.traits.entry(name.clone()).or_insert(*scale);
        }
        Ok(rubric)
    }
}
