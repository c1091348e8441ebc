//! The queue of essays that need a person.

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use analysis::essay::PromptSpec;
use files::reports::FieldColumns;

use super::Review;
use super::acceptances::{AcceptRequest, Acceptance, PastAcceptance};
use super::claims::{Assignment, ClaimRequest, DismissRequest, ReleaseRequest};
use super::queue::{ReviewEntry, ReviewFilter};
use crate::platform::Result;
use crate::platform::http::{
    Anyone, Id, Ids, JsonBody, ListFormat, Member, Noted, Nothing, OptionalBody, Page, Precondition, Query, READ,
    Steward, Tagged, WRITE, download, page_size, read_cursor, tagged,
};
use crate::prompts::StoredPrompt;

impl Review {
    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        OpenApiRouter::new()
            .routes(routes!(list_review))
            .routes(routes!(claim_review))
            .routes(routes!(release_review))
            .routes(routes!(dismiss_review))
            .routes(routes!(essay_review))
            .routes(routes!(accept_suggestions, list_acceptances))
            .routes(routes!(undo_acceptance))
            .routes(routes!(put_prompt))
            .with_state(self)
    }
}

const COLUMNS: FieldColumns =
    FieldColumns(&["id", "prompt", "reasons", "entered_at", "claimed_by", "claimed_until", "author", "group"]);

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct ReviewListing {
    prompt: Option<String>,
    group: Option<String>,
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
    Member(reach, _): Member<READ>,
    Query(query): Query<ReviewListing>,
) -> Result<Response> {
    let filter =
        ReviewFilter { prompt: query.prompt, group: query.group, reason: query.reason, claimed_by: query.claimed_by };
    let after = read_cursor(query.cursor.as_deref())?;
    let limit = page_size(query.limit, 50)?;
    let catching_up = review.prepare_review(&reach, &filter).await?;
    if query.format == Some(ListFormat::Csv) {
        return Ok(download::csv(
            review.db.clone(),
            review,
            "review",
            COLUMNS.header(),
            after,
            move |review, after| {
                let (filter, reach) = (filter.clone(), reach.clone());
                async move {
                    let entries = review.list_reviews(&reach, &filter, after, download::ROWS_AT_ONCE).await?;
                    Ok((COLUMNS.rows(&entries), entries.last().map(ReviewEntry::position)))
                }
            },
        ));
    }
    let entries = review.list_reviews(&reach, &filter, after, limit + 1).await?;
    let Page { items, next_cursor } = Page::new(entries, limit, ReviewEntry::position);
    let total = review.count_reviews(&reach, &filter).await?;
    Ok(Json(ReviewPage { items, next_cursor, total, catching_up }).into_response())
}

/// Take the next essay, which no other rater gets until the claim ends
#[utoipa::path(post, path = "/v1/review/claim", tag = "review", request_body = ClaimRequest,
    responses((status = 200, description = "The essay", body = Assignment), (status = 204, description = "Nothing is left for this rater")))]
async fn claim_review(
    State(review): State<Arc<Review>>,
    caller: Anyone<WRITE>,
    _: Query<Nothing>,
    body: JsonBody<ClaimRequest>,
) -> Result<Response> {
    Ok(match review.claim(&caller.1, body.0).await? {
        Some(assignment) => Json(assignment).into_response(),
        None => StatusCode::NO_CONTENT.into_response(),
    })
}

/// Hand a claimed essay back
#[utoipa::path(post, path = "/v1/review/release", tag = "review", request_body = ReleaseRequest,
    responses((status = 204, description = "This rater does not hold it")))]
async fn release_review(
    State(review): State<Arc<Review>>,
    caller: Anyone<WRITE>,
    _: Query<Nothing>,
    body: JsonBody<ReleaseRequest>,
) -> Result<StatusCode> {
    review.release(&caller.1, &body.0).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Take an essay out of the queue without scoring it
#[utoipa::path(post, path = "/v1/review/dismiss", tag = "review", request_body = DismissRequest,
    responses((status = 204, description = "It is not in the queue")))]
