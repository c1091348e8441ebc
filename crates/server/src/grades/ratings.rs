//! Giving, withdrawing and reading ratings.

use serde::Serialize;
use utoipa::ToSchema;

use analysis::essay::{Rating, Score};

use super::Grades;
use super::sql::StoredRating;
use crate::essays::{Parts, StoredEssay};
use crate::platform::http::Precondition;
use crate::platform::{Error, Result, Tenant};

/// For one essay, counting revised and withdrawn ones.
const MOST_RATINGS: usize = 1000;

#[derive(Serialize, ToSchema)]
pub struct Ratings {
    /// In the order in which the raters came.
    pub items: Vec<StoredRating>,
    /// Those that were revised or withdrawn, newest first.
    pub history: Vec<StoredRating>,
    /// The essay's final score.
    score: Option<Score>,
    score_from: Option<ScoreOrigin>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum ScoreOrigin {
    Ratings,
    /// By `POST` or `PATCH`, which overrides the ratings.
    Set,
}

#[derive(Serialize, ToSchema)]
pub struct GivenRating {
    #[serde(flatten)]
    pub stored: StoredRating,
    /// The essay's score now. Null while it has none, and under a blind rule.
    final_score: Option<Score>,
    #[serde(skip)]
    pub is_new: bool,
}

impl Grades {
    pub(super) async fn rate(
        &self,
        tenant: Tenant,
        (id, rater): (&str, &str),
        mut rating: Rating,
        precondition: &Precondition,
    ) -> Result<GivenRating> {
        rating.check(&self.essays.rubric_of(tenant, id).await?)?;
        let (essay, mut lock) = self.essays.lock(tenant, id).await?;
        let all = lock.ratings().await?;
        let earlier = own_rating(&all, rater, &essay, precondition)?;
        let stored = match earlier {
            Some(same) if same.rating == rating => same.clone(),
            _ if all.len() >= MOST_RATINGS => {
                return Err(Error::Conflict(format!(
                    "the essay has the limit of {MOST_RATINGS} ratings and revisions"
                )));
            }
            _ => lock.add_rating(rater, &rating, earlier).await?,
        };
        let is_repeat = earlier.is_some_and(|earlier| earlier.key == stored.key);
        let score = if is_repeat {
            drop(lock);
            essay.details()?.score
        } else {
            lock.save_ratings().await?
        };
        let is_blind = self.review_rule(&essay).await?.blind;
        Ok(GivenRating { stored, final_score: score.filter(|_| !is_blind), is_new: earlier.is_none() })
    }

    /// It stays in the history.
    pub(super) async fn withdraw_rating(
        &self,
        tenant: Tenant,
        (id, rater): (&str, &str),
        precondition: &Precondition,
    ) -> Result<()> {
        let (essay, mut lock) = self.essays.lock(tenant, id).await?;
        let all = lock.ratings().await?;
        if let Some(rating) = own_rating(&all, rater, &essay, precondition)? {
            lock.retire_rating(rating).await?;
            lock.save_ratings().await?;
        }
        Ok(())
    }

    /// With the essay's entity tag.
    pub(super) async fn ratings(&self, tenant: Tenant, id: &str) -> Result<(Ratings, String)> {
        let essay = self.essays.find(tenant, id, Parts::default()).await?;
        Ok((self.ratings_of(&essay).await?, essay.etag()))
    }

    pub async fn ratings_of(&self, essay: &StoredEssay) -> Result<Ratings> {
        let (items, mut history): (Vec<_>, Vec<_>) =
            self.stored_ratings(essay).await?.into_iter().partition(StoredRating::is_in_force);
        history.sort_by_key(|rating| std::cmp::Reverse(rating.replaced_at));
        let score = essay.details()?.score;
        let origin = if essay.score_is_rated { ScoreOrigin::Ratings } else { ScoreOrigin::Set };
        Ok(Ratings { items, history, score, score_from: score.and(Some(origin)) })
    }
}

/// The rater's rating in force, provided that it is as the caller believes.
fn own_rating<'a>(
    all: &'a [StoredRating],
    rater: &str,
    essay: &StoredEssay,
    precondition: &Precondition,
) -> Result<Option<&'a StoredRating>> {
    let own = all.iter().find(|rating| rating.rater == rater && rating.is_in_force());
    precondition.check("rating", own.map(|own| own.etag.as_str()), Some(&essay.etag()))?;
    Ok(own)
}
