//! Stops long work that nobody waits for any more.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static WATCHED: RefCell<Option<Watch>> = const { RefCell::new(None) };
}

/// Unwinds if this thread's work has been abandoned, without a panic's message.
/// Not for use under a `Mutex` or in a `LazyLock`'s initialiser, which unwinding would poison.
pub fn checkpoint() {
    if WATCHED.with_borrow(|watch| watch.as_ref().is_some_and(Watch::is_abandoned)) {
        std::panic::resume_unwind(Box::new(()));
    }
}

/// Held by whoever waits for some work. Dropping it abandons the work.
#[derive(Default)]
pub struct Interest(Watch);

impl Interest {
    pub fn watch(&self) -> Watch {
        self.0.clone()
    }
}

impl Drop for Interest {
    fn drop(&mut self) {
        self.0.0.store(true, Ordering::Relaxed);
    }
}

/// The working side of an [`Interest`].
#[derive(Clone, Default)]
pub struct Watch(Arc<AtomicBool>);

impl Watch {
    /// The one that this thread's checkpoints heed.
    pub fn current() -> Self {
        WATCHED.with_borrow(Clone::clone).unwrap_or_default()
    }

    pub fn is_abandoned(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Makes this thread's checkpoints heed it, in place of any earlier one.
    pub fn attach(&self) {
        WATCHED.set(Some(self.clone()));
    }
}
