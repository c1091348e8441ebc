//! Overlap between essays: the queue, and the links that have been found.

use foldhash::HashMap;
use sqlx::{AssertSqlSafe, Postgres, QueryBuilder};

use analysis::overlap::{Key, Link, Writer};

use super::Overlaps;
use crate::essays::StoredEssay;
use crate::platform::database::from_json;
use crate::platform::{Reach, Result, Tenant};

/// Some of a tenant's essays.
#[derive(Clone, Copy)]
pub enum Among<'a> {
    Essay(&'a str),
    Prompt(&'a str),
    All,
}

impl<'a> Among<'a> {
    /// A condition on the key in `column`. It takes the tenant as `$1`, and [`Self::name`] as `$2`.
    pub(super) fn holds(self, column: &str) -> String {
        match self {
            Self::Essay(_) => format!("{column} = (SELECT key FROM essays WHERE tenant = $1 AND id = $2)"),
            Self::Prompt(_) => format!("{column} IN (SELECT key FROM essays WHERE tenant = $1 AND prompt = $2)"),
            Self::All => "$2::text IS NULL".to_owned(),
        }
    }

    pub fn name(self) -> Option<&'a str> {
        match self {
            Self::Essay(name) | Self::Prompt(name) => Some(name),
            Self::All => None,
        }
    }

    /// The links that have such an essay at either end, both ends within reach, and that meet a condition.
    fn links(self, reach: &Reach, condition: impl Fn(&mut QueryBuilder<Postgres>)) -> QueryBuilder<Postgres> {
        let mut query = QueryBuilder::new("WITH given AS (SELECT ");
        query.push_bind(reach.tenant).push("::integer, ").push_bind(self.name()).push("::text) ");
        query.push(format!("SELECT {LINK} FROM overlap_links JOIN ("));
        for (end, next) in [("a", " UNION "), ("b", ") AS wanted USING (a, b) WHERE true")] {
            query.push(format!("SELECT a, b FROM overlap_links WHERE tenant = $1 AND {} AND ", self.holds(end)));
            condition(&mut query);
            query.push(next);
        }
        reach.narrow(&mut query, "a");
        reach.narrow(&mut query, "b");
        query
    }
}

/// Where a page of pairs ends: the last one's words, and its essays.
pub type PairPlace = (i32, Key, Key);

pub const LINK: &str = "a, b, writers, words, passages::text";

pub type LinkRow = (Key, Key, [i32; 2], [i32; 2], String);

pub fn read_link((a, b, writers, words, passages): LinkRow) -> Result<Link> {
    let words = words.map(|words| words as u32);
    Ok(Link { essays: [a, b], writers: writers.map(Writer), words, passages: from_json(&passages)? })
}

impl Overlaps {
    pub(super) async fn tenants_with_overlap_to_do(&self) -> Result<Vec<Tenant>> {
        let select = "SELECT key FROM tenants,
            LATERAL (SELECT FROM overlap_queue WHERE tenant = key ORDER BY essay LIMIT 1) AS first";
        Ok(sqlx::query_scalar(select).fetch_all(&self.db.pool()).await?)
    }

    /// It rises whenever an essay is stored, by any replica and for any tenant.
    pub(super) async fn newest_essay(&self) -> Result<Key> {
        Ok(sqlx::query_scalar("SELECT coalesce(max(key), 0) FROM essays").fetch_one(&self.db.pool()).await?)
    }

    pub(super) async fn overlap_pending(&self, tenant: Tenant, up_to: Key) -> Result<i64> {
        let count = sqlx::query_scalar("SELECT count(*) FROM overlap_queue WHERE tenant = $1 AND essay <= $2");
        Ok(count.bind(tenant).bind(up_to).fetch_one(&self.db.pool()).await?)
    }

    /// Those with the most words first.
    pub(super) async fn pairs(
        &self,
        reach: &Reach,
        among: Among<'_>,
        (words, a, b): PairPlace,
        limit: usize,
    ) -> Result<Vec<Link>> {
        let mut select = among.links(reach, |query| {
            query
                .push("(pair_words, a, b) < (")
                .push_bind(words)
                .push(", ")
                .push_bind(a)
                .push(", ")
                .push_bind(b)
                .push(")");
        });
        select.push(" ORDER BY pair_words DESC, a DESC, b DESC LIMIT ").push_bind(limit as i64);
        select.build_query_as().fetch_all(&self.db.pool()).await?.into_iter().map(read_link).collect()
    }

    /// The newest.
    pub(super) async fn template_links(&self, reach: &Reach, among: Among<'_>, limit: usize) -> Result<Vec<Link>> {
        let mut select = among.links(reach, |query| {
            query.push("has_template");
        });
        select.push(" ORDER BY b DESC, a DESC LIMIT ").push_bind(limit as i64);
        select.build_query_as().fetch_all(&self.db.pool()).await?.into_iter().map(read_link).collect()
    }

    /// The essay's key, and all its links.
    pub(super) async fn links_of(&self, essay: &StoredEssay) -> Result<(Key, Vec<Link>)> {
        let select = format!("SELECT {LINK} FROM overlap_links WHERE a = $1 OR b = $1");
        let rows = sqlx::query_as(AssertSqlSafe(select)).bind(essay.key).fetch_all(&self.db.pool()).await?;
        Ok((essay.key.0, rows.into_iter().map(read_link).collect::<Result<_>>()?))
    }

    pub(super) async fn essay_ids(&self, tenant: Tenant, essays: &[Key]) -> Result<HashMap<Key, String>> {
        let select = sqlx::query_as("SELECT key, id FROM essays WHERE tenant = $1 AND key = ANY ($2)");
        Ok(select.bind(tenant).bind(essays).fetch_all(&self.db.pool()).await?.into_iter().collect())
    }

    /// Of those that still have theirs.
    pub(super) async fn essay_texts(&self, tenant: Tenant, essays: &[Key]) -> Result<HashMap<Key, String>> {
        let select = "SELECT key, text FROM essays WHERE tenant = $1 AND key = ANY ($2) AND text IS NOT NULL";
        Ok(sqlx::query_as(select).bind(tenant).bind(essays).fetch_all(&self.db.pool()).await?.into_iter().collect())
    }
}
