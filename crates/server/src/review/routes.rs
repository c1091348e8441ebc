//! The queue of essays that need a person.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use files::reports::FieldColumns;

use super::Review;
use super::claims::{Assignment, ClaimRequest, DismissRequest, ReleaseRequest};
use super::sql::{ReviewEntry, ReviewFilter};
use crate::platform::Result;
use crate::platform::http::{
    Caller, Id, JsonBody, ListFormat, Nothing, Page, Query, READ, WRITE, download, page_size, read_cursor,
};

impl Review {
    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        OpenApiRouter::new()
            .routes(routes!(list_review))
            .routes(routes!(claim_review))
            .routes(routes!(release_review))
            .routes(routes!(dismiss_review))
            .routes(routes!(essay_review))
            .with_state(self)
    }
}

const COLUMNS: FieldColumns =
    FieldColumns(&["id", "prompt", "reasons", "entered_at", "claimed_by", "claimed_until", "author"]);

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct ReviewListing {
    prompt: Option<String>,
    reason: Option<String>,
    claimed_by: Option<String>,
    /// 50, unless given.
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<usize>,
    cursor: Option<String>,
    /// `csv` streams all matches, whatever the limit.
    #[param(inline)]
    format: Option<ListFormat>,
}

#[derive(Serialize, ToSchema)]
struct ReviewPage {
    items: Vec<ReviewEntry>,
    /// Null on the last page.
    next_cursor: Option<String>,
    /// On all pages together.
    total: i64,
    /// True after an upgrade or a change of rule, while stored essays are still being looked at again.
    catching_up: bool,
}

/// List or export the essays that need a person, most urgent first
#[utoipa::path(get, path = "/v1/review", tag = "review", params(ReviewListing),
    responses((status = 200, description = "A page, or all matches as CSV", content((ReviewPage = "application/json"), (String = "text/csv")))))]
async fn list_review(
    State(review): State<Arc<Review>>,
    Caller(tenant, _): Caller<READ>,
    Query(query): Query<ReviewListing>,
) -> Result<Response> {
    let filter = ReviewFilter { prompt: query.prompt, reason: query.reason, claimed_by: query.claimed_by };
    let after = read_cursor(query.cursor.as_deref())?;
    let limit = page_size(query.limit, 50)?;
    let catching_up = review.prepare_review(tenant, &filter).await?;
    if query.format == Some(ListFormat::Csv) {
        return Ok(download::csv(
            review.db.clone(),
            review,
            "review",
            COLUMNS.header(),
            after,
            move |review, after| {
                let filter = filter.clone();
                async move {
                    let entries = review.list_reviews(tenant, &filter, after, download::ROWS_AT_ONCE).await?;
                    Ok((COLUMNS.rows(&entries), entries.last().map(ReviewEntry::position)))
                }
            },
        ));
    }
    let entries = review.list_reviews(tenant, &filter, after, limit + 1).await?;
    let Page { items, next_cursor } = Page::new(entries, limit, ReviewEntry::position);
    let total = review.count_reviews(tenant, &filter).await?;
    Ok(Json(ReviewPage { items, next_cursor, total, catching_up }).into_response())
}

/// Take the next essay, which no other rater gets until the claim ends
#[utoipa::path(post, path = "/v1/review/claim", tag = "review", request_body = ClaimRequest,
    responses((status = 200, description = "The essay", body = Assignment), (status = 204, description = "Nothing is left for this rater")))]
async fn claim_review(
    State(review): State<Arc<Review>>,
    caller: Caller<WRITE>,
    _: Query<Nothing>,
    body: JsonBody<ClaimRequest>,
) -> Result<Response> {
    Ok(match review.claim(caller.0, &body.0).await? {
        Some(assignment) => Json(assignment).into_response(),
        None => StatusCode::NO_CONTENT.into_response(),
    })
}

/// Hand a claimed essay back
#[utoipa::path(post, path = "/v1/review/release", tag = "review", request_body = ReleaseRequest,
    responses((status = 204, description = "This rater does not hold it")))]
async fn release_review(
    State(review): State<Arc<Review>>,
    caller: Caller<WRITE>,
    _: Query<Nothing>,
    body: JsonBody<ReleaseRequest>,
) -> Result<StatusCode> {
    review.release(caller.0, &body.0).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Take an essay out of the queue without scoring it
#[utoipa::path(post, path = "/v1/review/dismiss", tag = "review", request_body = DismissRequest,
    responses((status = 204, description = "It is not in the queue")))]
async fn dismiss_review(
    State(review): State<Arc<Review>>,
    caller: Caller<WRITE>,
    _: Query<Nothing>,
    body: JsonBody<DismissRequest>,
) -> Result<StatusCode> {
    review.dismiss(caller.0, &body.0).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Viewer {
    rater: Option<String>,
    /// True keeps this rater blind even where the prompt's rule does not.
    blind: Option<bool>,
}

/// Read an essay as a rater is shown it, without claiming it
#[utoipa::path(get, path = "/v1/essays/{id}/review", tag = "review", params(("id" = String, Path), Viewer),
    responses((status = 200, description = "The essay", body = Assignment)))]
async fn essay_review(
    State(review): State<Arc<Review>>,
    caller: Caller<READ>,
    Id(id): Id,
    Query(viewer): Query<Viewer>,
) -> Result<Json<Assignment>> {
    Ok(Json(review.assignment(caller.0, &id, viewer.rater.as_deref(), viewer.blind == Some(true)).await?))
}
