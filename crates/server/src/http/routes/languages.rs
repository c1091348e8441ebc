//! What the writers of each declared first language do differently.

use axum::Json;
use axum::extract::State;
use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::Value;
use utoipa::IntoParams;

use super::analytics::check_period;
use crate::http::App;
use crate::http::auth::{Caller, STATS};
use crate::http::extract::{Query, moment};
use crate::http::problem::Result;
use crate::service::{Filter, StoredLanguageReport};

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Compared {
    /// Describes this language alone, against all the others.
    l1: Option<String>,
    prompt: Option<String>,
    group: Option<String>,
    batch: Option<String>,
    #[serde(default, deserialize_with = "moment")]
    from: Option<DateTime<Utc>>,
    #[serde(default, deserialize_with = "moment")]
    to: Option<DateTime<Utc>>,
}

/// Compare each declared first language's grammar, spelling and wording with the others'
#[utoipa::path(get, path = "/v1/languages/report", tag = "aggregates", params(Compared), responses((status = 200, description = "The report", body = StoredLanguageReport)))]
pub async fn language_report(
    State(app): State<App>,
    Caller(tenant, identity): Caller<STATS>,
    Query(query): Query<Compared>,
) -> Result<Json<Value>> {
    let Compared { l1, prompt, group, batch, from, to } = query;
    check_period(identity.scope, [from, to])?;
    let filter = Filter { prompt, group, batch, from, to, ..Filter::default() };
    let report = app.service.language_report(tenant, filter, l1, identity.scope).await?;
    Ok(Json(app.service.small_cells(identity.scope).hide(&report)))
}
