//! Batches.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use sha2::Digest;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use analysis::essay::{Invalid, check_name};
use files::corpus::{DateOrder, Mapping, Preview, RowError};

use super::Batches;
use super::following::Undone;
use super::intake::Upload;
use super::sql::Batch;
use crate::platform::Result;
use crate::platform::http::{
    Id, Member, Noted, Page, Paging, Query, READ, Steward, WRITE, location, page_size, read_cursor, spool,
};

impl Batches {
    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        OpenApiRouter::new()
            .routes(routes!(rescore))
            .routes(routes!(create_batch, list_batches))
            .routes(routes!(get_batch, cancel_batch))
            .with_state(self)
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Intake {
    /// For rows that name none.
    prompt: Option<String>,
    /// The class of rows that name none.
    group: Option<String>,
    /// Rows patch stored essays, and need no text. A row finds its essay by `id`, or else by `author` and prompt.
    update: Option<bool>,
    /// Lets an update replace scores that people gave.
    overrule: Option<bool>,
    /// Fields in columns of other names, as in `text=Answer,metadata.school=School`. A column's name may hold
    /// commas, and `score=` reads no score.
    columns: Option<String>,
    /// The sheet of a workbook that has several tables.
    sheet: Option<String>,
    /// The file's name. A file that is one essay takes its id from it.
    filename: Option<String>,
    /// What the batch is listed as; `filename` unless given.
    name: Option<String>,
    /// Answers how the file would be read, and stores nothing.
    preview: Option<bool>,
    #[param(inline)]
    duplicates: Option<Duplicates>,
    /// Goes before each id in the file, as for two classes whose ids both start at 1.
    id_prefix: Option<String>,
    /// How to read a date such as 01/02/2026.
    #[param(inline)]
    dates: Option<DateOrder>,
    /// Stores rows whose ids were erased with their author, which otherwise fail.
    resubmit: Option<bool>,
}

/// What becomes of a row with the author, text and prompt of another essay. Either way it counts as `repeated`.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Duplicates {
    Keep,
    Skip,
}

impl Intake {
    fn mapping(&self) -> Result<Mapping, Invalid> {
        let mut mapping = Mapping::from_list(self.columns.as_deref().unwrap_or_default())
            .map_err(|cause| Invalid::new("columns", format!("is not valid: {cause}")))?;
        mapping.sheet = self.sheet.clone();
        mapping.dates = self.dates;
        mapping.id_prefix = self.id_prefix.clone().unwrap_or_default();
        Ok(mapping)
    }

