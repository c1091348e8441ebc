//! Prompts.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use utoipa::IntoParams;

use super::{Page, Paging};
use crate::http::App;
use crate::http::auth::{Caller, READ, STATS, WRITE};
use crate::http::body::JsonBody;
use crate::http::conditions::{Tagged, tagged};
use crate::http::extract::{Id, Nothing, Query, page_size, read_cursor, unknown_cursor};
use crate::http::problem::Result;
use crate::service::{Precondition, PromptEntry, StoredPrompt};
use analysis::essay::PromptSpec;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Versioned {
    /// The latest, unless given.
    version: Option<i32>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Deletion {
    /// Deletes its essays too.
    cascade: Option<bool>,
}

/// Register a prompt, or a new version of it
#[utoipa::path(put, path = "/v1/prompts/{id}", tag = "prompts", request_body = PromptSpec, params(("id" = String, Path),
    ("If-Match" = Option<String>, Header, description = "The prompt's `ETag`; 412 if it has changed"),
    ("If-None-Match" = Option<String>, Header, description = "`*` refuses to change a prompt that exists"),
), responses(
    (status = 201, description = "New", body = StoredPrompt),
    (status = 200, description = "Known before; changed texts, scales, key points or traits make a new version", body = StoredPrompt),
))]
pub async fn put_prompt(
    State(app): State<App>,
    caller: Caller<WRITE>,
    Id(id): Id,
    _: Query<Nothing>,
    precondition: Precondition,
    body: JsonBody<PromptSpec>,
) -> Result<(StatusCode, Tagged<StoredPrompt>)> {
    let (stored, is_new) = app.service.put_prompt(caller.0, &id, &body.0, &precondition).await?;
    Ok((if is_new { StatusCode::CREATED } else { StatusCode::OK }, tagged(stored.etag.clone(), stored)))
}

/// Read a prompt with its sources
#[utoipa::path(get, path = "/v1/prompts/{id}", tag = "prompts", params(("id" = String, Path), Versioned), responses((status = 200, description = "The prompt", body = StoredPrompt)))]
pub async fn get_prompt(
    State(app): State<App>,
    caller: Caller<READ>,
    Id(id): Id,
    Query(query): Query<Versioned>,
) -> Result<Tagged<StoredPrompt>> {
    let stored = app.service.find_prompt(caller.0, &id, query.version).await?;
    Ok(tagged(stored.etag.clone(), stored))
}

/// List prompts by id, without their texts
#[utoipa::path(get, path = "/v1/prompts", tag = "prompts", params(Paging), responses((status = 200, description = "A page", body = Page<PromptEntry>)))]
pub async fn list_prompts(
    State(app): State<App>,
    caller: Caller<STATS>,
    Query(query): Query<Paging>,
) -> Result<Json<Page<PromptEntry>>> {
    let after = read_cursor::<String>(query.cursor.as_deref())?.unwrap_or_default();
    let limit = page_size(query.limit, 200)?;
    if after.contains('\0') {
        return Err(unknown_cursor());
    }
    let prompts = app.service.list_prompts(caller.0, &after, limit + 1).await?;
    Ok(Json(Page::new(prompts, limit, |prompt| prompt.id.clone())))
}

/// Delete a prompt with all its versions and scorers
#[utoipa::path(delete, path = "/v1/prompts/{id}", tag = "prompts", params(("id" = String, Path), Deletion), responses((status = 204, description = "Deleted")))]
pub async fn delete_prompt(
    State(app): State<App>,
    caller: Caller<WRITE>,
    Id(id): Id,
    Query(query): Query<Deletion>,
    precondition: Precondition,
) -> Result<StatusCode> {
    app.service.delete_prompt(caller.0, &id, query.cascade == Some(true), &precondition).await?;
    Ok(StatusCode::NO_CONTENT)
}
