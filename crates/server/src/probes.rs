//! For operators. These need no key, and say nothing of any tenant.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use metrics::gauge;
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use analysis::subject::ENGINE_VERSION;

use crate::app::App;
use crate::platform::http::Door;
use crate::platform::{Error, Platform, Result};

const LATENCY_BUCKETS: [f64; 13] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 60.0];

struct Probes {
    app: Arc<App>,
    door: Arc<Door>,
    metrics: PrometheusHandle,
}

pub fn routes(app: Arc<App>, door: Arc<Door>) -> anyhow::Result<OpenApiRouter> {
    let recorded = PrometheusBuilder::new().set_buckets(&LATENCY_BUCKETS)?.install_recorder()?;
    tokio::spawn(keep_up(recorded.clone()));
    let routes = OpenApiRouter::new().routes(routes!(live)).routes(routes!(ready)).routes(routes!(metrics));
    Ok(routes.with_state(Arc::new(Probes { app, door, metrics: recorded })))
}

/// Without this, latencies would pile up in memory until someone reads `/metrics`.
async fn keep_up(metrics: PrometheusHandle) {
    loop {
        tokio::time::sleep(std::time::Duration::from_secs(5)).await;
        metrics.run_upkeep();
    }
}

#[derive(Serialize, ToSchema)]
pub struct Health {
    status: &'static str,
    version: &'static str,
    engine: &'static str,
}

const WELL: Health = Health { status: "ok", version: env!("CARGO_PKG_VERSION"), engine: ENGINE_VERSION };

/// Whether the process runs
#[utoipa::path(get, path = "/health/live", tag = "operations", responses((status = 200, description = "It runs", body = Health)))]
async fn live() -> Json<Health> {
    Json(WELL)
}

/// Whether it can take essays now
#[utoipa::path(get, path = "/health/ready", tag = "operations", responses((status = 200, description = "An essay can be stored", body = Health)))]
async fn ready(State(probes): State<Arc<Probes>>) -> Result<Json<Health>> {
    if probes.door.stopping.is_cancelled() {
        return Err(Error::Unavailable("the service is stopping".to_owned()));
    }
    probes.app.platform.db.check_writable().await?;
    Ok(Json(WELL))
}

/// Prometheus metrics
#[utoipa::path(get, path = "/metrics", tag = "operations", responses((status = 200, description = "The text format", body = String, content_type = "text/plain")))]
async fn metrics(State(probes): State<Arc<Probes>>) -> impl IntoResponse {
    let app = &probes.app;
    let Platform { db, workers, encoder, fits, .. } = &app.platform;
    let (open, idle) = db.connections();
    gauge!("essaylens_requests_in_progress").set(probes.door.requests.in_use() as f64);
    gauge!("essaylens_requests_waiting_for_changes").set(app.essays.waiting_requests() as f64);
    gauge!("essaylens_analysis_queue_depth").set(workers.waiting() as f64);
    gauge!("essaylens_encoder_queue_depth").set(encoder.workers.waiting() as f64);
    gauge!("essaylens_analyses_running").set(workers.running() as f64);
    gauge!("essaylens_fits_running").set(fits.running() as f64);
    gauge!("essaylens_pool_connections").set(open);
    gauge!("essaylens_pool_idle_connections").set(idle as f64);
    gauge!("essaylens_database_up").set(u8::from(db.is_up()));
    gauge!("essaylens_prompt_cache_bytes").set(app.prompts.prompt_cache_bytes() as f64);
    // While the database is away, the last values stand.
    let _ = app.review.record_gauges().await;
    let _ = app.monitoring.record_gauges().await;
    if let Ok(rows) = app.batches.queued_rows().await {
        gauge!("essaylens_batch_queue_depth").set(rows as f64);
    }
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], probes.metrics.render())
}
