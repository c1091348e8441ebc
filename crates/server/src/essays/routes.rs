//! Reading essays: one, many, or the changes since a cursor.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use analysis::engine::EssayResult;

use super::Essays;
use super::one::EarlierResult;
use super::stored::Parts;
use crate::platform::Result;
use crate::platform::http::{Id, Member, Page, Query, READ, Tagged, tagged};

impl Essays {
    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        OpenApiRouter::new().routes(routes!(get_essay)).routes(routes!(essay_history)).with_state(self)
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Wanted {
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
async fn get_essay(
    State(essays): State<Arc<Essays>>,
    caller: Member<READ>,
    Id(id): Id,
    Query(wanted): Query<Wanted>,
) -> Result<Tagged<EssayResult>> {
    let parts = Parts { text: wanted.include.is_some(), evidence: wanted.evidence == Some(true) };
    let (result, etag) = essays.result(&caller.0, &id, parts).await?;
    Ok(tagged(etag, result))
}

/// List the results that rescoring replaced, newest first
#[utoipa::path(get, path = "/v1/essays/{id}/history", tag = "essays", params(("id" = String, Path), WithEvidence),
    responses((status = 200, description = "All earlier results", body = Page<EarlierResult>)))]
async fn essay_history(
    State(essays): State<Arc<Essays>>,
    caller: Member<READ>,
    Id(id): Id,
    Query(query): Query<WithEvidence>,
) -> Result<Json<Page<EarlierResult>>> {
    let items = essays.history(&caller.0, &id, query.evidence == Some(true)).await?;
    Ok(Json(Page { items, next_cursor: None }))
}

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct WithEvidence {
    /// Adds the spans behind the figures.
    evidence: Option<bool>,
}
