//! The threads that analyse essays, apart from the async ones.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::Instant;

use tokio::sync::oneshot;

use learn::Interest;

use super::error::{Error, Result};
use crate::platform::fairness::{Account, Priority, Schedule};

/// Threads beyond one for each core, for tenants that arrive while others' long work fills the cores.
const SPARE_THREADS: usize = 8;

type Work = Box<dyn FnOnce() + Send>;

/// The queues are as long as the number of requests and claimed rows, which are both bounded.
#[derive(Clone)]
pub struct Workers(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    arrival: Condvar,
    most_threads: usize,
}

struct State {
    schedule: Schedule<Work>,
    /// Started as they are needed, since each keeps some memory of its own.
    threads: usize,
}

impl Workers {
    pub fn new(cores: usize) -> Self {
        let state = Mutex::new(State { schedule: Schedule::new(cores), threads: 0 });
        Self(Arc::new(Shared { state, arrival: Condvar::new(), most_threads: cores + SPARE_THREADS }))
    }

    /// Queues `work` at once, on the current account. Once nobody waits for it, it is skipped or stops at a checkpoint.
    pub fn run<T: Send + 'static>(
        &self,
        priority: Priority,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> impl Future<Output = Result<T>> + 'static {
        let (sender, receiver) = oneshot::channel();
        let interest = Interest::default();
        let watch = interest.watch();
        let watched = move || {
            watch.attach();
            if !watch.is_abandoned()
                && let Ok(done) = catch_unwind(AssertUnwindSafe(work))
            {
                let _ = sender.send(done);
            }
        };
        let mut state = self.state();
        state.schedule.add(Account::current(), priority, Box::new(watched));
        self.call_a_thread(&mut state);
        async move {
            let _interest = interest;
            receiver.await.map_err(|_| Error::Internal("the analysis stopped on a fault".to_owned()))
        }
    }

    pub fn waiting_requests(&self, account: Account) -> usize {
        self.state().schedule.waiting_requests(account)
    }

    pub fn waiting(&self) -> usize {
        self.state().schedule.waiting()
    }

    pub fn running(&self) -> usize {
        self.state().schedule.running()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().expect("no holder panics")
    }

    fn call_a_thread(&self, state: &mut State) {
        if !state.schedule.can_start() {
            return;
        }
        if state.schedule.running() < state.threads {
            self.0.arrival.notify_one();
        } else if state.threads < self.0.most_threads {
            let workers = self.clone();
            let started = std::thread::Builder::new().name("analysis".to_owned()).spawn(move || workers.serve());
            state.threads += usize::from(started.is_ok());
        }
    }

    fn serve(&self) {
        let mut state = self.state();
        loop {
            let Some((account, work)) = state.schedule.start() else {
                state = self.0.arrival.wait(state).expect("no holder panics");
                continue;
            };
            self.call_a_thread(&mut state);
            drop(state);
            let started = Instant::now();
            work();
            state = self.state();
            state.schedule.finish(account, started.elapsed());
        }
    }
}
