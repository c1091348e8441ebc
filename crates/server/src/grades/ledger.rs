//! The ledger's rows. This file alone writes an essay's final score, once the essay is stored.

use chrono::{DateTime, Utc};
use foldhash::HashMap;
use serde::Serialize;
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, PgConnection, PgExecutor};
use utoipa::ToSchema;

use analysis::essay::{
    Act, Awaited, Deciding, Entry, Grade, Marks, Rubric, Scales, Score, ScoreFrom, TraitScores, normal_name,
};

use super::queue::refresh_queue;
use crate::essays::EssayKey;
use crate::platform::database::{from_json, to_json};
use crate::platform::http::entity_tag;
use crate::platform::{Error, Result};

const ENTRY: &str = "grades.key, essay, origin, rater, place, grades.score, grades.traits::text, comment, rated_at,
    replaced_at, scale, trait_scales::text, raters, largest_gap, clears_score, source, made_by";

#[derive(Clone, sqlx::FromRow)]
pub struct StoredEntry {
    pub key: i64,
    essay: EssayKey,
    origin: String,
    pub rater: Option<String>,
    pub place: Option<i32>,
    score: Option<f64>,
    traits: String,
    comment: Option<String>,
    rated_at: DateTime<Utc>,
    replaced_at: Option<DateTime<Utc>>,
    scale: Option<[f64; 2]>,
    trait_scales: String,
    raters: Option<i16>,
    largest_gap: Option<f64>,
    clears_score: bool,
    source: Option<String>,
    made_by: Option<String>,
}

#[derive(Clone, Serialize, ToSchema)]
pub struct StoredRating {
    #[serde(skip)]
    pub key: i64,
    #[serde(skip)]
    pub place: i32,
    pub rater: String,
    pub score: Score,
    #[schema(value_type = std::collections::BTreeMap<String, f64>)]
    pub traits: TraitScores,
    pub comment: Option<String>,
    /// What it was given out of. Null if the prompt left that open.
    pub scale: Option<[Score; 2]>,
    pub rated_at: DateTime<Utc>,
    /// When it was revised or withdrawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaced_at: Option<DateTime<Utc>>,
    /// For `If-Match`.
    pub etag: String,
}

/// One thing that was done to an essay's grade.
#[derive(Serialize, ToSchema)]
pub struct GradeEntry {
    /// `rating`, `withdrawal`, `posted`, `upload`, `overruling`, `accepted`, `rule`, `conversion` or `undoing`.
    origin: String,
    rater: Option<String>,
    score: Option<Score>,
    #[schema(value_type = Object)]
    traits: Value,
    scale: Option<[Score; 2]>,
    /// The batch or acceptance that it is part of.
    source: Option<String>,
    /// `key:ID`, `person:NAME` or `open`. Null if the service made it, or an earlier release.
    made_by: Option<String>,
    made_at: DateTime<Utc>,
}

#[derive(Clone, Serialize, ToSchema)]
pub struct Comment {
    pub rater: String,
    pub comment: String,
}

impl StoredEntry {
    pub(super) fn select_ratings() -> String {
        format!("SELECT id, prompt, {ENTRY} FROM ratings AS grades JOIN essays ON essays.key = essay WHERE ")
    }

    pub(super) fn as_rating(&self) -> Result<Option<StoredRating>> {
        let ("rating", Some(rater), Some(place), Some(score)) = (&*self.origin, &self.rater, self.place, self.score)
        else {
            return Ok(None);
        };
        Ok(Some(StoredRating {
            key: self.key,
            place,
            rater: rater.clone(),
            score: Score(score),
            traits: from_json(&self.traits)?,
            comment: self.comment.clone(),
            scale: self.scale.map(|ends| ends.map(Score)),
            rated_at: self.rated_at,
            replaced_at: self.replaced_at,
            etag: entity_tag(&format!("rating {}", self.key)),
        }))
    }

    fn read(&self) -> Result<Entry> {
        let usual = Deciding::default();
        let raters = self.raters.map_or(usual.raters, |raters| raters as u8);
        let rule = Deciding { raters, largest_gap: self.largest_gap.unwrap_or(usual.largest_gap) };
        let marks = |score| from_json(&self.traits).map(|traits| Marks { score: Score(score), traits });
        let act = match (&*self.origin, self.place, self.score) {
            ("rating", Some(place), Some(score)) => Act::Rating { place, marks: marks(score)?, rule },
            ("withdrawal", Some(place), _) => Act::Withdrawal { place, rule },
            ("rule", ..) => Act::RuleChange(rule),
            ("posted" | "upload" | "overruling", _, score) => Act::Setting {
                score: (score.is_some() || self.clears_score).then_some(score.map(Score)),
                traits: from_json(&self.traits)?,
            },
            ("accepted", _, Some(score)) => Act::Acceptance(marks(score)?),
            ("conversion", ..) => Act::Conversion,
            ("undoing", ..) => Act::Undoing,
            _ => return Err(Error::NeedsLaterRelease("one of the essay's grades")),
        };
        let scales = Scales { score: self.scale, traits: from_json(&self.trait_scales)? };
        Ok(Entry { act, scales, source: self.source.clone() })
    }
}

