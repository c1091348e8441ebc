//! Passages that essays share with each other.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Overlaps;
use super::findings::Overlap;
use crate::platform::Result;
use crate::platform::http::{Id, Member, Paging, Query, READ, page_size, read_cursor, write_cursor};

impl Overlaps {
    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        OpenApiRouter::new().routes(routes!(prompt_overlap)).routes(routes!(essay_overlap)).with_state(self)
    }
}

const USUAL_PAGE: usize = 1000;

#[derive(Serialize, ToSchema)]
struct OverlapPage {
    #[serde(flatten)]
    overlap: Overlap,
    /// Leads to further pairs; null on the last page.
    next_cursor: Option<String>,
}

impl OverlapPage {
    fn new(overlap: Overlap) -> Json<Self> {
        Json(Self { next_cursor: overlap.next.as_ref().map(write_cursor), overlap })
    }
}

/// List the pairs and templates that a prompt's essays are part of
#[utoipa::path(get, path = "/v1/prompts/{id}/overlap", tag = "overlap", params(("id" = String, Path), Paging),
    responses((status = 200, description = "Findings for a person to judge", body = OverlapPage)))]
async fn prompt_overlap(
    State(overlap): State<Arc<Overlaps>>,
    caller: Member<READ>,
    Id(id): Id,
    Query(query): Query<Paging>,
) -> Result<Json<OverlapPage>> {
    let after = read_cursor(query.cursor.as_deref())?;
    Ok(OverlapPage::new(overlap.prompt_overlap(&caller.0, &id, after, page_size(query.limit, USUAL_PAGE)?).await?))
}

/// List the pairs and templates that one essay is part of, with that essay as `a`
#[utoipa::path(get, path = "/v1/essays/{id}/overlap", tag = "overlap", params(("id" = String, Path), Paging),
    responses((status = 200, description = "Findings for a person to judge", body = OverlapPage)))]
async fn essay_overlap(
    State(overlap): State<Arc<Overlaps>>,
    caller: Member<READ>,
    Id(id): Id,
    Query(query): Query<Paging>,
) -> Result<Json<OverlapPage>> {
    let after = read_cursor(query.cursor.as_deref())?;
    Ok(OverlapPage::new(overlap.essay_overlap(&caller.0, &id, after, page_size(query.limit, USUAL_PAGE)?).await?))
}
