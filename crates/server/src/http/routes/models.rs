//! Native-language models. Wherever a path has a name, name@version picks one version.

use axum::Json;
use axum::extract::Request;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::ToSchema;

use super::{Page, Paging, location};
use crate::http::App;
use crate::http::auth::{ADMIN, Caller, READ, STATS, WRITE};
use crate::http::body::{JsonBody, spool};
use crate::http::extract::{Id, Nothing, Query, page_size, read_cursor};
use crate::http::problem::Result;
use crate::service::{ModelDetails, ModelSummary, TrainingJob, TrainingRequest};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DefaultModel {
    /// A name for its newest version, or name@version.
    #[schema(example = "default")]
    name: String,
}

/// List the tenant's models, each version apart, and the shared ones
#[utoipa::path(get, path = "/v1/models", tag = "models", responses((status = 200, description = "All of them", body = Page<ModelSummary>)))]
pub async fn list_models(
    State(app): State<App>,
    caller: Caller<STATS>,
    _: Query<Nothing>,
) -> Result<Json<Page<ModelSummary>>> {
    let items = app.service.list_models(caller.0, caller.1.scope).await?;
    Ok(Json(Page { items, next_cursor: None }))
}

/// Read a model's card and top features
#[utoipa::path(get, path = "/v1/models/{name}", tag = "models", params(("name" = String, Path)), responses((status = 200, description = "The model", body = ModelDetails)))]
pub async fn get_model(
    State(app): State<App>,
    caller: Caller<STATS>,
    Id(name): Id,
    _: Query<Nothing>,
) -> Result<Json<ModelDetails>> {
    Ok(Json(app.service.model_details(caller.0, &name, caller.1.scope).await?))
}

/// Train a model on stored essays that have a declared `l1`
#[utoipa::path(post, path = "/v1/models", tag = "models", request_body = TrainingRequest, responses((status = 202, description = "Durable, and queued", body = TrainingJob)))]
pub async fn train_model(
    State(app): State<App>,
    caller: Caller<WRITE>,
    _: Query<Nothing>,
    body: JsonBody<TrainingRequest>,
) -> Result<Response> {
    let job = app.service.queue_training(caller.0, body.0).await?;
    Ok((StatusCode::ACCEPTED, location("trainings", &job.id), Json(job)).into_response())
}

/// List trainings, newest first
#[utoipa::path(get, path = "/v1/trainings", tag = "models", params(Paging), responses((status = 200, description = "A page", body = Page<TrainingJob>)))]
pub async fn list_trainings(
    State(app): State<App>,
    caller: Caller<READ>,
    Query(query): Query<Paging>,
) -> Result<Json<Page<TrainingJob>>> {
    let before: Option<String> = read_cursor(query.cursor.as_deref())?;
    let limit = page_size(query.limit, 50)?;
    Ok(Json(Page::new(app.service.trainings(caller.0, before.as_deref(), limit + 1).await?, limit, |job| {
        job.id.clone()
    })))
}

/// Read how a training is going
#[utoipa::path(get, path = "/v1/trainings/{id}", tag = "models", params(("id" = String, Path)), responses((status = 200, description = "The training", body = TrainingJob)))]
pub async fn get_training(
    State(app): State<App>,
    caller: Caller<READ>,
    Id(id): Id,
    _: Query<Nothing>,
) -> Result<Json<TrainingJob>> {
    Ok(Json(app.service.training(caller.0, &id).await?))
}

/// Upload a file from `essaylens nli train`
#[utoipa::path(put, path = "/v1/models/{name}", tag = "models", params(("name" = String, Path)), request_body(content = String, content_type = "application/octet-stream"),
    responses((status = 201, description = "Now the newest version of that name", body = ModelDetails)))]
pub async fn upload_model(
    State(app): State<App>,
    caller: Caller<WRITE>,
    Id(name): Id,
    _: Query<Nothing>,
    request: Request,
) -> Result<(StatusCode, Json<ModelDetails>)> {
    let version = app.service.upload_model(caller.0, name.clone(), spool(request, &app).await?.0).await?;
    Ok((
        StatusCode::CREATED,
        Json(app.service.model_details(caller.0, &format!("{name}@{version}"), caller.1.scope).await?),
    ))
}

/// Download a model's file
#[utoipa::path(get, path = "/v1/models/{name}/file", tag = "models", params(("name" = String, Path)),
    responses((status = 200, description = "The file", body = String, content_type = "application/octet-stream")))]
pub async fn download_model(
    State(app): State<App>,
    caller: Caller<READ>,
    Id(name): Id,
    _: Query<Nothing>,
) -> Result<Response> {
    let file = app.service.model_file(caller.0, &name).await?;
    Ok(([(header::CONTENT_TYPE, "application/octet-stream")], file).into_response())
}

/// Delete a model of the tenant's own; if it is the default, the one before takes over
#[utoipa::path(delete, path = "/v1/models/{name}", tag = "models", params(("name" = String, Path)), responses((status = 204, description = "Deleted")))]
pub async fn delete_model(
    State(app): State<App>,
    caller: Caller<ADMIN>,
    Id(name): Id,
    _: Query<Nothing>,
) -> Result<StatusCode> {
    app.service.delete_model(caller.0, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Make a model the tenant's default, on every replica at once
#[utoipa::path(put, path = "/v1/default-model", tag = "models", request_body = DefaultModel, responses((status = 200, description = "The new default", body = ModelDetails)))]
pub async fn set_default_model(
    State(app): State<App>,
    caller: Caller<ADMIN>,
    _: Query<Nothing>,
    body: JsonBody<DefaultModel>,
) -> Result<Json<ModelDetails>> {
    Ok(Json(app.service.set_default_model(caller.0, &body.0.name).await?))
}

/// Roll back to the default before this one
#[utoipa::path(delete, path = "/v1/default-model", tag = "models", responses((status = 200, description = "The default now in force", body = ModelDetails)))]
pub async fn roll_back_default_model(
    State(app): State<App>,
    caller: Caller<ADMIN>,
    _: Query<Nothing>,
) -> Result<Json<ModelDetails>> {
    Ok(Json(app.service.roll_back_default_model(caller.0).await?))
}
