//! Registering webhooks, and reading what became of their messages.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;
use uuid::Uuid;

use analysis::essay::Invalid;

use super::Webhooks;
use super::deliveries::Delivery;
use crate::platform::database::to_json;
use crate::platform::{Error, Result, Tenant};

const MOST_WEBHOOKS: usize = 10;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WebhookRequest {
    /// Its host must be in the operator's setting `server.webhook_hosts`.
    #[schema(example = "https://exams.example.org/hooks/essaylens")]
    url: String,
    /// All, unless given.
    events: Option<Vec<EventType>>,
}

#[derive(Serialize, ToSchema)]
pub struct NewWebhook {
    #[serde(flatten)]
    pub webhook: Webhook,
    /// What a Standard Webhooks library verifies with. It is shown only here.
    secret: String,
}

impl Webhooks {
    pub(super) async fn add_webhook(&self, tenant: Tenant, request: WebhookRequest) -> Result<NewWebhook> {
        let url = self.hosts.admit(&request.url)?;
        let mut events = EventType::ALL.to_vec();
        events.retain(|event| request.events.as_ref().is_none_or(|wanted| wanted.contains(event)));
        if events.is_empty() {
            return Err(Invalid::new("events", "is empty; leave it out to be sent every event").into());
        }
        // The hash spreads the 244 random bits of two UUIDs over 32 bytes.
        let secret = Sha256::digest([Uuid::new_v4().into_bytes(), Uuid::new_v4().into_bytes()].concat());
        let added = self.insert_webhook(tenant, url.as_str(), &events, &secret, MOST_WEBHOOKS).await?;
        let is_full =
            || Error::Conflict(format!("the tenant has the limit of {MOST_WEBHOOKS} webhooks; delete one first"));
        Ok(NewWebhook {
            webhook: added.ok_or_else(is_full)?,
            secret: format!("whsec_{}", BASE64_STANDARD.encode(secret)),
        })
    }

    pub(super) async fn webhook(&self, tenant: Tenant, id: &str) -> Result<Webhook> {
        self.stored_webhook(tenant, id).await?.ok_or_else(|| Error::missing("id", "webhook", id))
    }

    pub(super) async fn delete_webhook(&self, tenant: Tenant, id: &str) -> Result<()> {
        self.delete_with_log(&self.webhook(tenant, id).await?).await
    }

    pub(super) async fn deliveries(
        &self,
        tenant: Tenant,
        id: &str,
        before: i64,
        limit: usize,
    ) -> Result<Vec<Delivery>> {
        self.logged_deliveries(&self.webhook(tenant, id).await?, before, limit).await
    }

    pub(super) async fn retry_deliveries(&self, tenant: Tenant, id: &str) -> Result<u64> {
        self.make_due(&self.webhook(tenant, id).await?).await
    }
}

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
    #[serde(rename = "essay.graded")]
    Grade,
}

impl EventType {
    pub const ALL: [Self; 5] = [Self::Batch, Self::Scorer, Self::Training, Self::Review, Self::Grade];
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

impl Webhooks {
    /// `None` if the tenant already has `most`.
    async fn insert_webhook(
        &self,
        tenant: Tenant,
        url: &str,
        events: &[EventType],
        secret: &[u8],
        most: usize,
    ) -> Result<Option<Webhook>> {
        let mut transaction = self.db.begin().await?;
        tenant.lock(&mut transaction).await?;
        let insert = "INSERT INTO webhooks (tenant, id, url, events, secret)
            SELECT $1, $2, $3, ARRAY(SELECT json_array_elements_text($4::json)), $5
            WHERE (SELECT count(*) FROM webhooks WHERE tenant = $1) < $6 RETURNING *";
        let insert = sqlx::query_as(insert).bind(tenant).bind(uuid::Uuid::now_v7().to_string()).bind(url);
        let insert = insert.bind(to_json(&events)).bind(secret).bind(most as i64);
        let webhook = insert.fetch_optional(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(webhook)
    }

    /// Oldest first.
    pub(super) async fn webhooks(&self, tenant: Tenant) -> Result<Vec<Webhook>> {
        let select = sqlx::query_as("SELECT * FROM webhooks WHERE tenant = $1 ORDER BY key");
        Ok(select.bind(tenant).fetch_all(&self.db.pool()).await?)
    }

    async fn stored_webhook(&self, tenant: Tenant, id: &str) -> Result<Option<Webhook>> {
        let select = sqlx::query_as("SELECT * FROM webhooks WHERE tenant = $1 AND id = $2");
        Ok(select.bind(tenant).bind(id).fetch_optional(&self.db.pool()).await?)
    }

    async fn delete_with_log(&self, webhook: &Webhook) -> Result<()> {
        sqlx::query("DELETE FROM webhooks WHERE key = $1").bind(webhook.key).execute(&self.db.pool()).await?;
        Ok(())
    }
}
