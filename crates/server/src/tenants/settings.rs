//! A tenant's settings.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use analysis::essay::Invalid;
use analysis::watch::{STARTER_PHRASES, check_phrases};

use super::Tenants;
use crate::platform::database::to_json;
use crate::platform::http::{Precondition, entity_tag};
use crate::platform::{Error, Result, Tenant};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, sqlx::FromRow)]
#[serde(deny_unknown_fields)]
pub struct TenantSettings {
    /// Whether first languages are predicted.
    #[serde(default = "enabled")]
    pub native_language: bool,
    /// The probability, from 0 to 1, that a first language needs to be named. Null leaves it to each model.
    pub language_precision: Option<f64>,
    /// Requests a second on each replica, with a burst of one second's worth. Null is no limit.
    pub rate_per_second: Option<f64>,
    /// Days after `submitted_at` until an essay's text is removed. Null keeps it.
    pub text_retention_days: Option<i32>,
    /// Days after `submitted_at` until the whole essay is deleted. Null keeps it.
    pub figures_retention_days: Option<i32>,
    /// An essay that holds one goes to the head of the review queue. No list finds every disclosure of harm.
    #[serde(default, deserialize_with = "null_as_empty")]
    pub watch_phrases: Vec<String>,
}

impl TenantSettings {
    pub fn etag(&self) -> String {
        entity_tag(&to_json(self))
    }

    pub fn check(&self) -> Result<(), Invalid> {
        check_phrases(&self.watch_phrases)?;
        if self.rate_per_second.is_some_and(|rate| !(0.01..=1e9).contains(&rate)) {
            return Err(Invalid::new("rate_per_second", "must be at least 0.01, or null for no limit"));
        }
        if self.language_precision.is_some_and(|precision| !(0.0..=1.0).contains(&precision)) {
            return Err(Invalid::new("language_precision", "must lie between 0 and 1, or be null"));
        }
        let periods = [
            ("text_retention_days", self.text_retention_days),
            ("figures_retention_days", self.figures_retention_days),
        ];
        let wrong = periods.into_iter().find(|(_, days)| days.is_some_and(|days| !(0..=36_500).contains(&days)));
        wrong.map_or(Ok(()), |(field, _)| Err(Invalid::new(field, "must lie between 0 and 36500, or be null")))
    }
}

fn null_as_empty<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

pub fn starter_list() -> Vec<&'static str> {
    STARTER_PHRASES.lines().collect()
}

fn enabled() -> bool {
    true
}

impl Tenants {
    /// Makes the tenant if it is new.
    pub async fn ensure_tenant(&self, name: &str) -> Result<Tenant> {
        self.create_tenant(name).await?;
        let leaving = || Error::Conflict(format!("the tenant `{name}` is being deleted"));
        Ok(self.db.tenant_named(name).await?.ok_or_else(leaving)?.0)
    }

    /// `None` if it exists.
    pub async fn create_tenant(&self, name: &str) -> Result<Option<Tenant>> {
        let insert = "INSERT INTO tenants (name, watch_phrases) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING key";
        Ok(sqlx::query_scalar(insert).bind(name).bind(starter_list()).fetch_optional(&self.db.pool()).await?)
    }

    /// To the tenant that a new database is made with.
    pub async fn give_starter_phrases(&self) -> Result<()> {
        let give =
            "UPDATE tenants SET watch_phrases = $1, watch_version = watch_version + 1, awaits_starter_phrases = false
            WHERE awaits_starter_phrases";
        sqlx::query(give).bind(starter_list()).execute(&self.db.pool()).await?;
        Ok(())
    }

    pub async fn tenant_settings(&self, tenant: Tenant) -> Result<TenantSettings> {
        Ok(sqlx::query_as("SELECT * FROM tenants WHERE key = $1").bind(tenant).fetch_one(&self.db.pool()).await?)
    }

    /// The row is locked from the read to the write, so that no other change is lost.
    async fn change_tenant_settings(
        &self,
        tenant: Tenant,
        change: impl FnOnce(TenantSettings) -> Result<TenantSettings>,
    ) -> Result<TenantSettings> {
        let mut transaction = self.db.begin().await?;
        let lock = sqlx::query_as("SELECT * FROM tenants WHERE key = $1 FOR NO KEY UPDATE").bind(tenant);
        let before: TenantSettings = lock.fetch_one(&mut *transaction).await?;
        let phrases_before = before.watch_phrases.clone();
        let settings = change(before)?;
        sqlx::query("UPDATE tenants SET native_language = $2, rate_per_second = $3, text_retention_days = $4, figures_retention_days = $5,
            language_precision = $7, watch_phrases = $6, watch_version = watch_version + (watch_phrases <> $6)::integer WHERE key = $1")
            .bind(tenant)
            .bind(settings.native_language)
            .bind(settings.rate_per_second)
            .bind(settings.text_retention_days)
            .bind(settings.figures_retention_days)
            .bind(&settings.watch_phrases)
            .bind(settings.language_precision)
            .execute(&mut *transaction)
            .await?;
        if settings.watch_phrases.iter().any(|phrase| !phrases_before.contains(phrase)) {
            let rewatch = sqlx::query("INSERT INTO review_backlog (tenant, rewatches) VALUES ($1, true)");
            rewatch.bind(tenant).execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
        self.phrases_changed.notify_one();
        Ok(settings)
    }

    pub(super) async fn patch_tenant(
        &self,
        tenant: Tenant,
        patch: Map<String, Value>,
        precondition: &Precondition,
    ) -> Result<TenantSettings> {
        let change = |before: TenantSettings| {
            precondition.check("settings", Some(&before.etag()), None)?;
            let mut fields = serde_json::json!(before);
            // Not a merge, which would let a misspelled field pass when its value is null.
            for (field, value) in patch {
                fields[field] = value;
            }
            let settings: TenantSettings =
                serde_path_to_error::deserialize(fields).map_err(|error| Invalid::from_serde(&error, "body"))?;
            settings.check()?;
            Ok(settings)
        };
        let settings = self.change_tenant_settings(tenant, change).await?;
        self.retention_changed.notify_one();
        Ok(settings)
    }

    pub async fn until_phrases_change(&self) {
        self.phrases_changed.notified().await;
    }

    pub async fn until_retention_changes(&self) {
        self.retention_changed.notified().await;
    }
}
