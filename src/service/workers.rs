//! The threads that analyse essays, apart from the async ones. Requests go before batches.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex};

use tokio::sync::oneshot;

use super::{Error, Result};

/// Under a full load of requests, background work still gets one turn in this many.
const BACKGROUND_TURN: usize = 8;

#[derive(Clone, Copy)]
pub enum Priority {
    Request,
    Background,
}

type Work = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct Queues {
    waiting: Mutex<[VecDeque<Work>; 2]>,
    arrival: Condvar,
}

/// The queues are as long as the number of requests and claimed rows, which are both bounded.
#[derive(Clone)]
pub struct Workers(Arc<Queues>);

impl Workers {
    pub fn start(threads: usize) -> Self {
        let queues = Arc::new(Queues::default());
        for _ in 0..threads {
            let queues = queues.clone();
            let serve = move || loop {
                (0..BACKGROUND_TURN).for_each(|turn| queues.next(turn == 0)());
            };
            std::thread::Builder::new()
                .name("analysis".to_owned())
                .spawn(serve)
                .expect("the system has threads to spare");
        }
        Self(queues)
    }

    /// Queues `work` at once. It is skipped if nobody waits for it any more when its turn comes.
    pub fn run<T: Send + 'static>(
        &self,
        priority: Priority,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> impl Future<Output = Result<T>> + 'static {
        let (sender, receiver) = oneshot::channel();
        self.0.waiting.lock().expect("no holder panics")[priority as usize].push_back(Box::new(move || {
            if !sender.is_closed()
                && let Ok(done) = catch_unwind(AssertUnwindSafe(work))
            {
                let _ = sender.send(done);
            }
        }));
        self.0.arrival.notify_one();
        async { receiver.await.map_err(|_| Error::Internal("the analysis stopped on a fault".to_owned())) }
    }

    pub fn waiting_requests(&self) -> usize {
        self.0.waiting.lock().expect("no holder panics")[Priority::Request as usize].len()
    }

    pub fn waiting(&self) -> usize {
        self.0.waiting.lock().expect("no holder panics").iter().map(VecDeque::len).sum()
    }
}

impl Queues {
    fn next(&self, background_first: bool) -> Work {
        let is_empty = |waiting: &mut [VecDeque<Work>; 2]| waiting.iter().all(VecDeque::is_empty);
        let mut waiting = self
            .arrival
            .wait_while(self.waiting.lock().expect("no holder panics"), is_empty)
            .expect("no holder panics");
        let first = usize::from(background_first);
        waiting[first].pop_front().or_else(|| waiting[1 - first].pop_front()).expect("one queue has work")
    }
}
