//! Training a native-language model that was asked for earlier.

use super::LanguageModels;
use crate::platform::database::Stored;
use crate::platform::jobs::{Job, JobKind, Next, Worker};
use crate::platform::{Error, FITS_AT_ONCE, Result};

const MOST_LAPSES: i32 = 3;

impl Worker for LanguageModels {
    const KIND: JobKind = JobKind::Training;

    fn places(&self) -> usize {
        FITS_AT_ONCE
    }

    async fn work(&self, job: &Job) -> Result<Next> {
        let request = match self.training_request(job.tenant, &job.subject).await? {
            Some(Stored::Known(request)) => request,
            Some(Stored::Later(_)) => return Ok(Next::LEAVE_FOR_LATER_RELEASE),
            None => return Ok(Next::Done),
        };
        self.start_training(job.tenant, &job.subject).await?;
        let outcome = if job.lapses < MOST_LAPSES {
            self.train_model(job.tenant, request).await
        } else {
            let cause = format!("training was interrupted {MOST_LAPSES} times; the replica may lack the memory");
            Err(Error::Internal(cause))
        };
        let outcome = match outcome {
            Err(error) if error.is_passing() => return Err(error),
            outcome => outcome.map_err(|error| error.to_string()),
        };
        self.end_training(job.tenant, &job.subject, outcome).await?;
        Ok(Next::Done)
    }
}
