//! How many essays a list has in all.

use std::time::{Duration, Instant};

use quick_cache::sync::Cache;
use sqlx::QueryBuilder;

use super::Essays;
use super::filter::Filter;
use crate::platform::{Result, Tenant, Within};

const KEPT: usize = 256;
const RECENT: Duration = Duration::from_secs(60);

/// By tenant and filter, with the time of counting.
pub struct RecentTotals(Cache<(Tenant, String), (Option<i64>, Instant)>);

impl Default for RecentTotals {
    fn default() -> Self {
        Self(Cache::new(KEPT))
    }
}

impl Essays {
    /// `None` if there are too many essays to look through quickly, and that is not tried again for a while.
    /// A later page may get a recent count, or paging through a long list would count it once for every page.
    pub async fn total(&self, within: impl Within, filter: &Filter, is_later_page: bool) -> Result<Option<i64>> {
        let question = (within.tenant(), format!("{:?} {filter:?}", within.reach()));
        if let Some((total, since)) = self.totals.0.get(&question)
            && since.elapsed() < RECENT
            && (is_later_page || total.is_none())
        {
            return Ok(total);
        }
        let total = self.count_essays(within, filter).await?;
        self.totals.0.insert(question, (total, Instant::now()));
        Ok(total)
    }
}

const QUERY_CANCELED: &str = "57014";

impl Essays {
    /// `None` if counting takes over a second, which it never does for a whole tenant or prompt.
    async fn count_essays(&self, within: impl Within, filter: &Filter) -> Result<Option<i64>> {
        if filter.is_prompt_at_most() && within.reach().is_whole() {
            let mut sum =
                QueryBuilder::new("SELECT coalesce(sum(essays), 0)::bigint FROM essay_counts WHERE tenant = ");
            sum.push_bind(within.tenant());
            if let Some(prompt) = &filter.prompt {
                sum.push(" AND prompt = ").push_bind(prompt);
            }
            return Ok(Some(sum.build_query_scalar().fetch_one(&self.db.pool()).await?));
        }
        let mut transaction = self.db.begin().await?;
        sqlx::query("SET LOCAL statement_timeout = '1s'").execute(&mut *transaction).await?;
        let mut count = filter.select("count(*)", within);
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
        sqlx::query(merge).execute(&self.db.pool()).await?;
        Ok(())
    }
}
