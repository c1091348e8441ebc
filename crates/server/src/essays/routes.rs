//! Reading essays: one, many, or the changes since a cursor.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use analysis::advisories::AdvisoryCode;
use analysis::engine::EssayResult;
use analysis::essay::Invalid;
use files::reports::CsvLayout;

use super::Essays;
use super::changes::ChangedEssay;
use super::filter::{Filter, Position};
use super::one::EarlierResult;
use super::stored::Parts;
use crate::platform::http::{
    Caller, Door, Id, ListFormat, Page, Query, READ, Tagged, download, identify, moment, page_size, read_cursor,
    tagged, unknown_cursor, write_cursor,
};
use crate::platform::{Result, Tenant};

impl Essays {
    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        OpenApiRouter::new()
            .routes(routes!(list_essays))
            .routes(routes!(get_essay))
            .routes(routes!(essay_history))
            .routes(routes!(list_changes))
            .with_state(self)
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Wanted {
    #[param(inline)]
    include: Option<Include>,
    /// Adds the spans behind the figures.
    evidence: Option<bool>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Include {
    Text,
}

/// Read an essay's latest result
#[utoipa::path(get, path = "/v1/essays/{id}", tag = "essays", params(("id" = String, Path), Wanted), responses((status = 200, description = "The result", body = EssayResult)))]
async fn get_essay(
    State(essays): State<Arc<Essays>>,
    caller: Caller<READ>,
    Id(id): Id,
    Query(wanted): Query<Wanted>,
) -> Result<Tagged<EssayResult>> {
    let parts = Parts { text: wanted.include.is_some(), evidence: wanted.evidence == Some(true) };
    let (result, etag) = essays.result(caller.0, &id, parts).await?;
    Ok(tagged(etag, result))
}

/// List the results that rescoring replaced, newest first
#[utoipa::path(get, path = "/v1/essays/{id}/history", tag = "essays", params(("id" = String, Path), WithEvidence),
    responses((status = 200, description = "All earlier results", body = Page<EarlierResult>)))]
async fn essay_history(
    State(essays): State<Arc<Essays>>,
    caller: Caller<READ>,
    Id(id): Id,
    Query(query): Query<WithEvidence>,
) -> Result<Json<Page<EarlierResult>>> {
    let items = essays.history(caller.0, &id, query.evidence == Some(true)).await?;
    Ok(Json(Page { items, next_cursor: None }))
}

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct WithEvidence {
    /// Adds the spans behind the figures.
    evidence: Option<bool>,
}

const ANY_ADVISORY: &str = "any";

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Listing {
    prompt: Option<String>,
    prompt_version: Option<i32>,
    group: Option<String>,
    author: Option<String>,
    batch: Option<String>,
    /// The human score.
    score: Option<f64>,
    /// Whether there is a human score.
    scored: Option<bool>,
    /// An advisory's code, or `any`.
    advisory: Option<String>,
    /// A part of the id or the author, whatever its case and accents.
    search: Option<String>,
    /// From this `submitted_at` on. A date alone, or a time without a zone, is in UTC.
    #[serde(default, deserialize_with = "moment")]
    from: Option<DateTime<Utc>>,
    /// Up to, and not including.
    #[serde(default, deserialize_with = "moment")]
    to: Option<DateTime<Utc>>,
    /// 50, unless given.
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<usize>,
    cursor: Option<String>,
    /// `csv` streams all matches, whatever the limit.
    #[param(inline)]
    format: Option<ListFormat>,
    #[param(inline)]
    include: Option<Include>,
}

#[derive(Serialize, ToSchema)]
struct EssayPage {
    items: Vec<EssayResult>,
    /// Null on the last page.
    next_cursor: Option<String>,
    /// On all pages together. After the first page it may be a minute old. Null if a filter took over a second to count.
    total: Option<i64>,
}

fn known_advisory(code: String) -> Result<String> {
    let known = serde_json::from_value(code.into()).map(AdvisoryCode::name);
    Ok(known.map_err(|error| Invalid::new("advisory", format!("is not valid: {error}, or `{ANY_ADVISORY}`")))?)
}

