//! The dashboard's files, compiled in. It is a client of the public API like any other.

mod sign_in;

use std::sync::Arc;

use axum::Router;
use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;

use crate::platform::Error;
use crate::platform::http::Door;

/// Only our own scripts may run, so that markup in an essay could do nothing even if it reached the page.
const POLICY: &str =
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

/// The pages of `assets/sections.js`, whose addresses people also type without the `#`.
const PAGES: [&str; 13] = [
    "grade",
    "prompts",
    "new-prompt",
    "edit-prompt",
    "essays",
    "score",
    "feedback",
    "pair",
    "uploads",
    "upload",
    "languages",
    "models",
    "settings",
];

#[derive(rust_embed::Embed)]
#[folder = "src/dashboard/assets"]
struct Assets;

pub fn routes(door: Arc<Door>) -> Router {
    let files = sign_in::routes(door)
        .route("/", get(async |request: HeaderMap| asset("index.html", &request)))
        .route("/assets/{*path}", get(async |Path(path): Path<String>, request: HeaderMap| asset(&path, &request)));
    let typed = PAGES.iter().flat_map(|page| [format!("/{page}"), format!("/{page}/"), format!("/{page}/{{*id}}")]);
    typed.fold(files, |router, path| router.route(&path, get(to_page)))
}

async fn to_page(typed: Uri) -> Redirect {
    let query = typed.query().map(|query| format!("?{query}")).unwrap_or_default();
    Redirect::temporary(&format!("/#{}{query}", typed.path()))
}

fn asset(path: &str, request: &HeaderMap) -> Response {
    let Some(file) = Assets::get(path) else {
        return Error::NoSuchRoute.into_response();
    };
    // Every asset is text.
    let media_type = format!("{}; charset=utf-8", file.metadata.mimetype());
    let tag = format!("\"{}\"", hex::encode(file.metadata.sha256_hash()));
    let headers = [
        (header::CONTENT_TYPE, media_type.as_str()),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::CACHE_CONTROL, "no-cache"),
        (header::ETAG, tag.as_str()),
    ];
    if request.get(header::IF_NONE_MATCH).is_some_and(|held| *held == *tag) {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    (headers, file.data).into_response()
}
