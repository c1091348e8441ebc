//! Giving, withdrawing and reading ratings.

use serde::Serialize;
use sqlx::QueryBuilder;
use utoipa::ToSchema;

use analysis::essay::{Act, Details, Rating, Score, ScoreFrom, check_name, normal_name};

use super::Grades;
use super::ledger::{Ledger, NewEntry, StoredEntry, StoredRating, enter, rater_key};
use crate::essays::StoredEssay;
use crate::platform::http::{Identity, Precondition};
use crate::platform::{Error, Reach, Result, Scope};
use crate::prompts::terms_of;

/// For one essay, counting revised and withdrawn ones.
const MOST_RATINGS: usize = 1000;

#[derive(Serialize, ToSchema)]
pub struct Ratings {
    /// In the order in which the raters came.
    pub items: Vec<StoredRating>,
    /// Those that were revised or withdrawn, newest first.
    history: Vec<StoredRating>,
    /// The essay's final score.
    score: Option<Score>,
    score_from: Option<ScoreFrom>,
}

#[derive(Serialize, ToSchema)]
pub struct GivenRating {
    #[serde(flatten)]
    pub stored: StoredRating,
    /// The essay's score now. Null while it has none, and under a blind rule.
    final_score: Option<Score>,
    /// False if it is kept and has no effect on the final score.
    counts: bool,
    /// Why it does not count.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
    #[serde(skip)]
    pub is_new: bool,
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

impl Grades {
    /// The name under which a caller rates: a person's own, or the spelling that the tenant first had of a given one.
    pub async fn rater(&self, identity: &Identity, named: &str) -> Result<String> {
        check_name("rater", named)?;
        if let Some(person) = identity.person() {
            let is_own = rater_key(person) == rater_key(named);
            return is_own
                .then(|| person.to_owned())
                .ok_or_else(|| Error::Forbidden(format!("you rate only as `{person}`")));
        }
        let select = "SELECT rater FROM ratings WHERE tenant = $1 AND rater_key = $2 ORDER BY key LIMIT 1";
        let known = sqlx::query_scalar(select).bind(identity.reach.tenant).bind(rater_key(named));
        Ok(known.fetch_optional(&self.db.pool()).await?.unwrap_or_else(|| normal_name(named)))
    }

    pub(super) async fn rate(
        &self,
        identity: &Identity,
        (id, rater): (&str, &str),
        rating: Rating,
        precondition: &Precondition,
    ) -> Result<GivenRating> {
        let rater = self.rater(identity, rater).await?;
        let (essay, mut transaction) = self.essays.lock(&identity.reach, id).await?;
        let terms = terms_of(&mut *transaction, identity.reach.tenant, essay.prompt_and_version()).await?;
        let marks = rating.marks(&terms.rubric)?;
        essay.check_takes(rating.comment.as_deref())?;
        let mut ledger = Ledger::of(&mut *transaction, essay.key).await?;
        let all = ledger.ratings()?;
        let earlier = own_rating(&all, &rater, &essay, precondition)?;
        let place = earlier.map_or_else(|| all.last().map_or(1, |last| last.place + 1), |earlier| earlier.place);
        let scale = terms.rubric.scale.map(|ends| ends.map(Score));
        let is_same = |earlier: &StoredRating| {
            (earlier.score, &earlier.traits, &earlier.comment, earlier.scale)
                == (marks.score, &marks.traits, &rating.comment, scale)
        };
        if !earlier.is_some_and(is_same) {
            if all.len() >= MOST_RATINGS {
                return Err(Error::Conflict(format!(
                    "the essay has the limit of {MOST_RATINGS} ratings and revisions"
                )));
            }
            let act = Act::Rating { place, marks, rule: terms.rule.deciding() };
            let entry = NewEntry {
                rater: Some(rater),
                comment: rating.comment,
                ..NewEntry::new(essay.key, act, &terms.rubric, None)
            };
            ledger = enter(&mut transaction, &[entry], Some(&identity.actor()))
                .await?
                .remove(&essay.key)
                .unwrap_or_default();
            transaction.commit().await?;
        }
        let grade = ledger.grade()?;
        let note = match grade.score_from() {
            Some(ScoreFrom::Set) => Some("A score that was set outright stands. Clear it, and the ratings decide."),
            Some(ScoreFrom::Ratings) if !grade.deciders().contains(&place) => {
                Some("Other raters' ratings decide the score.")
            }
            _ => None,
        };
        Ok(GivenRating {
            stored: ledger.ratings()?.into_iter().rfind(|rating| rating.place == place).expect("it has been entered"),
            final_score: grade.score().filter(|_| !terms.rule.blind),
            counts: note.is_none(),
            note,
            is_new: earlier.is_none(),
        })
    }

