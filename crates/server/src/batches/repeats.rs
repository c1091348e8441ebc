//! Whether essays that are about to be stored are there already.

use sqlx::PgConnection;

use analysis::essay::{Essay, Invalid, Score, TraitScores};
use learn::Term;

use super::Batches;
use crate::platform::{Reach, Result, Tenant};

#[derive(sqlx::FromRow)]
pub struct Standing {
    pub is_id_taken: bool,
    /// A stored essay has the same author, text and prompt.
    pub has_twin: bool,
    /// Its `score`, `score1` and `score2`.
    twin_scores: [Option<f64>; 3],
    twin_traits: Option<sqlx::types::Json<TraitScores>>,
}

impl Standing {
    pub fn lacks_marks_of(&self, row: &Essay) -> bool {
        let traits = self.twin_traits.as_deref().cloned();
        let [score, score1, score2] = self.twin_scores.map(|score| score.map(Score));
        brings_marks(row, &Essay { score, score1, score2, traits, ..Essay::default() })
    }
}

/// Whether leaving the row out, as a repeat of `twin`, would lose a score.
pub fn brings_marks(row: &Essay, twin: &Essay) -> bool {
    let is_new = |(name, score)| twin.traits.as_ref().and_then(|known| known.get::<String>(name)) != Some(score);
    let scores = [(row.score, twin.score), (row.score1, twin.score1), (row.score2, twin.score2)];
    scores.iter().any(|(given, known)| given.is_some() && given != known) || row.traits.iter().flatten().any(is_new)
}

pub fn marks_of_repeat() -> Invalid {
    Invalid::new(
        "score",
        "is not that of the stored essay that this row repeats; to add marks, upload with `update=true`",
    )
}

/// Waits for other transactions that are storing essays of these likenesses, so that the later one sees the earlier's.
pub async fn lock_likenesses(connection: &mut PgConnection, tenant: Tenant, likenesses: &[u64]) -> Result<()> {
    let mut keys: Vec<_> = likenesses.iter().map(|likeness| *likeness as i32).collect();
    // One order for all, so that no two deadlock.
    keys.sort_unstable();
    let lock = sqlx::query("SELECT pg_advisory_xact_lock($1, key) FROM unnest($2::integer[]) AS key");
    lock.bind(tenant).bind(keys).execute(connection).await?;
    Ok(())
}

pub async fn standings(connection: &mut PgConnection, reach: &Reach, essays: &[&Essay]) -> Result<Vec<Standing>> {
    // Each look-up has a LIMIT, which keeps the planner from hashing all of a tenant's essays.
    let select = "SELECT
            (SELECT true FROM essays WHERE tenant = $1 AND id = given.id LIMIT 1) IS TRUE AS is_id_taken,
            twin.key IS NOT NULL AS has_twin, ARRAY[score, score1, score2] AS twin_scores, twin.traits AS twin_traits
        FROM unnest($2::text[], $3::bytea[], $4::text[], $5::text[])
            WITH ORDINALITY AS given (id, print, author, prompt, place)
            LEFT JOIN LATERAL (
                SELECT key, score, score1, score2, traits FROM essays WHERE tenant = $1 AND substr(posted, 1, 8) = given.print
                    AND coalesce(author, '') = coalesce(given.author, '') AND prompt IS NOT DISTINCT FROM given.prompt
                    AND ($6::text[] IS NULL OR \"group\" = ANY ($6)) LIMIT 1
            ) AS twin ON true
        ORDER BY place";
    let column = |field: fn(&Essay) -> Option<&str>| essays.iter().map(|essay| field(essay)).collect::<Vec<_>>();
    let prints: Vec<_> = essays.iter().map(|essay| Term::of(&essay.text).0.to_le_bytes().to_vec()).collect();
    let select = sqlx::query_as(select).bind(reach.tenant).bind(column(|essay| essay.id.as_deref())).bind(prints);
    let select = select.bind(column(|essay| essay.author.as_deref())).bind(column(|essay| essay.prompt.as_deref()));
    Ok(select.bind(reach.classes.as_deref()).fetch_all(connection).await?)
}

impl Batches {
    pub(super) async fn standings(&self, reach: &Reach, essays: &[&Essay]) -> Result<Vec<Standing>> {
        let mut transaction = self.db.begin().await?;
        let found = standings(&mut transaction, reach, essays).await?;
        transaction.commit().await?;
        Ok(found)
    }
}
