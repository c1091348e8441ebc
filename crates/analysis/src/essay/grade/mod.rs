//! How an essay's grades become its final score, and whether it needs a person. Both are pure functions.

mod ledger;
mod queue;

pub use ledger::{Act, Awaited, Entry, Grade, Marks, ScoreFrom};
pub use queue::{Place, REASONS, Situation, Suggestion};

#[cfg(test)]
mod tests;