    /// What a retry must match. Without the parameters that format 1 lacked, it is what format 1 hashed.
    fn fingerprint(&self) -> String {
        let first =
            serde_json::json!([self.prompt, self.update == Some(true), self.columns, self.sheet, self.filename]);
        let duplicates = self.duplicates.filter(|given| *given != Duplicates::Keep);
        let later = (&self.name, duplicates, &self.id_prefix, self.dates, self.resubmit == Some(true));
        let second = match later {
            (None, None, None, None, false) => first.to_string(),
            _ => serde_json::json!([first, later]).to_string(),
        };
        match (&self.group, self.overrule == Some(true)) {
            (None, false) => second,
            latest => serde_json::json!([second, latest]).to_string(),
        }
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Undo {
    /// Also deletes the essays that the batch created, or takes back the changes of an update.
    essays: Option<bool>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Rescoring {
    /// Converts grades to a changed scale. Without it, a graded essay keeps its version of the prompt.
    convert: Option<bool>,
    /// Leaves every essay with the version of the prompt that it answered.
    keep_versions: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct BatchReport {
    #[serde(flatten)]
    batch: Batch,
    /// How many of the essays that it created are still stored. An undo would delete these.
    essays: i64,
    /// By row, a thousand at a time unless `limit` says otherwise.
    errors: Vec<RowError>,
    /// For the further errors.
    next_cursor: Option<String>,
}

/// Queue or preview a file of essays: JSON, CSV, TSV, xlsx, a document, a zip of documents, or a platform's export
#[utoipa::path(post, path = "/v1/batches", tag = "batches",
    params(Intake, ("Idempotency-Key" = Option<String>, Header, description = "A retry with the same key gets the same batch")),
    request_body(content((String = "application/x-ndjson"), (String = "text/csv"), (String = "application/octet-stream"))),
    responses((status = 202, description = "Durable, and queued", body = Batch), (status = 200, description = "With `preview`", body = Preview)))]
async fn create_batch(
    State(batches): State<Arc<Batches>>,
    caller: Member<WRITE>,
    Query(query): Query<Intake>,
    request: Request,
) -> Result<Response> {
    let key = request.headers().get("idempotency-key").map(|key| String::from_utf8_lossy(key.as_bytes()).into_owned());
    key.as_deref().map_or(Ok(()), |key| check_name("Idempotency-Key", key))?;
    for (field, label) in [("name", &query.name), ("group", &query.group), ("id_prefix", &query.id_prefix)] {
        label.as_deref().filter(|label| !label.is_empty()).map_or(Ok(()), |label| check_name(field, label))?;
    }
    let mapping = query.mapping()?;
    let (file, hash) = spool(request).await?;
    let upload = Upload {
        file,
        once: key.map(|key| (key, hash.chain_update(query.fingerprint()).finalize().to_vec())),
        filename: query.filename,
        name: query.name.filter(|name| !name.is_empty()),
        mapping,
        prompt: query.prompt,
        group: query.group.filter(|group| !group.is_empty()),
        overrules: query.overrule == Some(true),
        update: query.update == Some(true),
        skips_repeats: query.duplicates == Some(Duplicates::Skip),
        resubmit: query.resubmit == Some(true),
    };
    if query.preview == Some(true) {
        return Ok((axum::Extension(Noted::Preview), Json(batches.clone().preview_batch(caller.0, upload).await?))
            .into_response());
    }
    Ok(accepted(batches.clone().accept_batch(&caller.1, upload).await?))
}

/// Score a prompt's essays again, with its latest version and scorer; the earlier results are kept
#[utoipa::path(post, path = "/v1/prompts/{id}/rescore", tag = "batches", params(("id" = String, Path), Rescoring), responses((status = 202, description = "Queued", body = Batch)))]
async fn rescore(
    State(batches): State<Arc<Batches>>,
    caller: Steward<WRITE>,
    Id(id): Id,
    Query(query): Query<Rescoring>,
) -> Result<Response> {
    Ok(accepted(batches.rescore(&caller.1, &id, query.convert == Some(true), query.keep_versions == Some(true)).await?))
}

fn accepted(batch: Batch) -> Response {
    (StatusCode::ACCEPTED, location("batches", &batch.id), Json(batch)).into_response()
}

/// Read a batch's progress and its failed rows
#[utoipa::path(get, path = "/v1/batches/{id}", tag = "batches", params(("id" = String, Path), Paging), responses((status = 200, description = "The batch", body = BatchReport)))]
async fn get_batch(
    State(batches): State<Arc<Batches>>,
    caller: Member<READ>,
    Id(id): Id,
    Query(query): Query<Paging>,
) -> Result<Json<BatchReport>> {
    let batch = batches.batch(&caller.1, &id).await?;
    let limit = page_size(query.limit, 1000)?;
    let errors = batches.batch_errors(&batch, read_cursor(query.cursor.as_deref())?.unwrap_or(0), limit + 1).await?;
    let Page { items, next_cursor } = Page::new(errors, limit, |error| error.row);
    let essays = batches.count_essays_of(&batch).await?;
    Ok(Json(BatchReport { batch, essays, errors: items, next_cursor }))
}

/// Cancel a batch, whose stored essays stay, or undo it
#[utoipa::path(delete, path = "/v1/batches/{id}", tag = "batches", params(("id" = String, Path), Undo),
    responses((status = 204, description = "No row is waiting any more"), (status = 200, description = "With `essays`", body = Undone)))]
async fn cancel_batch(
    State(batches): State<Arc<Batches>>,
    caller: Member<WRITE>,
    Id(id): Id,
    Query(query): Query<Undo>,
) -> Result<Response> {
    if query.essays == Some(true) {
        return Ok(Json(batches.undo_batch(&caller.1, &id).await?).into_response());
    }
    batches.cancel_batch(&caller.1, &id).await?;
    Ok(StatusCode::NO_CONTENT.into_response())
}

/// List batches, newest first
#[utoipa::path(get, path = "/v1/batches", tag = "batches", params(Paging), responses((status = 200, description = "A page", body = Page<Batch>)))]
async fn list_batches(
    State(batches): State<Arc<Batches>>,
    caller: Member<READ>,
    Query(query): Query<Paging>,
) -> Result<Json<Page<Batch>>> {
    let before = read_cursor(query.cursor.as_deref())?.unwrap_or(i64::MAX);
    let limit = page_size(query.limit, 50)?;
    Ok(Json(Page::new(batches.list_batches(&caller.1, before, limit + 1).await?, limit, |batch| batch.key)))
}
