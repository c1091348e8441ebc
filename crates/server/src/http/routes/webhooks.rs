//! Webhooks and the log of their deliveries.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Page, Paging, location};
use crate::http::App;
use crate::http::auth::{ADMIN, Caller};
use crate::http::body::JsonBody;
use crate::http::extract::{Id, Nothing, Query, page_size, read_cursor};
use crate::http::problem::Result;
use crate::service::{Delivery, NewWebhook, Webhook, WebhookRequest};

/// Have events sent to a URL, signed as Standard Webhooks
#[utoipa::path(post, path = "/v1/webhooks", tag = "webhooks", request_body = WebhookRequest,
    responses((status = 201, description = "The webhook, with its secret", body = NewWebhook)))]
pub async fn add_webhook(
    State(app): State<App>,
    caller: Caller<ADMIN>,
    _: Query<Nothing>,
    body: JsonBody<WebhookRequest>,
) -> Result<impl IntoResponse> {
    let added = app.service.add_webhook(caller.0, body.0).await?;
    Ok((StatusCode::CREATED, location("webhooks", &added.webhook.id), Json(added)))
}

/// List the tenant's webhooks
#[utoipa::path(get, path = "/v1/webhooks", tag = "webhooks", responses((status = 200, description = "All, oldest first", body = Page<Webhook>)))]
pub async fn list_webhooks(
    State(app): State<App>,
    caller: Caller<ADMIN>,
    _: Query<Nothing>,
) -> Result<impl IntoResponse> {
    Ok(Json(Page { items: app.service.webhooks(caller.0).await?, next_cursor: None }))
}

/// Read a webhook
#[utoipa::path(get, path = "/v1/webhooks/{id}", tag = "webhooks", params(("id" = String, Path)),
    responses((status = 200, description = "The webhook, without its secret", body = Webhook)))]
pub async fn get_webhook(
    State(app): State<App>,
    caller: Caller<ADMIN>,
    Id(id): Id,
    _: Query<Nothing>,
) -> Result<Json<Webhook>> {
    Ok(Json(app.service.webhook(caller.0, &id).await?))
}

/// Delete a webhook, with its log and the messages that wait
#[utoipa::path(delete, path = "/v1/webhooks/{id}", tag = "webhooks", params(("id" = String, Path)),
    responses((status = 204, description = "It is gone")))]
pub async fn delete_webhook(
    State(app): State<App>,
    caller: Caller<ADMIN>,
    Id(id): Id,
    _: Query<Nothing>,
) -> Result<StatusCode> {
    app.service.delete_webhook(caller.0, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List a webhook's messages of the last 30 days, newest first, with every attempt
#[utoipa::path(get, path = "/v1/webhooks/{id}/deliveries", tag = "webhooks", params(("id" = String, Path), Paging),
    responses((status = 200, description = "A page", body = Page<Delivery>)))]
pub async fn list_deliveries(
    State(app): State<App>,
    caller: Caller<ADMIN>,
    Id(id): Id,
    Query(query): Query<Paging>,
) -> Result<impl IntoResponse> {
    let before = read_cursor(query.cursor.as_deref())?.unwrap_or(i64::MAX);
    let limit = page_size(query.limit, 50)?;
    let deliveries = app.service.deliveries(caller.0, &id, before, limit + 1).await?;
    Ok(Json(Page::new(deliveries, limit, |delivery: &Delivery| delivery.key)))
}

#[derive(Serialize, ToSchema)]
pub struct Retried {
    /// The messages that are now due.
    queued: u64,
}

/// Send again now all that was not delivered, and switch the webhook on if a 410 switched it off
#[utoipa::path(post, path = "/v1/webhooks/{id}/retry", tag = "webhooks", params(("id" = String, Path)),
    responses((status = 202, description = "They are queued", body = Retried)))]
pub async fn retry_deliveries(
    State(app): State<App>,
    caller: Caller<ADMIN>,
    Id(id): Id,
    _: Query<Nothing>,
) -> Result<(StatusCode, Json<Retried>)> {
    Ok((StatusCode::ACCEPTED, Json(Retried { queued: app.service.retry_deliveries(caller.0, &id).await? })))
}
