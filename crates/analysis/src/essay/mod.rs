//! What a prompt and a submission are, and when each is valid.

mod checks;
mod grade;
mod limits;
mod prompt;
mod rating;
mod reading;
mod review_rule;
mod rubric;
mod score;
mod submission;

pub use checks::{Invalid, check_moment, check_name, check_names, normal_name};
pub use grade::{Act, Awaited, Entry, Grade, Marks, Place, REASONS, ScoreFrom, Situation, Suggestion};
pub use limits::{DEFAULT_SETTINGS, Limits};
pub use prompt::{COMBINED, KeyPoint, Passage, PromptSpec};
pub use rating::{Rating, check_comment};
pub use reading::Reading;
pub use review_rule::{Deciding, ReviewRule};
pub use rubric::{Level, Rubric, Total, Trait, TraitScores};
pub use score::{Scales, Score, convert, whole_if_possible};
pub use submission::{Details, Essay};
