//! Which essays share passages, beyond the sources and the question.
//!
//! An essay's [fingerprints](Wording::prints) name a few [candidates] among the essays before it. Comparing their words
//! gives [links](Link). All of one essay's links together show which of its words many writers share: those are
//! [templates], and a link with enough other words is a pair. A file and a database go through these same steps.

mod candidates;
mod corpus;
mod link;
mod passages;
mod templates;
#[cfg(test)]
mod tests;
mod wording;

pub use candidates::{HOLDERS_READ, Holder, candidates};
pub use corpus::{Entry, link_all};
pub use link::{Link, Pair, mark_common};
pub use passages::Matcher;
pub use templates::{TemplateFinding, templates};
pub use wording::{Given, Print, Wording, Writer};

/// Names an essay. A later essay has a greater one.
pub type Key = i64;

/// Goes with every report.
pub const NOTE: &str = "These essays share wording that is not in the sources or the question. That is a finding for a \
    person to judge: it does not say who wrote it first, or that anyone copied.";
