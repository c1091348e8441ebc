//! Tenants' native-language models, and the jobs that train them.

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde::de::DeserializeOwned;
use utoipa::ToSchema;

use analysis::first_language::{Card, Model};

use super::LanguageModels;
use crate::platform::database::{Stored, from_json, to_json};
use crate::platform::jobs::{JobKind, enqueue};
use crate::platform::{Result, Tenant};

pub struct ModelEntry {
    pub name: String,
    pub version: String,
    pub card: Stored<Card>,
    pub created_at: Option<DateTime<Utc>>,
}

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct TrainingJob {
    pub id: String,
    pub name: String,
    /// `queued`, `running`, and at last `done` or `failed`.
    pub status: String,
    /// The new model's, once it is done.
    pub version: Option<String>,
    pub error: Option<String>,
    pub created_at: DateTime<Utc>,
}

impl LanguageModels {
    pub(super) async fn add_model(&self, tenant: Tenant, model: &Model, file: &[u8]) -> Result<()> {
        let insert = "INSERT INTO models (tenant, name, version, file, card) VALUES ($1, $2, $3, $4, $5::json)
            ON CONFLICT (tenant, name, version) DO UPDATE SET created_at = excluded.created_at, card = excluded.card";
        sqlx::query(insert)
            .bind(tenant)
            .bind(&model.name)
            .bind(&model.version)
            .bind(file)
            .bind(to_json(&model.card))
            .execute(&self.db.pool())
            .await?;
        Ok(())
    }

    /// By name, and within a name the newest first.
    pub(super) async fn models(&self, tenant: Tenant, name: Option<&str>) -> Result<Vec<ModelEntry>> {
        let select = "SELECT name, version, card::text, created_at FROM models WHERE tenant = $1 AND name = coalesce($2, name) ORDER BY name, created_at DESC";
        let read = |(name, version, card, created_at): (_, _, String, _)| {
            Ok(ModelEntry { name, version, card: Stored::read(&card)?, created_at })
        };
        sqlx::query_as(select).bind(tenant).bind(name).fetch_all(&self.db.pool()).await?.into_iter().map(read).collect()
    }

    pub(super) async fn stored_file(&self, tenant: Tenant, name: &str, version: &str) -> Result<Option<Vec<u8>>> {
        let select = sqlx::query_scalar("SELECT file FROM models WHERE tenant = $1 AND name = $2 AND version = $3");
        Ok(select.bind(tenant).bind(name).bind(version).fetch_optional(&self.db.pool()).await?)
    }

    /// Deletes one version or all, and takes them out of the tenant's defaults. False if there was none.
    pub(super) async fn delete_versions(&self, tenant: Tenant, name: &str, version: Option<&str>) -> Result<bool> {
        let delete = "WITH gone AS (DELETE FROM models WHERE tenant = $1 AND name = $2 AND version = coalesce($3, version) RETURNING name || '@' || version AS id)
            UPDATE tenants SET default_models = ARRAY(
                SELECT model FROM unnest(default_models) WITH ORDINALITY AS defaults (model, place) WHERE model NOT IN (SELECT id FROM gone) ORDER BY place
            ) WHERE key = $1 AND EXISTS (SELECT FROM gone)";
        Ok(sqlx::query(delete).bind(tenant).bind(name).bind(version).execute(&self.db.pool()).await?.rows_affected()
            > 0)
    }

    /// The default, then those that were before it.
    pub(super) async fn stored_defaults(&self, tenant: Tenant) -> Result<Vec<String>> {
        let select = sqlx::query_scalar("SELECT default_models FROM tenants WHERE key = $1");
        Ok(select.bind(tenant).fetch_one(&self.db.pool()).await?)
    }

    /// Does nothing if the tenant's model has been deleted meanwhile. One without a version is a shared one.
    pub(super) async fn push_default_model(&self, tenant: Tenant, model: &str) -> Result<()> {
        let push = "UPDATE tenants SET default_models = array_prepend($2, default_models)
            WHERE key = $1 AND default_models[1] IS DISTINCT FROM $2 AND ($2 NOT LIKE '%@%'
                OR EXISTS (SELECT FROM models WHERE tenant = $1 AND name || '@' || version = $2 FOR KEY SHARE))";
        sqlx::query(push).bind(tenant).bind(model).execute(&self.db.pool()).await?;
        Ok(())
    }

