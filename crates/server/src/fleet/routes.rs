//! Tenants and their keys.

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use analysis::essay::check_name;

use super::Fleet;
use crate::platform::http::{
    Door, Id, Ids, JsonBody, Nothing, OptionalBody, Overseer, Page, Paging, Query, page_size, read_cursor,
    unknown_cursor,
};
use crate::platform::{Error, Result, Scope, Tenant};
use crate::tenants::KeyEntry;

impl Fleet {
    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        OpenApiRouter::new()
            .routes(routes!(create_tenant, list_tenants))
            .routes(routes!(delete_tenant))
            .routes(routes!(create_key, list_keys))
            .routes(routes!(revoke_key))
            .with_state(self)
    }

    async fn find(&self, name: &str) -> Result<Tenant> {
        Ok(self.db.tenant_named(name).await?.ok_or_else(|| Error::missing("id", "tenant", name))?.0)
    }
}

#[derive(Serialize, Deserialize, ToSchema, sqlx::FromRow)]
#[serde(deny_unknown_fields)]
struct TenantEntry {
    name: String,
}

/// Make a tenant
#[utoipa::path(post, path = "/v1/tenants", tag = "fleet", request_body = TenantEntry, responses((status = 201, description = "The tenant", body = TenantEntry)))]
async fn create_tenant(
    State(fleet): State<Arc<Fleet>>,
    Overseer(operator): Overseer,
    _: Query<Nothing>,
    body: JsonBody<TenantEntry>,
) -> Result<(StatusCode, Json<TenantEntry>)> {
    let name = &body.0.name;
    check_name("name", name)?;
    let taken = || Error::Conflict(format!("`name` is `{name}`, and there is such a tenant already"));
    let tenant = fleet.tenants.create_tenant(name).await?.ok_or_else(taken)?;
    fleet.db.enter_action(tenant, &operator, "POST /v1/tenants", Some(name), Some(201)).await?;
    Ok((StatusCode::CREATED, Json(body.0)))
}

/// List tenants by name
#[utoipa::path(get, path = "/v1/tenants", tag = "fleet", params(Paging), responses((status = 200, description = "A page", body = Page<TenantEntry>)))]
async fn list_tenants(
    State(fleet): State<Arc<Fleet>>,
    _: Overseer,
    Query(query): Query<Paging>,
) -> Result<Json<Page<TenantEntry>>> {
    let after = read_cursor::<String>(query.cursor.as_deref())?.unwrap_or_default();
    let limit = page_size(query.limit, 1000)?;
    if after.contains('\0') {
        return Err(unknown_cursor());
    }
    let select = sqlx::query_as("SELECT name FROM tenants WHERE name > $1 AND NOT is_leaving ORDER BY name LIMIT $2");
    let tenants = select.bind(after).bind(limit as i64 + 1).fetch_all(&fleet.db.pool()).await?;
    Ok(Json(Page::new(tenants, limit, |tenant: &TenantEntry| tenant.name.clone())))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Deletion {
    /// Deletes its essays too.
    cascade: Option<bool>,
}

/// Delete a tenant with all that it holds
#[utoipa::path(delete, path = "/v1/tenants/{id}", tag = "fleet", params(("id" = String, Path), Deletion), responses((status = 204, description = "Deleted")))]
async fn delete_tenant(
    State(fleet): State<Arc<Fleet>>,
    Overseer(operator): Overseer,
    Id(name): Id,
    Query(query): Query<Deletion>,
) -> Result<StatusCode> {
    fleet.delete_tenant(&name, query.cascade == Some(true)).await?;
    tracing::warn!(tenant = name, by = operator.actor(), "deleted a tenant");
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct KeyRequest {
    /// `admin`, unless given.
    scope: Option<Scope>,
    /// What the key is for.
    label: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct NewKey {
    id: String,
    /// It cannot be shown again.
    key: String,
}

/// Make a key for a tenant
#[utoipa::path(post, path = "/v1/tenants/{id}/keys", tag = "fleet", params(("id" = String, Path)), request_body = Option<KeyRequest>,
    responses((status = 201, description = "The key", body = NewKey)))]
async fn create_key(
    State(fleet): State<Arc<Fleet>>,
    Overseer(operator): Overseer,
    Id(name): Id,
    _: Query<Nothing>,
    body: OptionalBody<KeyRequest>,
) -> Result<(StatusCode, Json<NewKey>)> {
    let KeyRequest { scope, label } = body.0;
    label.as_deref().map_or(Ok(()), |label| check_name("label", label))?;
    let tenant = fleet.find(&name).await?;
    let (id, key) = fleet.tenants.create_key(Some((tenant, scope.unwrap_or(Scope::Admin))), label.as_deref()).await?;
    fleet.db.enter_action(tenant, &operator, "POST /v1/tenants/{id}/keys", Some(&id), Some(201)).await?;
    Ok((StatusCode::CREATED, Json(NewKey { id, key })))
}

/// List a tenant's keys
#[utoipa::path(get, path = "/v1/tenants/{id}/keys", tag = "fleet", params(("id" = String, Path)),
    responses((status = 200, description = "All, oldest first", body = Page<KeyEntry>)))]
async fn list_keys(
    State(fleet): State<Arc<Fleet>>,
    _: Overseer,
    Id(name): Id,
    _: Query<Nothing>,
) -> Result<Json<Page<KeyEntry>>> {
    fleet.find(&name).await?;
    Ok(Json(Page { items: fleet.tenants.list_keys(Some(&name)).await?, next_cursor: None }))
}

/// Revoke a tenant's key
#[utoipa::path(delete, path = "/v1/tenants/{id}/keys/{key}", tag = "fleet", params(("id" = String, Path), ("key" = String, Path, description = "The key's id")),
    responses((status = 204, description = "Revoked, now or before")))]
async fn revoke_key(
    State(fleet): State<Arc<Fleet>>,
    Overseer(operator): Overseer,
    Extension(door): Extension<Arc<Door>>,
    Ids(name, id): Ids,
    _: Query<Nothing>,
) -> Result<StatusCode> {
    let tenant = fleet.find(&name).await?;
    if !fleet.tenants.list_keys(Some(&name)).await?.iter().any(|key| key.id == id) {
        return Err(Error::NotFound("`key` is not the id of one of this tenant's keys".to_owned()));
    }
    fleet.db.enter_action(tenant, &operator, "DELETE /v1/tenants/{id}/keys/{key}", Some(&id), Some(204)).await?;
    fleet.tenants.revoke_key(&id).await?;
    door.gate.forget();
    Ok(StatusCode::NO_CONTENT)
}
