//! Whether one sentence says what another does, or the opposite. Marks and key points both rest on this.

mod conflict;
mod denials;
mod numbers;
mod opposites;
mod overlap;
mod pair;
mod place;
mod polarity;
mod prose;
mod reasons;
mod reference;
mod reordering;
mod slots;
mod spelling;
mod synonyms;
mod voice;

pub use conflict::{Conflict, ConflictInputs};
pub use overlap::Overlap;
pub use pair::{Candidate, Comparer, PairInputs, SAME_THING};
pub use prose::{Prose, WordClass};
pub use reference::Reference;
pub use voice::{Media, Voice};

/// `part / whole`, and 0 for nothing.
pub fn share(part: f32, whole: f32) -> f32 {
    if whole > 0.0 { part / whole } else { 0.0 }
}
