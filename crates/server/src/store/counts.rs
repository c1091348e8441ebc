//! How many essays match a filter.

use sqlx::QueryBuilder;

use super::{Filter, Result, Store, Tenant};

const QUERY_CANCELED: &str = "57014";

impl Store {
    /// `None` if counting takes over a second, which it never does for a whole tenant or prompt.
    pub async fn count_essays(&self, tenant: Tenant, filter: &Filter) -> Result<Option<i64>> {
        if filter.is_prompt_at_most() {
            let mut sum =
                QueryBuilder::new("SELECT coalesce(sum(essays), 0)::bigint FROM essay_counts WHERE tenant = ");
            sum.push_bind(tenant);
            if let Some(prompt) = &filter.prompt {
                sum.push(" AND prompt = ").push_bind(prompt);
            }
            return Ok(Some(sum.build_query_scalar().fetch_one(&self.pool()).await?));
        }
        let mut transaction = self.begin().await?;
        sqlx::query("SET LOCAL statement_timeout = '1s'").execute(&mut *transaction).await?;
        let mut count = filter.select("count(*)", tenant);
        let count = match count.build_query_scalar().fetch_one(&mut *transaction).await {
            Err(sqlx::Error::Database(fault)) if fault.code().as_deref() == Some(QUERY_CANCELED) => None,
            counted => Some(counted?),
        };
        transaction.rollback().await?;
        Ok(count)
    }

    /// Leaves one row for each prompt. A replica that finds another at it does nothing.
    pub async fn merge_essay_counts(&self) -> Result<()> {
        let merge = "WITH parts AS (
                DELETE FROM essay_counts WHERE (SELECT pg_try_advisory_xact_lock(hashtext('essay_counts')))
                    AND tenant IN (SELECT tenant FROM essay_counts GROUP BY tenant, prompt HAVING count(*) > 1)
                RETURNING *
            )
            INSERT INTO essay_counts SELECT tenant, prompt, sum(essays) FROM parts GROUP BY 1, 2 HAVING sum(essays) <> 0";
        sqlx::query(merge).execute(&self.pool()).await?;
        Ok(())
    }
}