/// One essay's entries, in the order in which they were made.
#[derive(Clone, Default)]
pub struct Ledger(Vec<StoredEntry>);

impl Ledger {
    pub async fn of(executor: impl PgExecutor<'_>, essay: EssayKey) -> Result<Self> {
        Ok(Self::of_each(executor, &[essay]).await?.remove(&essay).unwrap_or_default())
    }

    /// Of those that have any entry.
    pub async fn of_each(executor: impl PgExecutor<'_>, essays: &[EssayKey]) -> Result<HashMap<EssayKey, Self>> {
        let select = format!("SELECT {ENTRY} FROM grades WHERE essay = ANY ($1) ORDER BY essay, turn");
        let rows: Vec<StoredEntry> = sqlx::query_as(AssertSqlSafe(select)).bind(essays).fetch_all(executor).await?;
        let mut ledgers = HashMap::<_, Self>::default();
        rows.into_iter().for_each(|row| ledgers.entry(row.essay).or_default().0.push(row));
        Ok(ledgers)
    }

    pub fn grade(&self) -> Result<Grade> {
        self.grade_after(None)
    }

    pub fn grade_after(&self, next: Option<&Entry>) -> Result<Grade> {
        let entries: Vec<_> = self.0.iter().map(StoredEntry::read).collect::<Result<_>>()?;
        Ok(Grade::of(entries.iter().chain(next)))
    }

    /// Also those that were taken back or replaced.
    pub fn ever_accepted(&self) -> Result<Vec<Marks>> {
        let entries: Vec<_> = self.0.iter().map(StoredEntry::read).collect::<Result<_>>()?;
        Ok(entries
            .into_iter()
            .filter_map(|entry| if let Act::Acceptance(marks) = entry.act { Some(marks) } else { None })
            .collect())
    }

    /// With their history, in the order in which the raters came.
    pub fn ratings(&self) -> Result<Vec<StoredRating>> {
        let mut ratings: Vec<_> =
            self.0.iter().filter_map(|entry| entry.as_rating().transpose()).collect::<Result<_>>()?;
        ratings.sort_by_key(|rating| rating.place);
        Ok(ratings)
    }

    /// Those of the raters whose ratings are the final score.
    pub fn comments(&self) -> Vec<Comment> {
        let deciders = self.grade().map(|grade| grade.deciders()).unwrap_or_default();
        let in_force = self.0.iter().filter(|entry| entry.replaced_at.is_none());
        let deciding = in_force.filter(|entry| entry.place.is_some_and(|place| deciders.contains(&place)));
        let comment =
            |entry: &StoredEntry| Some(Comment { rater: entry.rater.clone()?, comment: entry.comment.clone()? });
        deciding.filter_map(comment).filter(|given| !given.comment.trim().is_empty()).collect()
    }

    pub fn into_entries(self) -> Result<Vec<GradeEntry>> {
        let shown = |entry: StoredEntry| {
            Ok(GradeEntry {
                traits: from_json(&entry.traits)?,
                score: entry.score.map(Score),
                scale: entry.scale.map(|ends| ends.map(Score)),
                origin: entry.origin,
                rater: entry.rater,
                source: entry.source,
                made_by: entry.made_by,
                made_at: entry.rated_at,
            })
        };
        self.0.into_iter().map(shown).collect()
    }
}

pub struct NewEntry {
    pub essay: EssayKey,
    pub entry: Entry,
    pub rater: Option<String>,
    pub comment: Option<String>,
}

impl NewEntry {
    pub fn new(essay: EssayKey, act: Act, rubric: &Rubric, source: Option<&str>) -> Self {
        let entry = Entry { act, scales: rubric.scales(), source: source.map(str::to_owned) };
        Self { essay, entry, rater: None, comment: None }
    }

    fn row(&self) -> Value {
        let Entry { act, scales, source } = &self.entry;
        let mut row = match act {
            Act::Rating { place, marks, .. } => {
                json!({"origin": "rating", "place": place, "score": marks.score, "traits": marks.traits})
            }
            Act::Withdrawal { place, .. } => json!({"origin": "withdrawal", "place": place}),
            Act::RuleChange(_) => json!({"origin": "rule"}),
            Act::Setting { score, traits } => {
                let origin = if source.is_some() { "upload" } else { "overruling" };
                json!({"origin": origin, "score": score, "clears_score": *score == Some(None), "traits": traits})
            }
            Act::Acceptance(marks) => json!({"origin": "accepted", "score": marks.score, "traits": marks.traits}),
            Act::Conversion => json!({"origin": "conversion"}),
            Act::Undoing => json!({"origin": "undoing"}),
        };
        if let Act::Rating { rule, .. } | Act::Withdrawal { rule, .. } | Act::RuleChange(rule) = act {
            json_patch::merge(&mut row, &json!({"raters": rule.raters, "largest_gap": rule.largest_gap}));
        }
        row["trait_scales"] = json!(scales.traits);
        let rater_key = self.rater.as_deref().map(rater_key);
        let common = json!({
            "essay": self.essay, "scale": scales.score, "source": source, "rater": self.rater, "rater_key": rater_key, "comment": self.comment,
        });
        json_patch::merge(&mut row, &common);
        row
    }
}

