//! How many essays a list has in all.

use std::time::{Duration, Instant};

use quick_cache::sync::Cache;

use super::{Result, Service};
use crate::store::{Filter, Tenant};

const KEPT: usize = 256;
const RECENT: Duration = Duration::from_secs(60);

/// By tenant and filter, with the time of counting.
pub struct RecentTotals(Cache<(Tenant, String), (Option<i64>, Instant)>);

impl Default for RecentTotals {
    fn default() -> Self {
        Self(Cache::new(KEPT))
    }
}

impl Service {
    /// `None` if there are too many essays to look through quickly, and that is not tried again for a while.
    /// A later page may get a recent count, or paging through a long list would count it once for every page.
    pub async fn total(&self, tenant: Tenant, filter: &Filter, is_later_page: bool) -> Result<Option<i64>> {
        let question = (tenant, format!("{filter:?}"));
        if let Some((total, since)) = self.totals.0.get(&question)
            && since.elapsed() < RECENT
            && (is_later_page || total.is_none())
        {
            return Ok(total);
        }
        let total = self.store.count_essays(tenant, filter).await?;
        self.totals.0.insert(question, (total, Instant::now()));
        Ok(total)
    }
}
