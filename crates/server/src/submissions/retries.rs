//! Guesses whether an essay is a retry. One that may be is looked up before it is analysed; the others save that query.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::fast::RandomState;

use analysis::essay::Essay;

use crate::platform::Tenant;

const SLOTS: usize = 1 << 16;
/// Beside the analysis of a text of this many bytes, a look-up costs nothing.
const COSTLY_TEXT: usize = 20_000;

/// Fingerprints of the ids that this replica met lately, and of the tenants whose last essay was a retry.
/// A later one overwrites an earlier one, which costs only an analysis: the insert decides what is new.
pub struct Retries {
    slots: Vec<AtomicU64>,
    hasher: RandomState,
}

impl Default for Retries {
    fn default() -> Self {
        Self { slots: (0..SLOTS).map(|_| AtomicU64::new(0)).collect(), hasher: RandomState::default() }
    }
}

impl Retries {
    /// Notes the id as met.
    pub(super) fn suspects(&self, tenant: Tenant, essay: &Essay) -> bool {
        let Some(id) = &essay.id else { return false };
        let (slot, print) = self.slot((tenant, id));
        let was_met = slot.swap(print, Relaxed) == print;
        let (slot, print) = self.slot(tenant);
        was_met || slot.load(Relaxed) == print || essay.text.len() > COSTLY_TEXT
    }

    /// Retries come in runs, as when a client sends a day's essays again.
    pub fn note(&self, tenant: Tenant, was_retry: bool) {
        let (slot, print) = self.slot(tenant);
        slot.store(if was_retry { print } else { 0 }, Relaxed);
    }

    fn slot(&self, key: impl Hash) -> (&AtomicU64, u64) {
        let print = self.hasher.hash_one(key);
        (&self.slots[print as usize % SLOTS], print)
    }
}
