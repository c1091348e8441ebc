//! Adding and removing the samples.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Samples;
use crate::platform::Result;
use crate::platform::http::{Caller, Nothing, Query, WRITE};
use crate::prompts::StoredPrompt;

impl Samples {
    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        OpenApiRouter::new().routes(routes!(add_samples, remove_samples)).with_state(self)
    }
}

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Wanted {
    /// In their place, one essay on a prompt with key points, which need the encoder.
    key_points: Option<bool>,
}

/// Add the sample prompt with its model-written essays and a scorer, unless they are there
#[utoipa::path(post, path = "/v1/samples", tag = "tenant", params(Wanted), responses((status = 201, description = "The sample prompt", body = StoredPrompt)))]
async fn add_samples(
    State(samples): State<Arc<Samples>>,
    caller: Caller<WRITE>,
    Query(wanted): Query<Wanted>,
) -> Result<(StatusCode, Json<StoredPrompt>)> {
    let prompt = match wanted.key_points {
        Some(true) => samples.add_sample_with_points(caller.0).await?,
        _ => samples.add_samples(caller.0).await?,
    };
    Ok((StatusCode::CREATED, Json(samples.prompts.find(caller.0, prompt, None).await?)))
}

/// Remove the sample essays, and the sample prompt with its scorer unless it was edited or other essays use it
#[utoipa::path(delete, path = "/v1/samples", tag = "tenant", responses((status = 204, description = "Gone, now or before")))]
async fn remove_samples(
    State(samples): State<Arc<Samples>>,
    caller: Caller<WRITE>,
    _: Query<Nothing>,
) -> Result<StatusCode> {
    samples.remove_samples(caller.0).await?;
    Ok(StatusCode::NO_CONTENT)
}
