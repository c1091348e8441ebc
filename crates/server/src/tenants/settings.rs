//! A tenant's settings.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use analysis::essay::Invalid;
use analysis::watch::check_phrases;

use super::Tenants;
use crate::platform::{Result, Tenant};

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

fn enabled() -> bool {
    true
}

impl Tenants {
    /// Makes the tenant if it is new.
    pub async fn ensure_tenant(&self, name: &str) -> Result<Tenant> {
        sqlx::query("INSERT INTO tenants (name) VALUES ($1) ON CONFLICT DO NOTHING")
            .bind(name)
            .execute(&self.db.pool())
            .await?;
        Ok(sqlx::query_scalar("SELECT key FROM tenants WHERE name = $1").bind(name).fetch_one(&self.db.pool()).await?)
    }

    pub async fn tenant_settings(&self, tenant: Tenant) -> Result<TenantSettings> {
        Ok(sqlx::query_as("SELECT * FROM tenants WHERE key = $1").bind(tenant).fetch_one(&self.db.pool()).await?)
    }

    /// The row is locked from the read to the write, so that no other change is lost.
    async fn change_tenant_settings(
        &self,
        tenant: Tenant,
        change: impl FnOnce(TenantSettings) -> Result<TenantSettings, Invalid>,
    ) -> Result<Result<TenantSettings, Invalid>> {
        let mut transaction = self.db.begin().await?;
        let lock = sqlx::query_as("SELECT * FROM tenants WHERE key = $1 FOR NO KEY UPDATE").bind(tenant);
        let settings = match change(lock.fetch_one(&mut *transaction).await?) {
            Ok(settings) => settings,
            refused => return Ok(refused),
        };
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
        transaction.commit().await?;
        Ok(Ok(settings))
    }

    pub(super) async fn patch_tenant(&self, tenant: Tenant, patch: Map<String, Value>) -> Result<TenantSettings> {
        let change = |before: TenantSettings| {
            let mut fields = serde_json::json!(before);
            // Not a merge, which would let a misspelled field pass when its value is null.
            for (field, value) in patch {
                fields[field] = value;
            }
            let settings: TenantSettings =
                serde_path_to_error::deserialize(fields).map_err(|error| Invalid::from_serde(&error, "body"))?;
            settings.check().map(|()| settings)
        };
        let settings = self.change_tenant_settings(tenant, change).await??;
        self.retention_changed.notify_one();
        Ok(settings)
    }

    pub async fn until_retention_changes(&self) {
        self.retention_changed.notified().await;
    }
}
