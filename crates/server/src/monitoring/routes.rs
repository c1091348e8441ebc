//! Whether scoring still works.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use chrono::{DateTime, Utc};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use analysis::monitor::{Period, Verdict};
use files::reports::FieldColumns;

use super::Monitoring;
use super::checks::AgreementReport;
use super::sql::StoredVerdict;
use crate::platform::Result;
use crate::platform::http::{
    Caller, Id, ListFormat, Page, Query, READ, Steward, download, moment, page_size, read_cursor, unknown_cursor,
};

impl Monitoring {
    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        OpenApiRouter::new().routes(routes!(prompt_agreement)).routes(routes!(list_verdicts)).with_state(self)
    }
}

const COLUMNS: FieldColumns = FieldColumns(&["prompt", "check", "verdict", "detail", "checked_at"]);

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct OverTime {
    /// Essays count by `submitted_at`, and ratings by `rated_at`.
    #[serde(default, deserialize_with = "moment")]
    from: Option<DateTime<Utc>>,
    #[serde(default, deserialize_with = "moment")]
    to: Option<DateTime<Utc>>,
    /// `week`, unless given.
    #[param(inline)]
    period: Option<Period>,
}

/// Check the machine against people, each rater against the others, and new essays against the scorer's own
#[utoipa::path(get, path = "/v1/prompts/{id}/agreement", tag = "review", params(("id" = String, Path), OverTime),
    responses((status = 200, description = "Three checks, each with a verdict", body = AgreementReport)))]
async fn prompt_agreement(
    State(monitoring): State<Arc<Monitoring>>,
    caller: Steward<READ>,
    Id(prompt): Id,
    Query(query): Query<OverTime>,
) -> Result<Json<AgreementReport>> {
    let period = query.period.unwrap_or_default();
    Ok(Json(monitoring.agreement(caller.0, &prompt, [query.from, query.to], period).await?))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct VerdictListing {
    #[param(inline)]
    verdict: Option<Verdict>,
    /// 100, unless given.
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<usize>,
    cursor: Option<String>,
    /// `csv` streams all matches, whatever the limit.
    #[param(inline)]
    format: Option<ListFormat>,
}

/// List or export the latest verdicts on all prompts
#[utoipa::path(get, path = "/v1/verdicts", tag = "review", params(VerdictListing),
    responses((status = 200, description = "A page by prompt, or all matches as CSV", content((Page<StoredVerdict> = "application/json"), (String = "text/csv")))))]
async fn list_verdicts(
    State(monitoring): State<Arc<Monitoring>>,
    Caller(tenant, _): Caller<READ>,
    Query(query): Query<VerdictListing>,
) -> Result<Response> {
    let after: (String, String) = read_cursor(query.cursor.as_deref())?.unwrap_or_default();
    if after.0.contains('\0') || after.1.contains('\0') {
        return Err(unknown_cursor());
    }
    let limit = page_size(query.limit, 100)?;
    let wanted = query.verdict;
    if query.format == Some(ListFormat::Csv) {
        return Ok(download::csv(
            monitoring.db.clone(),
            monitoring,
            "verdicts",
            COLUMNS.header(),
            Some(after),
            move |monitoring, after| async move {
                let verdicts =
                    monitoring.list_verdicts(tenant, wanted, after.unwrap_or_default(), download::ROWS_AT_ONCE).await?;
                Ok((COLUMNS.rows(&verdicts), verdicts.last().map(position)))
            },
        ));
    }
    let verdicts = monitoring.list_verdicts(tenant, wanted, after, limit + 1).await?;
    Ok(Json(Page::new(verdicts, limit, position)).into_response())
}

fn position(verdict: &StoredVerdict) -> (String, String) {
    (verdict.prompt.clone(), verdict.check.clone())
}
