//! Sends the messages of webhooks. Each webhook has a lane of its own, so that a slow receiver holds up no other.

use std::time::Duration;

use foldhash::HashSet;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::Jobs;

const POLL: Duration = Duration::from_millis(500);
const LANES: usize = 64;
/// How long attempts may go on once the replica is told to stop. One that is cut off is made again later.
const GRACE: Duration = Duration::from_secs(3);

impl Jobs {
    pub(super) async fn send_webhooks(&self, stop: &CancellationToken) {
        let mut lanes = FuturesUnordered::new();
        let mut busy = HashSet::default();
        while !stop.is_cancelled() {
            for webhook in self.store.webhooks_with_messages_due().await.unwrap_or_default() {
                if busy.len() < LANES && busy.insert(webhook) {
                    let lane = tokio::spawn(self.clone().deliver(webhook));
                    lanes.push(async move { (webhook, lane.await) });
                }
            }
            tokio::select! {
                Some((webhook, _)) = lanes.next() => { busy.remove(&webhook); }
                () = sleep(POLL) => {}
                () = stop.cancelled() => {}
            }
        }
        let _ = timeout(GRACE, lanes.count()).await;
    }

    async fn deliver(self, webhook: i64) {
        if let Err(error) = self.store.while_up(self.service.deliver(webhook)).await {
            tracing::warn!(%error, "a webhook's messages will be sent later");
            sleep(POLL).await;
        }
    }
}
