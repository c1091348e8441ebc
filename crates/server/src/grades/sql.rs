//! Ratings, their history, and the score that follows from them.

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::postgres::PgRow;
use sqlx::{AssertSqlSafe, PgConnection, PgExecutor, Row};
use utoipa::ToSchema;

use analysis::essay::{Invalid, Rating, ReviewRule, Ruling, Score, TraitScores, check_names};

use super::Grades;
use crate::essays::{EssayKey, Locked, StoredEssay, stored_traits};
use crate::platform::database::{from_json, known_part, to_json};
use crate::platform::http::entity_tag;
use crate::platform::{Result, Tenant};

const RATING: &str = "ratings.key, rater, place, ratings.score, ratings.traits::text, comment, rated_at, replaced_at";

#[derive(Clone, Serialize, ToSchema)]
pub struct StoredRating {
    #[serde(skip)]
    pub key: i64,
    #[serde(skip)]
    place: i32,
    pub rater: String,
    #[serde(flatten)]
    pub rating: Rating,
    pub rated_at: DateTime<Utc>,
    /// When it was revised or withdrawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaced_at: Option<DateTime<Utc>>,
    /// For `If-Match`.
    pub etag: String,
}

/// A rating in a list that covers many essays.
#[derive(Serialize, ToSchema)]
pub struct ListedRating {
    /// The essay's id.
    pub id: String,
    pub prompt: Option<String>,
    #[serde(flatten)]
    pub stored: StoredRating,
}

#[derive(Clone)]
pub struct RatingFilter {
    pub prompt: Option<String>,
    pub rater: Option<String>,
    pub with_history: bool,
}

impl RatingFilter {
    pub fn check(&self) -> Result<(), Invalid> {
        check_names([("prompt", &self.prompt), ("rater", &self.rater)])
    }
}

impl StoredRating {
    fn read(row: &PgRow) -> Result<Self> {
        let key: i64 = row.try_get("key")?;
        let rating = Rating {
            score: Score(row.try_get("score")?),
            traits: from_json(row.try_get("traits")?)?,
            comment: row.try_get("comment")?,
        };
        Ok(Self {
            key,
            place: row.try_get("place")?,
            rater: row.try_get("rater")?,
            rating,
            rated_at: row.try_get("rated_at")?,
            replaced_at: row.try_get("replaced_at")?,
            etag: entity_tag(&format!("rating {key}")),
        })
    }

    pub(super) fn is_in_force(&self) -> bool {
        self.replaced_at.is_none()
    }
}

/// With their history, in the order in which the raters came.
async fn fetch(executor: impl PgExecutor<'_>, essay: EssayKey) -> Result<Vec<StoredRating>> {
    let select = format!("SELECT {RATING} FROM ratings WHERE essay = $1 ORDER BY place, key");
    sqlx::query(AssertSqlSafe(select)).bind(essay).fetch_all(executor).await?.iter().map(StoredRating::read).collect()
}

impl Locked {
    pub(super) async fn ratings(&mut self) -> Result<Vec<StoredRating>> {
        fetch(&mut *self.transaction, self.key).await
    }

    pub(super) async fn retire_rating(&mut self, rating: &StoredRating) -> Result<()> {
        let update = sqlx::query("UPDATE ratings SET replaced_at = clock_timestamp() WHERE key = $1");
        update.bind(rating.key).execute(&mut *self.transaction).await?;
        Ok(())
    }

    /// Ends the rater's claim on the essay too.
    pub(super) async fn add_rating(
        &mut self,
        rater: &str,
        rating: &Rating,
        revises: Option<&StoredRating>,
    ) -> Result<StoredRating> {
        if let Some(earlier) = revises {
            self.retire_rating(earlier).await?;
        }
        let insert = format!(
            "WITH released AS (UPDATE reviews SET claimed_by = NULL, claimed_until = NULL WHERE essay = $1 AND claimed_by = $2)
            INSERT INTO ratings (essay, tenant, rater, place, score, traits, comment)
            SELECT key, tenant, $2, coalesce($3, (SELECT max(place) + 1 FROM ratings WHERE essay = $1), 1), $4, $5::json, $6
            FROM essays WHERE key = $1 RETURNING {RATING}"
        );
        let insert = sqlx::query(AssertSqlSafe(insert))
            .bind(self.key)
            .bind(rater)
            .bind(revises.map(|earlier| earlier.place))
            .bind(rating.score.0)
            .bind(to_json(&rating.traits))
            .bind(&rating.comment);
        StoredRating::read(&insert.fetch_one(&mut *self.transaction).await?)
    }

    /// Applies the prompt's rule to the ratings, commits, and returns the final score.
    pub(super) async fn save_ratings(mut self) -> Result<Option<Score>> {
        let score = apply_rule(&mut self.transaction, self.key).await?;
        self.transaction.commit().await?;
        Ok(score)
    }

