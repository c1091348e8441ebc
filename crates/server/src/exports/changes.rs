//! The feed of changes, for a platform that keeps a copy.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};
use utoipa::{IntoParams, ToSchema};

use analysis::engine::EssayResult;
use analysis::essay::Invalid;

use super::Exports;
use crate::essays::Change;
use crate::grades::Comment;
use crate::platform::http::{
    Caller, Door, Query, READ, identify, page_size, read_cursor, unknown_cursor, write_cursor,
};
use crate::platform::{Result, Tenant};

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
struct ChangedEssay {
    id: String,
    deleted: bool,
    /// As it is now; null if it is deleted.
    essay: Option<EssayResult>,
    /// Of the raters whose ratings are its final score.
    comments: Vec<Comment>,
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
    State(exports): State<Arc<Exports>>,
    caller: Caller<READ>,
    Extension(door): Extension<Arc<Door>>,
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
    let read = async || exports.changes(caller.0, after, limit).await;
    let mut page = read().await?;
    while page.items.is_empty() && Instant::now() < deadline {
        let change = timeout_at(deadline, exports.essays.until_change(caller.0, after));
        let Some(Ok(changed)) = door.stopping.run_until_cancelled(change).await else { break };
        changed?;
        // The key may have been revoked meanwhile.
        identify(&door, &headers).await?;
        page = read().await?;
    }
    Ok(Json(page))
}

impl Exports {
    async fn changes(&self, tenant: Tenant, after: i64, limit: usize) -> Result<Changes> {
        let mut changes = self.essays.read_feed(tenant, after, limit).await?.ok_or_else(unknown_cursor)?;
        let more = changes.len() == limit;
        let next_cursor = write_cursor(&changes.last().map_or(after, |last| last.position));
        let is_stored: Vec<_> = changes.iter().map(|change| change.essay.is_some()).collect();
        let mut stored =
            self.commented(changes.iter_mut().filter_map(|change| change.essay.take()).collect()).await?.into_iter();
        let item = |(Change { id, .. }, is_stored): (Change, bool)| {
            let (essay, comments) = is_stored.then(|| stored.next()).flatten().unzip();
            ChangedEssay { id, deleted: !is_stored, essay, comments: comments.unwrap_or_default() }
        };
        Ok(Changes { items: changes.into_iter().zip(is_stored).map(item).collect(), next_cursor, more })
    }
}
