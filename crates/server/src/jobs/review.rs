//! The chores of a scoring operation: the lists' totals, the review queue's backlog, and the verdicts behind the alerts.

use std::time::Duration;

use super::Jobs;
use crate::service::Result;

const INTERVAL: Duration = Duration::from_secs(60);

impl Jobs {
    pub(super) async fn do_review_chores(&self) {
        loop {
            if let Err(error) = self.store.while_up(self.catch_up_and_check()).await {
                tracing::warn!(%error, "the review queue and the verdicts will be brought up to date later");
            }
            tokio::time::sleep(INTERVAL).await;
        }
    }

    async fn catch_up_and_check(&self) -> Result<()> {
        self.store.merge_essay_counts().await?;
        while self.store.work_on_review_backlog(None).await? {}
        self.service.check_prompts().await
    }
}