/// List or export essays, newest first
#[utoipa::path(get, path = "/v1/essays", tag = "essays", params(Listing),
    responses((status = 200, description = "A page, or all matches as CSV", content((EssayPage = "application/json"), (String = "text/csv")))))]
async fn list_essays(
    State(essays): State<Arc<Essays>>,
    caller: Caller<READ>,
    Query(query): Query<Listing>,
) -> Result<Response> {
    let Listing { prompt, prompt_version, group, author, batch, score, from, to, .. } = query;
    let filter = Filter {
        prompt,
        prompt_version,
        group,
        author,
        batch,
        score,
        from,
        to,
        with_any_advisory: query.advisory.as_deref() == Some(ANY_ADVISORY),
        advisory: query.advisory.filter(|code| code != ANY_ADVISORY).map(known_advisory).transpose()?,
        is_scored: query.scored,
        search: query.search.filter(|search| !search.trim().is_empty()),
        ..Filter::default()
    };
    filter.check()?;
    let after = read_cursor::<Position>(query.cursor.as_deref())?;
    let limit = page_size(query.limit, 50)?;
    if after.is_some_and(|after| !after.is_sound()) {
        return Err(unknown_cursor());
    }
    if query.format == Some(ListFormat::Csv) {
        return if query.include.is_some() {
            Err(Invalid::new("include", "is not offered with CSV").into())
        } else {
            export(essays, caller.0, filter, after).await
        };
    }
    // Texts are large, so such a page is shorter; the cursor leads on.
    let limit = if query.include.is_some() { limit.min(100) } else { limit };
    let parts = Parts { text: query.include.is_some(), evidence: false };
    let (items, next) = essays.page(caller.0, (&filter, parts), (after, limit), |result| result).await?;
    let total = match (&after, &next) {
        (None, None) => Some(items.len() as i64),
        _ => essays.total(caller.0, &filter, after.is_some()).await?,
    };
    Ok(Json(EssayPage { items, next_cursor: next.as_ref().map(write_cursor), total }).into_response())
}

async fn export(essays: Arc<Essays>, tenant: Tenant, filter: Filter, after: Option<Position>) -> Result<Response> {
    let layout = Arc::new(CsvLayout::new(essays.export_names(tenant, &filter).await?));
    Ok(download::csv(essays.db.clone(), essays, "essays", layout.header(), after, move |essays, after| {
        let filter = filter.clone();
        let layout = layout.clone();
        async move {
            let wanted = (&filter, Parts::default());
            let row = move |result| layout.row(&result);
            let (lines, next) = essays.page(tenant, wanted, (after, download::ROWS_AT_ONCE), row).await?;
            Ok((lines.concat(), next))
        }
    }))
}

const LONGEST_WAIT: f64 = 300.0;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Following {
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<usize>,
    cursor: Option<String>,
    /// If nothing has changed, holds the answer for up to so many seconds until something does.
    #[param(minimum = 0, maximum = 300)]
    wait: Option<f64>,
}

#[derive(Serialize, ToSchema)]
struct Changes {
    items: Vec<ChangedEssay>,
    /// Always there: keep it, and ask again with it.
    next_cursor: String,
    /// Whether to ask again at once.
    more: bool,
}

/// Follow new, changed and deleted essays; without a cursor, from the beginning
#[utoipa::path(get, path = "/v1/changes", tag = "essays", params(Following), responses((status = 200, description = "Changes in order", body = Changes)))]
async fn list_changes(
    State(essays): State<Arc<Essays>>,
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
    let read = async || essays.changes(caller.0, after, limit).await?.ok_or_else(unknown_cursor);
    let mut page = read().await?;
    while page.items.is_empty() && Instant::now() < deadline {
        let change = timeout_at(deadline, essays.until_change(caller.0, after));
        let Some(Ok(changed)) = door.stopping.run_until_cancelled(change).await else { break };
        changed?;
        // The key may have been revoked meanwhile.
        identify(&door, &headers).await?;
        page = read().await?;
    }
    Ok(Json(Changes { items: page.items, next_cursor: write_cursor(&page.next), more: page.more }))
}
