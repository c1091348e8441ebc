//! What happens to a request, now or later. Each group of modules uses only those above it.

mod platform;

mod dashboard;
mod prompts;
mod tenants;
mod webhooks;

mod essays;

mod analytics;
mod feedback;
mod fleet;
mod grades;
mod models;
mod scorers;

mod exports;
mod monitoring;
mod overlap;
mod submissions;

mod batches;
mod review;

mod privacy;

mod samples;

mod app;

mod operator;
mod probes;

mod run;

pub use operator::{Operator, check_health, download_encoder, hold_database};
pub use platform::{Download, Scope};
pub use run::run;
