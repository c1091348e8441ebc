//! How a model is fitted, calibrated and saved, and whether two raters agree. It knows nothing of text or essays.

mod abandon;
pub mod kernels;
pub mod learners;
pub mod statistics;
mod table;
mod term;

pub use abandon::{Interest, Watch, checkpoint};
pub use table::TermTable;
pub use term::Term;