    /// It stays in the history.
    pub(super) async fn withdraw_rating(
        &self,
        identity: &Identity,
        (id, rater): (&str, &str),
        precondition: &Precondition,
    ) -> Result<()> {
        // An admin may take back anybody's rating, and the ledger says that she did.
        let rater = if identity.scope == Scope::Admin { rater.to_owned() } else { self.rater(identity, rater).await? };
        let (essay, mut transaction) = self.essays.lock(&identity.reach, id).await?;
        let all = Ledger::of(&mut *transaction, essay.key).await?.ratings()?;
        let Some(rating) = own_rating(&all, &rater, &essay, precondition)? else { return Ok(()) };
        let terms = terms_of(&mut *transaction, identity.reach.tenant, essay.prompt_and_version()).await?;
        let act = Act::Withdrawal { place: rating.place, rule: terms.rule.deciding() };
        let entry =
            NewEntry { rater: Some(rating.rater.clone()), ..NewEntry::new(essay.key, act, &terms.rubric, None) };
        enter(&mut transaction, &[entry], Some(&identity.actor())).await?;
        Ok(transaction.commit().await?)
    }

    pub async fn ledger(&self, essay: &StoredEssay) -> Result<Ledger> {
        Ledger::of(&self.db.pool(), essay.key).await
    }

    pub async fn ratings_of(&self, essay: &StoredEssay) -> Result<Ratings> {
        let (items, mut history): (Vec<_>, Vec<_>) =
            self.ledger(essay).await?.ratings()?.into_iter().partition(|rating| rating.replaced_at.is_none());
        history.sort_by_key(|rating| std::cmp::Reverse(rating.replaced_at));
        let Details { score, score_from, .. } = essay.details()?;
        Ok(Ratings { items, history, score, score_from })
    }

    /// Newest first.
    pub(super) async fn list_ratings(
        &self,
        reach: &Reach,
        filter: &RatingFilter,
        before: Option<i64>,
        limit: usize,
    ) -> Result<Vec<ListedRating>> {
        #[derive(sqlx::FromRow)]
        struct Listed {
            id: String,
            prompt: Option<String>,
            #[sqlx(flatten)]
            entry: StoredEntry,
        }
        let mut query = QueryBuilder::new(StoredEntry::select_ratings());
        reach.push_to(&mut query);
        query.push(" AND grades.tenant = ").push_bind(reach.tenant);
        query.push(" AND grades.key < ").push_bind(before.unwrap_or(i64::MAX));
        for (column, value) in
            [("prompt", filter.prompt.clone()), ("rater_key", filter.rater.as_deref().map(rater_key))]
        {
            if let Some(value) = value {
                query.push(format!(" AND {column} = ")).push_bind(value);
            }
        }
        query.push(if filter.with_history { "" } else { " AND replaced_at IS NULL" });
        query.push(" ORDER BY grades.key DESC LIMIT ").push_bind(limit as i64);
        let mut listed = Vec::new();
        for Listed { id, prompt, entry } in query.build_query_as().fetch_all(&self.db.pool()).await? {
            listed.extend(entry.as_rating()?.map(|stored| ListedRating { id, prompt, stored }));
        }
        Ok(listed)
    }
}

/// The rater's rating in force, provided that it is as the caller believes.
fn own_rating<'a>(
    all: &'a [StoredRating],
    rater: &str,
    essay: &StoredEssay,
    precondition: &Precondition,
) -> Result<Option<&'a StoredRating>> {
    let own = all.iter().find(|rating| rater_key(&rating.rater) == rater_key(rater) && rating.replaced_at.is_none());
    precondition.check("rating", own.map(|own| own.etag.as_str()), Some(&essay.etag()))?;
    Ok(own)
}
