//! Works off the overlap queue, in the time that new essays leave free.

use std::time::{Duration, Instant};

use tokio::time::sleep;

use analysis::overlap::Key;

use super::Overlaps;
use super::sql::Among;
use crate::platform::fairness::Account;
use crate::platform::{Result, Tenant};

const POLL: Duration = Duration::from_secs(1);
/// While essays arrive, a turn is followed by a rest this many times as long, but by no more than [`LONGEST_REST`].
const REST_PER_WORK: u32 = 19;
const LONGEST_REST: Duration = Duration::from_secs(10);

impl Overlaps {
    pub async fn compare_essays(&self) {
        if !self.settings.server.overlap {
            return;
        }
        loop {
            let tenants = self.db.while_up(self.tenants_with_overlap_to_do()).await.unwrap_or_default();
            let mut has_worked = false;
            for tenant in tenants {
                match Account::from(tenant).charge(self.db.while_up(self.compare_some(tenant))).await {
                    Ok(took_any) => has_worked |= took_any,
                    Err(error) if error.is_passing() => tracing::debug!(%error, "overlap will be checked later"),
                    Err(error) => tracing::warn!(%error, "overlap will be checked later"),
                }
            }
            if !has_worked {
                sleep(POLL).await;
            }
        }
    }

    async fn compare_some(&self, tenant: Tenant) -> Result<bool> {
        let newest = self.newest_essay().await?;
        let started = Instant::now();
        let took_any = self.check_overlap(tenant, Among::All, Key::MAX).await?;
        let rest = (started.elapsed() * REST_PER_WORK).min(LONGEST_REST);
        if self.newest_essay().await? > newest || self.workers.waiting() > 0 {
            sleep(rest).await;
        }
        Ok(took_any)
    }
}
