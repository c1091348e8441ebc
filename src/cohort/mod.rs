//! What many essays show. Nothing here knows where they come from.

pub mod comparison;
pub mod first_language;
pub mod monitor;
pub mod neighbours;
pub mod overlap;
pub mod scorer;
pub mod study;
pub mod teaching;
