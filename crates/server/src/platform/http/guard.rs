//! What surrounds every request: its id, log line and metrics, and the bound on requests in progress.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderName, HeaderValue, Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tracing::Instrument;

use super::Door;
use super::callers::identify;
use super::conditions::{Precondition, unless_held};
use crate::platform::fairness::Account;
use crate::platform::{Error, Result};

pub const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

#[derive(Clone)]
struct TenantName(String);

/// Logs the route's pattern and never its path or query, which hold the ids of students.
pub async fn observe(request: Request, next: Next) -> Response {
    let started = Instant::now();
    let is_tame = |id: &&str| {
        (1..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.:".contains(&byte))
    };
    let given = request.headers().get(REQUEST_ID).and_then(|id| id.to_str().ok()).filter(is_tame);
    let id = given.map_or_else(|| uuid::Uuid::new_v4().simple().to_string(), str::to_owned);
    let route = request.extensions().get::<MatchedPath>().map_or("unmatched", MatchedPath::as_str).to_owned();
    // A client may invent methods, and each would become a series of its own.
    let known = [Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE].contains(request.method());
    let method = if known { request.method().as_str() } else { "OTHER" }.to_owned();

    let span = tracing::error_span!("request", request_id = id, tenant = tracing::field::Empty);
    let mut response = next.run(request).instrument(span).await;
    let tenant = response.extensions_mut().remove().map(|TenantName(name)| name);
    let status = response.status().as_u16();
    let seconds = started.elapsed().as_secs_f64();
    if route.starts_with("/health") || route == "/metrics" {
        tracing::debug!(request_id = id, method, route, status, seconds, "request");
    } else {
        tracing::info!(request_id = id, tenant, method, route, status, seconds, "request");
    }
    metrics::histogram!("essaylens_request_duration_seconds", "route" => route.clone()).record(seconds);
    metrics::counter!("essaylens_requests_total", "route" => route, "method" => method, "status" => status.to_string())
        .increment(1);
    response.headers_mut().extend(HeaderValue::from_str(&id).map(|id| (REQUEST_ID, id)));
    response
}

/// Answers 429 at once when the tenant's share of the queue is full, and 503 as soon as the database is known to be away.
pub async fn admit(State(door): State<Arc<Door>>, mut request: Request, next: Next) -> Result<Response> {
    let identity = identify(&door, request.headers()).await?;
    let account = Account::from(identity.reach.tenant);
    let tenant = TenantName(identity.tenant_name.clone());
    tracing::Span::current().record("tenant", tenant.0.as_str());
    let held = request.method().is_safe().then(|| Precondition::of(request.headers()));
    let serve = async {
        let _place = door.requests.try_acquire(1).ok_or(Error::Overloaded)?;
        let action = door.db.begin_action(&identity, &mut request).await?;
        request.extensions_mut().insert(identity);
        request.extensions_mut().insert(door.clone());
        let mut response = next.run(request).await;
        if let Some(action) = action {
            door.db.end_action(action, &mut response).await;
        }
        Ok(unless_held(response, held))
    };
    let mut response = account.charge(door.db.while_up(serve)).await.into_response();
    response.extensions_mut().insert(tenant);
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    Ok(response)
}
