//! Feedback for one essay and for a class, and the check of a text.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use analysis::errors::{self, LanguageError};
use analysis::essay::Essay;
use analysis::handout::{CommonErrors, Edit, Feedback, commonest_errors};
use text::Format;

use super::Handouts;
use crate::essays::{Drafts, Filter, Parts, Position};
use crate::platform::fairness::Priority;
use crate::platform::http::{
    Id, JsonBody, Member, Nothing, Page, Query, READ, WRITE, page_size, read_cursor, unknown_cursor, write_cursor,
};
use crate::platform::{Error, LONG_TEXT, Reach, Result, gently_if};

const USUAL_PAGE: usize = 50;
/// Enough to show what a class needs, and few enough to wait for.
const MOST_FOR_COMMON_ERRORS: usize = 60;

impl Handouts {
    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        OpenApiRouter::new()
            .routes(routes!(get_feedback, edit_feedback))
            .routes(routes!(class_feedback))
            .routes(routes!(class_errors))
            .routes(routes!(check_text))
            .with_state(self)
    }

    async fn class(&self, reach: &Reach, filter: Filter, page: (Option<Position>, usize)) -> Result<Page<Feedback>> {
        filter.check()?;
        self.prompts.find(reach.tenant, filter.prompt.as_deref().unwrap_or_default(), None).await?;
        let (essays, next) = self.essays.page(reach, (&filter, Parts::ALL), page, Ok).await?;
        Ok(Page { items: self.pages(reach, essays, false).await?, next_cursor: next.as_ref().map(write_cursor) })
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Showing {
    /// For the teacher: also lists the items that she has hidden.
    hidden: Option<bool>,
}

/// Read what the student is shown
#[utoipa::path(get, path = "/v1/essays/{id}/feedback", tag = "feedback", params(("id" = String, Path), Showing),
    responses((status = 200, description = "One page", body = Feedback)))]
async fn get_feedback(
    State(handouts): State<Arc<Handouts>>,
    Member(reach, _): Member<READ>,
    Id(id): Id,
    Query(query): Query<Showing>,
) -> Result<Json<Feedback>> {
    let essay = handouts.essays.find(&reach, &id, Parts::ALL).await?;
    Ok(Json(handouts.pages(&reach, vec![essay], query.hidden == Some(true)).await?.remove(0)))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct FeedbackChanges {
    /// A merge patch, by the item's `id`. Null takes a change back.
    #[serde(default)]
    #[schema(value_type = std::collections::BTreeMap<String, Edit>)]
    items: Map<String, Value>,
}

/// Hide or reword items of an essay's feedback
#[utoipa::path(patch, path = "/v1/essays/{id}/feedback", tag = "feedback", params(("id" = String, Path)), request_body = FeedbackChanges,
    responses((status = 200, description = "The page, with its hidden items", body = Feedback)))]
async fn edit_feedback(
    State(handouts): State<Arc<Handouts>>,
    Member(reach, _): Member<WRITE>,
    Id(id): Id,
    _: Query<Nothing>,
    body: JsonBody<FeedbackChanges>,
) -> Result<Json<Feedback>> {
    Ok(Json(handouts.edit(&reach, &id, body.0.items).await?))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct ClassListing {
    group: Option<String>,
    batch: Option<String>,
    /// 50, unless given.
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<usize>,
    cursor: Option<String>,
}

/// List the feedback on a prompt's essays: for each, its latest graded draft, or else its latest
#[utoipa::path(get, path = "/v1/prompts/{id}/feedback", tag = "feedback", params(("id" = String, Path), ClassListing),
    responses((status = 200, description = "A page, newest first", body = Page<Feedback>)))]
async fn class_feedback(
    State(handouts): State<Arc<Handouts>>,
    Member(reach, _): Member<READ>,
    Id(id): Id,
    Query(ClassListing { group, batch, limit, cursor }): Query<ClassListing>,
) -> Result<Json<Page<Feedback>>> {
    let after = read_cursor::<Position>(cursor.as_deref())?;
    if after.is_some_and(|after| !after.is_sound()) {
        return Err(unknown_cursor());
    }
    let filter = Filter { prompt: Some(id), group, batch, drafts: Drafts::LatestGraded, ..Filter::default() };
    Ok(Json(handouts.class(&reach, filter, (after, page_size(limit, USUAL_PAGE)?)).await?))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct OfClass {
    group: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct ClassErrors {
    /// How many were read: the newest, up to 60.
    essays: usize,
    kinds: Vec<CommonErrors>,
}

/// List a class's commonest language errors, with examples to teach from
#[utoipa::path(get, path = "/v1/prompts/{id}/errors", tag = "feedback", params(("id" = String, Path), OfClass),
    responses((status = 200, description = "The kind that most writers have comes first", body = ClassErrors)))]
async fn class_errors(
    State(handouts): State<Arc<Handouts>>,
    Member(reach, _): Member<READ>,
    Id(id): Id,
    Query(OfClass { group }): Query<OfClass>,
) -> Result<Json<ClassErrors>> {
    let filter = Filter { prompt: Some(id), group, drafts: Drafts::Latest, ..Filter::default() };
    let pages = handouts.class(&reach, filter, (None, MOST_FOR_COMMON_ERRORS)).await?.items;
    Ok(Json(ClassErrors { essays: pages.len(), kinds: commonest_errors(&pages) }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct CheckRequest {
    #[schema(example = "She go to school in a old bus.")]
    text: String,
    format: Option<Format>,
    /// The words of its sources are no errors.
    prompt: Option<String>,
    /// Is only given back.
    id: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Checked {
    id: Option<String>,
    errors: Vec<LanguageError>,
}

/// Find a text's language errors, storing nothing
#[utoipa::path(post, path = "/v1/check", tag = "feedback", request_body = CheckRequest,
    responses((status = 200, description = "The errors in order", body = Checked)))]
async fn check_text(
    State(handouts): State<Arc<Handouts>>,
    Member(reach, _): Member<WRITE>,
    _: Query<Nothing>,
    body: JsonBody<CheckRequest>,
) -> Result<Json<Checked>> {
    let CheckRequest { text, format, prompt, id } = body.0;
    let mut essay = Essay { text, format, prompt, id, ..Essay::default() };
    essay.check(&handouts.settings.limits)?;
    let prompt = match &essay.prompt {
        Some(id) => {
            let latest = handouts.prompts.latest(reach.tenant, id).await?;
            let latest = latest.ok_or_else(|| Error::missing("prompt", "prompt", id))?;
            Some(handouts.prompts.prepared(latest, Priority::Request).await?)
        }
        None => None,
    };
    let Essay { id, text, .. } = essay;
    let check = move || {
        gently_if(text.len() > LONG_TEXT, || errors::check(&text, format.unwrap_or_default(), prompt.as_deref()))
    };
    Ok(Json(Checked { id, errors: handouts.workers.run(Priority::Request, check).await? }))
}