async fn dismiss_review(
    State(review): State<Arc<Review>>,
    caller: Anyone<WRITE>,
    _: Query<Nothing>,
    body: JsonBody<DismissRequest>,
) -> Result<StatusCode> {
    review.dismiss(&caller.1, &body.0).await?;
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
    caller: Anyone<READ>,
    Id(id): Id,
    Query(viewer): Query<Viewer>,
) -> Result<Json<Assignment>> {
    Ok(Json(review.assignment(&caller.1, &id, viewer.rater.as_deref(), viewer.blind == Some(true)).await?))
}

/// Make suggestions final: all that need no person, or those of a class, an upload or a list
#[utoipa::path(post, path = "/v1/prompts/{id}/acceptances", tag = "review", params(("id" = String, Path)), request_body = Option<AcceptRequest>,
    responses((status = 201, description = "Accepted", body = Acceptance), (status = 200, description = "With `preview`", body = Acceptance)))]
async fn accept_suggestions(
    State(review): State<Arc<Review>>,
    caller: Member<WRITE>,
    Id(id): Id,
    _: Query<Nothing>,
    OptionalBody(request): OptionalBody<AcceptRequest>,
) -> Result<(StatusCode, Extension<Noted>, Json<Acceptance>)> {
    let acceptance = review.accept(&caller.1, &id, request).await?;
    let (status, noted) = match acceptance.id {
        Some(_) => (StatusCode::CREATED, Noted::Detail(serde_json::json!(acceptance))),
        None => (StatusCode::OK, Noted::Preview),
    };
    Ok((status, Extension(noted), Json(acceptance)))
}

/// List a prompt's last hundred acceptances, newest first
#[utoipa::path(get, path = "/v1/prompts/{id}/acceptances", tag = "review", params(("id" = String, Path)),
    responses((status = 200, description = "The acceptances", body = Page<PastAcceptance>)))]
async fn list_acceptances(
    State(review): State<Arc<Review>>,
    caller: Member<READ>,
    Id(id): Id,
    _: Query<Nothing>,
) -> Result<Json<Page<PastAcceptance>>> {
    Ok(Json(Page { items: review.acceptances(&caller.1, &id, None).await?, next_cursor: None }))
}

#[derive(Serialize, ToSchema)]
struct TakenBack {
    /// The number of scores.
    taken_back: usize,
}

/// Take back the accepted scores that nobody has graded since
#[utoipa::path(delete, path = "/v1/prompts/{id}/acceptances/{acceptance}", tag = "review", params(("id" = String, Path), ("acceptance" = String, Path)),
    responses((status = 200, description = "Undone, now or before", body = TakenBack)))]
async fn undo_acceptance(
    State(review): State<Arc<Review>>,
    caller: Member<WRITE>,
    Ids(id, acceptance): Ids,
    _: Query<Nothing>,
) -> Result<Json<TakenBack>> {
    Ok(Json(TakenBack { taken_back: review.undo_acceptance(&caller.1, &id, &acceptance).await? }))
}

// It is here since a changed rule changes the queue, which the prompts know nothing of.
/// Register a prompt, or a new version of it
#[utoipa::path(put, path = "/v1/prompts/{id}", tag = "prompts", request_body = PromptSpec, params(("id" = String, Path),
    ("If-Match" = Option<String>, Header, description = "The prompt's `ETag`; 412 if it has changed"),
    ("If-None-Match" = Option<String>, Header, description = "`*` refuses to change a prompt that exists"),
), responses(
    (status = 201, description = "New", body = StoredPrompt),
    (status = 200, description = "Known before; changed texts, scales, key points or traits make a new version", body = StoredPrompt),
))]
async fn put_prompt(
    State(review): State<Arc<Review>>,
    caller: Steward<WRITE>,
    Id(id): Id,
    _: Query<Nothing>,
    precondition: Precondition,
    body: JsonBody<PromptSpec>,
) -> Result<(StatusCode, Tagged<StoredPrompt>)> {
    let (stored, is_new) = review.prompts.put(caller.0, &id, &body.0, &precondition).await?;
    review.catch_up(caller.0).await?;
    Ok((if is_new { StatusCode::CREATED } else { StatusCode::OK }, tagged(stored.etag.clone(), stored)))
}
