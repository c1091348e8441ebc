//! Raters' scores.

use std::sync::Arc;

use axum::Json;
use axum::extract::{FromRequestParts, Path, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Map, Value};
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use analysis::engine::EssayResult;
use analysis::essay::{Invalid, Rating, check_name};
use files::reports::FieldColumns;

use super::Grades;
use super::patch::Patch;
use super::ratings::{GivenRating, Ratings};
use super::sql::{ListedRating, RatingFilter};
use crate::platform::http::{
    Caller, Id, JsonBody, ListFormat, Nothing, Page, Precondition, Query, READ, Tagged, WRITE, download, page_size,
    read_cursor, tagged,
};
use crate::platform::{Error, Result};

impl Grades {
    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        OpenApiRouter::new()
            .routes(routes!(patch_essay))
            .routes(routes!(put_rating, withdraw_rating))
            .routes(routes!(essay_ratings))
            .routes(routes!(list_ratings))
            .with_state(self)
    }
}

const COLUMNS: FieldColumns =
    FieldColumns(&["id", "prompt", "rater", "score", "traits", "comment", "rated_at", "replaced_at"]);

struct EssayAndRater(String, String);

impl<S: Send + Sync> FromRequestParts<S> for EssayAndRater {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let path = Path::<(String, String)>::from_request_parts(parts, state).await;
        let (id, rater) = path.map_err(|_| Invalid::new("id", "or `rater` is not percent-encoded UTF-8"))?.0;
        check_name("id", &id).and(check_name("rater", &rater))?;
        Ok(Self(id, rater))
    }
}

/// Give or revise one rater's score
#[utoipa::path(put, path = "/v1/essays/{id}/ratings/{rater}", tag = "review", request_body = Rating,
    params(("id" = String, Path), ("rater" = String, Path),
        ("If-Match" = Option<String>, Header, description = "The rating's or the essay's `ETag`; 412 if it has changed"),
        ("If-None-Match" = Option<String>, Header, description = "`*` refuses to revise a rating")),
    responses((status = 201, description = "New", body = GivenRating), (status = 200, description = "Revised", body = GivenRating)))]
async fn put_rating(
    State(grades): State<Arc<Grades>>,
    caller: Caller<WRITE>,
    EssayAndRater(id, rater): EssayAndRater,
    _: Query<Nothing>,
    precondition: Precondition,
    body: JsonBody<Rating>,
) -> Result<(StatusCode, Tagged<GivenRating>)> {
    let given = grades.rate(caller.0, (&id, &rater), body.0, &precondition).await?;
    let status = if given.is_new { StatusCode::CREATED } else { StatusCode::OK };
    Ok((status, tagged(given.stored.etag.clone(), given)))
}

/// Withdraw one rater's score, which stays in the history
#[utoipa::path(delete, path = "/v1/essays/{id}/ratings/{rater}", tag = "review",
    params(("id" = String, Path), ("rater" = String, Path), ("If-Match" = Option<String>, Header)),
    responses((status = 204, description = "Withdrawn, now or before")))]
async fn withdraw_rating(
    State(grades): State<Arc<Grades>>,
    caller: Caller<WRITE>,
    EssayAndRater(id, rater): EssayAndRater,
    _: Query<Nothing>,
    precondition: Precondition,
) -> Result<StatusCode> {
    grades.withdraw_rating(caller.0, (&id, &rater), &precondition).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Read an essay's ratings and their history
#[utoipa::path(get, path = "/v1/essays/{id}/ratings", tag = "review", params(("id" = String, Path)),
    responses((status = 200, description = "All ratings, with the essay's `ETag`", body = Ratings)))]
async fn essay_ratings(
    State(grades): State<Arc<Grades>>,
    caller: Caller<READ>,
    Id(id): Id,
    _: Query<Nothing>,
) -> Result<Tagged<Ratings>> {
    let (ratings, etag) = grades.ratings(caller.0, &id).await?;
    Ok(tagged(etag, ratings))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct RatingListing {
    prompt: Option<String>,
    rater: Option<String>,
    /// Adds the ratings that were revised or withdrawn.
    history: Option<bool>,
    /// 50, unless given.
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<usize>,
    cursor: Option<String>,
    /// `csv` streams all matches, whatever the limit.
    #[param(inline)]
    format: Option<ListFormat>,
}

/// List or export ratings, newest first
#[utoipa::path(get, path = "/v1/ratings", tag = "review", params(RatingListing),
    responses((status = 200, description = "A page, or all matches as CSV", content((Page<ListedRating> = "application/json"), (String = "text/csv")))))]
async fn list_ratings(
    State(grades): State<Arc<Grades>>,
    Caller(tenant, _): Caller<READ>,
    Query(query): Query<RatingListing>,
) -> Result<Response> {
    let filter = RatingFilter { prompt: query.prompt, rater: query.rater, with_history: query.history == Some(true) };
    filter.check()?;
    let before = read_cursor(query.cursor.as_deref())?;
    let limit = page_size(query.limit, 50)?;
    if query.format == Some(ListFormat::Csv) {
        return Ok(download::csv(
            grades.db.clone(),
            grades,
            "ratings",
            COLUMNS.header(),
            before,
            move |grades, before| {
                let filter = filter.clone();
                async move {
                    let ratings = grades.list_ratings(tenant, &filter, before, download::ROWS_AT_ONCE).await?;
                    Ok((COLUMNS.rows(&ratings), ratings.last().map(|last| last.stored.key)))
                }
            },
        ));
    }
    let ratings = grades.list_ratings(tenant, &filter, before, limit + 1).await?;
    Ok(Json(Page::new(ratings, limit, |rating| rating.stored.key)).into_response())
}

/// Set an essay's scores, group, first language or metadata
#[utoipa::path(patch, path = "/v1/essays/{id}", tag = "essays",
    params(("id" = String, Path), ("If-Match" = Option<String>, Header, description = "The essay's `ETag`; 412 if it has changed")),
    request_body(content((Patch = "application/merge-patch+json"), (Patch = "application/json"))),
    responses((status = 200, description = "The result as it now is", body = EssayResult)))]
async fn patch_essay(
    State(grades): State<Arc<Grades>>,
    caller: Caller<WRITE>,
    Id(id): Id,
    _: Query<Nothing>,
    precondition: Precondition,
    body: JsonBody<Map<String, Value>>,
) -> Result<Tagged<EssayResult>> {
    let (result, etag) = grades.patch(caller.0, &id, &body.0, &precondition).await?;
    Ok(tagged(etag, result))
}
