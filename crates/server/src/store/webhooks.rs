//! Tenants' webhooks. Triggers queue their events, in the transaction that causes each.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Result, Store, Tenant};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
pub enum EventType {
    #[serde(rename = "batch.finished")]
    Batch,
    #[serde(rename = "scorer.finished")]
    Scorer,
    #[serde(rename = "training.finished")]
    Training,
    #[serde(rename = "review.entered")]
    Review,
}

impl EventType {
    pub const ALL: [Self; 4] = [Self::Batch, Self::Scorer, Self::Training, Self::Review];
}

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Webhook {
    #[serde(skip)]
    pub key: i64,
    pub id: String,
    pub url: String,
    #[schema(value_type = Vec<EventType>)]
    events: Vec<String>,
    /// False once the receiver has answered 410, until a retry is asked for. Events are not kept meanwhile.
    enabled: bool,
    created_at: DateTime<Utc>,
}

impl Store {
    /// `None` if the tenant already has `most`.
    pub async fn add_webhook(
        &self,
        tenant: Tenant,
        url: &str,
        events: &[EventType],
        secret: &[u8],
        most: usize,
    ) -> Result<Option<Webhook>> {
        let mut transaction = self.begin().await?;
        tenant.lock(&mut transaction).await?;
        let insert = "INSERT INTO webhooks (tenant, id, url, events, secret)
            SELECT $1, $2, $3, ARRAY(SELECT json_array_elements_text($4::json)), $5
            WHERE (SELECT count(*) FROM webhooks WHERE tenant = $1) < $6 RETURNING *";
        let insert = sqlx::query_as(insert).bind(tenant).bind(uuid::Uuid::now_v7().to_string()).bind(url);
        let insert = insert.bind(super::to_json(&events)).bind(secret).bind(most as i64);
        let webhook = insert.fetch_optional(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(webhook)
    }

    /// Oldest first.
    pub async fn webhooks(&self, tenant: Tenant) -> Result<Vec<Webhook>> {
        let select = sqlx::query_as("SELECT * FROM webhooks WHERE tenant = $1 ORDER BY key");
        Ok(select.bind(tenant).fetch_all(&self.pool()).await?)
    }

    pub async fn webhook(&self, tenant: Tenant, id: &str) -> Result<Option<Webhook>> {
        let select = sqlx::query_as("SELECT * FROM webhooks WHERE tenant = $1 AND id = $2");
        Ok(select.bind(tenant).bind(id).fetch_optional(&self.pool()).await?)
    }

    pub async fn delete_webhook(&self, webhook: &Webhook) -> Result<()> {
        sqlx::query("DELETE FROM webhooks WHERE key = $1").bind(webhook.key).execute(&self.pool()).await?;
        Ok(())
    }
}
