//! The messages of webhooks: their queue and their log.

use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::Webhooks;
use super::registry::Webhook;
use crate::essays::StoredEssay;
use crate::platform::Result;
use crate::platform::database::to_json;

const LOG_DAYS: i32 = 30;
const ATTEMPTS_KEPT: i32 = 50;

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Delivery {
    #[serde(skip)]
    pub key: i64,
    /// Sent as `webhook-id`, the same in every attempt.
    id: String,
    r#type: String,
    #[schema(value_type = Object)]
    data: Value,
    /// `pending`, and at last `delivered` or `failed`.
    status: String,
    created_at: DateTime<Utc>,
    next_attempt_at: Option<DateTime<Utc>>,
    /// The last 50, oldest first.
    #[sqlx(json)]
    attempts: Vec<Attempt>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Attempt {
    pub at: DateTime<Utc>,
    /// The receiver's answer, if one came.
    pub status: Option<u16>,
    /// Why none came.
    pub error: Option<String>,
}

/// A delivery that this replica is to attempt.
#[derive(sqlx::FromRow)]
pub struct Message {
    key: i64,
    webhook: i64,
    pub id: String,
    pub r#type: String,
    pub data: Value,
    pub created_at: DateTime<Utc>,
    pub failures: i32,
    pub url: String,
    pub secret: Vec<u8>,
}

/// What follows from an attempt.
pub enum Sequel {
    Delivered,
    RetryAfter(Duration),
    GiveUp,
    /// The receiver wants no more.
    SwitchOff,
}

impl Webhooks {
    /// In random order, so that none is always last.
    pub(super) async fn webhooks_with_messages_due(&self) -> Result<Vec<i64>> {
        let select = "SELECT key FROM webhooks, LATERAL (
                SELECT FROM webhook_deliveries WHERE webhook = webhooks.key AND next_attempt_at <= now()
                ORDER BY next_attempt_at LIMIT 1
            ) AS due WHERE enabled AND paused_until <= now() ORDER BY random()";
        self.db.promptly(async { Ok(sqlx::query_scalar(select).fetch_all(&self.db.pool()).await?) }).await
    }

    /// No other replica takes them within `lease`.
    pub(super) async fn claim_messages(&self, webhook: i64, most: usize, lease: Duration) -> Result<Vec<Message>> {
        let claim = "UPDATE webhook_deliveries AS delivery SET next_attempt_at = now() + make_interval(secs => $3)
            FROM webhooks WHERE webhooks.key = $1 AND enabled AND paused_until <= now() AND delivery.key = ANY (ARRAY(
                SELECT key FROM webhook_deliveries WHERE webhook = $1 AND next_attempt_at <= now()
                ORDER BY next_attempt_at LIMIT $2 FOR UPDATE SKIP LOCKED
            )) RETURNING delivery.key, webhook, delivery.id, type, data, delivery.created_at, failures, url, secret";
        let claim = sqlx::query_as(claim).bind(webhook).bind(most as i64).bind(lease.as_secs_f64());
        Ok(claim.fetch_all(&self.db.pool()).await?)
    }

    /// Leaves the message's endpoint alone.
    pub(super) async fn pause(&self, message: &Message, period: Duration) -> Result<()> {
        let pause = "UPDATE webhooks SET paused_until = greatest(paused_until, now() + make_interval(secs => $2)) WHERE key = $1";
        sqlx::query(pause).bind(message.webhook).bind(period.as_secs_f64()).execute(&self.db.pool()).await?;
        Ok(())
    }

    pub(super) async fn record_attempt(&self, message: &Message, attempt: &Attempt, sequel: Sequel) -> Result<()> {
        let (status, delay) = match sequel {
            Sequel::Delivered => ("delivered", None),
            Sequel::RetryAfter(delay) => ("pending", Some(delay.as_secs_f64())),
            Sequel::GiveUp | Sequel::SwitchOff => ("failed", None),
        };
        if let Sequel::SwitchOff = sequel {
            let switch_off = sqlx::query("UPDATE webhooks SET enabled = false WHERE key = $1");
            switch_off.bind(message.webhook).execute(&self.db.pool()).await?;
        }
        let record = "UPDATE webhook_deliveries SET status = $2, next_attempt_at = now() + make_interval(secs => $3),
                failures = failures + ($2 <> 'delivered')::integer, attempts = (attempts - -$5::integer) || $4::jsonb
            WHERE key = $1 AND status <> 'delivered'";
        let record = sqlx::query(record).bind(message.key).bind(status).bind(delay).bind(to_json(&[attempt]));
        record.bind(ATTEMPTS_KEPT).execute(&self.db.pool()).await?;
        Ok(())
    }

    /// Switches the webhook on, and makes all that was not delivered due now. Returns how many that is.
    pub(super) async fn make_due(&self, webhook: &Webhook) -> Result<u64> {
        let retry = "WITH switched AS (UPDATE webhooks SET enabled = true, paused_until = '-infinity' WHERE key = $1)
            UPDATE webhook_deliveries SET status = 'pending', failures = 0, next_attempt_at = now()
            WHERE webhook = $1 AND status <> 'delivered'";
        Ok(sqlx::query(retry).bind(webhook.key).execute(&self.db.pool()).await?.rows_affected())
    }

    /// Newest first.
    pub(super) async fn logged_deliveries(
        &self,
        webhook: &Webhook,
        before: i64,
        limit: usize,
    ) -> Result<Vec<Delivery>> {
        let select = "SELECT * FROM webhook_deliveries WHERE webhook = $1 AND key < $2 ORDER BY key DESC LIMIT $3";
        Ok(sqlx::query_as(select).bind(webhook.key).bind(before).bind(limit as i64).fetch_all(&self.db.pool()).await?)
    }

    pub async fn deliveries_about(&self, essay: &StoredEssay) -> Result<Vec<Delivery>> {
        let select = sqlx::query_as("SELECT * FROM webhook_deliveries WHERE essay = $1 ORDER BY key DESC");
        Ok(select.bind(essay.key).fetch_all(&self.db.pool()).await?)
    }

    pub async fn forget_old_deliveries(&self) -> Result<()> {
        let delete = sqlx::query("DELETE FROM webhook_deliveries WHERE created_at < now() - make_interval(days => $1)");
        delete.bind(LOG_DAYS).execute(&self.db.pool()).await?;
        Ok(())
    }
}
