//! What a prompt and a submission are, and when each is valid.

mod checks;
mod limits;
mod prompt;
mod rating;
mod reading;
mod review_rule;
mod rubric;
mod score;
mod submission;

pub use checks::{Invalid, check_moment, check_name, check_names};
pub use limits::{DEFAULT_SETTINGS, Limits};
pub use prompt::{COMBINED, KeyPoint, Passage, PromptSpec};
pub use rating::{Rating, check_comment};
pub use reading::Reading;
pub use review_rule::{ReviewRule, Ruling};
pub use rubric::{Rubric, Trait, TraitScores};
pub use score::{Score, whole_if_possible};
pub use submission::{Details, Essay};
