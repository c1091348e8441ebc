//! Training a native-language model that was asked for earlier.

use super::{Jobs, Next};
use crate::service::{Error, Result};
use crate::store::{Job, Stored};

const MOST_LAPSES: i32 = 3;

impl Jobs {
    pub(super) async fn train(&self, job: &Job) -> Result<Next> {
        let request = match self.store.training_request(job.tenant, &job.subject).await? {
            Some(Stored::Known(request)) => request,
            Some(Stored::Later(_)) => return Ok(Next::LEAVE_FOR_LATER_RELEASE),
            None => return Ok(Next::Done),
        };
        self.store.start_training(job.tenant, &job.subject).await?;
        let outcome = if job.lapses < MOST_LAPSES {
            self.service.train_model(job.tenant, request).await
        } else {
            let cause = format!("training was interrupted {MOST_LAPSES} times; the replica may lack the memory");
            Err(Error::Internal(cause))
        };
        let outcome = match outcome {
            Err(error) if error.is_passing() => return Err(error),
            outcome => outcome.map_err(|error| error.to_string()),
        };
        self.store.end_training(job.tenant, &job.subject, outcome).await?;
        Ok(Next::Done)
    }
}
