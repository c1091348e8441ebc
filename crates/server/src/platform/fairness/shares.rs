//! Something scarce, of which no tenant can take all.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Account;

/// What is kept back for other tenants is one part in this many of what one may take.
const RESERVE: usize = 3;

#[derive(Debug)]
pub struct Shares {
    each: usize,
    all: Arc<Semaphore>,
    own: Mutex<HashMap<Account, Arc<Semaphore>>>,
}

/// Given back when it is dropped.
pub struct Share {
    own: OwnedSemaphorePermit,
    common: OwnedSemaphorePermit,
}

impl Share {
    pub fn merge(&mut self, more: Self) {
        self.own.merge(more.own);
        self.common.merge(more.common);
    }
}

impl Shares {
    /// One tenant may hold `each`, and all together a third more.
    pub fn new(each: usize) -> Self {
        Self { each, all: Arc::new(Semaphore::new(Self::total(each))), own: Mutex::default() }
    }

    /// One tenant may hold three quarters of `total`.
    pub fn of_total(total: usize) -> Self {
        Self::new(total * RESERVE / (RESERVE + 1))
    }

    fn total(each: usize) -> usize {
        each + each.div_ceil(RESERVE)
    }

    /// Waits for one. A tenant queues for its own part first, so that the common queue holds few of any one tenant.
    pub async fn acquire(&self) -> Share {
        let own = self.own().acquire_owned().await.expect("it is never closed");
        let common = self.all.clone().acquire_owned().await.expect("it is never closed");
        Share { own, common }
    }

    /// The less is free, the less a tenant may hold, so that even several greedy ones leave some over.
    pub fn try_acquire(&self, amount: u32) -> Option<Share> {
        let own = self.own();
        let held = self.each - own.available_permits();
        if held > RESERVE * self.all.available_permits().saturating_sub(amount as usize) {
            return None;
        }
        let own = own.try_acquire_many_owned(amount).ok()?;
        let common = self.all.clone().try_acquire_many_owned(amount).ok()?;
        Some(Share { own, common })
    }

    /// By the current account.
    pub fn held(&self) -> usize {
        self.each - self.own().available_permits()
    }

    pub fn in_use(&self) -> usize {
        Self::total(self.each) - self.all.available_permits()
    }

    fn own(&self) -> Arc<Semaphore> {
        let mut own = self.own.lock().expect("no holder panics");
        own.entry(Account::current()).or_insert_with(|| Arc::new(Semaphore::new(self.each))).clone()
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    fn take_all(shares: &Shares, tenant: i32) -> Vec<Share> {
        let greedy = async { std::iter::from_fn(|| shares.try_acquire(1)).collect() };
        Account::numbered(tenant).charge(greedy).now_or_never().unwrap()
    }

    #[test]
    fn greedy_tenants_leave_some_over() {
        let shares = Shares::new(64);
        let held = [1, 2, 3].map(|tenant| take_all(&shares, tenant));
        assert_eq!(held.each_ref().map(Vec::len), [64, 16, 4]);
        drop(held);
        assert_eq!(shares.in_use(), 0);
    }
}
