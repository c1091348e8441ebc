//! Changing what was declared about a stored essay.

use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use super::{Error, Priority, Result, Service};
use crate::engine::EssayResult;
use crate::essay::{Details, Essay, Invalid, Limits, Score};
use crate::store::{Parts, Tenant};

/// A merge patch (RFC 7396): null clears a field, and `metadata` is merged key by key.
#[derive(ToSchema, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Patch {
    score: Option<Score>,
    score1: Option<Score>,
    score2: Option<Score>,
    group: Option<String>,
    l1: Option<String>,
    #[schema(value_type = Option<Object>)]
    metadata: Option<Map<String, Value>>,
}

impl Patch {
    pub const FIELDS: [&str; 6] = ["score", "score1", "score2", "group", "l1", "metadata"];

    fn read(fields: Value) -> std::result::Result<Essay, Invalid> {
        let Self { score, score1, score2, group, l1, metadata } =
            serde_path_to_error::deserialize(fields).map_err(|error| Invalid::from_serde(&error, "body"))?;
        Ok(Essay { score, score1, score2, group, l1, metadata, ..Essay::default() })
    }

    /// Only the scores that `patch` sets must fit the scale, which may have changed since the others were given.
    pub fn apply(
        patch: &Map<String, Value>,
        details: Details,
        scale: Option<[f64; 2]>,
        limits: &Limits,
    ) -> std::result::Result<Details, Invalid> {
        let patch = Value::Object(patch.clone());
        Self::read(patch.clone())?.check_scores(scale)?;
        let Details { score, score1, score2, group, l1, metadata, .. } = &details;
        let mut fields =
            json!({"score": score, "score1": score1, "score2": score2, "group": group, "l1": l1, "metadata": metadata});
        json_patch::merge(&mut fields, &patch);
        let mut patched = Essay { author: details.author, submitted_at: details.submitted_at, ..Self::read(fields)? };
        patched.check_details(limits).map(|()| Details::of(&patched))
    }
}

impl Service {
    pub async fn patch(&self, tenant: Tenant, id: &str, patch: &Map<String, Value>) -> Result<EssayResult> {
        let scale = self.scale_of(tenant, id).await?;
        let (stored, lock) = self
            .store
            .lock_essay(tenant, id, Parts::default())
            .await?
            .ok_or_else(|| Error::missing("id", "essay", id))?;
        let mut result = stored.into_result()?;
        result.details = Patch::apply(patch, result.details, scale, &self.settings.limits)?;
        lock.save_details(&result.details).await?;
        Ok(result)
    }

    /// The scale of the prompt version that a stored essay was scored under.
    pub async fn scale_of(&self, tenant: Tenant, id: &str) -> Result<Option<[f64; 2]>> {
        let stored = self.find_essay(tenant, id, Parts::default()).await?;
        match self.store.choose(tenant, stored.prompt.as_deref(), None).await?.prompt.zip(stored.prompt_version) {
            Some(version) => Ok(self.prompt(version, Priority::Request).await?.scale),
            None => Ok(None),
        }
    }
}
