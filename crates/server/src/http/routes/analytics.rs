//! Aggregates: trends and summaries.

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::{Html, IntoResponse, Response};
use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use crate::http::App;
use crate::http::auth::{Caller, STATS};
use crate::http::extract::{Id, Query, moment};
use crate::http::problem::Result;
use crate::service::{Filter, Overview, Priority, Scope, Selection, Summary, TrendsQuery, Versions};
use analysis::essay::Invalid;
use analysis::study::{Design, Study};
use files::reports::study_page;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Trends {
    /// Such as `amc`, `paraphrase` or `amc_difference`; all, unless given.
    measure: Option<String>,
    /// A source's name, or `combined`; all, unless given.
    source: Option<String>,
    /// `group` (the default), `l1` or a metadata key. It may make up to 1,000 groups.
    group_by: Option<String>,
    /// Metadata keys to rank beside the measures: up to 32, separated by commas.
    covariates: Option<String>,
    /// Holds a third back for validation.
    holdout: Option<bool>,
    /// Chooses that third.
    seed: Option<u32>,
    /// The prompt's version; the newest that has essays, unless given.
    version: Option<i32>,
    /// `same_scale` adds the essays of every version with this one's scale.
    #[param(inline)]
    versions: Option<Versions>,
    /// The width of a score level. Unless given, it is 1, or bands that suit a longer scale.
    band: Option<f64>,
    engine: Option<String>,
    #[serde(default, deserialize_with = "moment")]
    from: Option<DateTime<Utc>>,
    #[serde(default, deserialize_with = "moment")]
    to: Option<DateTime<Utc>>,
    #[param(inline)]
    format: Option<ReportFormat>,
}

#[derive(PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum ReportFormat {
    Json,
    Html,
}

/// Test whether the measures track the human score, for each group
#[utoipa::path(get, path = "/v1/prompts/{id}/trends", tag = "aggregates", params(("id" = String, Path), Trends),
    responses((status = 200, description = "The study", content((Study = "application/json"), (String = "text/html")))))]
pub async fn trends(
    State(app): State<App>,
    Caller(tenant, identity): Caller<STATS>,
    Id(prompt): Id,
    Query(query): Query<Trends>,
) -> Result<Response> {
    let Trends { measure, source, version, engine, from, to, .. } = query;
    check_period(identity.scope, [from, to])?;
    let design = Design {
        group_by: query.group_by.unwrap_or_else(|| "group".to_owned()),
        covariates: Design::read_covariates(query.covariates.iter().flat_map(|keys| keys.split(',')))?,
        holdout: (query.holdout == Some(true)).then_some(query.seed.unwrap_or(0).into()),
        band: query.band,
        names_essays: identity.scope >= Scope::Read,
        ..Design::default()
    };
    let study = app
        .service
        .trends(
            tenant,
            Selection { prompt, version, engine, from, to },
            TrendsQuery { versions: query.versions.unwrap_or_default(), measure, source, design },
        )
        .await?;
    let small_cells = app.service.small_cells(identity.scope);
    let render = move || {
        let shown = small_cells.hide(&study);
        if query.format != Some(ReportFormat::Html) {
            return Json(shown).into_response();
        }
        let shown: Study = serde_json::from_value(shown).expect("hiding changes no field's type");
        let policy = [(header::CONTENT_SECURITY_POLICY, "default-src 'none'; style-src 'unsafe-inline'")];
        (policy, Html(study_page(&[shown]))).into_response()
    };
    Ok(app.service.workers.run(Priority::Request, render).await?)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct OfVersion {
    /// The prompt's version; the newest that has essays, unless given.
    version: Option<i32>,
    engine: Option<String>,
    #[serde(default, deserialize_with = "moment")]
    from: Option<DateTime<Utc>>,
    #[serde(default, deserialize_with = "moment")]
    to: Option<DateTime<Utc>>,
}

impl OfVersion {
    pub fn of(self, prompt: String) -> Selection {
        let Self { version, engine, from, to } = self;
        Selection { prompt, version, engine, from, to }
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Summarised {
    /// The prompt's version; the newest that has essays, unless given.
    version: Option<i32>,
    /// `same_scale` adds the essays of every version with this one's scale.
    #[param(inline)]
    versions: Option<Versions>,
    /// The width of a score level. Unless given, it is 1, or bands that suit a longer scale.
    band: Option<f64>,
    engine: Option<String>,
    #[serde(default, deserialize_with = "moment")]
    from: Option<DateTime<Utc>>,
    #[serde(default, deserialize_with = "moment")]
    to: Option<DateTime<Utc>>,
}

/// Summarise a prompt: histograms, means by score, group and day, and the language mix
#[utoipa::path(get, path = "/v1/prompts/{id}/summary", tag = "aggregates", params(("id" = String, Path), Summarised), responses((status = 200, description = "The summary", body = Summary)))]
pub async fn prompt_summary(
    State(app): State<App>,
    caller: Caller<STATS>,
    Id(prompt): Id,
    Query(query): Query<Summarised>,
) -> Result<Json<Value>> {
    let Summarised { version, versions, band, engine, from, to } = query;
    check_period(caller.1.scope, [from, to])?;
    let selection = Selection { prompt, version, engine, from, to };
    let summary = app.service.summary(caller.0, selection, versions.unwrap_or_default(), band).await?;
    Ok(Json(app.service.small_cells(caller.1.scope).hide(&summary)))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Period {
    #[serde(default, deserialize_with = "moment")]
    from: Option<DateTime<Utc>>,
    #[serde(default, deserialize_with = "moment")]
    to: Option<DateTime<Utc>>,
}

/// Count the tenant's essays by prompt version and by day
#[utoipa::path(get, path = "/v1/summary", tag = "aggregates", params(Period), responses((status = 200, description = "The counts", body = Overview)))]
pub async fn overview(
    State(app): State<App>,
    caller: Caller<STATS>,
    Query(Period { from, to }): Query<Period>,
) -> Result<Json<Overview>> {
    Ok(Json(app.service.overview(caller.0, &Filter { from, to, ..Filter::default() }).await?))
}

/// Two periods a moment apart would differ by one essay, and so give its figures away.
pub(super) fn check_period(scope: Scope, ends: [Option<DateTime<Utc>>; 2]) -> Result<()> {
    let too_fine = ["from", "to"]
        .into_iter()
        .zip(ends)
        .find(|(_, end)| scope < Scope::Read && end.is_some_and(|end| end.time() != chrono::NaiveTime::MIN));
    too_fine.map_or(Ok(()), |(field, _)| {
        Err(Invalid::new(field, "must be a whole UTC day for a key with the scope `stats`").into())
    })
}
