//! For operators. These need no key, and say nothing of any tenant.

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use metrics::gauge;
use serde::Serialize;
use utoipa::ToSchema;

use crate::engine::ENGINE_VERSION;
use crate::http::App;
use crate::service::{Error, Result};

#[derive(Serialize, ToSchema)]
pub struct Health {
    status: &'static str,
    version: &'static str,
    engine: &'static str,
}

const WELL: Health = Health { status: "ok", version: env!("CARGO_PKG_VERSION"), engine: ENGINE_VERSION };

/// Whether the process runs
#[utoipa::path(get, path = "/health/live", tag = "operations", responses((status = 200, description = "It runs", body = Health)))]
pub async fn live() -> Json<Health> {
    Json(WELL)
}

/// Whether it can take essays now
#[utoipa::path(get, path = "/health/ready", tag = "operations", responses((status = 200, description = "The database answers", body = Health)))]
pub async fn ready(State(app): State<App>) -> Result<Json<Health>> {
    if app.stopping.is_cancelled() {
        return Err(Error::Unavailable("the service is stopping".to_owned()));
    }
    app.service.store.ping().await?;
    Ok(Json(WELL))
}

/// Prometheus metrics
#[utoipa::path(get, path = "/metrics", tag = "operations", responses((status = 200, description = "The text format", body = String, content_type = "text/plain")))]
pub async fn metrics(State(app): State<App>) -> impl IntoResponse {
    let service = &app.service;
    let (open, idle) = app.service.store.connections();
    gauge!("essaylens_requests_in_progress")
        .set((service.settings.server.queue - app.requests.available_permits()) as f64);
    gauge!("essaylens_analysis_queue_depth").set(service.workers.waiting() as f64);
    gauge!("essaylens_pool_connections").set(open);
    gauge!("essaylens_pool_idle_connections").set(idle as f64);
    gauge!("essaylens_database_up").set(u8::from(service.store.is_up()));
    gauge!("essaylens_prompt_cache_bytes").set(service.prompt_cache_bytes() as f64);
    if let Ok(rows) = service.store.queued_rows().await {
        gauge!("essaylens_batch_queue_depth").set(rows as f64);
    }
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], app.metrics.render())
}
