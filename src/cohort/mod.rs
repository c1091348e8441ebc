//! What many essays show. Nothing here knows where they come from.

pub mod first_language;
pub mod monitor;
pub mod scorer;
pub mod study;
pub mod teaching;
