//! One stored essay.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Map, Value};
use utoipa::{IntoParams, ToSchema};

use super::{Page, WithEvidence};
use crate::http::App;
use crate::http::auth::{Caller, READ, WRITE};
use crate::http::body::JsonBody;
use crate::http::conditions::{Tagged, tagged};
use crate::http::extract::{Id, Nothing, Query};
use crate::http::problem::Result;
use crate::service::{EarlierResult, Parts, Patch, Precondition};
use analysis::engine::EssayResult;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Wanted {
    #[param(inline)]
    include: Option<Include>,
    /// Adds the spans behind the figures.
    evidence: Option<bool>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Include {
    Text,
}

/// Read an essay's latest result
#[utoipa::path(get, path = "/v1/essays/{id}", tag = "essays", params(("id" = String, Path), Wanted), responses((status = 200, description = "The result", body = EssayResult)))]
pub async fn get_essay(
    State(app): State<App>,
    caller: Caller<READ>,
    Id(id): Id,
    Query(wanted): Query<Wanted>,
) -> Result<Tagged<EssayResult>> {
    let parts = Parts { text: wanted.include.is_some(), evidence: wanted.evidence == Some(true) };
    let (result, etag) = app.service.essay(caller.0, &id, parts).await?;
    Ok(tagged(etag, result))
}

/// Set an essay's scores, group, first language or metadata
#[utoipa::path(patch, path = "/v1/essays/{id}", tag = "essays",
    params(("id" = String, Path), ("If-Match" = Option<String>, Header, description = "The essay's `ETag`; 412 if it has changed")),
    request_body(content((Patch = "application/merge-patch+json"), (Patch = "application/json"))),
    responses((status = 200, description = "The result as it now is", body = EssayResult)))]
pub async fn patch_essay(
    State(app): State<App>,
    caller: Caller<WRITE>,
    Id(id): Id,
    _: Query<Nothing>,
    precondition: Precondition,
    body: JsonBody<Map<String, Value>>,
) -> Result<Tagged<EssayResult>> {
    let (result, etag) = app.service.patch(caller.0, &id, &body.0, &precondition).await?;
    Ok(tagged(etag, result))
}

/// Delete an essay with its earlier results and any queued rows
#[utoipa::path(delete, path = "/v1/essays/{id}", tag = "essays",
    params(("id" = String, Path), ("If-Match" = Option<String>, Header, description = "The essay's `ETag`; 412 if it has changed")), responses((status = 204, description = "Gone, now or before")))]
pub async fn delete_essay(
    State(app): State<App>,
    caller: Caller<WRITE>,
    Id(id): Id,
    _: Query<Nothing>,
    precondition: Precondition,
) -> Result<StatusCode> {
    app.service.delete_essay(caller.0, &id, &precondition).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List the results that rescoring replaced, newest first
#[utoipa::path(get, path = "/v1/essays/{id}/history", tag = "essays", params(("id" = String, Path), WithEvidence),
    responses((status = 200, description = "All earlier results", body = Page<EarlierResult>)))]
pub async fn essay_history(
    State(app): State<App>,
    caller: Caller<READ>,
    Id(id): Id,
    Query(query): Query<WithEvidence>,
) -> Result<Json<Page<EarlierResult>>> {
    let items = app.service.history(caller.0, &id, query.evidence == Some(true)).await?;
    Ok(Json(Page { items, next_cursor: None }))
}
