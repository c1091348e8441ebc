//! The three routes that analyse an essay.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use super::location;
use crate::http::App;
use crate::http::auth::{Caller, WRITE};
use crate::http::body::JsonBody;
use crate::http::extract::Query;
use crate::http::problem::Result;
use crate::service::Analyses;
use analysis::engine::EssayResult;
use analysis::essay::Essay;

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Posting {
    /// Adds the spans behind the figures.
    evidence: Option<bool>,
    /// Stores the essay although its id was erased with its author, which is otherwise 409 `erased`.
    resubmit: Option<bool>,
}

/// Run every analysis that applies, and commit the result
#[utoipa::path(post, path = "/v1/essays", tag = "scoring", params(Posting), request_body = Essay, responses(
    (status = 201, description = "Committed", body = EssayResult),
    (status = 200, description = "Stored before, or not stored", body = EssayResult),
))]
pub async fn score_essay(
    State(app): State<App>,
    caller: Caller<WRITE>,
    query: Query<Posting>,
    body: JsonBody<Essay>,
) -> Result<Response> {
    submit(app, caller, query, body, Analyses::All).await
}

/// Compare an essay with a prompt's sources, or with sources given inline
#[utoipa::path(post, path = "/v1/similarity", tag = "scoring", params(Posting), request_body = Essay, responses(
    (status = 201, description = "Committed", body = EssayResult),
    (status = 200, description = "Stored before, or not stored", body = EssayResult),
))]
pub async fn score_similarity(
    State(app): State<App>,
    caller: Caller<WRITE>,
    query: Query<Posting>,
    body: JsonBody<Essay>,
) -> Result<Response> {
    submit(app, caller, query, body, Analyses::Similarity).await
}

/// Predict the writer's first language
#[utoipa::path(post, path = "/v1/native-language", tag = "scoring", params(Posting), request_body = Essay, responses(
    (status = 201, description = "Committed", body = EssayResult),
    (status = 200, description = "Stored before, or not stored", body = EssayResult),
))]
pub async fn predict_language(
    State(app): State<App>,
    caller: Caller<WRITE>,
    query: Query<Posting>,
    body: JsonBody<Essay>,
) -> Result<Response> {
    submit(app, caller, query, body, Analyses::NativeLanguage).await
}

async fn submit(
    app: App,
    caller: Caller<WRITE>,
    query: Query<Posting>,
    body: JsonBody<Essay>,
    analyses: Analyses,
) -> Result<Response> {
    let (mut result, is_new) = if query.0.resubmit == Some(true) {
        app.service.resubmit(caller.0, body.0, analyses).await?
    } else {
        app.service.submit(caller.0, body.0, analyses).await?
    };
    result.evidence.take_if(|_| query.0.evidence != Some(true));
    Ok(if is_new {
        (StatusCode::CREATED, location("essays", &result.id), Json(result)).into_response()
    } else {
        Json(result).into_response()
    })
}
