//! Runs fits: a few at a time, below the priority of scoring, and only while somebody waits for them.

use learn::Interest;

use super::error::{Error, Result};
use super::gently::{NICENESS, lower_priority};
use crate::platform::fairness::Shares;

/// A tenant's further fit yields to other tenants' first.
const NICENESS_OF_FURTHER_FIT: i32 = 19;

/// Fitting takes much memory, so few of a tenant's run at once.
pub const FITS_AT_ONCE: usize = 2;

pub struct Fits(Shares);

impl Default for Fits {
    fn default() -> Self {
        Self(Shares::new(FITS_AT_ONCE))
    }
}

impl Fits {
    pub fn running(&self) -> usize {
        self.0.in_use()
    }

    /// Loads the data only once there is room for another fit, and keeps that room until the work has ended.
    pub async fn run<D: Send + 'static, T: Send + 'static>(
        &self,
        load: impl Future<Output = Result<D>>,
        fit: impl FnOnce(D) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let turn = self.0.acquire().await;
        let data = load.await?;
        let niceness = if self.0.held() > 1 { NICENESS_OF_FURTHER_FIT } else { NICENESS };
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
