//! One attempt at one message, as the Standard Webhooks specification describes it.

use std::time::{Duration, SystemTime};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chrono::Utc;
use hmac::{Hmac, KeyInit, Mac};
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::{Response, StatusCode};
use serde_json::json;
use sha2::Sha256;

use learn::Term;

use super::Webhooks;
use super::deliveries::{Attempt, Message, Sequel};
use crate::platform::Result;

const PATIENCE: Duration = Duration::from_secs(15);
/// Longer than any attempt.
const LEASE: Duration = Duration::from_secs(30);
/// To one webhook, from one replica.
const MESSAGES_AT_ONCE: usize = 8;
const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;
/// The seconds from each failure to the next attempt: three days in all.
const BACK_OFF: [u64; 11] =
    [2, 10, MINUTE, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 10 * HOUR, 14 * HOUR, 20 * HOUR, 24 * HOUR];

impl Webhooks {
    /// Attempts some of a webhook's messages that are due.
    pub(super) async fn deliver(&self, webhook: i64) -> Result<()> {
        let messages = self.claim_messages(webhook, MESSAGES_AT_ONCE, LEASE).await?;
        futures_util::future::join_all(messages.iter().map(|message| self.attempt(message))).await.into_iter().collect()
    }

    async fn attempt(&self, message: &Message) -> Result<()> {
        let at = Utc::now();
        let answer = self.send(message, at.timestamp()).await;
        let asked = answer.as_ref().ok().filter(|response| !response.status().is_success()).and_then(asked_delay);
        if let Some(seconds) = asked {
            self.pause(message, Duration::from_secs(seconds)).await?;
        }
        let sequel = match &answer {
            Ok(response) if response.status().is_success() => Sequel::Delivered,
            Ok(response) if response.status() == StatusCode::GONE => Sequel::SwitchOff,
            _ => after_failure(message, asked),
        };
        let outcome = if let Sequel::Delivered = sequel { "delivered" } else { "failed" };
        metrics::counter!("essaylens_webhook_attempts_total", "outcome" => outcome).increment(1);
        let status = answer.as_ref().ok().map(|response| response.status().as_u16());
        self.record_attempt(message, &Attempt { at, status, error: answer.err() }, sequel).await
    }

    /// The answer's body is never read. An error says nothing that the receiver chose.
    async fn send(&self, message: &Message, timestamp: i64) -> Result<Response, String> {
        // The operator may have taken the host off the list since.
        let url = self.hosts.admit(&message.url).map_err(|invalid| invalid.to_string())?;
        let body = json!({"type": message.r#type, "timestamp": message.created_at, "data": message.data}).to_string();
        let request = self
            .sender
            .client()
            .post(url)
            .timeout(PATIENCE)
            .header(CONTENT_TYPE, "application/json")
            .header("webhook-id", &message.id)
            .header("webhook-timestamp", timestamp)
            .header("webhook-signature", signature(&message.secret, &format!("{}.{timestamp}.{body}", message.id)));
        request.body(body).send().await.map_err(|error| {
            if error.is_timeout() {
                format!("no answer within {} s", PATIENCE.as_secs())
            } else if error.is_connect() {
                "no connection: the host is unknown or refused it, or its certificate is not trusted".to_owned()
            } else {
                "the connection broke, or the answer was not HTTP".to_owned()
            }
        })
    }
}

fn signature(secret: &[u8], content: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(secret).expect("HMAC takes a key of any length");
    format!("v1,{}", BASE64_STANDARD.encode(mac.chain_update(content).finalize().into_bytes()))
}

/// In seconds. `Retry-After` gives them, or a date.
fn asked_delay(response: &Response) -> Option<u64> {
    let asked = response.headers().get(RETRY_AFTER)?.to_str().ok()?.trim();
    let until_date =
        || Some(httpdate::parse_http_date(asked).ok()?.duration_since(SystemTime::now()).ok()?.as_secs() + 1);
    Some(asked.parse().ok().or_else(until_date)?.min(24 * HOUR))
}

fn after_failure(message: &Message, asked: Option<u64>) -> Sequel {
    let Some(usual) = BACK_OFF.get(message.failures as usize) else { return Sequel::GiveUp };
    let seconds = asked.unwrap_or(0).max(*usual);
    // Up to a fifth more, so that messages that failed together do not come back together.
    let jitter = (Term::of(&message.id).0 % 200) as f64 / 1000.0;
    Sequel::RetryAfter(Duration::from_secs(seconds).mul_f64(1.0 + jitter))
}
