//! Native-language models. Wherever a path has a name, name@version picks one version.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::LanguageModels;
use super::catalogue::{ModelDetails, ModelSummary};
use super::report::StoredLanguageReport;
use super::sql::TrainingJob;
use super::training::{LanguageReadiness, TrainingRequest};
use crate::essays::Filter;
use crate::platform::http::{
    ADMIN, Caller, Id, JsonBody, Nothing, Page, Paging, Query, READ, STATS, WRITE, check_period, location, moment,
    page_size, read_cursor, spool,
};
use crate::platform::{Result, SmallCells};

impl LanguageModels {
    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        OpenApiRouter::new()
            .routes(routes!(language_report))
            .routes(routes!(language_readiness))
            .routes(routes!(list_models, train_model))
            .routes(routes!(get_model, upload_model, delete_model))
            .routes(routes!(download_model))
            .routes(routes!(list_trainings))
            .routes(routes!(get_training))
            .routes(routes!(set_default_model, roll_back_default_model))
            .with_state(self)
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct DefaultModel {
    /// A name for its newest version, or name@version.
    #[schema(example = "default")]
    name: String,
}

/// List the tenant's models, each version apart, and the shared ones
#[utoipa::path(get, path = "/v1/models", tag = "models", responses((status = 200, description = "All of them", body = Page<ModelSummary>)))]
async fn list_models(
    State(models): State<Arc<LanguageModels>>,
    caller: Caller<STATS>,
    _: Query<Nothing>,
) -> Result<Json<Page<ModelSummary>>> {
    let items = models.list_models(caller.0, caller.1.scope).await?;
    Ok(Json(Page { items, next_cursor: None }))
}

/// Read a model's card and top features
#[utoipa::path(get, path = "/v1/models/{name}", tag = "models", params(("name" = String, Path)), responses((status = 200, description = "The model", body = ModelDetails)))]
async fn get_model(
    State(models): State<Arc<LanguageModels>>,
    caller: Caller<STATS>,
    Id(name): Id,
    _: Query<Nothing>,
) -> Result<Json<ModelDetails>> {
    Ok(Json(models.model_details(caller.0, &name, caller.1.scope).await?))
}

/// Train a model on stored essays that have a declared `l1`
#[utoipa::path(post, path = "/v1/models", tag = "models", request_body = TrainingRequest, responses((status = 202, description = "Durable, and queued", body = TrainingJob)))]
async fn train_model(
    State(models): State<Arc<LanguageModels>>,
    caller: Caller<WRITE>,
    _: Query<Nothing>,
    body: JsonBody<TrainingRequest>,
) -> Result<Response> {
    let job = models.queue_training(caller.0, body.0).await?;
    Ok((StatusCode::ACCEPTED, location("trainings", &job.id), Json(job)).into_response())
}

/// List trainings, newest first
#[utoipa::path(get, path = "/v1/trainings", tag = "models", params(Paging), responses((status = 200, description = "A page", body = Page<TrainingJob>)))]
async fn list_trainings(
    State(models): State<Arc<LanguageModels>>,
    caller: Caller<READ>,
    Query(query): Query<Paging>,
) -> Result<Json<Page<TrainingJob>>> {
    let before: Option<String> = read_cursor(query.cursor.as_deref())?;
    let limit = page_size(query.limit, 50)?;
    Ok(Json(Page::new(models.trainings(caller.0, before.as_deref(), limit + 1).await?, limit, |job| job.id.clone())))
}

/// Read how a training is going
#[utoipa::path(get, path = "/v1/trainings/{id}", tag = "models", params(("id" = String, Path)), responses((status = 200, description = "The training", body = TrainingJob)))]
async fn get_training(
    State(models): State<Arc<LanguageModels>>,
    caller: Caller<READ>,
    Id(id): Id,
    _: Query<Nothing>,
) -> Result<Json<TrainingJob>> {
    Ok(Json(models.training(caller.0, &id).await?))
}

/// Upload a file from `essaylens nli train`
#[utoipa::path(put, path = "/v1/models/{name}", tag = "models", params(("name" = String, Path)), request_body(content = String, content_type = "application/octet-stream"),
    responses((status = 201, description = "Now the newest version of that name", body = ModelDetails)))]
