//! Errors as RFC 9457 problem documents.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::service::Error;
use analysis::essay::Invalid;

pub const MEDIA_TYPE: &str = "application/problem+json";

pub type Result<T> = std::result::Result<T, Rejection>;

/// Why a request is refused: by the service, or before it gets there.
#[derive(Debug, thiserror::Error)]
pub enum Rejection {
    #[error(transparent)]
    Service(#[from] Error),
    #[error("{0}")]
    Malformed(String),
    #[error("{0}")]
    Unauthorized(&'static str),
    #[error("{0}")]
    Forbidden(String),
    #[error("there is no such route; /docs lists them")]
    NoSuchRoute,
    #[error("this route does not take that method")]
    MethodNotAllowed,
    #[error("the body did not arrive in time")]
    SlowClient,
    #[error("the `Content-Type` header must be {0}")]
    WrongMediaType(&'static str),
    #[error("the tenant's rate of {0} requests a second is used up")]
    RateLimited(f64),
}

impl From<Invalid> for Rejection {
    fn from(invalid: Invalid) -> Self {
        Self::Service(invalid.into())
    }
}

#[derive(Serialize, ToSchema)]
pub struct Problem {
    #[serde(rename = "type")]
    kind: &'static str,
    title: &'static str,
    status: u16,
    /// Stable, for programs.
    code: &'static str,
    /// Names the field and the cause.
    detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<String>,
}

impl Rejection {
    fn status_and_code(&self) -> (StatusCode, &'static str) {
        match self {
            Self::Malformed(_) => (StatusCode::BAD_REQUEST, "malformed"),
            Self::Unauthorized(_) => (StatusCode::UNAUTHORIZED, "unauthorized"),
            Self::Forbidden(_) => (StatusCode::FORBIDDEN, "forbidden"),
            Self::MethodNotAllowed => (StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed"),
            Self::SlowClient => (StatusCode::REQUEST_TIMEOUT, "timeout"),
            Self::WrongMediaType(_) => (StatusCode::UNSUPPORTED_MEDIA_TYPE, "unsupported_media_type"),
            Self::RateLimited(_) => (StatusCode::TOO_MANY_REQUESTS, "rate_limited"),
            Self::NoSuchRoute | Self::Service(Error::NotFound(_)) => (StatusCode::NOT_FOUND, "not_found"),
            Self::Service(Error::LanguageDisabled) => (StatusCode::FORBIDDEN, "native_language_disabled"),
            Self::Service(Error::Conflict(_)) => (StatusCode::CONFLICT, "conflict"),
            Self::Service(Error::Erased) => (StatusCode::CONFLICT, "erased"),
            Self::Service(Error::Stale(_)) => (StatusCode::PRECONDITION_FAILED, "precondition_failed"),
            Self::Service(Error::TooLarge(_)) => (StatusCode::PAYLOAD_TOO_LARGE, "too_large"),
            Self::Service(Error::Invalid(_)) => (StatusCode::UNPROCESSABLE_ENTITY, "invalid_field"),
            Self::Service(Error::UnreadableFile(_)) => (StatusCode::UNPROCESSABLE_ENTITY, "unreadable_file"),
            Self::Service(Error::TooLittleData(_)) => (StatusCode::UNPROCESSABLE_ENTITY, "too_little_data"),
            Self::Service(Error::Overloaded) => (StatusCode::TOO_MANY_REQUESTS, "overloaded"),
            Self::Service(Error::Internal(_)) => (StatusCode::INTERNAL_SERVER_ERROR, "internal"),
            Self::Service(Error::Unavailable(_) | Error::NeedsLaterRelease(_)) => {
                (StatusCode::SERVICE_UNAVAILABLE, "unavailable")
            }
        }
    }
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        let (status, code) = self.status_and_code();
        if let Self::Service(Error::Internal(cause)) = &self {
            tracing::error!(cause, "a request failed");
        }
        let field = if let Self::Service(Error::Invalid(invalid)) = &self { Some(invalid.field.clone()) } else { None };
        let title = status.canonical_reason().unwrap_or_default();
        let problem =
            Problem { kind: "about:blank", title, status: status.as_u16(), code, detail: self.to_string(), field };
        let mut response = (status, [(header::CONTENT_TYPE, MEDIA_TYPE)], Json(problem)).into_response();
        response.headers_mut().extend(match self {
            Self::Unauthorized(_) => Some((header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))),
            Self::RateLimited(rate) => Some((header::RETRY_AFTER, (rate.recip().ceil() as u64).max(1).into())),
            _ if matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE) => {
                Some((header::RETRY_AFTER, 1.into()))
            }
            _ => None,
        });
        response
    }
}
