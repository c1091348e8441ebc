//! The headers of a conditional write.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, header};

use super::problem::Rejection;
use crate::service::Precondition;

impl<S: Send + Sync> FromRequestParts<S> for Precondition {
    type Rejection = Rejection;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Rejection> {
        Ok(Self {
            one_of: tags(&parts.headers, header::IF_MATCH),
            none_of: tags(&parts.headers, header::IF_NONE_MATCH),
        })
    }
}

/// A proxy that compresses an answer marks its tag as weak, and the tag still names the same state.
fn tags(headers: &HeaderMap, name: HeaderName) -> Option<Vec<String>> {
    let listed = headers.get_all(&name).iter().flat_map(|value| value.to_str().unwrap_or_default().split(','));
    headers.contains_key(&name).then(|| listed.map(|tag| tag.trim().trim_start_matches("W/").to_owned()).collect())
}

pub type Tagged<T> = ([(HeaderName, String); 1], axum::Json<T>);

pub fn tagged<T>(etag: String, body: T) -> Tagged<T> {
    ([(header::ETAG, etag)], axum::Json(body))
}
