//! Conditional requests, as in RFC 9110.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};

use learn::Term;

use crate::platform::{Error, Result};

const ANY: &str = "*";

/// The entity tags of `If-Match` and `If-None-Match`, quotes included.
#[derive(Default)]
pub struct Precondition {
    pub one_of: Option<Vec<String>>,
    pub none_of: Option<Vec<String>>,
}

impl Precondition {
    pub(super) fn of(headers: &HeaderMap) -> Self {
        Self { one_of: tags(headers, header::IF_MATCH), none_of: tags(headers, header::IF_NONE_MATCH) }
    }

    pub fn is_given(&self) -> bool {
        self.one_of.is_some() || self.none_of.is_some()
    }

    /// `own` is the tag of what is written, if that exists. The tag of a `whole` that contains it will do as well.
    pub fn check(&self, what: &str, own: Option<&str>, whole: Option<&str>) -> Result<()> {
        let names = |tags: &Vec<String>| {
            let is_named =
                |tag: &str| [own, whole].into_iter().flatten().any(|ours| written_part(ours) == written_part(tag));
            tags.iter().any(|tag| if tag == ANY { own.is_some() } else { is_named(tag) })
        };
        if self.one_of.as_ref().is_some_and(|tags| !names(tags)) {
            return Err(Error::Stale(format!("`If-Match` does not name the {what} as it is now; read it again")));
        }
        if self.none_of.as_ref().is_some_and(names) {
            return Err(Error::Stale(format!("`If-None-Match` names the {what}, which exists")));
        }
        Ok(())
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Precondition {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        Ok(Self::of(&parts.headers))
    }
}

/// A proxy that compresses an answer marks its tag as weak, and the tag still names the same state.
fn tags(headers: &HeaderMap, name: HeaderName) -> Option<Vec<String>> {
    let listed = headers.get_all(&name).iter().flat_map(|value| value.to_str().unwrap_or_default().split(','));
    headers.contains_key(&name).then(|| listed.map(|tag| tag.trim().trim_start_matches("W/").to_owned()).collect())
}

/// Answers a read with 304 if the caller holds what it would get.
pub(super) fn unless_held(response: Response, read: Option<Precondition>) -> Response {
    let held = read.and_then(|read| read.none_of).unwrap_or_default();
    match response.headers().get(header::ETAG) {
        Some(etag) if held.iter().any(|tag| tag == ANY || tag == etag) => {
            (StatusCode::NOT_MODIFIED, [(header::ETAG, etag.clone())]).into_response()
        }
        _ => response,
    }
}

/// For an answer that also shows what no write sets. A change there renews a reader's copy, and refuses no write.
pub fn varied(etag: &str, also_shown: &str) -> String {
    format!("{}.{:08x}\"", written_part(etag), Term::of(also_shown).0 as u32)
}

fn written_part(etag: &str) -> &str {
    etag.split_once('.').map_or(etag, |(written, _)| written).trim_end_matches('"')
}

pub type Tagged<T> = ([(HeaderName, String); 1], axum::Json<T>);

pub fn tagged<T>(etag: String, body: T) -> Tagged<T> {
    ([(header::ETAG, etag)], axum::Json(body))
}

/// A fingerprint, since keys and transaction numbers would show how busy other tenants are.
pub fn entity_tag(state: &str) -> String {
    format!("\"{:016x}\"", Term::of(state).0)
}
