//! The nearest essays that raters scored one level up, for a teacher to show beside an essay.

use serde::Serialize;
use utoipa::ToSchema;

use analysis::engine::{EssayResult, ScorePrediction};
use analysis::essay::Score;
use analysis::feedback::neighbours::Wording;
use learn::statistics::Bands;
use text::Document;

use super::Analytics;
use crate::essays::{Filter, Parts};
use crate::platform::fairness::Priority;
use crate::platform::{Error, Reach, Result};

/// The newest this many of the level are searched.
const SEARCHED: usize = 400;
const WITH_TEXT: Parts = Parts { text: true, evidence: false };

#[derive(Serialize, ToSchema)]
pub struct NextLevel {
    /// The raters' score, or else the predicted one.
    pub from: Score,
    /// Whether that is a provisional score.
    pub provisional: bool,
    /// The next level above it that has a rated essay; null if there is none.
    pub score: Option<Score>,
    /// The nearest first.
    pub items: Vec<Neighbour>,
}

#[derive(Serialize, ToSchema)]
pub struct Neighbour {
    pub id: String,
    pub score: Option<Score>,
    /// Of the two essays' words, from 0 to 1.
    pub similarity: f64,
}

impl Analytics {
    pub(super) async fn next_level(&self, reach: &Reach, id: &str, limit: usize) -> Result<NextLevel> {
        let _turn = self.aggregates.acquire().await;
        let (essay, _) = self.essays.result(reach, id, WITH_TEXT).await?;
        let lacks = |what: &str| Error::Conflict(format!("the essay `{id}` has no {what}"));
        let prompt_id = essay.prompt.clone().ok_or_else(|| lacks("prompt"))?;
        let predicted = essay.findings.get::<ScorePrediction>().map(|score| (Score(score.value), score.provisional));
        let rated = essay.details.score.map(|score| (score, false));
        let (from, provisional) = rated.or(predicted).ok_or_else(|| lacks("score, by a rater or predicted"))?;
        if essay.text.is_none() {
            return Err(lacks("text any more"));
        }
        let prompt = self.prompts.find(reach.tenant, &prompt_id, essay.prompt_version).await?;
        let scale = prompt.spec.scale();
        let rated = Filter {
            prompt: Some(prompt_id),
            prompt_versions: Some(self.prompts.versions_on_scale(prompt.key, scale).await?),
            rated: true,
            ..Filter::default()
        };
        let given = self.essays.distinct_scores(reach, &rated).await?;
        let bands = Bands::new(scale, given.iter().copied(), None);
        let Some(level) = given.iter().map(|score| bands.level(*score)).find(|level| *level > bands.level(from.0))
        else {
            return Ok(NextLevel { from, provisional, score: None, items: Vec::new() });
        };
        let of_level =
            Filter { scores: Some(given.into_iter().filter(|own| bands.level(*own) == level).collect()), ..rated };
        let own = std::sync::Arc::new(self.workers.run(Priority::Request, move || wording(&essay)).await?);
        let compare = move |other: EssayResult| Neighbour {
            similarity: own.similarity(&wording(&other)),
            score: other.details.score,
            id: other.id,
        };
        let mut items = self.essays.collect(reach, (&of_level, WITH_TEXT), SEARCHED, compare).await?;
        items.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        items.truncate(limit);
        Ok(NextLevel { from, provisional, score: Some(Score(level)), items })
    }
}

fn wording(essay: &EssayResult) -> Wording {
    Wording::new(&Document::new(essay.text.as_deref().unwrap_or_default(), essay.format.unwrap_or_default()))
}