/// Two names with one key are one rater.
pub fn rater_key(name: &str) -> String {
    normal_name(name).to_lowercase()
}

/// Adds one entry each to essays whose locks the caller holds, and brings their scores and the queue up to date.
pub async fn enter(
    connection: &mut PgConnection,
    entries: &[NewEntry],
    made_by: Option<&str>,
) -> Result<HashMap<EssayKey, Ledger>> {
    if entries.is_empty() {
        return Ok(HashMap::default());
    }
    let insert = "WITH given AS (SELECT * FROM json_populate_recordset(NULL::grades, $1::json)),
        replaced AS (
            UPDATE grades SET replaced_at = clock_timestamp() FROM given
            WHERE grades.essay = ANY ($2) AND grades.essay = given.essay AND grades.place = given.place
                AND grades.origin = 'rating' AND grades.replaced_at IS NULL
        ), released AS (
            UPDATE reviews SET claimed_by = NULL, claimed_until = NULL FROM given
            WHERE reviews.essay = ANY ($2) AND reviews.essay = given.essay AND lower(claimed_by) = lower(given.rater)
        )
        INSERT INTO grades (essay, tenant, turn, origin, rater, rater_key, place, score, traits, comment, scale, trait_scales,
            raters, largest_gap, clears_score, source, made_by)
        SELECT essay, (SELECT tenant FROM essays WHERE key = given.essay),
            (SELECT coalesce(max(turn), 0) + 1 FROM grades WHERE essay = given.essay), origin, rater, rater_key, place, score,
            coalesce(traits, '{}'), comment, scale, trait_scales, raters, largest_gap, clears_score IS TRUE, source, $3
        FROM given";
    let essays: Vec<_> = entries.iter().map(|entry| entry.essay).collect();
    let rows = to_json(&entries.iter().map(NewEntry::row).collect::<Vec<_>>());
    sqlx::query(insert).bind(rows).bind(&essays).bind(made_by).execute(&mut *connection).await?;
    let ledgers = Ledger::of_each(&mut *connection, &essays).await?;
    settle(connection, &ledgers).await?;
    refresh_queue(connection, &essays).await?;
    Ok(ledgers)
}

/// Copies what the ledgers come to into the rows that lists and reports read.
async fn settle(connection: &mut PgConnection, ledgers: &HashMap<EssayKey, Ledger>) -> Result<()> {
    let row = |(essay, ledger): (&EssayKey, &Ledger)| {
        let grade = ledger.grade()?;
        let accepted = grade.accepted().map(|(marks, _)| marks);
        let awaited = grade.awaited().map(|awaited| match awaited {
            Awaited::SecondRating => "second_rating",
            Awaited::ThirdRating => "rater_disagreement",
        });
        Ok(json!({
            "essay": essay, "score": grade.human_score(), "traits": Some(grade.human_traits()).filter(|traits| !traits.is_empty()),
            "is_rated": grade.score_from() == Some(ScoreFrom::Ratings), "awaited": awaited,
            "accepted_score": accepted.map(|marks| marks.score.rounded()), "accepted_traits": accepted.map(|marks| &marks.traits),
        }))
    };
    let update = "WITH settled AS (
            SELECT * FROM json_to_recordset($1::json) AS settled (essay bigint, score double precision, traits json,
                is_rated boolean, awaited text, accepted_score double precision, accepted_traits json)
        ), answered AS (
            DELETE FROM added_reasons USING settled WHERE added_reasons.essay = ANY ($2) AND added_reasons.essay = settled.essay
                AND reason IN ('second_rating', 'rater_disagreement', 'ungraded') AND reason IS DISTINCT FROM awaited
        ), added AS (INSERT INTO added_reasons SELECT essay, awaited FROM settled WHERE awaited IS NOT NULL ON CONFLICT DO NOTHING)
        UPDATE essays SET score = settled.score, traits = settled.traits, score_is_rated = is_rated,
            accepted_score = settled.accepted_score, accepted_traits = settled.accepted_traits
        FROM settled WHERE key = ANY ($2) AND key = essay";
    let rows = to_json(&ledgers.iter().map(row).collect::<Result<Vec<_>>>()?);
    sqlx::query(update).bind(rows).bind(ledgers.keys().copied().collect::<Vec<_>>()).execute(connection).await?;
    Ok(())
}

/// Those that an upload or an acceptance has made an entry for that has not been undone.
pub async fn essays_entered_by(executor: impl PgExecutor<'_>, source: &str) -> Result<Vec<EssayKey>> {
    let select = "SELECT essay FROM grades WHERE source = $1 GROUP BY essay HAVING NOT bool_or(origin = 'undoing') ORDER BY essay";
    Ok(sqlx::query_scalar(select).bind(source).fetch_all(executor).await?)
}
