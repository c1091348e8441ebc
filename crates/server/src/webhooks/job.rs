//! Sends the messages of webhooks. Each webhook has a lane of its own, so that a slow receiver holds up no other.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::Webhooks;

const POLL: Duration = Duration::from_millis(500);
const LANES: usize = 64;
/// How long attempts may go on once the replica is told to stop. One that is cut off is made again later.
const GRACE: Duration = Duration::from_secs(3);

impl Webhooks {
    pub async fn send_until(self: &Arc<Self>, stop: &CancellationToken) {
        let mut lanes = FuturesUnordered::new();
        let mut busy = HashSet::default();
        while !stop.is_cancelled() {
            for webhook in self.webhooks_with_messages_due().await.unwrap_or_default() {
                if busy.len() < LANES && busy.insert(webhook) {
                    let lane = tokio::spawn(self.clone().deliver_in_lane(webhook));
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

    async fn deliver_in_lane(self: Arc<Self>, webhook: i64) {
        if let Err(error) = self.db.while_up(self.deliver(webhook)).await {
            tracing::warn!(%error, "a webhook's messages will be sent later");
            sleep(POLL).await;
        }
    }
}
