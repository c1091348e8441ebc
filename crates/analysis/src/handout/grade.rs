//! The grade, in the rubric's words.

use serde::Serialize;
use utoipa::ToSchema;

use crate::essay::{Details, Level, PromptSpec, Score};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub(super) struct ShownGrade {
    #[serde(flatten)]
    whole: Standing,
    /// In the rubric's order, those that have a score.
    traits: Vec<ShownTrait>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
struct ShownTrait {
    name: String,
    #[serde(flatten)]
    standing: Standing,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
struct Standing {
    score: Score,
    out_of: Option<Score>,
    /// The highest level that the score reaches, and the one above it.
    level: Option<Level>,
    next_level: Option<Level>,
}

impl Standing {
    fn new(score: Score, out_of: Option<Score>, levels: &[Level]) -> Self {
        let by_score = |a: &&Level, b: &&Level| a.score.0.total_cmp(&b.score.0);
        Self {
            score,
            out_of,
            level: levels.iter().filter(|level| level.score.0 <= score.0).max_by(by_score).cloned(),
            next_level: levels.iter().filter(|level| level.score.0 > score.0).min_by(by_score).cloned(),
        }
    }
}

impl ShownGrade {
    pub(super) fn of(details: &Details, rubric: &PromptSpec) -> Option<Self> {
        let traits = rubric.traits.iter().filter_map(|own| {
            let standing = Standing::new(*details.traits.get(&own.name)?, own.max.or(rubric.score_max), &own.levels);
            Some(ShownTrait { name: own.name.clone(), standing })
        });
        Some(Self { whole: Standing::new(details.score?, rubric.score_max, &rubric.levels), traits: traits.collect() })
    }
}
