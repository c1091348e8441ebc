//! One rater's judgement of an essay.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Invalid, Marks, Rubric, Score, TraitScores};

const LONGEST_COMMENT: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Rating {
    /// May be left out where the traits add up to it.
    pub score: Option<Score>,
    #[schema(value_type = Option<std::collections::BTreeMap<String, f64>>)]
    pub traits: Option<TraitScores>,
    pub comment: Option<String>,
}

impl Rating {
    pub fn marks(&self, rubric: &Rubric) -> Result<Marks, Invalid> {
        check_comment(self.comment.as_deref())?;
        let traits = self.traits.clone().unwrap_or_default();
        rubric.check_traits(&traits)?;
        let missing = if rubric.total.is_some() { "is missing; give it, or else every trait" } else { "is missing" };
        let score = rubric.score_with(self.score, &traits)?.ok_or_else(|| Invalid::new("score", missing))?;
        Ok(Marks { score, traits })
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
