//! Whether the service can work, and how loaded it is.

use metrics::gauge;

use super::{Result, Service};

impl Service {
    pub async fn check_ready(&self) -> Result<()> {
        Ok(self.store.check_writable().await?)
    }

    /// Gives up on `work` as soon as the database is known to be away.
    pub async fn while_available<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.store.while_up(work).await
    }

    pub async fn record_gauges(&self) {
        let (open, idle) = self.store.connections();
        gauge!("essaylens_analysis_queue_depth").set(self.workers.waiting() as f64);
        gauge!("essaylens_encoder_queue_depth").set(self.encoder.workers.waiting() as f64);
        gauge!("essaylens_analyses_running").set(self.workers.running() as f64);
        gauge!("essaylens_fits_running").set(self.trainings.in_use() as f64);
        gauge!("essaylens_pool_connections").set(open);
        gauge!("essaylens_pool_idle_connections").set(idle as f64);
        gauge!("essaylens_database_up").set(u8::from(self.store.is_up()));
        gauge!("essaylens_prompt_cache_bytes").set(self.prompt_cache_bytes() as f64);
        // While the database is away, the last values stand.
        let _ = self.record_review_gauges().await;
        if let Ok(rows) = self.store.queued_rows().await {
            gauge!("essaylens_batch_queue_depth").set(rows as f64);
        }
    }
}
