//! What every answer passes through.

use std::sync::Arc;

use anyhow::Context;
use axum::Router;
use axum::http::{HeaderName, HeaderValue, Method, header};
use axum::middleware::{from_fn, from_fn_with_state};
use axum::response::IntoResponse;
use tower::ServiceBuilder;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::cors::{AllowOrigin, CorsLayer};
use tower_http::set_header::SetResponseHeaderLayer;
use utoipa_axum::router::OpenApiRouter;
use utoipa_swagger_ui::{Config, SwaggerUi};

use super::Door;
use super::guard::{REQUEST_ID, admit, observe};
use super::openapi::complete;
use crate::platform::Error;

/// What a filled gradebook's answer counts and lists.
pub const GRADEBOOK_HEADERS: [HeaderName; 4] = [
    HeaderName::from_static("essaylens-filled"),
    HeaderName::from_static("essaylens-unmatched-students"),
    HeaderName::from_static("essaylens-unmatched-essays"),
    HeaderName::from_static("essaylens-unmatched"),
];

/// Puts `api` behind the door, and `open` beside it.
pub fn router(door: &Arc<Door>, api: OpenApiRouter, open: OpenApiRouter) -> anyhow::Result<Router> {
    let (api, mut description) = api.split_for_parts();
    let (open, open_description) = open.split_for_parts();
    description.merge(open_description);
    let docs = SwaggerUi::new("/docs")
        .external_url_unchecked("/openapi.json", complete(description))
        .config(Config::default().validator_url("none"));
    let layers = ServiceBuilder::new()
        .layer(from_fn(observe))
        .layer(SetResponseHeaderLayer::overriding(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")))
        .layer(CatchPanicLayer::custom(|_| {
            Error::Internal("the request stopped on a fault".to_owned()).into_response()
        }));
    let router = api
        .route_layer(from_fn_with_state(door.clone(), admit))
        .merge(open)
        .merge(docs)
        .fallback(async || Error::NoSuchRoute)
        .method_not_allowed_fallback(async || Error::MethodNotAllowed);
    let cors = cors(&door.settings.server.cors_origins)?;
    Ok(if let Some(cors) = cors { router.layer(cors) } else { router }.layer(layers))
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
        REQUEST_ID,
    ]);
    Ok(Some(
        layer.expose_headers(
            [header::ETAG, header::LOCATION, header::RETRY_AFTER, REQUEST_ID]
                .into_iter()
                .chain(GRADEBOOK_HEADERS)
                .collect::<Vec<_>>(),
        ),
    ))
}
