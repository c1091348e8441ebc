//! Webhooks and the log of their deliveries.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Webhooks;
use super::deliveries::Delivery;
use super::registry::{NewWebhook, Webhook, WebhookRequest};
use crate::platform::Result;
use crate::platform::http::{
    ADMIN, Caller, Id, JsonBody, Nothing, Page, Paging, Query, location, page_size, read_cursor,
};

impl Webhooks {
    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        OpenApiRouter::new()
            .routes(routes!(add_webhook, list_webhooks))
            .routes(routes!(get_webhook, delete_webhook))
            .routes(routes!(list_deliveries))
            .routes(routes!(retry_deliveries))
            .with_state(self)
    }
}

/// Have events sent to a URL, signed as Standard Webhooks
#[utoipa::path(post, path = "/v1/webhooks", tag = "webhooks", request_body = WebhookRequest,
    responses((status = 201, description = "The webhook, with its secret", body = NewWebhook)))]
async fn add_webhook(
    State(webhooks): State<Arc<Webhooks>>,
    caller: Caller<ADMIN>,
    _: Query<Nothing>,
    body: JsonBody<WebhookRequest>,
) -> Result<impl IntoResponse> {
    let added = webhooks.add_webhook(caller.0, body.0).await?;
    Ok((StatusCode::CREATED, location("webhooks", &added.webhook.id), Json(added)))
}

/// List the tenant's webhooks
#[utoipa::path(get, path = "/v1/webhooks", tag = "webhooks", responses((status = 200, description = "All, oldest first", body = Page<Webhook>)))]
async fn list_webhooks(
    State(webhooks): State<Arc<Webhooks>>,
    caller: Caller<ADMIN>,
    _: Query<Nothing>,
) -> Result<impl IntoResponse> {
    Ok(Json(Page { items: webhooks.webhooks(caller.0).await?, next_cursor: None }))
}

/// Read a webhook
#[utoipa::path(get, path = "/v1/webhooks/{id}", tag = "webhooks", params(("id" = String, Path)),
    responses((status = 200, description = "The webhook, without its secret", body = Webhook)))]
async fn get_webhook(
    State(webhooks): State<Arc<Webhooks>>,
    caller: Caller<ADMIN>,
    Id(id): Id,
    _: Query<Nothing>,
) -> Result<Json<Webhook>> {
    Ok(Json(webhooks.webhook(caller.0, &id).await?))
}

/// Delete a webhook, with its log and the messages that wait
#[utoipa::path(delete, path = "/v1/webhooks/{id}", tag = "webhooks", params(("id" = String, Path)),
    responses((status = 204, description = "It is gone")))]
async fn delete_webhook(
    State(webhooks): State<Arc<Webhooks>>,
    caller: Caller<ADMIN>,
    Id(id): Id,
    _: Query<Nothing>,
) -> Result<StatusCode> {
    webhooks.delete_webhook(caller.0, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List a webhook's messages of the last 30 days, newest first, with every attempt
#[utoipa::path(get, path = "/v1/webhooks/{id}/deliveries", tag = "webhooks", params(("id" = String, Path), Paging),
    responses((status = 200, description = "A page", body = Page<Delivery>)))]
async fn list_deliveries(
    State(webhooks): State<Arc<Webhooks>>,
    caller: Caller<ADMIN>,
    Id(id): Id,
    Query(query): Query<Paging>,
) -> Result<impl IntoResponse> {
    let before = read_cursor(query.cursor.as_deref())?.unwrap_or(i64::MAX);
    let limit = page_size(query.limit, 50)?;
    let deliveries = webhooks.deliveries(caller.0, &id, before, limit + 1).await?;
    Ok(Json(Page::new(deliveries, limit, |delivery: &Delivery| delivery.key)))
}

#[derive(Serialize, ToSchema)]
struct Retried {
    /// The messages that are now due.
    queued: u64,
}

/// Send again now all that was not delivered, and switch the webhook on if a 410 switched it off
#[utoipa::path(post, path = "/v1/webhooks/{id}/retry", tag = "webhooks", params(("id" = String, Path)),
    responses((status = 202, description = "They are queued", body = Retried)))]
async fn retry_deliveries(
    State(webhooks): State<Arc<Webhooks>>,
    caller: Caller<ADMIN>,
    Id(id): Id,
    _: Query<Nothing>,
) -> Result<(StatusCode, Json<Retried>)> {
    Ok((StatusCode::ACCEPTED, Json(Retried { queued: webhooks.retry_deliveries(caller.0, &id).await? })))
}
