//! Changing what was declared about a stored essay.

use indexmap::IndexMap;
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use analysis::engine::EssayResult;
use analysis::essay::{Act, Details, Essay, Grade, Invalid, Limits, Rubric, Score};

use super::Grades;
use super::ledger::{Ledger, NewEntry, enter};
use crate::essays::{read_by_key, set_details};
use crate::platform::http::{Identity, Precondition};
use crate::platform::{Reach, Result};
use crate::prompts::terms_of;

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

    /// The details that it leaves, apart from the score and the traits.
    pub fn details(
        patch: &Map<String, Value>,
        before: &Details,
        rubric: &Rubric,
        reach: &Reach,
        limits: &Limits,
    ) -> Result<Details, Invalid> {
        let patch = Value::Object(patch.clone());
        Essay { score: None, ..Self::read(patch.clone())? }.check_scores(rubric.scale)?;
        let mut fields = Self::undoable(before);
        json_patch::merge(&mut fields, &patch);
        let mut patched = Self::read(fields)?;
        patched.check_details(limits)?;
        reach.place_in(&mut patched.group)?;
        let Essay { score1, score2, group, l1, metadata, .. } = patched;
        Ok(Details { score1, score2, group, l1, metadata: metadata.unwrap_or_default(), ..before.clone() })
    }

    /// The fields that a patch changes and the ledger does not keep.
    pub fn undoable(Details { score1, score2, group, l1, metadata, .. }: &Details) -> Value {
        json!({"score1": score1, "score2": score2, "group": group, "l1": l1, "metadata": metadata})
    }

    /// What it does to the score and the traits, if it names either.
    pub fn setting(patch: &Map<String, Value>, grade: &Grade, rubric: &Rubric) -> Result<Option<Act>, Invalid> {
        let Essay { score, traits, .. } = Self::read(Value::Object(patch.clone()))?;
        let given = traits.unwrap_or_default();
        rubric.check_traits(&given)?;
        let mut all = grade.human_traits();
        let named: Vec<String> = match patch.get("traits") {
            Some(Value::Object(named)) => named.keys().cloned().collect(),
            Some(_) => all.keys().cloned().collect(),
            None => Vec::new(),
        };
        all.retain(|name, _| !named.contains(name));
        all.extend(given.clone());
        let score = match (score, patch.contains_key("score")) {
            (None, true) => Some(None),
            (None, false) => rubric.total_of(&all).filter(|_| !given.is_empty()).map(Some),
            (given, _) => Some(rubric.score_with(given, &all)?),
        };
        let traits: IndexMap<_, _> = named.into_iter().map(|name| (name.clone(), given.get(&name).copied())).collect();
        Ok((score.is_some() || !traits.is_empty()).then_some(Act::Setting { score, traits }))
    }
}

impl Grades {
    /// The result as it now is, with its entity tag.
    pub(super) async fn patch(
        &self,
        identity: &Identity,
        id: &str,
        patch: &Map<String, Value>,
        precondition: &Precondition,
    ) -> Result<(EssayResult, String)> {
        let reach = &identity.reach;
        let (stored, mut transaction) = self.essays.lock(reach, id).await?;
        precondition.check("essay", Some(&stored.etag()), None)?;
        let rubric = terms_of(&mut *transaction, reach.tenant, stored.prompt_and_version()).await?.rubric;
        let details = Patch::details(patch, &stored.details()?, &rubric, reach, &self.settings.limits)?;
        let grade = Ledger::of(&mut *transaction, stored.key).await?.grade()?;
        let setting = Patch::setting(patch, &grade, &rubric)?.map(|act| NewEntry::new(stored.key, act, &rubric, None));
        set_details(&mut transaction, stored.key, &details).await?;
        enter(&mut transaction, setting.as_slice(), Some(&identity.actor())).await?;
        let saved = read_by_key(&mut transaction, stored.key).await?.expect("it is locked");
        transaction.commit().await?;
        let etag = saved.etag();
        Ok((saved.into_result()?, etag))
    }
}
