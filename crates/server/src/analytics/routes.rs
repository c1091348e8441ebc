//! Aggregates: trends and summaries.
use crate::essays::ClassCount;
use crate::platform::http::Page;

use std::num::NonZeroUsize;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::{Html, IntoResponse, Response};
use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use analysis::essay::Invalid;
use analysis::study::{Design, Study};
use files::reports::study_page;

use super::Analytics;
use super::next_level::NextLevel;
use super::selection::{Selection, TrendsQuery, Versions};
use super::source_use::ClassUse;
use super::summary::{Overview, Summary};
use crate::essays::{Drafts, Filter};
use crate::platform::fairness::Priority;
use crate::platform::http::{Id, Member, Query, READ, STATS, check_period, moment};
use crate::platform::{Result, Scope, SmallCells};

impl Analytics {
    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        OpenApiRouter::new()
            .routes(routes!(next_level))
            .routes(routes!(trends))
            .routes(routes!(prompt_summary))
            .routes(routes!(class_use))
            .routes(routes!(list_classes))
            .routes(routes!(overview))
            .with_state(self)
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Trends {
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
enum ReportFormat {
    Json,
    Html,
}

/// Test whether the measures track the human score, for each group
#[utoipa::path(get, path = "/v1/prompts/{id}/trends", tag = "aggregates", params(("id" = String, Path), Trends),
    responses((status = 200, description = "The study", content((Study = "application/json"), (String = "text/html")))))]
