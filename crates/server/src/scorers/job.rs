//! Fitting a candidate scorer that was asked for earlier.

use std::time::Duration;

use analysis::score::ScorerRecipe;

use super::Scorers;
use super::fit::FitMeter;
use super::fit_sql::{FittedScorer, PendingFit};
use crate::platform::jobs::{Job, JobKind, Next, Worker};
use crate::platform::{Error, FITS_AT_ONCE, Result};

const MOST_LAPSES: i32 = 3;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(500);

impl Worker for Scorers {
    const KIND: JobKind = JobKind::Scorer;

    fn places(&self) -> usize {
        FITS_AT_ONCE
    }

    async fn work(&self, job: &Job) -> Result<Next> {
        let Some(fit) = self.pending_fit(job.tenant, &job.subject).await? else { return Ok(Next::Done) };
        let Some(recipe) = ScorerRecipe::named(&fit.recipe) else { return Ok(Next::LEAVE_FOR_LATER_RELEASE) };
        let meter = FitMeter::default();
        let outcome = tokio::select! {
            outcome = self.run_fit(job, &fit, recipe, meter.clone()) => outcome,
            unwanted = self.report_while_wanted(&fit, &meter) => return unwanted.map(|()| Next::Done),
        };
        match outcome {
            Ok(fitted) => self.finish_fit(&fit, &fitted).await?,
            Err(error) if error.is_passing() => return Err(error),
            Err(error) => self.fail_fit(&fit, &error.to_string()).await?,
        }
        Ok(Next::Done)
    }
}

impl Scorers {
    async fn run_fit(
        &self,
        job: &Job,
        fit: &PendingFit,
        recipe: ScorerRecipe,
        meter: FitMeter,
    ) -> Result<FittedScorer> {
        if job.lapses >= MOST_LAPSES {
            let cause = format!("the fit was interrupted {MOST_LAPSES} times; the replica may lack the memory");
            return Err(Error::Internal(cause));
        }
        let prompt = self.prompts.find(job.tenant, &fit.prompt_id, None).await?;
        self.fit_candidate(job.tenant, &prompt, recipe, meter).await
    }

    async fn report_while_wanted(&self, fit: &PendingFit, meter: &FitMeter) -> Result<()> {
        while self.note_progress(fit, &meter.read()).await? {
            tokio::time::sleep(PROGRESS_INTERVAL).await;
        }
        Ok(())
    }
}
