//! Works off the overlap queue, in the time that new essays leave free.

use std::time::{Duration, Instant};

use tokio::time::sleep;

use super::Jobs;
use crate::fairness::Account;
use crate::service::Result;
use crate::store::{Among, Tenant};
use analysis::overlap::Key;

const POLL: Duration = Duration::from_secs(1);
/// While essays arrive, a turn is followed by a rest this many times as long, but by no more than [`LONGEST_REST`].
const REST_PER_WORK: u32 = 19;
const LONGEST_REST: Duration = Duration::from_secs(10);

impl Jobs {
    pub(super) async fn compare_essays(&self) {
        if !self.service.settings.server.overlap {
            return;
        }
        loop {
            let tenants = self.store.while_up(self.store.tenants_with_overlap_to_do()).await.unwrap_or_default();
            let mut has_worked = false;
            for tenant in tenants {
                match Account::from(tenant).charge(self.store.while_up(self.compare_some(tenant))).await {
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
        let newest = self.store.newest_essay().await?;
        let started = Instant::now();
        let took_any = self.service.check_overlap(tenant, Among::All, Key::MAX).await?;
        let rest = (started.elapsed() * REST_PER_WORK).min(LONGEST_REST);
        if self.store.newest_essay().await? > newest || self.service.workers.waiting() > 0 {
            sleep(rest).await;
        }
        Ok(took_any)
    }
}
