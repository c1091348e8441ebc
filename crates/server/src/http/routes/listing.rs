//! Many essays: pages, exports, the feed of changes, and all of one author.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::essays::Include;
use crate::http::auth::{Caller, READ, WRITE};
use crate::http::extract::{Id, Nothing, Query, moment, page_size, read_cursor, unknown_cursor, write_cursor};
use crate::http::problem::Result;
use crate::http::{App, download};
use crate::service::{AuthorExport, Filter, Parts, Position, Tenant};
use analysis::advisories::AdvisoryCode;
use analysis::engine::EssayResult;
use analysis::essay::Invalid;
use files::reports::CsvLayout;

const ANY_ADVISORY: &str = "any";

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Listing {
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

#[derive(PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum ListFormat {
    Json,
    Csv,
}

#[derive(Serialize, ToSchema)]
pub struct EssayPage {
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
pub async fn list_essays(
    State(app): State<App>,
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
            export(app, caller.0, filter, after).await
        };
    }
    // Texts are large, so such a page is shorter; the cursor leads on.
    let limit = if query.include.is_some() { limit.min(100) } else { limit };
    let parts = Parts { text: query.include.is_some(), evidence: false };
    let (items, next) = app.service.page(caller.0, (&filter, parts), (after, limit), |result| result).await?;
    let total = match (&after, &next) {
        (None, None) => Some(items.len() as i64),
        _ => app.service.total(caller.0, &filter, after.is_some()).await?,
    };
    Ok(Json(EssayPage { items, next_cursor: next.as_ref().map(write_cursor), total }).into_response())
}

async fn export(app: App, tenant: Tenant, filter: Filter, after: Option<Position>) -> Result<Response> {
    let layout = Arc::new(CsvLayout::new(app.service.export_names(tenant, &filter).await?));
    Ok(download::csv(app, "essays", layout.header(), after, move |app, after| {
        let filter = filter.clone();
        let layout = layout.clone();
        async move {
            let wanted = (&filter, Parts::default());
            let row = move |result| layout.row(&result);
            let (lines, next) = app.service.page(tenant, wanted, (after, download::ROWS_AT_ONCE), row).await?;
            Ok((lines.concat(), next))
        }
    }))
}

/// Export everything of one writer
#[utoipa::path(get, path = "/v1/authors/{id}", tag = "privacy", params(("id" = String, Path)), responses((status = 200, description = "All that is held", body = AuthorExport)))]
pub async fn export_author(
    State(app): State<App>,
    caller: Caller<READ>,
    Id(id): Id,
    _: Query<Nothing>,
) -> Result<Json<AuthorExport>> {
    Ok(Json(app.service.export_author(caller.0, id).await?))
}

/// Erase everything of one writer, queued rows included
#[utoipa::path(delete, path = "/v1/authors/{id}", tag = "privacy", params(("id" = String, Path)), responses((status = 204, description = "Nothing of that writer is held")))]
pub async fn erase_author(
    State(app): State<App>,
    caller: Caller<WRITE>,
    Id(id): Id,
    _: Query<Nothing>,
) -> Result<StatusCode> {
    app.service.erase_author(caller.0, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
