//! Raters' scores.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Map, Value};
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use analysis::engine::EssayResult;
use analysis::essay::{Rating, check_names};
use files::reports::FieldColumns;

use super::Grades;
use super::ledger::GradeEntry;
use super::patch::Patch;
use super::ratings::{GivenRating, ListedRating, RatingFilter, Ratings};
use crate::essays::Parts;
use crate::platform::Result;
use crate::platform::http::{
    Anyone, Id, Ids, JsonBody, ListFormat, Member, Nothing, Page, Precondition, Query, READ, Tagged, WRITE, download,
    page_size, read_cursor, tagged,
};

impl Grades {
    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        OpenApiRouter::new()
            .routes(routes!(patch_essay))
            .routes(routes!(put_rating, withdraw_rating))
            .routes(routes!(essay_ratings))
            .routes(routes!(list_ratings))
            .routes(routes!(essay_ledger))
            .with_state(self)
    }
}

const COLUMNS: FieldColumns =
    FieldColumns(&["id", "prompt", "rater", "score", "traits", "comment", "rated_at", "replaced_at"]);

/// Give or revise one rater's score
#[utoipa::path(put, path = "/v1/essays/{id}/ratings/{rater}", tag = "review", request_body = Rating,
    params(("id" = String, Path), ("rater" = String, Path),
        ("If-Match" = Option<String>, Header, description = "The rating's or the essay's `ETag`; 412 if it has changed"),
        ("If-None-Match" = Option<String>, Header, description = "`*` refuses to revise a rating")),
    responses((status = 201, description = "New", body = GivenRating), (status = 200, description = "Revised", body = GivenRating)))]
async fn put_rating(
    State(grades): State<Arc<Grades>>,
    caller: Anyone<WRITE>,
    Ids(id, rater): Ids,
    _: Query<Nothing>,
    precondition: Precondition,
    body: JsonBody<Rating>,
) -> Result<(StatusCode, Tagged<GivenRating>)> {
    let given = grades.rate(&caller.1, (&id, &rater), body.0, &precondition).await?;
    let status = if given.is_new { StatusCode::CREATED } else { StatusCode::OK };
    Ok((status, tagged(given.stored.etag.clone(), given)))
}

/// Withdraw one rater's score, which stays in the history
#[utoipa::path(delete, path = "/v1/essays/{id}/ratings/{rater}", tag = "review",
    params(("id" = String, Path), ("rater" = String, Path), ("If-Match" = Option<String>, Header)),
    responses((status = 204, description = "Withdrawn, now or before")))]
async fn withdraw_rating(
    State(grades): State<Arc<Grades>>,
    caller: Anyone<WRITE>,
    Ids(id, rater): Ids,
    _: Query<Nothing>,
    precondition: Precondition,
) -> Result<StatusCode> {
    grades.withdraw_rating(&caller.1, (&id, &rater), &precondition).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Read an essay's ratings and their history
#[utoipa::path(get, path = "/v1/essays/{id}/ratings", tag = "review", params(("id" = String, Path)),
    responses((status = 200, description = "All ratings, with the essay's `ETag`", body = Ratings)))]
async fn essay_ratings(
    State(grades): State<Arc<Grades>>,
    caller: Member<READ>,
    Id(id): Id,
    _: Query<Nothing>,
) -> Result<Tagged<Ratings>> {
    let essay = grades.essays.find(&caller.0, &id, Parts::default()).await?;
    Ok(tagged(essay.etag(), grades.ratings_of(&essay).await?))
}

/// Read all that was done to an essay's grade, and by whom, oldest first
#[utoipa::path(get, path = "/v1/essays/{id}/grades", tag = "review", params(("id" = String, Path)),
    responses((status = 200, description = "The essay's ledger", body = Page<GradeEntry>)))]
async fn essay_ledger(
    State(grades): State<Arc<Grades>>,
    caller: Member<READ>,
    Id(id): Id,
    _: Query<Nothing>,
) -> Result<Json<Page<GradeEntry>>> {
    let essay = grades.essays.find(&caller.0, &id, Parts::default()).await?;
    Ok(Json(Page { items: grades.ledger(&essay).await?.into_entries()?, next_cursor: None }))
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
    Member(reach, _): Member<READ>,
    Query(query): Query<RatingListing>,
) -> Result<Response> {
    let filter = RatingFilter { prompt: query.prompt, rater: query.rater, with_history: query.history == Some(true) };
    check_names([("prompt", &filter.prompt), ("rater", &filter.rater)])?;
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
                let (filter, reach) = (filter.clone(), reach.clone());
                async move {
                    let ratings = grades.list_ratings(&reach, &filter, before, download::ROWS_AT_ONCE).await?;
                    Ok((COLUMNS.rows(&ratings), ratings.last().map(|last| last.stored.key)))
                }
            },
        ));
    }
    let ratings = grades.list_ratings(&reach, &filter, before, limit + 1).await?;
    Ok(Json(Page::new(ratings, limit, |rating| rating.stored.key)).into_response())
}

/// Set an essay's scores, group, first language or metadata
#[utoipa::path(patch, path = "/v1/essays/{id}", tag = "essays",
    params(("id" = String, Path), ("If-Match" = Option<String>, Header, description = "The essay's `ETag`; 412 if it has changed")),
    request_body(content((Patch = "application/merge-patch+json"), (Patch = "application/json"))),
    responses((status = 200, description = "The result as it now is", body = EssayResult)))]
async fn patch_essay(
    State(grades): State<Arc<Grades>>,
    caller: Member<WRITE>,
    Id(id): Id,
    _: Query<Nothing>,
    precondition: Precondition,
    body: JsonBody<Map<String, Value>>,
) -> Result<Tagged<EssayResult>> {
    let (result, etag) = grades.patch(&caller.1, &id, &body.0, &precondition).await?;
    Ok(tagged(etag, result))
}
