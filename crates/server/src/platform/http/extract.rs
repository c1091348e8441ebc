//! Path and query parameters, refused in our own words when they will not do.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use chrono::{DateTime, Utc};
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};

use analysis::essay::{Invalid, check_name};

use crate::platform::{Error, Result, Scope};

/// The one parameter of a route's path.
pub struct Id(pub String);

impl<S: Send + Sync> FromRequestParts<S> for Id {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let path = axum::extract::Path::<String>::from_request_parts(parts, state).await;
        let id = path.map_err(|_| Invalid::new("id", "is not percent-encoded UTF-8"))?.0;
        check_name("id", &id)?;
        Ok(Self(id))
    }
}

/// The two parameters of a route's path.
pub struct Ids(pub String, pub String);

impl<S: Send + Sync> FromRequestParts<S> for Ids {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let path = axum::extract::Path::<Vec<(String, String)>>::from_request_parts(parts, state).await;
        let named = path.map_err(|_| Invalid::new("id", "is not percent-encoded UTF-8"))?.0;
        named.iter().try_for_each(|(field, value)| check_name(field, value))?;
        let [(_, first), (_, second)] = named.try_into().expect("the route has two parameters");
        Ok(Self(first, second))
    }
}

pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let pairs = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        if let Some((name, _)) = pairs.into_iter().find(|(_, value)| value.contains('\0')) {
            return Err(Invalid::new(name, "holds a NUL character (U+0000)").into());
        }
        let parsed = serde_path_to_error::deserialize(serde_urlencoded::Deserializer::new(pairs));
        Ok(Self(parsed.map_err(|error| Invalid::from_serde(&error, "query"))?))
    }
}

/// For a route that takes no parameters, so that a stray one is refused.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}

pub fn moment<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<DateTime<Utc>>, D::Error> {
    let mut text = String::deserialize(deserializer)?;
    // An unescaped plus before a zone arrives as a space.
    if let Some(at) = text
        .rfind(' ')
        .filter(|at| *at > "2026-03-02".len() && text[at + 1..].starts_with(|c: char| c.is_ascii_digit()))
    {
        text.replace_range(at..=at, "+");
    }
    files::corpus::timestamp(&text).map(Some).map_err(|cause| D::Error::custom(format!("it {cause}")))
}

pub fn page_size(limit: Option<usize>, usual: usize) -> Result<usize> {
    const LARGEST: usize = 1000;
    let size = Some(limit.unwrap_or(usual)).filter(|size| (1..=LARGEST).contains(size));
    Ok(size.ok_or_else(|| Invalid::new("limit", format!("must lie between 1 and {LARGEST}")))?)
}

/// A cursor is its place as JSON, in URL-safe Base64.
pub fn write_cursor(place: &impl serde::Serialize) -> String {
    base64::Engine::encode(
        &base64::prelude::BASE64_URL_SAFE_NO_PAD,
        serde_json::to_vec(place).expect("a place is plain data"),
    )
}

pub fn read_cursor<T: DeserializeOwned>(cursor: Option<&str>) -> Result<Option<T>> {
    let read = |cursor: &str| {
        let json = base64::Engine::decode(&base64::prelude::BASE64_URL_SAFE_NO_PAD, cursor).ok()?;
        serde_json::from_slice(&json).ok()
    };
    cursor.filter(|cursor| !cursor.is_empty()).map(|cursor| read(cursor).ok_or_else(unknown_cursor)).transpose()
}

pub fn unknown_cursor() -> Error {
    Invalid::new("cursor", "is not one that this route gave out").into()
}

/// Two periods a moment apart would differ by one essay, and so give its figures away.
pub fn check_period(scope: Scope, ends: [Option<DateTime<Utc>>; 2]) -> Result<()> {
    let too_fine = ["from", "to"]
        .into_iter()
        .zip(ends)
        .find(|(_, end)| scope < Scope::Read && end.is_some_and(|end| end.time() != chrono::NaiveTime::MIN));
    too_fine.map_or(Ok(()), |(field, _)| {
        Err(Invalid::new(field, "must be a whole UTC day for a key with the scope `stats`").into())
    })
}
