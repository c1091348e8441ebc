//! The log of who changed what. Every request that may change something is entered before it is served.
use axum::RequestExt;

use axum::extract::{MatchedPath, RawPathParams, Request};
use axum::response::Response;
use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::callers::{Credential, Identity};
use crate::platform::database::{Database, to_json};
use crate::platform::{Result, Tenant};

/// These add an essay, hold a claim, or change nothing.
const UNLOGGED: [&str; 8] = [
    "/v1/essays",
    "/v1/similarity",
    "/v1/native-language",
    "/v1/check",
    "/v1/review/claim",
    "/v1/key-points/suggestions",
    "/v1/rubrics",
    "/v1/prompts/{id}/gradebook",
];

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Action {
    #[serde(skip)]
    pub key: i64,
    at: DateTime<Utc>,
    /// `person:NAME`, `key:ID`, `operator:ID` or `open`.
    actor: String,
    /// The method and the route, such as `DELETE /v1/essays/{id}`.
    action: String,
    /// The route's `id`. An author's is never kept, and an essay's goes when its author is erased.
    subject: Option<String>,
    /// That of the answer; null if none was given.
    status: Option<i32>,
    #[schema(value_type = Option<Object>)]
    detail: Option<Value>,
}

/// What a handler adds to its answer, for the log.
#[derive(Clone)]
pub enum Noted {
    Detail(Value),
    Preview,
}

impl Database {
    /// The entry's key, if the request is one to log.
    pub(super) async fn begin_action(&self, identity: &Identity, request: &mut Request) -> Result<Option<i64>> {
        let route = request.extensions().get::<MatchedPath>().map_or("", MatchedPath::as_str);
        // An operator's actions are entered by their handlers, under the tenant that they concern.
        if request.method().is_safe()
            || UNLOGGED.contains(&route)
            || matches!(identity.credential, Credential::Operator(_))
        {
            return Ok(None);
        }
        let action = format!("{} {route}", request.method());
        let path = request.extract_parts::<RawPathParams>().await.ok().filter(|_| !action.contains("/authors/"));
        let subject = path.iter().flatten().next().map(|(_, id)| id).filter(|id| !id.contains('\0'));
        self.enter_action(identity.reach.tenant, identity, &action, subject, None).await.map(Some)
    }

    pub async fn enter_action(
        &self,
        tenant: Tenant,
        by: &Identity,
        action: &str,
        subject: Option<&str>,
        status: Option<i32>,
    ) -> Result<i64> {
        let insert =
            "INSERT INTO actions (tenant, actor, action, subject, status) VALUES ($1, $2, $3, $4, $5) RETURNING key";
        let insert = sqlx::query_scalar(insert).bind(tenant).bind(by.actor()).bind(action).bind(subject).bind(status);
        Ok(insert.fetch_one(&self.pool()).await?)
    }

    /// What was refused or only previewed changed nothing, and is taken out again.
    pub(super) async fn end_action(&self, key: i64, response: &mut Response) {
        let status = response.status();
        let end = |detail: Option<String>| {
            let update = sqlx::query("UPDATE actions SET status = $2, detail = $3::json WHERE key = $1");
            update.bind(key).bind(i32::from(status.as_u16())).bind(detail)
        };
        let statement = match response.extensions_mut().remove() {
            Some(Noted::Detail(detail)) => end(Some(to_json(&detail))),
            None if !status.is_client_error() => end(None),
            _ => sqlx::query("DELETE FROM actions WHERE key = $1").bind(key),
        };
        if statement.execute(&self.pool()).await.is_err() {
            tracing::warn!("an action stays in the log without its outcome");
        }
    }

    /// Newest first.
    pub async fn actions(
        &self,
        tenant: Tenant,
        subject: Option<&str>,
        before: i64,
        limit: usize,
    ) -> Result<Vec<Action>> {
        let select = "SELECT * FROM actions WHERE tenant = $1 AND ($2::text IS NULL OR subject = $2) AND key < $3
            ORDER BY key DESC LIMIT $4";
        Ok(sqlx::query_as(select)
            .bind(tenant)
            .bind(subject)
            .bind(before)
            .bind(limit as i64)
            .fetch_all(&self.pool())
            .await?)
    }
}
