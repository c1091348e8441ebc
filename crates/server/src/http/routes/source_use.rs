//! A class's use of the sources, and suggested key points.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::analytics::OfVersion;
use crate::http::App;
use crate::http::auth::{Caller, READ, WRITE};
use crate::http::body::JsonBody;
use crate::http::extract::{Id, Query};
use crate::http::problem::Result;
use crate::service::ClassUse;
use analysis::essay::{KeyPoint, PromptSpec};
use analysis::key_points::SUGGESTED_KEY_POINTS;

/// Count the essays that copied, paraphrased or contradicted each source sentence
#[utoipa::path(get, path = "/v1/prompts/{id}/source-use", tag = "aggregates", params(("id" = String, Path), OfVersion),
    responses((status = 200, description = "The counts", body = ClassUse)))]
pub async fn class_use(
    State(app): State<App>,
    caller: Caller<READ>,
    Id(prompt): Id,
    Query(query): Query<OfVersion>,
) -> Result<Json<ClassUse>> {
    Ok(Json(app.service.class_use(caller.0, query.of(prompt)).await?))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct HowMany {
    /// The most points; 6, unless given.
    count: Option<usize>,
}

#[derive(Serialize, ToSchema)]
pub struct SuggestedPoints {
    /// Sentences of the sources, in their order, for a teacher to reword.
    key_points: Vec<KeyPoint>,
}

/// Suggest key points from a prompt's sources. Nothing is stored
#[utoipa::path(post, path = "/v1/key-points/suggestions", tag = "prompts", params(HowMany), request_body = PromptSpec,
    responses((status = 200, description = "The points", body = SuggestedPoints)))]
pub async fn suggest_key_points(
    State(app): State<App>,
    _: Caller<WRITE>,
    Query(query): Query<HowMany>,
    body: JsonBody<PromptSpec>,
) -> Result<Json<SuggestedPoints>> {
    let key_points = app.service.suggest_key_points(body.0, query.count.unwrap_or(SUGGESTED_KEY_POINTS)).await?;
    Ok(Json(SuggestedPoints { key_points }))
}
