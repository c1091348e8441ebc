//! A prompt's scorers, from candidate to live.

use std::sync::Arc;

use axum::Json;
use axum::extract::{FromRequestParts, Path, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use analysis::essay::{Invalid, check_name};
use analysis::score::ScorerRecipe;

use super::Scorers;
use super::catalogue::{ScorerList, ScorerReport};
use crate::platform::http::{
    Id, JsonBody, Nothing, OptionalBody, Paging, Query, STATS, Steward, WRITE, location, page_size, read_cursor,
    write_cursor,
};
use crate::platform::{Error, Result, SmallCells};

impl Scorers {
    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        OpenApiRouter::new()
            .routes(routes!(fit_scorer, get_scorer, activate_scorer))
            .routes(routes!(roll_back_scorer))
            .routes(routes!(fit_candidate, list_scorers))
            .routes(routes!(get_scorer_version, delete_scorer))
            .with_state(self)
    }
}

const USUAL_PAGE: usize = 100;

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct FitRequest {
    /// `fast`, unless given.
    recipe: Option<ScorerRecipe>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Activation {
    version: i32,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Versioned {
    /// The live one, unless given.
    version: Option<i32>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Forced {
    /// Deletes even the live one, which leaves the prompt without.
    force: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct ScorerPage {
    #[serde(flatten)]
    scorers: ScorerList,
    /// Null on the last page.
    next_cursor: Option<String>,
}

/// A prompt's id and a scorer's version.
struct ScorerPath(String, i32);

impl<S: Send + Sync> FromRequestParts<S> for ScorerPath {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let path = Path::<(String, String)>::from_request_parts(parts, state).await;
        let (id, version) = path.map_err(|_| Invalid::new("id", "is not percent-encoded UTF-8"))?.0;
        check_name("id", &id)?;
        Ok(Self(id, version.parse().map_err(|_| Invalid::new("version", "is not a whole number"))?))
    }
}

/// Fit a new scorer on the prompt's human-scored essays, and make it live
#[utoipa::path(post, path = "/v1/prompts/{id}/scorer", tag = "scorers", params(("id" = String, Path)), request_body = Option<FitRequest>,
    responses((status = 201, description = "In force for essays from now on", body = ScorerReport)))]
async fn fit_scorer(
    State(scorers): State<Arc<Scorers>>,
    caller: Steward<WRITE>,
    Id(id): Id,
    _: Query<Nothing>,
    OptionalBody(request): OptionalBody<FitRequest>,
) -> Result<(StatusCode, Json<ScorerReport>)> {
    let report = scorers.fit_scorer(caller.0, &id, request.recipe.unwrap_or_default()).await?;
    Ok((StatusCode::CREATED, Json(report)))
}

/// Read the live scorer's validation report
#[utoipa::path(get, path = "/v1/prompts/{id}/scorer", tag = "scorers", params(("id" = String, Path), Versioned), responses((status = 200, description = "The report", body = ScorerReport)))]
async fn get_scorer(
    State(scorers): State<Arc<Scorers>>,
    caller: Steward<STATS>,
    Id(id): Id,
    Query(query): Query<Versioned>,
) -> Result<impl IntoResponse> {
    let report = scorers.scorer_report(caller.0, &id, query.version).await?;
    Ok(Json(SmallCells::new(caller.1.scope, scorers.settings.server.smallest_cell).hide(&report)))
}

/// Make a scorer live
#[utoipa::path(put, path = "/v1/prompts/{id}/scorer", tag = "scorers", params(("id" = String, Path)), request_body = Activation,
    responses((status = 200, description = "In force for essays from now on", body = ScorerReport)))]
async fn activate_scorer(
    State(scorers): State<Arc<Scorers>>,
    caller: Steward<WRITE>,
    Id(id): Id,
    _: Query<Nothing>,
    body: JsonBody<Activation>,
) -> Result<Json<ScorerReport>> {
    Ok(Json(scorers.activate_scorer(caller.0, &id, body.0.version).await?))
}

