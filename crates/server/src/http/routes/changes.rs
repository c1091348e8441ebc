//! The feed of changes.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};
use utoipa::{IntoParams, ToSchema};

use crate::http::App;
use crate::http::auth::{Caller, READ, identify};
use crate::http::extract::{Query, page_size, read_cursor, unknown_cursor, write_cursor};
use crate::http::problem::Result;
use crate::service::ChangedEssay;
use analysis::essay::Invalid;

const LONGEST_WAIT: f64 = 300.0;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Following {
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<usize>,
    cursor: Option<String>,
    /// If nothing has changed, holds the answer for up to so many seconds until something does.
    #[param(minimum = 0, maximum = 300)]
    wait: Option<f64>,
}

#[derive(Serialize, ToSchema)]
pub struct Changes {
    items: Vec<ChangedEssay>,
    /// Always there: keep it, and ask again with it.
    next_cursor: String,
    /// Whether to ask again at once.
    more: bool,
}

/// Follow new, changed and deleted essays; without a cursor, from the beginning
#[utoipa::path(get, path = "/v1/changes", tag = "essays", params(Following), responses((status = 200, description = "Changes in order", body = Changes)))]
pub async fn list_changes(
    State(app): State<App>,
    caller: Caller<READ>,
    headers: HeaderMap,
    Query(query): Query<Following>,
) -> Result<Json<Changes>> {
    let after = read_cursor(query.cursor.as_deref())?.unwrap_or(0);
    let limit = page_size(query.limit, 100)?;
    let wait = query.wait.unwrap_or(0.0);
    if !(0.0..=LONGEST_WAIT).contains(&wait) {
        return Err(Invalid::new("wait", format!("must lie between 0 and {LONGEST_WAIT} seconds")).into());
    }
    let deadline = Instant::now() + Duration::from_secs_f64(wait);
    let read = async || app.service.changes(caller.0, after, limit).await?.ok_or_else(unknown_cursor);
    let mut page = read().await?;
    while page.items.is_empty() && Instant::now() < deadline {
        let change = timeout_at(deadline, app.service.until_change(caller.0, after));
        let Some(Ok(changed)) = app.stopping.run_until_cancelled(change).await else { break };
        changed?;
        // The key may have been revoked meanwhile.
        identify(&app, &headers).await?;
        page = read().await?;
    }
    Ok(Json(Changes { items: page.items, next_cursor: write_cursor(&page.next), more: page.more }))
}
