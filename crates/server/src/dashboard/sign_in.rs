//! The dashboard's way to the provider. The code is exchanged here, so the provider need not allow other origins.

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::header;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::platform::http::Door;
use crate::platform::{Error, Result};

const BODY_BYTES: usize = 16 << 10;

pub fn routes(door: Arc<Door>) -> Router {
    Router::new().route("/sign-in", get(begin).post(finish)).layer(DefaultBodyLimit::max(BODY_BYTES)).with_state(door)
}

/// Null where there are only keys.
async fn begin(State(door): State<Arc<Door>>) -> Result<Json<Value>> {
    let Some(provider) = &door.provider else { return Ok(Json(Value::Null)) };
    let published = provider.published(None).await?;
    Ok(Json(json!({
        "authorization_endpoint": published.endpoints.authorization_endpoint,
        "end_session_endpoint": published.endpoints.end_session_endpoint,
        "client_id": provider.settings.client_id,
        "scope": provider.settings.scope,
    })))
}

#[derive(Deserialize)]
struct Grant {
    code: String,
    code_verifier: String,
    redirect_uri: String,
}

/// Providers differ in which of the two tokens has the person's claims.
async fn finish(State(door): State<Arc<Door>>, Json(grant): Json<Grant>) -> Result<impl IntoResponse> {
    let provider = door.provider.as_ref().ok_or(Error::NoSuchRoute)?;
    let tokens = provider.exchange(&grant.code, &grant.code_verifier, &grant.redirect_uri).await?;
    let mut refusal = Error::Unauthorized("the provider gave no token");
    for token in [tokens.access_token, tokens.id_token].into_iter().flatten() {
        match provider.identify(&door.db, &token).await {
            Ok(_) => return Ok(([(header::CACHE_CONTROL, "no-store")], Json(json!({"token": token})))),
            Err(error) => refusal = error,
        }
    }
    Err(refusal)
}
