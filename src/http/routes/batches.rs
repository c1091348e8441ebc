//! Batches.

use axum::Json;
use axum::extract::Request;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use sha2::Digest;
use utoipa::{IntoParams, ToSchema};

use super::{Page, Paging, location};
use crate::essay::{Invalid, check_name};
use crate::formats::corpus::Mapping;
use crate::http::App;
use crate::http::auth::{Caller, READ, WRITE};
use crate::http::body::spool;
use crate::http::extract::{Id, Nothing, Query, page_size, read_cursor};
use crate::http::problem::Result;
use crate::service::{Batch, Upload};

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Intake {
    /// For rows that name none.
    prompt: Option<String>,
    /// Rows patch stored essays by `id`, and need no text.
    update: Option<bool>,
    /// Fields in columns of other names, as in `text=Answer,metadata.school=School`.
    columns: Option<String>,
    /// The sheet of a workbook that has several tables.
    sheet: Option<String>,
    /// The file's name. A `.txt` or `.docx` file is one essay, and takes its id from it.
    filename: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct BatchReport {
    #[serde(flatten)]
    batch: Batch,
    /// By row, a thousand at a time unless `limit` says otherwise.
    errors: Vec<RowError>,
    /// For the further errors.
    next_cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct RowError {
    /// The line of JSON Lines, the row as a spreadsheet counts it, or the place in an array or folder, from 1.
    row: i32,
    detail: String,
}

/// Queue a file of essays: JSON Lines, a JSON array, CSV, TSV, xlsx, docx, or a zip of .txt and .docx files
#[utoipa::path(post, path = "/v1/batches", tag = "batches",
    params(Intake, ("Idempotency-Key" = Option<String>, Header, description = "A retry with the same key gets the same batch")),
    request_body(content((String = "application/x-ndjson"), (String = "text/csv"), (String = "application/octet-stream"))),
    responses((status = 202, description = "Durable, and queued", body = Batch)))]
pub async fn create_batch(
    State(app): State<App>,
    caller: Caller<WRITE>,
    Query(query): Query<Intake>,
    request: Request,
) -> Result<Response> {
    let key = request.headers().get("idempotency-key").map(|key| String::from_utf8_lossy(key.as_bytes()).into_owned());
    key.as_deref().map_or(Ok(()), |key| check_name("Idempotency-Key", key))?;
    let parameters =
        serde_json::json!([query.prompt, query.update == Some(true), query.columns, query.sheet, query.filename])
            .to_string();
    let mapping = Mapping::new(query.columns.iter().flat_map(|pairs| pairs.split(',')), query.sheet)
        .map_err(|cause| Invalid::new("columns", format!("is not valid: {cause}")))?;
    let (file, hash) = spool(request, &app).await?;
    let once = key.map(|key| (key, hash.chain_update(parameters).finalize().to_vec()));
    let upload = Upload {
        file,
        name: query.filename.unwrap_or_else(|| "the `body`".to_owned()),
        mapping,
        prompt: query.prompt,
        update: query.update == Some(true),
        once,
    };
    Ok(accepted(app.service.clone().accept_batch(caller.0, upload).await?))
}

/// Score a prompt's essays again, with its latest version and scorer; the earlier results are kept
#[utoipa::path(post, path = "/v1/prompts/{id}/rescore", tag = "batches", params(("id" = String, Path)), responses((status = 202, description = "Queued", body = Batch)))]
pub async fn rescore(State(app): State<App>, caller: Caller<WRITE>, Id(id): Id, _: Query<Nothing>) -> Result<Response> {
    Ok(accepted(app.service.rescore(caller.0, &id).await?))
}

fn accepted(batch: Batch) -> Response {
    (StatusCode::ACCEPTED, location("batches", &batch.id), Json(batch)).into_response()
}

/// Read a batch's progress and its failed rows
#[utoipa::path(get, path = "/v1/batches/{id}", tag = "batches", params(("id" = String, Path), Paging), responses((status = 200, description = "The batch", body = BatchReport)))]
pub async fn get_batch(
    State(app): State<App>,
    caller: Caller<READ>,
    Id(id): Id,
    Query(query): Query<Paging>,
) -> Result<Json<BatchReport>> {
    let batch = app.service.batch(caller.0, &id).await?;
    let limit = page_size(query.limit, 1000)?;
    let errors =
        app.service.batch_errors(&batch, read_cursor(query.cursor.as_deref())?.unwrap_or(0), limit + 1).await?;
    let Page { items, next_cursor } = Page::new(errors, limit, |(row, _)| *row);
    Ok(Json(BatchReport {
        batch,
        errors: items.into_iter().map(|(row, detail)| RowError { row, detail }).collect(),
        next_cursor,
    }))
}

/// Cancel a batch; the essays that it has stored stay
#[utoipa::path(delete, path = "/v1/batches/{id}", tag = "batches", params(("id" = String, Path)), responses((status = 204, description = "No row is waiting any more")))]
pub async fn cancel_batch(
    State(app): State<App>,
    caller: Caller<WRITE>,
    Id(id): Id,
    _: Query<Nothing>,
) -> Result<StatusCode> {
    app.service.cancel_batch(caller.0, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List batches, newest first
#[utoipa::path(get, path = "/v1/batches", tag = "batches", params(Paging), responses((status = 200, description = "A page", body = Page<Batch>)))]
pub async fn list_batches(
    State(app): State<App>,
    caller: Caller<READ>,
    Query(query): Query<Paging>,
) -> Result<Json<Page<Batch>>> {
    let before = read_cursor(query.cursor.as_deref())?.unwrap_or(i64::MAX);
    let limit = page_size(query.limit, 50)?;
    Ok(Json(Page::new(app.service.list_batches(caller.0, before, limit + 1).await?, limit, |batch| batch.key)))
}
