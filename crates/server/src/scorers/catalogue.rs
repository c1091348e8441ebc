//! A prompt's scorers: listing them, reading their reports, and choosing the live one.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use analysis::score::Validation;
use analysis::score::comparison::ScorerComparison;

use super::Scorers;
use super::sql::{ListedScorer, ScorerEntry};
use crate::platform::{Error, Result, Tenant};
use crate::prompts::StoredPrompt;

#[derive(Serialize, ToSchema)]
pub struct ScorerList {
    /// Newest first, with the fits that are waiting or have failed.
    pub items: Vec<ListedScorer>,
    /// The version that a roll back would make live.
    pub rollback_to: Option<i32>,
    /// Whether this replica has the encoder that the recipe `deep` needs.
    pub deep_installed: bool,
}

#[derive(Serialize, ToSchema)]
pub struct ScorerReport {
    pub prompt: String,
    /// The scorer's version, as results carry it.
    pub scorer: i32,
    /// Whether the prompt has changed since it was fitted.
    pub outdated: bool,
    /// In plain words, each reason to fit it again.
    pub cautions: Vec<String>,
    #[serde(flatten)]
    pub entry: ScorerEntry,
    /// Absent until its `status` is `done`.
    #[serde(flatten)]
    pub validation: Option<Validation>,
    #[serde(flatten)]
    pub notes: FitNotes,
}

/// What the service knows of a fit, and the scorer does not.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct FitNotes {
    /// Null if no scorer was live at the time.
    pub comparison: Option<ScorerComparison>,
    /// Rated essays that it was not fitted on.
    pub left_out: Vec<UnusedEssays>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct UnusedEssays {
    pub reason: String,
    pub n: usize,
}

impl Scorers {
    /// From the version `newest` down, and the version that the next page starts with.
    pub(super) async fn list_scorers(
        &self,
        tenant: Tenant,
        id: &str,
        newest: Option<i32>,
        limit: usize,
    ) -> Result<(ScorerList, Option<i32>)> {
        let prompt = self.prompts.find(tenant, id, None).await?;
        let mut items = self.scorers(prompt.key, newest.unwrap_or(i32::MAX), limit + 1).await?;
        let next = items.get(limit).map(|item| item.entry.version);
        items.truncate(limit);
        let rollback_to = self.previous_scorer(prompt.key).await?;
        Ok((ScorerList { items, rollback_to, deep_installed: self.encoder.is_installed() }, next))
    }

    /// Of the live one, unless a version is given.
    pub async fn scorer_report(&self, tenant: Tenant, id: &str, version: Option<i32>) -> Result<ScorerReport> {
        let prompt = self.prompts.find(tenant, id, None).await?;
        let no_scorer = || Error::NotFound(format!("the prompt `{id}` has no scorer yet"));
        let version = version.or(prompt.scorer).ok_or_else(no_scorer)?;
        let entry = self.scorer_entry(&prompt, version).await?;
        let mut validation = self.stored_report::<Validation>(prompt.key, version).await?;
        let notes = self.scorer_notes(prompt.key, version).await?;
        if let Some(validation) = &mut validation {
            validation.suppress(self.settings.server.smallest_cell);
        }
        let outdated = entry.prompt_version != prompt.version;
        Ok(ScorerReport {
            prompt: prompt.id,
            scorer: version,
            outdated,
            cautions: cautions(&entry, validation.as_ref()),
            entry,
            validation,
            notes: notes.unwrap_or_default(),
        })
    }

    pub(super) async fn activate_scorer(&self, tenant: Tenant, id: &str, version: i32) -> Result<ScorerReport> {
        let prompt = self.prompts.find(tenant, id, None).await?;
        let status = self.scorer_entry(&prompt, version).await?.status;
        let is_done = status == "done";
        if is_done {
            // One that cannot be opened here must not be given essays.
            self.open((prompt.key, version)).await?;
        }
        if !(is_done && self.make_live(prompt.key, version).await?) {
            return Err(Error::Conflict(format!(
                "`version` is {version}, whose fit is not done: its status is `{status}`"
            )));
        }
        self.scorer_report(tenant, id, Some(version)).await
    }

    pub(super) async fn roll_back_scorer(&self, tenant: Tenant, id: &str) -> Result<ScorerReport> {
        let prompt = self.prompts.find(tenant, id, None).await?;
        let none_earlier = || Error::Conflict(format!("the prompt `{id}` has no earlier scorer that was live"));
        // As for any that is made live, it must open here.
        self.open((prompt.key, self.previous_scorer(prompt.key).await?.ok_or_else(none_earlier)?)).await?;
        let version = self.make_previous_live(prompt.key).await?.ok_or_else(none_earlier)?;
        self.scorer_report(tenant, id, Some(version)).await
    }

    /// A fit that is under way stops.
    pub(super) async fn delete_scorer(&self, tenant: Tenant, id: &str, version: i32, even_if_live: bool) -> Result<()> {
        let prompt = self.prompts.find(tenant, id, None).await?;
        match self.delete_version(prompt.key, version, even_if_live).await? {
            Some(true) => Ok(()),
            Some(false) => Err(Error::Conflict(format!(
                "`version` is {version}, which is live; make another live first, or set `force` to true to have none"
            ))),
            None => Err(missing(version)),
        }
    }

    async fn scorer_entry(&self, prompt: &StoredPrompt, version: i32) -> Result<ScorerEntry> {
        let listed = self.scorers(prompt.key, version, 1).await?.pop_if(|item| item.entry.version == version);
        Ok(listed.ok_or_else(|| missing(version))?.entry)
    }
}

fn cautions(entry: &ScorerEntry, validation: Option<&Validation>) -> Vec<String> {
    let deleted = entry.deleted_essays.unwrap_or(0);
    let regraded = entry.regraded_essays;
    let cautions = [
        (
            entry.only_samples,
            "It learned from the sample essays alone, which a language model wrote and scored.".to_owned(),
        ),
        (deleted > 0, format!("Essays that it learned from have been deleted since: {deleted}.")),
        (regraded > 0, format!("Scores that it learned from have been changed or taken back since: {regraded}.")),
        (
            validation.is_some_and(Validation::is_of_earlier_release),
            "An earlier release fitted it, on features that have changed.".to_owned(),
        ),
    ];
    cautions.into_iter().filter(|(applies, _)| *applies).map(|(_, caution)| caution).collect()
}

fn missing(version: i32) -> Error {
    Error::missing("version", "scorer", &version.to_string())
}
