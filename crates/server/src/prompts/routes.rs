//! Prompts.
use crate::platform::fairness::Priority;
use crate::platform::http::{Nothing, read_whole};
use axum::extract::Request;
use files::rubric::RubricTable;

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use analysis::essay::{KeyPoint, PromptSpec};
use analysis::key_points::SUGGESTED_KEY_POINTS;

use super::Prompts;
use super::versions::{PromptEntry, StoredPrompt};
use crate::platform::Result;
use crate::platform::http::{
    Anyone, Id, JsonBody, Member, Page, Paging, Query, READ, STATS, Tagged, WRITE, page_size, read_cursor, tagged,
    unknown_cursor,
};

impl Prompts {
    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        OpenApiRouter::new()
            .routes(routes!(list_prompts))
            .routes(routes!(get_prompt))
            .routes(routes!(suggest_key_points))
            .routes(routes!(read_rubric))
            .with_state(self)
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Versioned {
    /// The latest, unless given.
    version: Option<i32>,
}

/// Read a prompt with its sources
#[utoipa::path(get, path = "/v1/prompts/{id}", tag = "prompts", params(("id" = String, Path), Versioned), responses((status = 200, description = "The prompt", body = StoredPrompt)))]
async fn get_prompt(
    State(prompts): State<Arc<Prompts>>,
    caller: Anyone<READ>,
    Id(id): Id,
    Query(query): Query<Versioned>,
) -> Result<Tagged<StoredPrompt>> {
    let stored = prompts.find(caller.0.tenant, &id, query.version).await?;
    Ok(tagged(stored.etag.clone(), stored))
}

/// List prompts by id, without their texts
#[utoipa::path(get, path = "/v1/prompts", tag = "prompts", params(Paging), responses((status = 200, description = "A page", body = Page<PromptEntry>)))]
async fn list_prompts(
    State(prompts): State<Arc<Prompts>>,
    caller: Anyone<STATS>,
    Query(query): Query<Paging>,
) -> Result<Json<Page<PromptEntry>>> {
    let after = read_cursor::<String>(query.cursor.as_deref())?.unwrap_or_default();
    let limit = page_size(query.limit, 200)?;
    if after.contains('\0') {
        return Err(unknown_cursor());
    }
    let prompts = prompts.list_prompts(caller.0.tenant, &after, limit + 1).await?;
    Ok(Json(Page::new(prompts, limit, |prompt| prompt.id.clone())))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct HowMany {
    /// The most points; 6, unless given.
    count: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct SuggestedPoints {
    /// Sentences of the sources, in their order, for a teacher to reword.
    key_points: Vec<KeyPoint>,
}

/// Suggest key points from a prompt's sources. Nothing is stored
#[utoipa::path(post, path = "/v1/key-points/suggestions", tag = "prompts", params(HowMany), request_body = PromptSpec,
    responses((status = 200, description = "The points", body = SuggestedPoints)))]
async fn suggest_key_points(
    State(prompts): State<Arc<Prompts>>,
    _: Member<WRITE>,
    Query(query): Query<HowMany>,
    body: JsonBody<PromptSpec>,
) -> Result<Json<SuggestedPoints>> {
    let key_points = prompts.suggest_key_points(body.0, query.count.unwrap_or(SUGGESTED_KEY_POINTS)).await?;
    Ok(Json(SuggestedPoints { key_points }))
}

/// Read a rubric's table into the fields of a prompt, storing nothing
#[utoipa::path(post, path = "/v1/rubrics", tag = "prompts",
    request_body(description = "Pasted text, CSV, xlsx, docx or odt", content = String, content_type = "application/octet-stream"),
    responses((status = 200, description = "To put into a prompt", body = RubricTable)))]
async fn read_rubric(
    State(prompts): State<Arc<Prompts>>,
    _: Member<WRITE>,
    _: Query<Nothing>,
    request: Request,
) -> Result<Json<RubricTable>> {
    let (file, _share) = read_whole(request).await?;
    let limits = prompts.settings.limits.clone();
    Ok(Json(prompts.workers.run(Priority::Request, move || files::rubric::read(&file, &limits)).await??))
}