    /// Goes back to the default before. False if there is none.
    pub(super) async fn pop_default_model(&self, tenant: Tenant) -> Result<bool> {
        let pop = sqlx::query(
            "UPDATE tenants SET default_models = default_models[2:] WHERE key = $1 AND default_models <> '{}'",
        );
        Ok(pop.bind(tenant).execute(&self.db.pool()).await?.rows_affected() > 0)
    }

    /// `None` if the tenant already has ten waiting.
    pub(super) async fn add_training(
        &self,
        tenant: Tenant,
        name: &str,
        request: &impl Serialize,
    ) -> Result<Option<TrainingJob>> {
        let mut transaction = self.db.begin().await?;
        tenant.lock(&mut transaction).await?;
        let id = uuid::Uuid::now_v7().to_string();
        let insert = "INSERT INTO trainings (id, tenant, name, request) SELECT $1, $2, $3, $4::json
            WHERE (SELECT count(*) FROM trainings WHERE tenant = $2 AND status = 'queued') < 10 RETURNING *";
        let job = sqlx::query_as(insert)
            .bind(&id)
            .bind(tenant)
            .bind(name)
            .bind(to_json(request))
            .fetch_optional(&mut *transaction)
            .await?;
        if job.is_some() {
            enqueue(&mut transaction, tenant, JobKind::Training, &id).await?;
        }
        transaction.commit().await?;
        self.db.announce_jobs();
        Ok(job)
    }

    pub(super) async fn stored_training(&self, tenant: Tenant, id: &str) -> Result<Option<TrainingJob>> {
        Ok(sqlx::query_as("SELECT * FROM trainings WHERE tenant = $1 AND id = $2")
            .bind(tenant)
            .bind(id)
            .fetch_optional(&self.db.pool())
            .await?)
    }

    /// Newest first, from below the id `before`. Ids ascend with time.
    pub(super) async fn stored_trainings(
        &self,
        tenant: Tenant,
        before: Option<&str>,
        limit: usize,
    ) -> Result<Vec<TrainingJob>> {
        let select =
            "SELECT * FROM trainings WHERE tenant = $1 AND ($2::text IS NULL OR id < $2) ORDER BY id DESC LIMIT $3";
        Ok(sqlx::query_as(select).bind(tenant).bind(before).bind(limit as i64).fetch_all(&self.db.pool()).await?)
    }

    /// `None` once the training has ended.
    pub(super) async fn training_request<T: DeserializeOwned>(
        &self,
        tenant: Tenant,
        id: &str,
    ) -> Result<Option<Stored<T>>> {
        let select = "SELECT status IN ('queued', 'running'), request::text FROM trainings
            WHERE tenant = $1 AND id = $2 AND status NOT IN ('done', 'failed')";
        let found: Option<(bool, String)> =
            sqlx::query_as(select).bind(tenant).bind(id).fetch_optional(&self.db.pool()).await?;
        let read = |(is_known_status, request): (bool, String)| {
            if is_known_status { Stored::read(&request) } else { from_json(&request).map(Stored::Later) }
        };
        found.map(read).transpose()
    }

    pub(super) async fn start_training(&self, tenant: Tenant, id: &str) -> Result<()> {
        let start = "UPDATE trainings SET status = 'running', attempts = attempts + 1
            WHERE tenant = $1 AND id = $2 AND status IN ('queued', 'running')";
        sqlx::query(start).bind(tenant).bind(id).execute(&self.db.pool()).await?;
        Ok(())
    }

    /// With the model's version, or the error.
    pub(super) async fn end_training(&self, tenant: Tenant, id: &str, outcome: Result<String, String>) -> Result<()> {
        let end =
            sqlx::query("UPDATE trainings SET status = $2, version = $3, error = $4 WHERE id = $1 AND tenant = $5")
                .bind(id);
        end.bind(if outcome.is_ok() { "done" } else { "failed" })
            .bind(outcome.as_ref().ok())
            .bind(outcome.as_ref().err())
            .bind(tenant)
            .execute(&self.db.pool())
            .await?;
        Ok(())
    }
}