    /// Keeps later ratings from changing the score, even though it is now the one that they give.
    pub(super) async fn pin_score(&mut self) -> Result<()> {
        let update = sqlx::query("UPDATE essays SET score_is_rated = false WHERE key = $1 AND score_is_rated");
        update.bind(self.key).execute(&mut *self.transaction).await?;
        Ok(())
    }
}

/// Returns the essay's final score. What was set outright stays as it is.
pub async fn apply_rule(connection: &mut PgConnection, essay: EssayKey) -> Result<Option<Score>> {
    let rule = rule_of(&mut *connection, essay).await?;
    let all = fetch(&mut *connection, essay).await?;
    let in_force: Vec<_> = all.iter().filter(|stored| stored.is_in_force()).map(|stored| &stored.rating).collect();
    let (reason, score, traits) = match rule.apply(&in_force) {
        Ruling::Unrated => (None, None, TraitScores::default()),
        Ruling::NeedsSecond => (Some("second_rating"), None, TraitScores::default()),
        Ruling::NeedsThird => (Some("rater_disagreement"), None, TraitScores::default()),
        Ruling::Decided(score, traits) => (None, Some(score.0), traits),
    };
    let reasons = "WITH answered AS (
            DELETE FROM added_reasons
            WHERE essay = $1 AND reason IN ('second_rating', 'rater_disagreement') AND reason IS DISTINCT FROM $2
        ), added AS (INSERT INTO added_reasons SELECT $1, $2 WHERE $2 IS NOT NULL ON CONFLICT DO NOTHING)
        SELECT coalesce(traits::text, '{}'), coalesce(rated_traits::text, '{}') FROM essays WHERE key = $1";
    let (shown, rated_before): (String, String) =
        sqlx::query_as(reasons).bind(essay).bind(reason).fetch_one(&mut *connection).await?;
    let shown = with_rated(from_json(&shown)?, &from_json(&rated_before)?, &traits);

    let update = "UPDATE essays SET rated_score = $2, rated_traits = $3::json, traits = $4::json,
            score = CASE WHEN score IS NULL OR score_is_rated THEN $2 ELSE score END,
            score_is_rated = (score IS NULL OR score_is_rated) AND $2 IS NOT NULL
        WHERE key = $1 RETURNING score";
    let update = sqlx::query_scalar(update).bind(essay).bind(score).bind(to_json(&traits));
    let final_score: Option<f64> = update.bind(stored_traits(&shown)).fetch_one(&mut *connection).await?;
    sqlx::query("SELECT refresh_review($1)").bind(essay).execute(connection).await?;
    Ok(final_score.map(Score))
}

/// Replaces the traits that came from ratings, and keeps those that were set outright.
fn with_rated(mut shown: TraitScores, rated_before: &TraitScores, rated: &TraitScores) -> TraitScores {
    shown.retain(|name, score| rated_before.get(name) != Some(score));
    for (name, score) in rated {
        shown.entry(name.clone()).or_insert(*score);
    }
    shown
}

impl Grades {
    pub async fn stored_ratings(&self, essay: &StoredEssay) -> Result<Vec<StoredRating>> {
        fetch(&self.db.pool(), essay.key).await
    }

    /// Newest first.
    pub(super) async fn list_ratings(
        &self,
        tenant: Tenant,
        filter: &RatingFilter,
        before: Option<i64>,
        limit: usize,
    ) -> Result<Vec<ListedRating>> {
        let mut query = sqlx::QueryBuilder::new(format!(
            "SELECT id, prompt, {RATING} FROM ratings JOIN essays ON essays.key = essay WHERE ratings.tenant = "
        ));
        query.push_bind(tenant).push(" AND ratings.key < ").push_bind(before.unwrap_or(i64::MAX));
        for (column, value) in [("prompt", &filter.prompt), ("rater", &filter.rater)] {
            if let Some(value) = value {
                query.push(format!(" AND {column} = ")).push_bind(value);
            }
        }
        query.push(if filter.with_history { "" } else { " AND replaced_at IS NULL" });
        query.push(" ORDER BY ratings.key DESC LIMIT ").push_bind(limit as i64);
        let read = |row: &PgRow| {
            Ok(ListedRating {
                id: row.try_get("id")?,
                prompt: row.try_get("prompt")?,
                stored: StoredRating::read(row)?,
            })
        };
        query.build().fetch_all(&self.db.pool()).await?.iter().map(read).collect()
    }
}

pub async fn rule_of(executor: impl PgExecutor<'_>, essay: EssayKey) -> Result<ReviewRule> {
    let select =
        "SELECT review_rule::text FROM essays JOIN prompts ON prompts.tenant = essays.tenant AND prompts.id = prompt
        WHERE essays.key = $1";
    let stored: Option<String> = sqlx::query_scalar(select).bind(essay).fetch_optional(executor).await?;
    stored.map_or_else(|| Ok(ReviewRule::default()), |json| known_part(&json))
}

impl Grades {
    pub async fn review_rule(&self, essay: &StoredEssay) -> Result<ReviewRule> {
        rule_of(&self.db.pool(), essay.key).await
    }
}
