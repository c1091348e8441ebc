//! One rater's judgement of an essay.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Invalid, Rubric, Score, TraitScores};

const LONGEST_COMMENT: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Rating {
    pub score: Score,
    #[schema(value_type = Option<std::collections::BTreeMap<String, f64>>)]
    pub traits: Option<TraitScores>,
    pub comment: Option<String>,
}

impl Rating {
    /// Also gives a missing `traits` the form in which it is stored.
    pub fn check(&mut self, rubric: &Rubric) -> Result<(), Invalid> {
        self.score.check("score", rubric.scale)?;
        rubric.check_traits(self.traits.get_or_insert_default())?;
        check_comment(self.comment.as_deref())
    }
}

pub fn check_comment(comment: Option<&str>) -> Result<(), Invalid> {
    let cause = match comment {
        Some(text) if text.chars().count() > LONGEST_COMMENT => {
            format!("is longer than the limit of {LONGEST_COMMENT} characters")
        }
        Some(text) if text.contains('\0') => super::checks::NUL.to_owned(),
        _ => return Ok(()),
    };
    Err(Invalid::new("comment", cause))
}
