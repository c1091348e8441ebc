//! The HTTP door: it parses, calls the service and renders.

mod auth;
mod body;
mod census;
mod conditions;
mod download;
mod extract;
mod guard;
mod openapi;
mod problem;
mod routes;
mod server;

use std::sync::Arc;

use anyhow::Context;
use axum::Router;
use axum::http::{HeaderName, HeaderValue, Method, header};
use axum::middleware::{from_fn, from_fn_with_state};
use axum::response::IntoResponse;
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use tokio_util::sync::CancellationToken;
use tower::ServiceBuilder;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::cors::{AllowOrigin, CorsLayer};
use tower_http::set_header::SetResponseHeaderLayer;
use utoipa_swagger_ui::{Config, SwaggerUi};

pub use problem::Rejection;
pub use server::serve;

use crate::fairness::Shares;
use crate::service::{Error, Service};

const LATENCY_BUCKETS: [f64; 13] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 60.0];
const UPLOADS_UNDER_WAY: usize = 64;

/// What every handler can reach.
#[derive(Clone)]
pub struct App(Arc<Shared>);

pub struct Shared {
    service: Arc<Service>,
    gate: auth::Gate,
    /// Places for requests in progress, for their bodies in kilobytes, and for uploads on their way to disk.
    requests: Shares,
    body_kilobytes: Shares,
    uploads: Shares,
    metrics: PrometheusHandle,
    stopping: CancellationToken,
}

impl std::ops::Deref for App {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

/// `on_loopback` says whether the service may be open while no key exists.
pub fn router(service: Arc<Service>, on_loopback: bool, stopping: CancellationToken) -> anyhow::Result<Router> {
    let settings = &service.settings.server;
    let cors = cors(&settings.cors_origins)?;
    let metrics = PrometheusBuilder::new().set_buckets(&LATENCY_BUCKETS)?.install_recorder()?;
    tokio::spawn(keep_up(metrics.clone()));
    let app = App(Arc::new(Shared {
        gate: auth::Gate::new(on_loopback),
        requests: Shares::new(settings.queue),
        body_kilobytes: Shares::new(
            (settings.queue_megabytes << 10).max(2 * service.settings.limits.body_bytes.div_ceil(1024)),
        ),
        uploads: Shares::new(UPLOADS_UNDER_WAY),
        metrics,
        stopping,
        service,
    }));
    let (api, mut description) = routes::api().split_for_parts();
    let (probes, probes_description) = routes::probes().split_for_parts();
    description.merge(probes_description);
    let docs = SwaggerUi::new("/docs")
        .external_url_unchecked("/openapi.json", openapi::complete(description))
        .config(Config::default().validator_url("none"));
    let layers = ServiceBuilder::new()
        .layer(from_fn(guard::observe))
        .layer(SetResponseHeaderLayer::overriding(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")))
        .layer(CatchPanicLayer::custom(|_| {
            Rejection::from(Error::Internal("the request stopped on a fault".to_owned())).into_response()
        }));
    let router = api
        .route_layer(from_fn_with_state(app.clone(), guard::admit))
        .merge(probes)
        .merge(crate::dashboard::routes())
        .merge(docs)
        .fallback(async || Rejection::NoSuchRoute)
        .method_not_allowed_fallback(async || Rejection::MethodNotAllowed);
    Ok(if let Some(cors) = cors { router.layer(cors) } else { router }.layer(layers).with_state(app))
}

fn cors(origins: &[String]) -> anyhow::Result<Option<CorsLayer>> {
    let parse = |origin: &String| {
        let value = HeaderValue::from_str(origin)
            .ok()
            .filter(|_| origin.split_once("://").is_some_and(|(_, host)| !host.contains('/')));
        value.with_context(|| {
            format!("the setting `server.cors_origins` holds `{origin}`, which is not like https://example.org")
        })
    };
    let allowed = match origins {
        [] => return Ok(None),
        [any] if any == "*" => AllowOrigin::any(),
        _ => AllowOrigin::list(origins.iter().map(parse).collect::<anyhow::Result<Vec<_>>>()?),
    };
    let layer = CorsLayer::new().allow_origin(allowed).allow_methods([
        Method::GET,
        Method::POST,
        Method::PUT,
        Method::PATCH,
        Method::DELETE,
    ]);
    let layer = layer.allow_headers([
        header::AUTHORIZATION,
        header::CONTENT_TYPE,
        header::IF_MATCH,
        header::IF_NONE_MATCH,
        HeaderName::from_static("idempotency-key"),
        guard::REQUEST_ID,
    ]);
    Ok(Some(layer.expose_headers([header::ETAG, header::LOCATION, header::RETRY_AFTER, guard::REQUEST_ID])))
}

/// Without this, latencies would pile up in memory until someone reads `/metrics`.
async fn keep_up(metrics: PrometheusHandle) {
    loop {
        tokio::time::sleep(std::time::Duration::from_secs(5)).await;
        metrics.run_upkeep();
    }
}
