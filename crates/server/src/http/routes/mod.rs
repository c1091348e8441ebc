//! The routes. The API description is made from these same handlers.

mod analytics;
mod batches;
mod changes;
mod essays;
mod languages;
mod listing;
mod models;
mod monitoring;
mod overlap;
mod probes;
mod prompts;
mod ratings;
mod review;
mod scorers;
mod scoring;
mod source_use;
mod tenant;
mod webhooks;

use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::App;

pub fn api() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(scoring::score_essay, listing::list_essays))
        .routes(routes!(scoring::score_similarity))
        .routes(routes!(scoring::predict_language))
        .routes(routes!(essays::get_essay, essays::patch_essay, essays::delete_essay))
        .routes(routes!(essays::essay_history))
        .routes(routes!(changes::list_changes))
        .routes(routes!(listing::export_author, listing::erase_author))
        .routes(routes!(ratings::put_rating, ratings::withdraw_rating))
        .routes(routes!(ratings::essay_ratings))
        .routes(routes!(ratings::list_ratings))
        .routes(routes!(review::list_review))
        .routes(routes!(review::claim_review))
        .routes(routes!(review::release_review))
        .routes(routes!(review::dismiss_review))
        .routes(routes!(review::essay_review))
        .routes(routes!(review::starter_phrases))
        .routes(routes!(monitoring::prompt_agreement))
        .routes(routes!(monitoring::list_verdicts))
        .routes(routes!(prompts::list_prompts))
        .routes(routes!(prompts::put_prompt, prompts::get_prompt, prompts::delete_prompt))
        .routes(routes!(scorers::fit_scorer, scorers::get_scorer, scorers::activate_scorer))
        .routes(routes!(scorers::roll_back_scorer))
        .routes(routes!(scorers::fit_candidate, scorers::list_scorers))
        .routes(routes!(scorers::get_scorer_version, scorers::delete_scorer))
        .routes(routes!(scorers::next_level))
        .routes(routes!(batches::rescore))
        .routes(routes!(batches::create_batch, batches::list_batches))
        .routes(routes!(batches::get_batch, batches::cancel_batch))
        .routes(routes!(analytics::trends))
        .routes(routes!(analytics::prompt_summary))
        .routes(routes!(source_use::class_use))
        .routes(routes!(source_use::suggest_key_points))
        .routes(routes!(overlap::prompt_overlap))
        .routes(routes!(overlap::essay_overlap))
        .routes(routes!(webhooks::add_webhook, webhooks::list_webhooks))
        .routes(routes!(webhooks::get_webhook, webhooks::delete_webhook))
        .routes(routes!(webhooks::list_deliveries))
        .routes(routes!(webhooks::retry_deliveries))
        .routes(routes!(analytics::overview))
        .routes(routes!(languages::language_report))
        .routes(routes!(models::list_models, models::train_model))
        .routes(routes!(models::get_model, models::upload_model, models::delete_model))
        .routes(routes!(models::download_model))
        .routes(routes!(models::list_trainings))
        .routes(routes!(models::get_training))
        .routes(routes!(models::set_default_model, models::roll_back_default_model))
        .routes(routes!(tenant::get_tenant, tenant::patch_tenant))
        .routes(routes!(tenant::add_samples, tenant::remove_samples))
}

pub fn probes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(probes::live)).routes(routes!(probes::ready)).routes(routes!(probes::metrics))
}

#[derive(Serialize, ToSchema)]
struct Page<T> {
    items: Vec<T>,
    /// Null on the last page.
    next_cursor: Option<String>,
}

impl<T> Page<T> {
    /// From up to one item more than `limit`, which shows that there is a next page.
    fn new<P: Serialize>(mut items: Vec<T>, limit: usize, place: impl Fn(&T) -> P) -> Self {
        let next_cursor = (items.len() > limit).then(|| super::extract::write_cursor(&place(&items[limit - 1])));
        items.truncate(limit);
        Self { items, next_cursor }
    }
}

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Paging {
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct WithEvidence {
    /// Adds the spans behind the figures.
    evidence: Option<bool>,
}

/// The `Location` header of something under `folder`.
fn location(folder: &str, id: &str) -> [(axum::http::HeaderName, String); 1] {
    const RESERVED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    [(axum::http::header::LOCATION, format!("/v1/{folder}/{}", percent_encoding::utf8_percent_encode(id, RESERVED)))]
}
