//! Deleting, exporting and erasing.

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Privacy;
use super::authors::AuthorExport;
use crate::platform::Result;
use crate::platform::http::{Caller, Id, Member, Noted, Nothing, Precondition, Query, READ, Steward, WRITE};

impl Privacy {
    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        OpenApiRouter::new()
            .routes(routes!(delete_essay))
            .routes(routes!(export_author, erase_author))
            .routes(routes!(delete_prompt))
            .with_state(self)
    }
}

/// Delete an essay with its earlier results and any queued rows
#[utoipa::path(delete, path = "/v1/essays/{id}", tag = "essays",
    params(("id" = String, Path), ("If-Match" = Option<String>, Header, description = "The essay's `ETag`; 412 if it has changed")), responses((status = 204, description = "Gone, now or before")))]
async fn delete_essay(
    State(privacy): State<Arc<Privacy>>,
    caller: Member<WRITE>,
    Id(id): Id,
    _: Query<Nothing>,
    precondition: Precondition,
) -> Result<StatusCode> {
    privacy.delete_essay(&caller.1, &id, &precondition).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Deletion {
    /// Deletes its essays too.
    cascade: Option<bool>,
}

/// Delete a prompt with all its versions and scorers
#[utoipa::path(delete, path = "/v1/prompts/{id}", tag = "prompts", params(("id" = String, Path), Deletion), responses((status = 204, description = "Deleted")))]
async fn delete_prompt(
    State(privacy): State<Arc<Privacy>>,
    caller: Steward<WRITE>,
    Id(id): Id,
    Query(query): Query<Deletion>,
    precondition: Precondition,
) -> Result<StatusCode> {
    privacy.delete_prompt(caller.0, &id, query.cascade == Some(true), &precondition).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Export everything of one writer
#[utoipa::path(get, path = "/v1/authors/{id}", tag = "privacy", params(("id" = String, Path)), responses((status = 200, description = "All that is held", body = AuthorExport)))]
async fn export_author(
    State(privacy): State<Arc<Privacy>>,
    caller: Caller<READ>,
    Id(id): Id,
    _: Query<Nothing>,
) -> Result<Json<AuthorExport>> {
    Ok(Json(privacy.export_author(caller.0, id).await?))
}

#[derive(Serialize, ToSchema)]
struct NothingErased {
    erased: usize,
    /// File names and messages that held the name, and no longer do.
    mentions: usize,
    detail: &'static str,
}

/// Erase everything of one writer, queued rows included
#[utoipa::path(delete, path = "/v1/authors/{id}", tag = "privacy", params(("id" = String, Path)), responses(
    (status = 204, description = "Erased"), (status = 200, description = "Nothing matched the name, so nothing was erased", body = NothingErased)))]
async fn erase_author(
    State(privacy): State<Arc<Privacy>>,
    caller: Caller<WRITE>,
    Id(id): Id,
    _: Query<Nothing>,
) -> Result<Response> {
    Ok(match privacy.erase_author(caller.0, &id).await? {
        (0, mentions) => {
            Json(NothingErased { erased: 0, mentions, detail: "no essay has an author with this id or name" })
                .into_response()
        }
        (erased, _) => (StatusCode::NO_CONTENT, Extension(Noted::Detail(json!({"erased": erased})))).into_response(),
    })
}
