//! Registering webhooks, and reading what became of their messages.

mod hosts;
mod send;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;
use uuid::Uuid;

pub use hosts::AllowedHosts;
pub use send::Sender;

use super::{Error, Result, Service};
use crate::store::{Delivery, EventType, Tenant, Webhook};
use analysis::essay::Invalid;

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

impl Service {
    pub async fn add_webhook(&self, tenant: Tenant, request: WebhookRequest) -> Result<NewWebhook> {
        let url = self.webhook_hosts.admit(&request.url)?;
        let mut events = EventType::ALL.to_vec();
        events.retain(|event| request.events.as_ref().is_none_or(|wanted| wanted.contains(event)));
        if events.is_empty() {
            return Err(Invalid::new("events", "is empty; leave it out to be sent every event").into());
        }
        // The hash spreads the 244 random bits of two UUIDs over 32 bytes.
        let secret = Sha256::digest([Uuid::new_v4().into_bytes(), Uuid::new_v4().into_bytes()].concat());
        let added = self.store.add_webhook(tenant, url.as_str(), &events, &secret, MOST_WEBHOOKS).await?;
        let is_full =
            || Error::Conflict(format!("the tenant has the limit of {MOST_WEBHOOKS} webhooks; delete one first"));
        Ok(NewWebhook {
            webhook: added.ok_or_else(is_full)?,
            secret: format!("whsec_{}", BASE64_STANDARD.encode(secret)),
        })
    }

    pub async fn webhooks(&self, tenant: Tenant) -> Result<Vec<Webhook>> {
        Ok(self.store.webhooks(tenant).await?)
    }

    pub async fn webhook(&self, tenant: Tenant, id: &str) -> Result<Webhook> {
        self.store.webhook(tenant, id).await?.ok_or_else(|| Error::missing("id", "webhook", id))
    }

    pub async fn delete_webhook(&self, tenant: Tenant, id: &str) -> Result<()> {
        Ok(self.store.delete_webhook(&self.webhook(tenant, id).await?).await?)
    }

    pub async fn deliveries(&self, tenant: Tenant, id: &str, before: i64, limit: usize) -> Result<Vec<Delivery>> {
        Ok(self.store.deliveries(&self.webhook(tenant, id).await?, before, limit).await?)
    }

    pub async fn retry_deliveries(&self, tenant: Tenant, id: &str) -> Result<u64> {
        Ok(self.store.retry_deliveries(&self.webhook(tenant, id).await?).await?)
    }
}
