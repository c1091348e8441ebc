//! The dashboard's files, compiled in. It is a client of the public API like any other.

use axum::Router;
use axum::extract::Path;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use crate::http::Rejection;

/// Only our own scripts may run, so that markup in an essay could do nothing even if it reached the page.
const POLICY: &str =
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

#[derive(rust_embed::Embed)]
#[folder = "src/dashboard/assets"]
struct Assets;

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    Router::new()
        .route("/", get(async || asset("index.html")))
        .route("/assets/{*path}", get(async |Path(path): Path<String>| asset(&path)))
}

fn asset(path: &str) -> Response {
    let Some(file) = Assets::get(path) else {
        return Rejection::NoSuchRoute.into_response();
    };
    // Every asset is text.
    let media_type = format!("{}; charset=utf-8", file.metadata.mimetype());
    (
        [
            (header::CONTENT_TYPE, media_type.as_str()),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::CACHE_CONTROL, "no-cache"),
        ],
        file.data,
    )
        .into_response()
}
