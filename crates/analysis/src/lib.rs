//! What essays show. There is no I/O here, and each group of modules uses only those above it.

pub mod essay;

pub mod advisories;

pub mod sources;

pub mod key_points;

pub mod subject;

pub mod errors;
pub mod first_language;
pub mod overlap;
pub mod score;
pub mod watch;

pub mod feedback;

pub mod engine;

pub mod handout;
pub mod monitor;
pub mod study;

#[cfg(test)]
#[path = "../../../tests/properties/generators.rs"]
mod generators;
