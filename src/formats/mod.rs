//! How files become essays, and results become files.

pub mod corpus;
pub mod report;
