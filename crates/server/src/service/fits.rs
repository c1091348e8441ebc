//! Runs fits: a few at a time, below the priority of scoring, and only while somebody waits for them.

use super::gently::{NICENESS, lower_priority};
use super::{Error, Result, Service};
use learn::Interest;

/// A tenant's further fit yields to other tenants' first.
const NICENESS_OF_FURTHER_FIT: i32 = 19;

impl Service {
    /// Loads the data only once there is room for another fit, and keeps that room until the work has ended.
    pub(super) async fn train<D: Send + 'static, T: Send + 'static>(
        &self,
        load: impl Future<Output = Result<D>>,
        fit: impl FnOnce(D) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let turn = self.trainings.acquire().await;
        let data = load.await?;
        let niceness = if self.trainings.held() > 1 { NICENESS_OF_FURTHER_FIT } else { NICENESS };
        let interest = Interest::default();
        let watch = interest.watch();
        let prepare_thread = move |_| {
            lower_priority(niceness);
            watch.attach();
        };
        let threads = rayon::ThreadPoolBuilder::new().thread_name(|_| "training".to_owned());
        let threads = threads.start_handler(prepare_thread).build();
        let threads = threads.map_err(|error| Error::Unavailable(format!("a fit cannot start: {error}")))?;
        let run = move || {
            let _turn = turn;
            threads.install(|| fit(data))
        };
        tokio::task::spawn_blocking(run).await?
    }
}
