//! What makes the rest fast: vector kernels, and words as fingerprints in tables that suit the cache.

mod abandon;
mod kernel;
mod table;
mod term;

pub use abandon::{Interest, Watch, checkpoint};
pub use kernel::{Cpu, Matrix, ZERO, prefetch};
pub use table::TermTable;
pub use term::Term;
