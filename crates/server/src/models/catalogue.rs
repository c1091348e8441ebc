//! Listing, choosing and deleting native-language models. Each is named by `name`, or by `name@version`.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use analysis::essay::{Invalid, check_name};
use analysis::first_language::{Card, Model};

use super::LanguageModels;
use super::shared::SharedModel;
use super::sql::ModelEntry;
use crate::platform::database::Stored;
use crate::platform::fairness::Priority;
use crate::platform::{Error, MEMORY_PER_FILE_BYTE, Result, Scope, SmallCells, Tenant, unopened};

#[derive(Serialize, ToSchema)]
pub struct ModelSummary {
    name: String,
    version: String,
    /// Whether essays that name no model get this one.
    is_default: bool,
    /// Whether a roll back would make it the default.
    is_previous_default: bool,
    /// Null for a model that all tenants share.
    created_at: Option<DateTime<Utc>>,
    languages: Vec<String>,
    /// On held-out essays of the kind that it learned from, so it does not compare with another model's.
    accuracy: f64,
    /// The probability that an answer needs, unless the tenant sets another. Null for a later release's model.
    precision: Option<f64>,
    data: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct ModelDetails {
    #[serde(flatten)]
    summary: ModelSummary,
    #[schema(value_type = Card)]
    card: Value,
}

impl ModelDetails {
    /// `defaults` are the default and those before it.
    fn new(entry: ModelEntry, defaults: &[String], small_cells: SmallCells) -> Self {
        let [is_default, is_previous_default] = [0, 1].map(|place| defaults.get(place) == Some(&reference(&entry)));
        let ModelEntry { name, version, card, created_at } = entry;
        let precision = match &card {
            Stored::Known(card) => Some(card.precision_in_use()),
            Stored::Later(_) => None,
        };
        // By JSON, so that a later release's card is summarised too.
        let card = small_cells.hide(&card);
        let languages = card["languages"].as_object().into_iter().flat_map(|counts| counts.keys().cloned()).collect();
        let accuracy = card["cross_validation"]["accuracy"].as_f64().unwrap_or_default();
        let data = card["data"].as_str().map(str::to_owned);
        let summary = ModelSummary {
            name,
            version,
            is_default,
            is_previous_default,
            created_at,
            languages,
            accuracy,
            precision,
            data,
        };
        Self { summary, card }
    }
}

/// A shared model is named without its version, which a new release or file may change.
fn reference(entry: &ModelEntry) -> String {
    if entry.created_at.is_some() { format!("{}@{}", entry.name, entry.version) } else { entry.name.clone() }
}

pub fn split_version(model: &str) -> (&str, Option<&str>) {
    model.split_once('@').map_or((model, None), |(name, version)| (name, Some(version)))
}

impl LanguageModels {
    pub(super) async fn list_models(&self, tenant: Tenant, scope: Scope) -> Result<Vec<ModelSummary>> {
        let defaults = self.default_models(tenant).await?;
        let entries = self.model_entries(tenant, None).await?;
        Ok(entries
            .into_iter()
            .map(|entry| {
                ModelDetails::new(entry, &defaults, SmallCells::new(scope, self.settings.server.smallest_cell)).summary
            })
            .collect())
    }

    pub(super) async fn model_details(&self, tenant: Tenant, model: &str, scope: Scope) -> Result<ModelDetails> {
        let entry = self.find_model(tenant, model).await?;
        Ok(ModelDetails::new(
            entry,
            &self.default_models(tenant).await?,
            SmallCells::new(scope, self.settings.server.smallest_cell),
        ))
    }

    pub(super) async fn model_file(&self, tenant: Tenant, model: &str) -> Result<Vec<u8>> {
        let entry = self.find_model(tenant, model).await?;
        if let Some(file) = self.stored_file(tenant, &entry.name, &entry.version).await? {
            return Ok(file);
        }
        let shared = self.shared_models.get(&entry.name).ok_or_else(|| Error::missing("name", "model", model))?;
        let Some(path) = &shared.path else { return Ok(Model::BUNDLED_FILE.to_vec()) };
        tokio::fs::read(path).await.map_err(|error| Error::Internal(format!("cannot read {}: {error}", path.display())))
    }

