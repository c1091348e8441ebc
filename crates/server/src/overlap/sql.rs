//! Overlap between essays: the queue, and the links that have been found.

use foldhash::HashMap;
use sqlx::AssertSqlSafe;

use analysis::overlap::{Key, Link, Writer};

use super::Overlaps;
use crate::essays::StoredEssay;
use crate::platform::database::from_json;
use crate::platform::{Result, Tenant};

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

    /// The links that have such an essay at either end, and that meet `condition`.
    fn links(self, condition: &str) -> String {
        let select = |end| format!("SELECT a, b FROM overlap_links WHERE {} AND {condition}", self.holds(end));
        format!("SELECT {LINK} FROM overlap_links JOIN ({} UNION {}) AS wanted USING (a, b)", select("a"), select("b"))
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
        tenant: Tenant,
        among: Among<'_>,
        after: PairPlace,
        limit: usize,
    ) -> Result<Vec<Link>> {
        let links = among.links("tenant = $1 AND (pair_words, a, b) < ($3, $4, $5)");
        let select = format!("{links} ORDER BY pair_words DESC, a DESC, b DESC LIMIT $6");
        let select = sqlx::query_as(AssertSqlSafe(select)).bind(tenant).bind(among.name());
        let select = select.bind(after.0).bind(after.1).bind(after.2).bind(limit as i64);
        select.fetch_all(&self.db.pool()).await?.into_iter().map(read_link).collect()
    }

    /// The newest.
    pub(super) async fn template_links(&self, tenant: Tenant, among: Among<'_>, limit: usize) -> Result<Vec<Link>> {
        let select = format!("{} ORDER BY b DESC, a DESC LIMIT $3", among.links("tenant = $1 AND has_template"));
        let select = sqlx::query_as(AssertSqlSafe(select)).bind(tenant).bind(among.name()).bind(limit as i64);
        select.fetch_all(&self.db.pool()).await?.into_iter().map(read_link).collect()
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