async fn trends(
    State(analytics): State<Arc<Analytics>>,
    Member(reach, identity): Member<STATS>,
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
    let study = analytics
        .trends(
            &reach,
            Selection { prompt, group: None, version, engine, from, to, newest: None },
            TrendsQuery { versions: query.versions.unwrap_or_default(), measure, source, design },
        )
        .await?;
    let small_cells = SmallCells::new(identity.scope, analytics.settings.server.smallest_cell);
    let render = move || {
        let shown = small_cells.hide(&study);
        if query.format != Some(ReportFormat::Html) {
            return Json(shown).into_response();
        }
        let shown: Study = serde_json::from_value(shown).expect("hiding changes no field's type");
        let policy = [(header::CONTENT_SECURITY_POLICY, "default-src 'none'; style-src 'unsafe-inline'")];
        (policy, Html(study_page(&[shown]))).into_response()
    };
    analytics.workers.run(Priority::Request, render).await
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct OfVersion {
    /// `same_scale` adds the essays of other versions that have the same sources.
    #[param(inline)]
    versions: Option<Versions>,
    /// Only this class.
    group: Option<String>,
    /// The prompt's version; the newest that has essays, unless given.
    version: Option<i32>,
    engine: Option<String>,
    #[serde(default, deserialize_with = "moment")]
    from: Option<DateTime<Utc>>,
    #[serde(default, deserialize_with = "moment")]
    to: Option<DateTime<Utc>>,
    /// Only so many of the newest essays. That is quick, however many the prompt has.
    #[param(value_type = Option<usize>, minimum = 1)]
    newest: Option<NonZeroUsize>,
}

impl OfVersion {
    fn of(self, prompt: String) -> Selection {
        let Self { group, version, engine, from, to, newest, .. } = self;
        Selection { prompt, group, version, engine, from, to, newest }
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Summarised {
    /// Only this class.
    group: Option<String>,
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
    /// Only so many of the newest essays. That is quick, however many the prompt has.
    #[param(value_type = Option<usize>, minimum = 1)]
    newest: Option<NonZeroUsize>,
}

/// Summarise a prompt: histograms, means by score, group and day, and the language mix
#[utoipa::path(get, path = "/v1/prompts/{id}/summary", tag = "aggregates", params(("id" = String, Path), Summarised), responses((status = 200, description = "The summary", body = Summary)))]
async fn prompt_summary(
    State(analytics): State<Arc<Analytics>>,
    caller: Member<STATS>,
    Id(prompt): Id,
    Query(query): Query<Summarised>,
) -> Result<Json<Value>> {
    let Summarised { group, version, versions, band, engine, from, to, newest } = query;
    check_period(caller.1.scope, [from, to])?;
    // A part taken from the whole could leave a cell that is too small.
    for (field, is_given) in [("group", group.is_some()), ("newest", newest.is_some())] {
        if is_given && caller.1.scope < Scope::Read {
            return Err(Invalid::new(field, "needs the scope `read`").into());
        }
    }
    let selection = Selection { prompt, group, version, engine, from, to, newest };
    let summary = analytics.summary(&caller.0, selection, versions.unwrap_or_default(), band).await?;
    Ok(Json(SmallCells::new(caller.1.scope, analytics.settings.server.smallest_cell).hide(&summary)))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Period {
    #[serde(default, deserialize_with = "moment")]
    from: Option<DateTime<Utc>>,
    #[serde(default, deserialize_with = "moment")]
    to: Option<DateTime<Utc>>,
}

/// Count the tenant's essays by prompt version and by day
#[utoipa::path(get, path = "/v1/summary", tag = "aggregates", params(Period), responses((status = 200, description = "The counts", body = Overview)))]
async fn overview(
    State(analytics): State<Arc<Analytics>>,
    caller: Member<STATS>,
    Query(Period { from, to }): Query<Period>,
) -> Result<Json<Overview>> {
    Ok(Json(analytics.overview(&caller.0, &Filter { from, to, drafts: Drafts::Latest, ..Filter::default() }).await?))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct OfPrompt {
    prompt: Option<String>,
}

/// List the classes that have essays, and how far grading has come in each
#[utoipa::path(get, path = "/v1/classes", tag = "aggregates", params(OfPrompt), responses((status = 200, description = "All, by name", body = Page<ClassCount>)))]
async fn list_classes(
    State(analytics): State<Arc<Analytics>>,
    caller: Member<READ>,
    Query(OfPrompt { prompt }): Query<OfPrompt>,
) -> Result<Json<Page<ClassCount>>> {
    let filter = Filter { prompt, drafts: Drafts::Latest, ..Filter::default() };
    filter.check()?;
    Ok(Json(Page { items: analytics.essays.count_classes(&caller.0, &filter).await?, next_cursor: None }))
}

/// Count the essays that copied, paraphrased or contradicted each source sentence
#[utoipa::path(get, path = "/v1/prompts/{id}/source-use", tag = "aggregates", params(("id" = String, Path), OfVersion),
    responses((status = 200, description = "The counts", body = ClassUse)))]
async fn class_use(
    State(analytics): State<Arc<Analytics>>,
    caller: Member<READ>,
    Id(prompt): Id,
    Query(query): Query<OfVersion>,
) -> Result<Json<ClassUse>> {
    let versions = query.versions.unwrap_or_default();
    Ok(Json(analytics.class_use(&caller.0, query.of(prompt), versions).await?))
}

const USUAL_NEIGHBOURS: usize = 3;
const MOST_NEIGHBOURS: usize = 20;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Neighbours {
    /// 3, unless given.
    #[param(minimum = 1, maximum = 20)]
    limit: Option<usize>,
}

/// Find the nearest essays that raters scored one level up
#[utoipa::path(get, path = "/v1/essays/{id}/next-level", tag = "essays", params(("id" = String, Path), Neighbours),
    responses((status = 200, description = "Other students' essays: for teachers", body = NextLevel)))]
async fn next_level(
    State(analytics): State<Arc<Analytics>>,
    caller: Member<READ>,
    Id(id): Id,
    Query(query): Query<Neighbours>,
) -> Result<Json<NextLevel>> {
    let limit = query.limit.unwrap_or(USUAL_NEIGHBOURS);
    if !(1..=MOST_NEIGHBOURS).contains(&limit) {
        return Err(Invalid::new("limit", format!("must lie between 1 and {MOST_NEIGHBOURS}")).into());
    }
    Ok(Json(analytics.next_level(&caller.0, &id, limit).await?))
}
