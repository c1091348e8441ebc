//! Caches that are bounded by the bytes that they hold.

use std::sync::Arc;

use quick_cache::Weighter;
use quick_cache::sync::Cache;

use learn::learners::OpenError;

use super::error::Error;

/// An open model takes about this many times the size of its file.
pub const MEMORY_PER_FILE_BYTE: u64 = 2;

#[derive(Clone)]
pub struct BySize;

impl<K, T> Weighter<K, (T, u64)> for BySize {
    fn weight(&self, _: &K, (_, bytes): &(T, u64)) -> u64 {
        *bytes
    }
}

pub type Bounded<K, T> = Cache<K, (Arc<T>, u64), BySize>;

/// With few estimated items the cache has one shard, so that a single entry may take most of the bound.
pub fn bounded<K: Eq + std::hash::Hash, T>(megabytes: u64) -> Bounded<K, T> {
    Cache::with_weighter(32, megabytes << 20, BySize)
}

pub fn unopened(what: &'static str, error: OpenError) -> Error {
    match error {
        OpenError::Foreign(_) | OpenError::Damaged(_) => Error::Internal(format!("{what} {error}")),
        _ => Error::NeedsLaterRelease(what),
    }
}