/// Go back to the scorer that was live before
#[utoipa::path(post, path = "/v1/prompts/{id}/scorer/rollback", tag = "scorers", params(("id" = String, Path)),
    responses((status = 200, description = "The one that is now live", body = ScorerReport)))]
async fn roll_back_scorer(
    State(scorers): State<Arc<Scorers>>,
    caller: Steward<WRITE>,
    Id(id): Id,
    _: Query<Nothing>,
    _: OptionalBody<Nothing>,
) -> Result<Json<ScorerReport>> {
    Ok(Json(scorers.roll_back_scorer(caller.0, &id).await?))
}

/// Fit a candidate scorer, as a job. It scores nothing until it is made live
#[utoipa::path(post, path = "/v1/prompts/{id}/scorers", tag = "scorers", params(("id" = String, Path)), request_body = Option<FitRequest>,
    responses((status = 202, description = "Queued; `Location` gives its progress and then its report", body = ScorerReport)))]
async fn fit_candidate(
    State(scorers): State<Arc<Scorers>>,
    caller: Steward<WRITE>,
    Id(id): Id,
    _: Query<Nothing>,
    OptionalBody(request): OptionalBody<FitRequest>,
) -> Result<impl IntoResponse> {
    let report = scorers.queue_scorer(caller.0, &id, request.recipe.unwrap_or_default()).await?;
    let place = location("prompts", &id).map(|(name, prompt)| (name, format!("{prompt}/scorers/{}", report.scorer)));
    Ok((StatusCode::ACCEPTED, place, Json(report)))
}

/// List a prompt's scorers
#[utoipa::path(get, path = "/v1/prompts/{id}/scorers", tag = "scorers", params(("id" = String, Path), Paging), responses((status = 200, description = "A page, newest first", body = ScorerPage)))]
async fn list_scorers(
    State(scorers): State<Arc<Scorers>>,
    caller: Steward<STATS>,
    Id(id): Id,
    Query(query): Query<Paging>,
) -> Result<Json<ScorerPage>> {
    let newest = read_cursor(query.cursor.as_deref())?;
    let (scorers, next) = scorers.list_scorers(caller.0, &id, newest, page_size(query.limit, USUAL_PAGE)?).await?;
    Ok(Json(ScorerPage { scorers, next_cursor: next.as_ref().map(write_cursor) }))
}

/// Read one scorer's progress, or its report and its comparison with the live one
#[utoipa::path(get, path = "/v1/prompts/{id}/scorers/{version}", tag = "scorers", params(("id" = String, Path), ("version" = i32, Path)),
    responses((status = 200, description = "The report", body = ScorerReport)))]
async fn get_scorer_version(
    State(scorers): State<Arc<Scorers>>,
    caller: Steward<STATS>,
    ScorerPath(id, version): ScorerPath,
    _: Query<Nothing>,
) -> Result<impl IntoResponse> {
    let report = scorers.scorer_report(caller.0, &id, Some(version)).await?;
    Ok(Json(SmallCells::new(caller.1.scope, scorers.settings.server.smallest_cell).hide(&report)))
}

/// Delete a scorer, or stop its fit. The scores that it gave stay
#[utoipa::path(delete, path = "/v1/prompts/{id}/scorers/{version}", tag = "scorers", params(("id" = String, Path), ("version" = i32, Path), Forced),
    responses((status = 204, description = "Deleted")))]
async fn delete_scorer(
    State(scorers): State<Arc<Scorers>>,
    caller: Steward<WRITE>,
    ScorerPath(id, version): ScorerPath,
    Query(query): Query<Forced>,
) -> Result<StatusCode> {
    scorers.delete_scorer(caller.0, &id, version, query.force == Some(true)).await?;
    Ok(StatusCode::NO_CONTENT)
}
