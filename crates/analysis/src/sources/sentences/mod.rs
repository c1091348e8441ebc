//! Whether one sentence says what another does, or changes a fact of it. Marks and key points both rest on this.

mod amounts;
mod change;
mod opposites;
mod overlap;
mod pair;
mod prose;
mod reference;
mod stance;
mod synonyms;
mod voice;

pub use amounts::Amount;
pub use change::{Change, ChangeKind, changes};
pub use overlap::Overlap;
pub use pair::{Candidate, Comparer, Pair, PairInputs, SAME_THING, SAME_WORD};
pub use prose::{Prose, WordClass};
pub use reference::Reference;
pub use voice::{Medium, Voice};

/// `part / whole`, and 0 for nothing.
pub fn share(part: f32, whole: f32) -> f32 {
    if whole > 0.0 { part / whole } else { 0.0 }
}
