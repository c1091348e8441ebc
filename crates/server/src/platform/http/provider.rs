//! The OpenID Connect provider: where it is, the keys that it signs with, and the exchange of a code for a token.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey};
use reqwest::{Client, RequestBuilder, Url};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, sleep_until};

use files::settings::OidcSettings;

use super::callers::is_loopback;
use super::client::Outgoing;
use crate::platform::{Error, Result};

/// How long a key that the provider has withdrawn may still be trusted.
const KEYS_KEPT: Duration = Duration::from_secs(300);
/// Tokens with unknown keys cannot make us ask more often.
const LEAST_PAUSE: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Provider {
    pub settings: OidcSettings,
    outgoing: Outgoing,
    published: watch::Sender<Option<Arc<Published>>>,
    /// When the last attempt began. Its holder is the one who asks.
    asked: Mutex<Option<Instant>>,
}

pub struct Published {
    pub endpoints: Endpoints,
    keys: Vec<(Option<String>, DecodingKey)>,
    read_at: Instant,
}

#[derive(Deserialize)]
pub struct Endpoints {
    issuer: String,
    jwks_uri: String,
    pub authorization_endpoint: Option<String>,
    token_endpoint: Option<String>,
    pub end_session_endpoint: Option<String>,
}

#[derive(Deserialize)]
struct KeySet {
    /// Read one by one, so that a kind that we do not know spoils no other.
    keys: Vec<serde_json::Value>,
}

#[derive(Deserialize)]
pub struct Tokens {
    pub access_token: Option<String>,
    pub id_token: Option<String>,
}

impl Published {
    pub fn keys_named<'a>(&'a self, id: Option<&'a str>) -> impl Iterator<Item = &'a DecodingKey> {
        self.keys.iter().filter(move |(own, _)| id.is_none() || own.as_deref() == id).map(|(_, key)| key)
    }
}

impl Provider {
    /// `None` unless an issuer is set. Nothing is asked of it yet, so that keys work while it is away.
    pub fn new(settings: &OidcSettings) -> anyhow::Result<Option<Self>> {
        if settings.issuer.is_empty() {
            return Ok(None);
        }
        secure(&settings.issuer).context("the setting `oidc.issuer`")?;
        Ok(Some(Self {
            settings: settings.clone(),
            outgoing: Outgoing::default(),
            published: watch::Sender::new(None),
            asked: Mutex::default(),
        }))
    }

    /// Asks again if what is known is old, or lacks the key that is wanted. While the provider is away, what is known stands.
    pub async fn published(&self, wanted_key: Option<&str>) -> Result<Arc<Published>> {
        let needed_since = Instant::now();
        let known = self.published.borrow().clone().filter(|known| known.keys_named(wanted_key).next().is_some());
        let mut asked = match (known, self.asked.try_lock()) {
            (Some(known), _) if known.read_at.elapsed() < KEYS_KEPT => return Ok(known),
            (Some(known), Err(_)) => return Ok(known),
            (_, Ok(asked)) => asked,
            (None, Err(_)) => self.asked.lock().await,
        };
        if asked.is_none_or(|asked| asked < needed_since) {
            sleep_until(asked.map_or(needed_since, |asked| asked + LEAST_PAUSE)).await;
            *asked = Some(Instant::now());
            match self.read_published().await {
                Ok(published) => drop(self.published.send_replace(Some(Arc::new(published)))),
                Err(error) => tracing::warn!(error = format!("{error:#}"), "cannot read the provider's keys"),
            }
        }
        self.published.borrow().clone().ok_or_else(away)
    }

    async fn read_published(&self) -> anyhow::Result<Published> {
        let issuer = &self.settings.issuer;
        let discovery = format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/'));
        let endpoints: Endpoints = read_json(self.client().get(discovery)).await?;
        ensure!(endpoints.issuer == *issuer, "it calls itself `{}`, which is not `oidc.issuer`", endpoints.issuer);
        let set: KeySet = read_json(self.client().get(secure(&endpoints.jwks_uri)?)).await?;
        let signing_key = |key| {
            let jwk: Jwk = serde_json::from_value(key).ok()?;
            let key = DecodingKey::from_jwk(&jwk).ok()?;
            let signs = jwk.common.public_key_use.is_none_or(|purpose| purpose == PublicKeyUse::Signature);
            // Whoever can read a shared secret can sign with it.
            (signs && key.family() != AlgorithmFamily::Hmac).then_some((jwk.common.key_id, key))
        };
        Ok(Published {
            endpoints,
            keys: set.keys.into_iter().filter_map(signing_key).collect(),
            read_at: Instant::now(),
        })
    }

    /// The last step of the code flow with PKCE.
    pub async fn exchange(&self, code: &str, verifier: &str, redirect_uri: &str) -> Result<Tokens> {
        let published = self.published(None).await?;
        let endpoint =
            published.endpoints.token_endpoint.as_deref().and_then(|url| secure(url).ok()).ok_or_else(away)?;
        let OidcSettings { client_id, client_secret, .. } = &self.settings;
        let form = form_urlencoded::Serializer::new(String::new())
            .extend_pairs([("grant_type", "authorization_code"), ("code", code), ("code_verifier", verifier)])
            .extend_pairs([("redirect_uri", redirect_uri), ("client_id", client_id)])
            .finish();
        let mut request = self.client().post(endpoint).header("content-type", "application/x-www-form-urlencoded");
        if !client_secret.is_empty() {
            request =
                request.basic_auth(super::percent_encoded(client_id), Some(super::percent_encoded(client_secret)));
        }
        read_json(request.body(form)).await.map_err(|error| {
            tracing::warn!(error = format!("{error:#}"), "the provider gave no token for a code");
            Error::Unauthorized("the provider did not accept the code; sign in again")
        })
    }

    fn client(&self) -> &Client {
        self.outgoing.client()
    }
}

fn away() -> Error {
    Error::Unavailable("the sign-in provider cannot be reached".to_owned())
}

fn secure(url: &str) -> anyhow::Result<Url> {
    let parsed = Url::parse(url).with_context(|| format!("`{url}` is no URL"))?;
    ensure!(parsed.scheme() == "https" || is_loopback(parsed.authority()), "`{url}` must use https");
    Ok(parsed)
}

async fn read_json<T: DeserializeOwned>(request: RequestBuilder) -> anyhow::Result<T> {
    let body = request.timeout(PATIENCE).send().await?.error_for_status()?.bytes().await?;
    serde_json::from_slice(&body).ok().context("its answer is not as OpenID Connect describes it")
}
