//! The caller's tenant and its settings.

use std::sync::Arc;

use axum::extract::State;
use axum::{Extension, Json};
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use analysis::watch::{CAUTION, STARTER_PHRASES};

use super::Tenants;
use super::settings::TenantSettings;
use crate::platform::http::{ADMIN, Caller, Door, Identity, JsonBody, Nothing, Query, STATS};
use crate::platform::{Result, Scope};

impl Tenants {
    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        OpenApiRouter::new().routes(routes!(starter_phrases)).routes(routes!(get_tenant, patch_tenant)).with_state(self)
    }
}

#[derive(Serialize, ToSchema)]
struct Session {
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
async fn get_tenant(
    State(tenants): State<Arc<Tenants>>,
    Caller(tenant, identity): Caller<STATS>,
    _: Query<Nothing>,
) -> Result<Json<Session>> {
    Ok(Session::new(identity, tenants.tenant_settings(tenant).await?))
}

/// Change the tenant's settings, as a merge patch
#[utoipa::path(patch, path = "/v1/tenant", tag = "tenant", request_body = TenantSettings, responses((status = 200, description = "The tenant as it now is", body = Session)))]
async fn patch_tenant(
    State(tenants): State<Arc<Tenants>>,
    Caller(tenant, identity): Caller<ADMIN>,
    Extension(door): Extension<Arc<Door>>,
    _: Query<Nothing>,
    body: JsonBody<Map<String, Value>>,
) -> Result<Json<Session>> {
    let settings = tenants.patch_tenant(tenant, body.0).await?;
    door.gate.forget();
    Ok(Session::new(identity, settings))
}

#[derive(Serialize, ToSchema)]
struct StarterList {
    phrases: Vec<&'static str>,
    caution: &'static str,
}

/// Read a short list of watch phrases to start from
#[utoipa::path(get, path = "/v1/watch-phrases/starter", tag = "review",
    responses((status = 200, description = "Phrases for the tenant's `watch_phrases`", body = StarterList)))]
async fn starter_phrases(_: Caller<STATS>, _: Query<Nothing>) -> Json<StarterList> {
    Json(StarterList { phrases: STARTER_PHRASES.lines().collect(), caution: CAUTION })
}
