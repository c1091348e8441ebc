//! Group commit: essays that arrive while one insert is under way share the next one's statement and disk flush.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, mpsc, oneshot};
use tokio::time::timeout;

use super::record::Record;
use crate::platform::database::Database;
use crate::platform::{Error, Result, Tenant};

const LARGEST_GROUP: usize = 64;
/// One group can then be sent while another's flush is under way.
const LANES: usize = 2;
/// The next group waits so long for an insert to end, and grows meanwhile: a statement costs as much as several essays.
const HEAD_START: Duration = Duration::from_millis(10);
/// A lane leaves a slower insert to finish by itself, so that one that waits on a lock does not stop all others.
const STALLED: Duration = Duration::from_millis(500);
const LINGER: Duration = Duration::from_millis(15);

type Pending = (Arc<Record>, oneshot::Sender<Result<bool>>);

/// Its queue is as long as the number of requests in progress, which the server bounds.
pub struct Writer(mpsc::UnboundedSender<Pending>);

impl Writer {
    /// While `more_are_coming` from each of its tenants, a small group waits a moment for them: the processor is then
    /// what is short, not time. A tenant with no backlog of its own never waits for another's.
    pub fn start(db: &Database, more_are_coming: impl Fn(Tenant) -> bool + Clone + Send + Sync + 'static) -> Self {
        let (sender, receiver) = mpsc::unbounded_channel();
        let receiver = Arc::new(Mutex::new(receiver));
        for _ in 0..LANES {
            let db = db.clone();
            let receiver = receiver.clone();
            let more_are_coming = more_are_coming.clone();
            tokio::spawn(async move {
                loop {
                    let (mut turn, mut group) = (receiver.lock().await, Vec::new());
                    if !gather(&mut turn, &mut group, &more_are_coming).await {
                        break;
                    }
                    let mut writing = tokio::spawn(write(db.clone(), group));
                    if timeout(HEAD_START, &mut writing).await.is_err() {
                        drop(turn);
                        let _ = timeout(STALLED, writing).await;
                    }
                }
            });
        }
        Self(sender)
    }

    /// Returns once the essay is committed: false if its id was taken, or what it assumed no longer held.
    pub async fn insert(&self, record: Arc<Record>) -> Result<bool> {
        let (sender, receiver) = oneshot::channel();
        let _ = self.0.send((record, sender));
        receiver.await.unwrap_or_else(|_| Err(Error::database_away("the service is stopping".to_owned())))
    }
}

/// False once the service has gone.
async fn gather(
    receiver: &mut mpsc::UnboundedReceiver<Pending>,
    group: &mut Vec<Pending>,
    more_are_coming: &impl Fn(Tenant) -> bool,
) -> bool {
    receiver.recv_many(group, LARGEST_GROUP).await;
    let linger = async {
        while group.len() < LARGEST_GROUP / 4
            && group.iter().all(|(record, _)| more_are_coming(record.arrival.tenant))
            && receiver.recv_many(group, LARGEST_GROUP / 4).await > 0
        {}
    };
    let _ = timeout(LINGER, linger).await;
    !group.is_empty()
}

async fn insert(db: &Database, group: &[Arc<Record>]) -> Result<Vec<bool>> {
    let records: Vec<&Record> = group.iter().map(Arc::as_ref).collect();
    db.promptly(super::record::insert(&db.pool(), &records)).await
}

async fn write(db: Database, group: Vec<Pending>) {
    let (records, replies): (Vec<_>, Vec<_>) = group.into_iter().unzip();
    let together = insert(&db, &records).await;
    for (at, reply) in replies.into_iter().enumerate() {
        let outcome = match &together {
            Ok(inserted) => Ok(inserted[at]),
            Err(away @ Error::Unavailable(_)) => Err(away.clone()),
            // One essay's fault must not fail those that happened to share its statement.
            Err(_) => insert(&db, &records[at..=at]).await.map(|inserted| inserted[0]),
        };
        let _ = reply.send(outcome);
    }
}