async fn upload_model(
    State(models): State<Arc<LanguageModels>>,
    caller: Caller<WRITE>,
    Id(name): Id,
    _: Query<Nothing>,
    request: Request,
) -> Result<(StatusCode, Json<ModelDetails>)> {
    let version = models.upload_model(caller.0, name.clone(), spool(request).await?.0).await?;
    Ok((StatusCode::CREATED, Json(models.model_details(caller.0, &format!("{name}@{version}"), caller.1.scope).await?)))
}

/// Download a model's file
#[utoipa::path(get, path = "/v1/models/{name}/file", tag = "models", params(("name" = String, Path)),
    responses((status = 200, description = "The file", body = String, content_type = "application/octet-stream")))]
async fn download_model(
    State(models): State<Arc<LanguageModels>>,
    caller: Caller<READ>,
    Id(name): Id,
    _: Query<Nothing>,
) -> Result<Response> {
    let file = models.model_file(caller.0, &name).await?;
    Ok(([(header::CONTENT_TYPE, "application/octet-stream")], file).into_response())
}

/// Delete a model of the tenant's own; if it is the default, the one before takes over
#[utoipa::path(delete, path = "/v1/models/{name}", tag = "models", params(("name" = String, Path)), responses((status = 204, description = "Deleted")))]
async fn delete_model(
    State(models): State<Arc<LanguageModels>>,
    caller: Caller<ADMIN>,
    Id(name): Id,
    _: Query<Nothing>,
) -> Result<StatusCode> {
    models.delete_model(caller.0, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Make a model the tenant's default, on every replica at once
#[utoipa::path(put, path = "/v1/default-model", tag = "models", request_body = DefaultModel, responses((status = 200, description = "The new default", body = ModelDetails)))]
async fn set_default_model(
    State(models): State<Arc<LanguageModels>>,
    caller: Caller<ADMIN>,
    _: Query<Nothing>,
    body: JsonBody<DefaultModel>,
) -> Result<Json<ModelDetails>> {
    Ok(Json(models.set_default_model(caller.0, &body.0.name).await?))
}

/// Roll back to the default before this one
#[utoipa::path(delete, path = "/v1/default-model", tag = "models", responses((status = 200, description = "The default now in force", body = ModelDetails)))]
async fn roll_back_default_model(
    State(models): State<Arc<LanguageModels>>,
    caller: Caller<ADMIN>,
    _: Query<Nothing>,
) -> Result<Json<ModelDetails>> {
    Ok(Json(models.roll_back_default_model(caller.0).await?))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Compared {
    /// Describes this language alone, against all the others.
    l1: Option<String>,
    prompt: Option<String>,
    group: Option<String>,
    batch: Option<String>,
    #[serde(default, deserialize_with = "moment")]
    from: Option<DateTime<Utc>>,
    #[serde(default, deserialize_with = "moment")]
    to: Option<DateTime<Utc>>,
}

/// Compare each declared first language's grammar, spelling and wording with the others'
#[utoipa::path(get, path = "/v1/languages/report", tag = "aggregates", params(Compared), responses((status = 200, description = "The report", body = StoredLanguageReport)))]
async fn language_report(
    State(models): State<Arc<LanguageModels>>,
    Caller(tenant, identity): Caller<STATS>,
    Query(query): Query<Compared>,
) -> Result<Json<Value>> {
    let Compared { l1, prompt, group, batch, from, to } = query;
    check_period(identity.scope, [from, to])?;
    let filter = Filter { prompt, group, batch, from, to, ..Filter::default() };
    let report = models.language_report(tenant, filter, l1, identity.scope).await?;
    Ok(Json(SmallCells::new(identity.scope, models.settings.server.smallest_cell).hide(&report)))
}

/// Say whether enough essays have a declared first language to train a model
#[utoipa::path(get, path = "/v1/languages/readiness", tag = "models", responses((status = 200, description = "What a training would learn", body = LanguageReadiness)))]
async fn language_readiness(
    State(models): State<Arc<LanguageModels>>,
    caller: Caller<READ>,
    _: Query<Nothing>,
) -> Result<Json<LanguageReadiness>> {
    Ok(Json(models.readiness(caller.0).await?))
}
