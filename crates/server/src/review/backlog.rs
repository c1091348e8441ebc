//! Bringing the review queue up to date where no trigger can: after an upgrade, and after a change of rule.

use chrono::{DateTime, Utc};
use sqlx::{PgConnection, QueryBuilder};

use super::Review;
use crate::essays::EssayKey;
use crate::grades::apply_rule;
use crate::platform::{Result, Tenant};

/// Few enough that a step's locks are short.
const ESSAYS_AT_ONCE: usize = 500;

#[derive(sqlx::FromRow)]
struct Backlog {
    key: i64,
    tenant: Tenant,
    prompt: Option<String>,
    before_time: Option<DateTime<Utc>>,
    before_key: Option<i64>,
}

impl Backlog {
    async fn next_essays(&self, connection: &mut PgConnection) -> Result<Vec<(EssayKey, DateTime<Utc>)>> {
        let mut query = QueryBuilder::new("SELECT key, submitted_at FROM essays WHERE tenant = ");
        query.push_bind(self.tenant);
        if let Some(prompt) = &self.prompt {
            query.push(" AND prompt = ").push_bind(prompt);
        }
        if let Some((time, key)) = self.before_time.zip(self.before_key) {
            query.push(" AND (submitted_at, key) < (").push_bind(time).push(", ").push_bind(key).push(")");
        }
        query.push(format!(" ORDER BY submitted_at DESC, key DESC LIMIT {ESSAYS_AT_ONCE}"));
        Ok(query.build_query_as().fetch_all(connection).await?)
    }
}

impl Review {
    pub async fn work_off_backlog(&self) -> Result<()> {
        while self.work_on_review_backlog(None).await? {}
        Ok(())
    }

    /// Takes one step through a backlog of this tenant, or of any. False if there is none.
    pub(super) async fn work_on_review_backlog(&self, tenant: Option<Tenant>) -> Result<bool> {
        let any = sqlx::query_scalar("SELECT max(key) FROM review_backlog WHERE tenant = $1 OR $1 IS NULL");
        let Some(key): Option<i64> = any.bind(tenant).fetch_one(&self.db.pool()).await? else { return Ok(false) };
        let mut transaction = self.db.begin().await?;
        let lock = sqlx::query_as("SELECT * FROM review_backlog WHERE key = $1 FOR UPDATE").bind(key);
        let Some(backlog): Option<Backlog> = lock.fetch_optional(&mut *transaction).await? else { return Ok(true) };
        let essays = backlog.next_essays(&mut transaction).await?;
        reconsider(&mut transaction, essays.iter().map(|(key, _)| *key).collect()).await?;
        let progress = match essays.get(ESSAYS_AT_ONCE - 1) {
            Some((key, time)) => {
                let update = "UPDATE review_backlog SET before_time = $2, before_key = $3 WHERE key = $1";
                sqlx::query(update).bind(backlog.key).bind(time).bind(key)
            }
            None => sqlx::query("DELETE FROM review_backlog WHERE key = $1").bind(backlog.key),
        };
        progress.execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(true)
    }
}

async fn reconsider(connection: &mut PgConnection, essays: Vec<EssayKey>) -> Result<()> {
    let refresh = "WITH unscored AS MATERIALIZED (
            SELECT key FROM essays WHERE key = ANY ($1) AND score IS NULL ORDER BY key FOR NO KEY UPDATE
        )
        SELECT key, EXISTS (SELECT FROM ratings WHERE essay = unscored.key), refresh_review(key)::text FROM unscored";
    let unscored: Vec<(EssayKey, bool)> = sqlx::query_as(refresh).bind(essays).fetch_all(&mut *connection).await?;
    for (essay, is_rated) in unscored {
        if is_rated {
            apply_rule(connection, essay).await?;
        }
    }
    Ok(())
}
