//! A page of essays, or all that match as a sheet.
use analysis::key_points::PointStatus;

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use analysis::advisories::AdvisoryCode;
use analysis::engine::EssayResult;
use analysis::essay::{Invalid, Score, ScoreFrom};
use files::reports::{CsvLayout, GradeSheet};

use super::Exports;
use crate::essays::{Drafts, Filter, Include, Parts, Position, StoredEssay};
use crate::grades::Comment;
use crate::platform::http::{
    Member, Query, READ, download, moment, page_size, read_cursor, unknown_cursor, write_cursor,
};
use crate::platform::{Reach, Result};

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
    /// The final score.
    score: Option<f64>,
    /// Whether there is a final score.
    scored: Option<bool>,
    #[param(inline)]
    score_from: Option<ScoreFrom>,
    /// `all`, unless given; for `format=grades`, `latest_graded`.
    #[param(inline)]
    drafts: Option<Drafts>,
    /// An advisory's code, or `any`.
    advisory: Option<String>,
    /// The name of a key point. Lists the essays that make it, or that have `key_point_status`.
    key_point: Option<String>,
    #[param(inline)]
    key_point_status: Option<PointStatus>,
    /// A list of ids, as JSON.
    ids: Option<String>,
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
    /// `csv` streams all matches, whatever the limit, and `grades` a narrow sheet of them for a teacher.
    #[param(inline)]
    format: Option<EssayFormat>,
    #[param(inline)]
    include: Option<Include>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum EssayFormat {
    #[default]
    Json,
    Csv,
    Grades,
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
    State(exports): State<Arc<Exports>>,
    caller: Member<READ>,
    Query(query): Query<Listing>,
) -> Result<Response> {
    let Listing { prompt, prompt_version, group, author, batch, score, from, to, .. } = query;
    let format = query.format.unwrap_or_default();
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
        key_point: query.key_point.map(|name| (name, query.key_point_status.unwrap_or(PointStatus::Made))),
        ids: query
            .ids
            .as_deref()
            .map(serde_json::from_str)
            .transpose()
            .map_err(|_| Invalid::new("ids", r#"must be like ["a", "b"]"#))?,
        score_from: query.score_from,
        drafts: query.drafts.unwrap_or(if format == EssayFormat::Grades { Drafts::LatestGraded } else { Drafts::All }),
        search: query.search.filter(|search| !search.trim().is_empty()),
        ..Filter::default()
    };
    filter.check()?;
    let after = read_cursor::<Position>(query.cursor.as_deref())?;
    let limit = page_size(query.limit, 50)?;
    if after.is_some_and(|after| !after.is_sound()) {
        return Err(unknown_cursor());
    }
    match format {
        EssayFormat::Json => {}
        _ if query.include.is_some() => return Err(Invalid::new("include", "is not offered with CSV").into()),
        EssayFormat::Csv => return export(exports, caller.0, filter, after).await,
        EssayFormat::Grades => return grade_sheet(exports, caller.0, filter, after).await,
    }
    // Texts are large, so such a page is shorter; the cursor leads on.
    let limit = if query.include.is_some() { limit.min(100) } else { limit };
    let parts = Parts { text: query.include.is_some(), evidence: false };
    let (items, next) =
        exports.essays.page(&caller.0, (&filter, parts), (after, limit), StoredEssay::into_result).await?;
    let total = match (&after, &next) {
        (None, None) => Some(items.len() as i64),
        _ => exports.essays.total(&caller.0, &filter, after.is_some()).await?,
    };
    Ok(Json(EssayPage { items, next_cursor: next.as_ref().map(write_cursor), total }).into_response())
}

async fn export(exports: Arc<Exports>, reach: Reach, filter: Filter, after: Option<Position>) -> Result<Response> {
    let layout = Arc::new(CsvLayout::new(exports.essays.export_names(&reach, &filter).await?));
    Ok(download::csv(exports.db.clone(), exports, "essays", layout.header(), after, move |exports, after| {
        let (reach, filter, layout) = (reach.clone(), filter.clone(), layout.clone());
        async move {
            let row = move |essay: StoredEssay| Ok(layout.row(&essay.into_result()?));
            let (lines, next) =
                exports.essays.page(&reach, (&filter, Parts::default()), (after, download::ROWS_AT_ONCE), row).await?;
            Ok((lines.concat(), next))
        }
    }))
}

async fn grade_sheet(exports: Arc<Exports>, reach: Reach, filter: Filter, after: Option<Position>) -> Result<Response> {
    let sheet = Arc::new(GradeSheet { traits: exports.essays.export_traits(&reach, &filter).await? });
    let scales = Arc::new(exports.prompts.scales(reach.tenant, filter.prompt.as_deref()).await?);
    Ok(download::csv(exports.db.clone(), exports, "grades", sheet.header(), after, move |exports, after| {
        let (reach, filter, sheet, scales) = (reach.clone(), filter.clone(), sheet.clone(), scales.clone());
        async move {
            let (essays, next) =
                exports.essays.page(&reach, (&filter, Parts::default()), (after, download::ROWS_AT_ONCE), Ok).await?;
            let row = |(essay, comments): (EssayResult, Vec<Comment>)| {
                let scale = essay.prompt.clone().zip(essay.prompt_version).and_then(|version| scales.get(&version));
                let comments: Vec<_> = comments.into_iter().map(|given| given.comment).collect();
                sheet.row(&essay, scale.map(|[_, high]| Score(*high)), &comments)
            };
            Ok((exports.commented(essays).await?.into_iter().flat_map(row).collect(), next))
        }
    }))
}
