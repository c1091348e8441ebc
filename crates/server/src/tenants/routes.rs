//! The caller's tenant and its settings.

use std::sync::Arc;

use axum::extract::State;
use axum::{Extension, Json};
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use analysis::essay::check_name;
use analysis::watch::CAUTION;

use super::Tenants;
use super::settings::{TenantSettings, starter_list};
use crate::platform::http::{
    ADMIN, Action, Anyone, Caller, Credential, Door, Identity, JsonBody, Noted, Nothing, Page, Precondition, Query,
    Role, STATS, Tagged, page_size, read_cursor, tagged, varied,
};
use crate::platform::{Result, Scope};

impl Tenants {
    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        OpenApiRouter::new()
            .routes(routes!(starter_phrases))
            .routes(routes!(list_actions))
            .routes(routes!(get_tenant, patch_tenant))
            .with_state(self)
    }
}

#[derive(Serialize, ToSchema)]
struct Session {
    name: String,
    /// What the caller may do.
    scope: Scope,
    /// True while the service is open, without keys.
    open: bool,
    /// Groups with fewer essays show no figures.
    smallest_cell: usize,
    /// Null for a key.
    person: Option<Person>,
    settings: TenantSettings,
}

#[derive(Serialize, ToSchema)]
struct Person {
    name: String,
    role: Role,
    /// Null is all.
    classes: Option<Vec<String>>,
}

impl Session {
    fn of(identity: Identity, settings: TenantSettings, smallest_cell: usize) -> Tagged<Self> {
        let etag = varied(&settings.etag(), &format!("{} {:?} {:?}", identity.actor(), identity.scope, identity.reach));
        let open = identity.credential == Credential::Open;
        let person = match identity.credential {
            Credential::Person(name, role) => {
                Some(Person { name, role, classes: identity.reach.classes.as_deref().map(<[_]>::to_vec) })
            }
            _ => None,
        };
        tagged(etag, Self { name: identity.tenant_name, scope: identity.scope, open, smallest_cell, person, settings })
    }
}

/// Read the caller's tenant, scope and settings
#[utoipa::path(get, path = "/v1/tenant", tag = "tenant", responses((status = 200, description = "The tenant", body = Session)))]
async fn get_tenant(
    State(tenants): State<Arc<Tenants>>,
    Anyone(reach, identity): Anyone<STATS>,
    _: Query<Nothing>,
) -> Result<Tagged<Session>> {
    Ok(Session::of(identity, tenants.tenant_settings(reach.tenant).await?, tenants.smallest_cell))
}

/// Change the tenant's settings, as a merge patch
#[utoipa::path(patch, path = "/v1/tenant", tag = "tenant", request_body = TenantSettings,
    params(("If-Match" = Option<String>, Header, description = "The tenant's `ETag`; 412 if its settings have changed")),
    responses((status = 200, description = "The tenant as it now is", body = Session)))]
async fn patch_tenant(
    State(tenants): State<Arc<Tenants>>,
    Caller(tenant, identity): Caller<ADMIN>,
    Extension(door): Extension<Arc<Door>>,
    _: Query<Nothing>,
    precondition: Precondition,
    body: JsonBody<Map<String, Value>>,
) -> Result<(Extension<Noted>, Tagged<Session>)> {
    let noted = Noted::Detail(body.0.clone().into());
    let settings = tenants.patch_tenant(tenant, body.0, &precondition).await?;
    door.gate.forget();
    Ok((Extension(noted), Session::of(identity, settings, tenants.smallest_cell)))
}

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct ActionListing {
    /// The id of an essay, prompt, batch, model or webhook.
    subject: Option<String>,
    /// 100, unless given.
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<usize>,
    cursor: Option<String>,
}

/// List who graded, deleted, erased or changed what
#[utoipa::path(get, path = "/v1/actions", tag = "tenant", params(ActionListing),
    responses((status = 200, description = "A page, newest first", body = Page<Action>)))]
async fn list_actions(
    State(tenants): State<Arc<Tenants>>,
    caller: Caller<ADMIN>,
    Query(query): Query<ActionListing>,
) -> Result<Json<Page<Action>>> {
    let before = read_cursor(query.cursor.as_deref())?.unwrap_or(i64::MAX);
    let limit = page_size(query.limit, 100)?;
    let subject = query.subject.as_deref();
    subject.map_or(Ok(()), |subject| check_name("subject", subject))?;
    let actions = tenants.db.actions(caller.0, subject, before, limit + 1).await?;
    Ok(Json(Page::new(actions, limit, |action| action.key)))
}

#[derive(Serialize, ToSchema)]
struct StarterList {
    phrases: Vec<&'static str>,
    caution: &'static str,
}

/// Read a short list of watch phrases to start from
#[utoipa::path(get, path = "/v1/watch-phrases/starter", tag = "review",
    responses((status = 200, description = "Phrases for the tenant's `watch_phrases`", body = StarterList)))]
async fn starter_phrases(_: Anyone<STATS>, _: Query<Nothing>) -> Json<StarterList> {
    Json(StarterList { phrases: starter_list(), caution: CAUTION })
}
