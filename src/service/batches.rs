//! Following and cancelling batches.

use super::{Error, Result, Service};
use crate::store::{Batch, Tenant};

impl Service {
    pub async fn batch(&self, tenant: Tenant, id: &str) -> Result<Batch> {
        self.store.batch(tenant, id).await?.ok_or_else(|| Error::missing("id", "batch", id))
    }

    /// Newest first, from before the batch with the key `before`.
    pub async fn list_batches(&self, tenant: Tenant, before: i64, limit: usize) -> Result<Vec<Batch>> {
        Ok(self.store.list_batches(tenant, before, limit).await?)
    }

    /// Each failed row's number, with what went wrong.
    pub async fn batch_errors(&self, batch: &Batch, after_row: i32, limit: usize) -> Result<Vec<(i32, String)>> {
        Ok(self.store.batch_errors(batch, after_row, limit).await?)
    }

    pub async fn cancel_batch(&self, tenant: Tenant, id: &str) -> Result<()> {
        Ok(self.store.cancel_batch(&self.batch(tenant, id).await?).await?)
    }
}
