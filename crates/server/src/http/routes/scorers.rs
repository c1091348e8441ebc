//! A prompt's scorers, from candidate to live.

use axum::Json;
use axum::extract::{FromRequestParts, Path, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Paging, location};
use crate::http::App;
use crate::http::auth::{Caller, READ, STATS, WRITE};
use crate::http::body::{JsonBody, OptionalBody};
use crate::http::extract::{Id, Nothing, Query, page_size, read_cursor, write_cursor};
use crate::http::problem::{Rejection, Result};
use crate::service::{NextLevel, ScorerList, ScorerReport};
use analysis::essay::{Invalid, check_name};
use analysis::score::ScorerRecipe;

const USUAL_PAGE: usize = 100;
const USUAL_NEIGHBOURS: usize = 3;
const MOST_NEIGHBOURS: usize = 20;

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FitRequest {
    /// `fast`, unless given.
    recipe: Option<ScorerRecipe>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Activation {
    version: i32,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Versioned {
    /// The live one, unless given.
    version: Option<i32>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Forced {
    /// Deletes even the live one, which leaves the prompt without.
    force: Option<bool>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Neighbours {
    /// 3, unless given.
    #[param(minimum = 1, maximum = 20)]
    limit: Option<usize>,
}

#[derive(Serialize, ToSchema)]
pub struct ScorerPage {
    #[serde(flatten)]
    scorers: ScorerList,
    /// Null on the last page.
    next_cursor: Option<String>,
}

/// A prompt's id and a scorer's version.
pub struct ScorerPath(String, i32);

impl<S: Send + Sync> FromRequestParts<S> for ScorerPath {
    type Rejection = Rejection;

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
pub async fn fit_scorer(
    State(app): State<App>,
    caller: Caller<WRITE>,
    Id(id): Id,
    _: Query<Nothing>,
    OptionalBody(request): OptionalBody<FitRequest>,
) -> Result<(StatusCode, Json<ScorerReport>)> {
    let report = app.service.fit_scorer(caller.0, &id, request.recipe.unwrap_or_default()).await?;
    Ok((StatusCode::CREATED, Json(report)))
}

/// Read the live scorer's validation report
#[utoipa::path(get, path = "/v1/prompts/{id}/scorer", tag = "scorers", params(("id" = String, Path), Versioned), responses((status = 200, description = "The report", body = ScorerReport)))]
pub async fn get_scorer(
    State(app): State<App>,
    caller: Caller<STATS>,
    Id(id): Id,
    Query(query): Query<Versioned>,
) -> Result<impl IntoResponse> {
    let report = app.service.scorer_report(caller.0, &id, query.version).await?;
    Ok(Json(app.service.small_cells(caller.1.scope).hide(&report)))
}

/// Make a scorer live
#[utoipa::path(put, path = "/v1/prompts/{id}/scorer", tag = "scorers", params(("id" = String, Path)), request_body = Activation,
    responses((status = 200, description = "In force for essays from now on", body = ScorerReport)))]
pub async fn activate_scorer(
    State(app): State<App>,
    caller: Caller<WRITE>,
    Id(id): Id,
    _: Query<Nothing>,
    body: JsonBody<Activation>,
) -> Result<Json<ScorerReport>> {
    Ok(Json(app.service.activate_scorer(caller.0, &id, body.0.version).await?))
}

/// Go back to the scorer that was live before
#[utoipa::path(post, path = "/v1/prompts/{id}/scorer/rollback", tag = "scorers", params(("id" = String, Path)),
    responses((status = 200, description = "The one that is now live", body = ScorerReport)))]
pub async fn roll_back_scorer(
    State(app): State<App>,
    caller: Caller<WRITE>,
    Id(id): Id,
    _: Query<Nothing>,
    _: OptionalBody<Nothing>,
) -> Result<Json<ScorerReport>> {
    Ok(Json(app.service.roll_back_scorer(caller.0, &id).await?))
}

/// Fit a candidate scorer, as a job. It scores nothing until it is made live
#[utoipa::path(post, path = "/v1/prompts/{id}/scorers", tag = "scorers", params(("id" = String, Path)), request_body = Option<FitRequest>,
    responses((status = 202, description = "Queued; `Location` gives its progress and then its report", body = ScorerReport)))]
pub async fn fit_candidate(
    State(app): State<App>,
    caller: Caller<WRITE>,
    Id(id): Id,
    _: Query<Nothing>,
    OptionalBody(request): OptionalBody<FitRequest>,
) -> Result<impl IntoResponse> {
    let report = app.service.queue_scorer(caller.0, &id, request.recipe.unwrap_or_default()).await?;
    let place = location("prompts", &id).map(|(name, prompt)| (name, format!("{prompt}/scorers/{}", report.scorer)));
    Ok((StatusCode::ACCEPTED, place, Json(report)))
}

/// List a prompt's scorers
#[utoipa::path(get, path = "/v1/prompts/{id}/scorers", tag = "scorers", params(("id" = String, Path), Paging), responses((status = 200, description = "A page, newest first", body = ScorerPage)))]
pub async fn list_scorers(
    State(app): State<App>,
    caller: Caller<STATS>,
    Id(id): Id,
    Query(query): Query<Paging>,
) -> Result<Json<ScorerPage>> {
    let newest = read_cursor(query.cursor.as_deref())?;
    let (scorers, next) = app.service.list_scorers(caller.0, &id, newest, page_size(query.limit, USUAL_PAGE)?).await?;
    Ok(Json(ScorerPage { scorers, next_cursor: next.as_ref().map(write_cursor) }))
}

/// Read one scorer's progress, or its report and its comparison with the live one
#[utoipa::path(get, path = "/v1/prompts/{id}/scorers/{version}", tag = "scorers", params(("id" = String, Path), ("version" = i32, Path)),
    responses((status = 200, description = "The report", body = ScorerReport)))]
pub async fn get_scorer_version(
    State(app): State<App>,
    caller: Caller<STATS>,
    ScorerPath(id, version): ScorerPath,
    _: Query<Nothing>,
) -> Result<impl IntoResponse> {
    let report = app.service.scorer_report(caller.0, &id, Some(version)).await?;
    Ok(Json(app.service.small_cells(caller.1.scope).hide(&report)))
}

/// Delete a scorer, or stop its fit. The scores that it gave stay
#[utoipa::path(delete, path = "/v1/prompts/{id}/scorers/{version}", tag = "scorers", params(("id" = String, Path), ("version" = i32, Path), Forced),
    responses((status = 204, description = "Deleted")))]
pub async fn delete_scorer(
    State(app): State<App>,
    caller: Caller<WRITE>,
    ScorerPath(id, version): ScorerPath,
    Query(query): Query<Forced>,
) -> Result<StatusCode> {
    app.service.delete_scorer(caller.0, &id, version, query.force == Some(true)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Find the nearest essays that raters scored one level up
#[utoipa::path(get, path = "/v1/essays/{id}/next-level", tag = "essays", params(("id" = String, Path), Neighbours),
    responses((status = 200, description = "Other students' essays: for teachers", body = NextLevel)))]
pub async fn next_level(
    State(app): State<App>,
    caller: Caller<READ>,
    Id(id): Id,
    Query(query): Query<Neighbours>,
) -> Result<Json<NextLevel>> {
    let limit = query.limit.unwrap_or(USUAL_NEIGHBOURS);
    if !(1..=MOST_NEIGHBOURS).contains(&limit) {
        return Err(Invalid::new("limit", format!("must lie between 1 and {MOST_NEIGHBOURS}")).into());
    }
    Ok(Json(app.service.next_level(caller.0, &id, limit).await?))
}
