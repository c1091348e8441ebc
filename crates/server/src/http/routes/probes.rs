//! For operators. These need no key, and say nothing of any tenant.

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use metrics::gauge;
use serde::Serialize;
use utoipa::ToSchema;

use crate::http::App;
use crate::http::problem::Result;
use crate::service::Error;
use analysis::subject::ENGINE_VERSION;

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
#[utoipa::path(get, path = "/health/ready", tag = "operations", responses((status = 200, description = "An essay can be stored", body = Health)))]
pub async fn ready(State(app): State<App>) -> Result<Json<Health>> {
    if app.stopping.is_cancelled() {
        return Err(Error::Unavailable("the service is stopping".to_owned()).into());
    }
    app.service.check_ready().await?;
    Ok(Json(WELL))
}

/// Prometheus metrics
#[utoipa::path(get, path = "/metrics", tag = "operations", responses((status = 200, description = "The text format", body = String, content_type = "text/plain")))]
pub async fn metrics(State(app): State<App>) -> impl IntoResponse {
    gauge!("essaylens_requests_in_progress").set(app.requests.in_use() as f64);
    app.service.record_gauges().await;
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], app.metrics.render())
}
