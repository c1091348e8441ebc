//! The caller's tenant: its settings and the samples.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::http::App;
use crate::http::auth::{ADMIN, Caller, Identity, STATS, WRITE};
use crate::http::body::JsonBody;
use crate::http::extract::{Nothing, Query};
use crate::http::problem::Result;
use crate::service::{Scope, StoredPrompt, TenantSettings};

#[derive(Serialize, ToSchema)]
pub struct Session {
    name: String,
    /// What the caller may do.
    scope: Scope,
    /// True while the service is open, without keys.
    open: bool,
    settings: TenantSettings,
}

impl Session {
    fn new(identity: Identity, settings: TenantSettings) -> Json<Self> {
        Json(Self { name: identity.tenant_name, scope: identity.scope, open: !identity.has_key, settings })
    }
}

/// Read the caller's tenant, scope and settings
#[utoipa::path(get, path = "/v1/tenant", tag = "tenant", responses((status = 200, description = "The tenant", body = Session)))]
pub async fn get_tenant(
    State(app): State<App>,
    Caller(tenant, identity): Caller<STATS>,
    _: Query<Nothing>,
) -> Result<Json<Session>> {
    Ok(Session::new(identity, app.service.tenant_settings(tenant).await?))
}

/// Change the tenant's settings, as a merge patch
#[utoipa::path(patch, path = "/v1/tenant", tag = "tenant", request_body = TenantSettings, responses((status = 200, description = "The tenant as it now is", body = Session)))]
pub async fn patch_tenant(
    State(app): State<App>,
    Caller(tenant, identity): Caller<ADMIN>,
    _: Query<Nothing>,
    body: JsonBody<Map<String, Value>>,
) -> Result<Json<Session>> {
    let settings = app.service.patch_tenant(tenant, body.0).await?;
    app.gate.forget();
    Ok(Session::new(identity, settings))
}

/// Add the sample prompt with its model-written essays and a scorer, unless they are there
#[utoipa::path(post, path = "/v1/samples", tag = "tenant", responses((status = 201, description = "The sample prompt", body = StoredPrompt)))]
pub async fn add_samples(
    State(app): State<App>,
    caller: Caller<WRITE>,
    _: Query<Nothing>,
) -> Result<(StatusCode, Json<StoredPrompt>)> {
    let prompt = app.service.add_samples(caller.0).await?;
    Ok((StatusCode::CREATED, Json(app.service.find_prompt(caller.0, prompt, None).await?)))
}

/// Remove the sample essays, and the sample prompt with its scorer unless other essays use it
#[utoipa::path(delete, path = "/v1/samples", tag = "tenant", responses((status = 204, description = "Gone, now or before")))]
pub async fn remove_samples(State(app): State<App>, caller: Caller<WRITE>, _: Query<Nothing>) -> Result<StatusCode> {
    app.service.remove_samples(caller.0).await?;
    Ok(StatusCode::NO_CONTENT)
}
