//! Native-language models. Wherever a path has a name, name@version picks one version.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;

use axum::extract::Request;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Page, location};
use crate::analyses::first_language::{Card, Model};
use crate::essay::check_name;
use crate::http::App;
use crate::http::auth::{ADMIN, Caller, READ, STATS, WRITE};
use crate::http::body::{JsonBody, spool};
use crate::http::extract::{Id, Nothing, Query};
use crate::service::{Error, Result, TrainingRequest};
use crate::store::{ModelEntry, Tenant, TrainingJob};

#[derive(Serialize, ToSchema)]
pub struct ModelSummary {
    name: String,
    version: String,
    /// Whether essays that name no model get this one.
    is_default: bool,
    /// Null for a model that all tenants share.
    created_at: Option<DateTime<Utc>>,
    languages: Vec<String>,
    accuracy: f64,
    data: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct ModelDetails {
    #[serde(flatten)]
    summary: ModelSummary,
    card: Card,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DefaultModel {
    /// A name for its newest version, or name@version.
    #[schema(example = "default")]
    name: String,
}

/// A shared model is named without its version, which a new release or file may change.
fn reference(entry: &ModelEntry) -> String {
    if entry.created_at.is_some() { format!("{}@{}", entry.name, entry.version) } else { entry.name.clone() }
}

async fn default_of(app: &App, tenant: Tenant) -> Result<String> {
    Ok(app.service.store.choose(tenant, None, None).await?.model.unwrap_or_else(|| Model::BUNDLED_NAME.to_owned()))
}

fn describe(entry: ModelEntry, default: &str) -> ModelDetails {
    let is_default = reference(&entry) == default;
    let ModelEntry { name, version, card, created_at } = entry;
    let languages = card.languages.keys().cloned().collect();
    let accuracy = card.cross_validation.accuracy;
    ModelDetails {
        summary: ModelSummary { name, version, is_default, created_at, languages, accuracy, data: card.data.clone() },
        card,
    }
}

async fn details(app: &App, tenant: Tenant, model: &str) -> Result<Json<ModelDetails>> {
    Ok(Json(describe(app.service.find_model(tenant, model).await?, &default_of(app, tenant).await?)))
}

/// List the tenant's models, each version apart, and the shared ones
#[utoipa::path(get, path = "/v1/models", tag = "models", responses((status = 200, description = "All of them", body = Page<ModelSummary>)))]
pub async fn list_models(
    State(app): State<App>,
    caller: Caller<STATS>,
    _: Query<Nothing>,
) -> Result<Json<Page<ModelSummary>>> {
    let default = default_of(&app, caller.0).await?;
    let items =
        app.service.models(caller.0, None).await?.into_iter().map(|entry| describe(entry, &default).summary).collect();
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
    details(&app, caller.0, &name).await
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

/// Read how a training is going
#[utoipa::path(get, path = "/v1/trainings/{id}", tag = "models", params(("id" = String, Path)), responses((status = 200, description = "The training", body = TrainingJob)))]
pub async fn get_training(
    State(app): State<App>,
    caller: Caller<READ>,
    Id(id): Id,
    _: Query<Nothing>,
) -> Result<Json<TrainingJob>> {
    app.service.store.training(caller.0, &id).await?.map(Json).ok_or_else(|| Error::missing("id", "training", &id))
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
    Ok((StatusCode::CREATED, details(&app, caller.0, &format!("{name}@{version}")).await?))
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
    let file = app.service.model_file(caller.0, &app.service.find_model(caller.0, &name).await?).await?;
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
    check_name("name", &body.0.name)?;
    let model = reference(&app.service.find_model(caller.0, &body.0.name).await?);
    app.service.store.push_default_model(caller.0, &model).await?;
    details(&app, caller.0, &model).await
}

/// Roll back to the default before this one
#[utoipa::path(delete, path = "/v1/default-model", tag = "models", responses((status = 200, description = "The default now in force", body = ModelDetails)))]
pub async fn roll_back_default_model(
    State(app): State<App>,
    caller: Caller<ADMIN>,
    _: Query<Nothing>,
) -> Result<Json<ModelDetails>> {
    if !app.service.store.pop_default_model(caller.0).await? {
        return Err(Error::Conflict("the bundled model is the default, and there is none before it".to_owned()));
    }
    details(&app, caller.0, &default_of(&app, caller.0).await?).await
}