    pub(super) async fn set_default_model(&self, tenant: Tenant, model: &str) -> Result<ModelDetails> {
        check_name("name", model)?;
        let model = reference(&self.find_model(tenant, model).await?);
        self.push_default_model(tenant, &model).await?;
        self.model_details(tenant, &model, Scope::Admin).await
    }

    pub(super) async fn roll_back_default_model(&self, tenant: Tenant) -> Result<ModelDetails> {
        if !self.pop_default_model(tenant).await? {
            return Err(Error::Conflict("the bundled model is the default, and there is none before it".to_owned()));
        }
        self.model_details(tenant, &self.default_models(tenant).await?[0], Scope::Admin).await
    }

    pub(super) async fn delete_model(&self, tenant: Tenant, model: &str) -> Result<()> {
        let (name, version) = split_version(model);
        if !self.delete_versions(tenant, name, version).await? {
            self.find_model(tenant, model).await?;
            return Err(Error::Conflict(format!("`name` is `{name}`, a model that all tenants share")));
        }
        Ok(())
    }

    pub(super) fn check_model_name(&self, name: &str) -> Result<()> {
        if !(1..=64).contains(&name.len())
            || name.starts_with('.')
            || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        {
            return Err(Invalid::new("name", "must be 1 to 64 letters, digits, dots, hyphens and underscores").into());
        }
        if self.shared_models.contains_key(name) {
            return Err(Error::Conflict(format!("`name` is `{name}`, which a model that all tenants share has")));
        }
        Ok(())
    }

    /// With the time at which it was stored, unless all tenants share it.
    pub(super) async fn model_in_use(&self, tenant: Tenant) -> Result<(Arc<Model>, Option<DateTime<Utc>>)> {
        let reference = self.default_models(tenant).await?.remove(0);
        let ModelEntry { version, created_at, .. } = self.find_model(tenant, &reference).await?;
        Ok((self.open(tenant, &reference, created_at.map(|_| version)).await?, created_at))
    }

    /// The default, then those that were before it, back to the bundled one.
    async fn default_models(&self, tenant: Tenant) -> Result<Vec<String>> {
        let mut defaults = self.stored_defaults(tenant).await?;
        defaults.push(Model::BUNDLED_NAME.to_owned());
        Ok(defaults)
    }

    /// The tenant's own models and the shared ones, or those of one name with its newest version first.
    async fn model_entries(&self, tenant: Tenant, name: Option<&str>) -> Result<Vec<ModelEntry>> {
        let entry = |SharedModel { model, .. }: &SharedModel| ModelEntry {
            name: model.name.clone(),
            version: model.version.clone(),
            card: Stored::Known(model.card.clone()),
            created_at: None,
        };
        let shared = self.shared_models.values().filter(|shared| name.is_none_or(|name| name == shared.model.name));
        Ok(self.models(tenant, name).await?.into_iter().chain(shared.map(entry)).collect())
    }

    async fn find_model(&self, tenant: Tenant, model: &str) -> Result<ModelEntry> {
        let (name, version) = split_version(model);
        let entries = self.model_entries(tenant, Some(name)).await?;
        let found = entries.into_iter().find(|entry| version.is_none_or(|version| version == entry.version));
        found.ok_or_else(|| Error::missing("name", "model", model))
    }

    pub async fn open(&self, tenant: Tenant, model: &str, stored_version: Option<String>) -> Result<Arc<Model>> {
        let (name, wanted_version) = split_version(model);
        let missing = || Error::missing("model", "model", model);
        let Some(version) = stored_version else {
            let shared = self.shared_models.get(name).map(|shared| shared.model.clone());
            return shared
                .filter(|model| wanted_version.is_none_or(|version| version == model.version))
                .ok_or_else(missing);
        };
        let load = async {
            let file = self.stored_file(tenant, name, &version).await?.ok_or_else(missing)?;
            let bytes = MEMORY_PER_FILE_BYTE * file.len() as u64;
            let name = name.to_owned();
            let opened = self.workers.run(Priority::Request, move || Model::read(&name, &file)).await?;
            Ok::<_, Error>((Arc::new(opened.map_err(|error| unopened("a stored model", error))?), bytes))
        };
        Ok(self.cache.get_or_insert_async(&(tenant, name.to_owned(), version.clone()), load).await?.0)
    }
}
