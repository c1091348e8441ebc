//! Group commit: essays that arrive while one insert is under way share the next one's statement and disk flush.

use std::sync::Arc;

use tokio::sync::{Mutex, mpsc, oneshot};

use super::{Record, Result, Store, StoreError, essays};

const LARGEST_GROUP: usize = 64;
/// Two, so that an insert that waits on another transaction's lock does not stop all others.
const LANES: usize = 2;

type Pending = (Arc<Record>, oneshot::Sender<Result<bool>>);

/// Its queue is as long as the number of requests in progress, which the server bounds.
pub struct Writer(mpsc::UnboundedSender<Pending>);

impl Writer {
    pub fn start(store: &Store) -> Self {
        let (sender, receiver) = mpsc::unbounded_channel();
        let receiver = Arc::new(Mutex::new(receiver));
        for _ in 0..LANES {
            let (store, receiver) = (store.clone(), receiver.clone());
            tokio::spawn(async move {
                let mut group = Vec::new();
                while receiver.lock().await.recv_many(&mut group, LARGEST_GROUP).await > 0 {
                    write(&store, std::mem::take(&mut group)).await;
                }
            });
        }
        Self(sender)
    }

    /// Returns once the essay is committed: true if it is new, false if its id was taken.
    pub async fn insert(&self, record: Arc<Record>) -> Result<bool> {
        let (sender, receiver) = oneshot::channel();
        let _ = self.0.send((record, sender));
        receiver.await.unwrap_or_else(|_| Err(StoreError::Unavailable("the service is stopping".to_owned())))
    }
}

async fn write(store: &Store, group: Vec<Pending>) {
    let insert = async |records: Vec<&Record>| {
        store.promptly(async { essays::insert(&mut *store.pool().acquire().await?, &records).await }).await
    };
    let together = insert(group.iter().map(|(record, _)| &**record).collect()).await;
    for (at, (record, reply)) in group.into_iter().enumerate() {
        let outcome = match &together {
            Ok(inserted) => Ok(inserted[at]),
            Err(away @ StoreError::Unavailable(_)) => Err(away.clone()),
            // One essay's fault must not fail those that happened to share its statement.
            Err(_) => insert(vec![&record]).await.map(|inserted| inserted[0]),
        };
        let _ = reply.send(outcome);
    }
}
