//! The three routes that analyse an essay.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use analysis::engine::EssayResult;
use analysis::essay::Essay;

use super::Submissions;
use super::context::Analyses;
use crate::platform::Result;
use crate::platform::http::{JsonBody, Member, Query, WRITE, location};

impl Submissions {
    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        OpenApiRouter::new()
            .routes(routes!(score_essay))
            .routes(routes!(score_similarity))
            .routes(routes!(predict_language))
            .with_state(self)
    }
}

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Posting {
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
async fn score_essay(
    State(submissions): State<Arc<Submissions>>,
    caller: Member<WRITE>,
    query: Query<Posting>,
    body: JsonBody<Essay>,
) -> Result<Response> {
    submit(submissions, caller, query, body, Analyses::All).await
}

/// Compare an essay with a prompt's sources, or with sources given inline
#[utoipa::path(post, path = "/v1/similarity", tag = "scoring", params(Posting), request_body = Essay, responses(
    (status = 201, description = "Committed", body = EssayResult),
    (status = 200, description = "Stored before, or not stored", body = EssayResult),
))]
async fn score_similarity(
    State(submissions): State<Arc<Submissions>>,
    caller: Member<WRITE>,
    query: Query<Posting>,
    body: JsonBody<Essay>,
) -> Result<Response> {
    submit(submissions, caller, query, body, Analyses::Similarity).await
}

/// Predict the writer's first language
#[utoipa::path(post, path = "/v1/native-language", tag = "scoring", params(Posting), request_body = Essay, responses(
    (status = 201, description = "Committed", body = EssayResult),
    (status = 200, description = "Stored before, or not stored", body = EssayResult),
))]
async fn predict_language(
    State(submissions): State<Arc<Submissions>>,
    caller: Member<WRITE>,
    query: Query<Posting>,
    body: JsonBody<Essay>,
) -> Result<Response> {
    submit(submissions, caller, query, body, Analyses::NativeLanguage).await
}

async fn submit(
    submissions: Arc<Submissions>,
    caller: Member<WRITE>,
    query: Query<Posting>,
    body: JsonBody<Essay>,
    analyses: Analyses,
) -> Result<Response> {
    let (mut result, is_new) = if query.0.resubmit == Some(true) {
        submissions.resubmit(&caller.1, body.0, analyses).await?
    } else {
        submissions.submit(&caller.1, body.0, analyses).await?
    };
    result.evidence.take_if(|_| query.0.evidence != Some(true));
    Ok(if is_new {
        (StatusCode::CREATED, location("essays", &result.id), Json(result)).into_response()
    } else {
        Json(result).into_response()
    })
}
