//! Erasing one writer: her essays, her waiting rows, and every mention of her.

use sqlx::AssertSqlSafe;

use super::Privacy;
use super::deletion::delete_queued;
use super::mentions::{Names, remove_mentions};
use crate::platform::{Error, Result, Tenant};

/// Of a row of `essays`, with the name as `$2`.
const IS_HERS: &str = "(name_key(author) = name_key($2) OR name_key(metadata ->> 'author_name') = name_key($2))";

/// The same of a row that waits in a batch.
pub const IS_HER_ROW: &str = "(name_key(author) = name_key($2)
    OR CASE WHEN payload LIKE '%author_name%' THEN name_key(payload::json #>> '{metadata,author_name}') = name_key($2) END)";

impl Privacy {
    /// Returns how many essays and waiting rows there were, and how many mentions. The essays' ids are refused for a time.
    pub(super) async fn erase_author(&self, tenant: Tenant, author: &str) -> Result<(usize, usize)> {
        self.check_is_one_writer(tenant, author).await?;
        let firsts = format!("ARRAY(SELECT coalesce(first_draft, key) FROM essays WHERE tenant = $1 AND {IS_HERS})");
        let with_drafts = format!("tenant = $1 AND (key = ANY ({firsts}) OR first_draft = ANY ({firsts}))");
        let mut transaction = self.db.begin().await?;
        // The queue goes first: deleting a row waits for a worker that is storing it, whose essay is then seen.
        let queued =
            delete_queued(&format!("{IS_HER_ROW} OR essay = ANY (ARRAY(SELECT id FROM essays WHERE {with_drafts}))"));
        let queued = sqlx::query_scalar(AssertSqlSafe(queued)).bind(tenant).bind(author);
        let queued: Vec<Option<String>> = queued.fetch_all(&mut *transaction).await?;
        let stored =
            format!("DELETE FROM essays WHERE {with_drafts} RETURNING id, ARRAY[author, metadata ->> 'author_name']");
        let stored = sqlx::query_as(AssertSqlSafe(stored)).bind(tenant).bind(author);
        let stored: Vec<(String, Vec<Option<String>>)> = stored.fetch_all(&mut *transaction).await?;

        let ids: Vec<&str> =
            queued.iter().flatten().chain(stored.iter().map(|(id, _)| id)).map(String::as_str).collect();
        let refuse = "INSERT INTO erased_ids SELECT DISTINCT $1::integer, id, current_date + $3::integer FROM unnest($2::text[]) AS id
            WHERE $3 > 0 ORDER BY id ON CONFLICT (tenant, id) DO UPDATE SET until = excluded.until";
        let refuse = sqlx::query(refuse).bind(tenant).bind(&ids).bind(i32::from(self.settings.server.erased_id_days));
        refuse.execute(&mut *transaction).await?;
        let known_as = stored.iter().flat_map(|(_, names)| names).flatten().map(String::as_str);
        let mentions = remove_mentions(&mut transaction, tenant, &Names::new(known_as.chain([author])), &ids).await?;
        transaction.commit().await?;
        Ok((queued.len() + stored.len(), mentions))
    }

    /// A platform may give one student another id in each assignment, but not two in one.
    pub(super) async fn check_is_one_writer(&self, tenant: Tenant, name: &str) -> Result<()> {
        let namesakes = format!(
            "SELECT array_agg(DISTINCT author) FROM essays WHERE tenant = $1 AND {IS_HERS} AND author IS NOT NULL
            GROUP BY prompt HAVING count(DISTINCT name_key(author)) > 1 LIMIT 1"
        );
        let namesakes = sqlx::query_scalar(AssertSqlSafe(namesakes)).bind(tenant).bind(name);
        let namesakes: Option<Vec<String>> = namesakes.fetch_optional(&self.db.pool()).await?;
        namesakes.map_or(Ok(()), |authors| {
            Err(Error::Conflict(format!("`id` is the name of several authors; name one of {}", authors.join(", "))))
        })
    }
}
