//! Errors as RFC 9457 problem documents.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::platform::Error;

pub const MEDIA_TYPE: &str = "application/problem+json";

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
    /// With `not_found`: what there is none of, such as `prompt`.
    #[serde(skip_serializing_if = "Option::is_none")]
    missing: Option<String>,
}

impl Error {
    fn status_and_code(&self) -> (StatusCode, &'static str) {
        match self {
            Self::Malformed(_) => (StatusCode::BAD_REQUEST, "malformed"),
            Self::Unauthorized(_) => (StatusCode::UNAUTHORIZED, "unauthorized"),
            Self::Forbidden(_) => (StatusCode::FORBIDDEN, "forbidden"),
            Self::MethodNotAllowed => (StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed"),
            Self::SlowClient => (StatusCode::REQUEST_TIMEOUT, "timeout"),
            Self::WrongMediaType(_) => (StatusCode::UNSUPPORTED_MEDIA_TYPE, "unsupported_media_type"),
            Self::RateLimited(_) => (StatusCode::TOO_MANY_REQUESTS, "rate_limited"),
            Self::NoSuchRoute | Self::NotFound(_) | Self::Missing { .. } => (StatusCode::NOT_FOUND, "not_found"),
            Self::LanguageDisabled => (StatusCode::FORBIDDEN, "native_language_disabled"),
            Self::Conflict(_) => (StatusCode::CONFLICT, "conflict"),
            Self::Erased => (StatusCode::CONFLICT, "erased"),
            Self::Stale(_) => (StatusCode::PRECONDITION_FAILED, "precondition_failed"),
            Self::TooLarge(_) => (StatusCode::PAYLOAD_TOO_LARGE, "too_large"),
            Self::Invalid(_) => (StatusCode::UNPROCESSABLE_ENTITY, "invalid_field"),
            Self::UnreadableFile(_) => (StatusCode::UNPROCESSABLE_ENTITY, "unreadable_file"),
            Self::TooLittleData(_) => (StatusCode::UNPROCESSABLE_ENTITY, "too_little_data"),
            Self::Overloaded => (StatusCode::TOO_MANY_REQUESTS, "overloaded"),
            Self::Internal(_) => (StatusCode::INTERNAL_SERVER_ERROR, "internal"),
            Self::Unavailable(_) | Self::NeedsLaterRelease(_) => (StatusCode::SERVICE_UNAVAILABLE, "unavailable"),
        }
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let (status, code) = self.status_and_code();
        if let Self::Internal(cause) = &self {
            tracing::error!(cause, "a request failed");
        }
        let (field, missing) = match &self {
            Self::Invalid(invalid) => (Some(invalid.field.clone()), None),
            Self::Missing { field, kind, .. } => (Some(field.clone()), Some(kind.clone())),
            _ => (None, None),
        };
        let title = status.canonical_reason().unwrap_or_default();
        let problem = Problem {
            kind: "about:blank",
            title,
            status: status.as_u16(),
            code,
            detail: self.to_string(),
            field,
            missing,
        };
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
