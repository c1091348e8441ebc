//! How users' files become essays, and results become files.

pub mod corpus;
pub mod gradebook;
pub mod reports;
pub mod rubric;
pub mod settings;

#[cfg(test)]
#[path = "../../../tests/properties/generators.rs"]
mod generators;
