//! What happens to a request, now or later.

pub mod dashboard;
pub mod fairness;
pub mod http;
pub mod jobs;
pub mod postgres;
pub mod service;
pub mod store;
