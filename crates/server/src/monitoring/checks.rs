//! How a prompt's scoring is going, for a report and for alerts.

use chrono::{DateTime, NaiveTime, Utc};
use metrics::gauge;
use serde::Serialize;
use utoipa::ToSchema;

use analysis::engine::EssayResult;
use analysis::monitor::{DriftCheck, MachineCheck, Period, Predicted, RECENT, RatersCheck, Verdict};
use analysis::score::Validation;

use super::Monitoring;
use super::sql::StoredVerdict;
use crate::essays::{Filter, Parts};
use crate::platform::fairness::Priority;
use crate::platform::{Error, Result, Tenant};

const CHECKS: [&str; 3] = ["machine", "raters", "drift"];
const DRIFT_PERIODS: usize = 12;

#[derive(Serialize, ToSchema)]
pub struct AgreementReport {
    prompt: String,
    /// The live scorer's version.
    scorer: Option<i32>,
    machine: MachineCheck,
    raters: RatersCheck,
    drift: DriftCheck,
}

impl Monitoring {
    pub(super) async fn agreement(
        &self,
        tenant: Tenant,
        prompt: &str,
        [from, to]: [Option<DateTime<Utc>>; 2],
        period: Period,
    ) -> Result<AgreementReport> {
        let _turn = self.aggregates.acquire().await;
        let within = Filter { prompt: Some(prompt.to_owned()), from, to, ..Filter::default() };
        within.check()?;
        self.monitor(tenant, within, (period, DRIFT_PERIODS), Priority::Request).await
    }

    /// Renews the verdicts that are due.
    pub async fn check_prompts(&self) -> Result<()> {
        for (tenant, prompt) in self.prompts_to_check().await? {
            let all = Filter { prompt: Some(prompt), ..Filter::default() };
            match self.monitor(tenant, all, (Period::default(), 1), Priority::Background).await {
                Err(error @ Error::Unavailable(_)) => return Err(error),
                Ok(_) | Err(Error::NotFound(_) | Error::Missing { .. }) => {}
                Err(error) => tracing::warn!(%error, "a prompt's scoring could not be checked"),
            }
        }
        Ok(())
    }

    /// Keeps the verdicts, unless they are of a chosen stretch of time.
    async fn monitor(
        &self,
        tenant: Tenant,
        within: Filter,
        (period, drift_periods): (Period, usize),
        priority: Priority,
    ) -> Result<AgreementReport> {
        let prompt = self.prompts.find(tenant, within.prompt.as_deref().unwrap_or_default(), None).await?;
        let (audited, waiting) = self.audited(&prompt, &within).await?;
        let judged = self.judged(tenant, &prompt, &within).await?;
        let mut fitted = None;
        let mut predicted = Default::default();
        if let Some(scorer) = prompt.scorer {
            fitted = self.scorers.stored_report::<Validation>(prompt.key, scorer).await?;
            predicted = self.predictions(tenant, within.clone(), scorer, (period, drift_periods)).await?;
        }
        let key = prompt.key;
        let check = move || {
            let (recent, over_time) = predicted;
            let live = prompt.scorer.zip(fitted.as_ref().map(|fitted| fitted.agreement.qwk));
            AgreementReport {
                prompt: prompt.id,
                scorer: prompt.scorer,
                machine: MachineCheck::new(&audited, waiting, live, period),
                raters: RatersCheck::new(&judged, period),
                drift: DriftCheck::new(&recent, &over_time, fitted.as_ref(), period),
            }
        };
        let report = self.workers.run(priority, check).await?;
        if within.from.is_none() && within.to.is_none() {
            let findings = [&report.machine.finding, &report.raters.finding, &report.drift.finding];
            self.save_verdicts(key, std::array::from_fn(|at| (CHECKS[at], findings[at]))).await?;
        }
        Ok(report)
    }

    /// What the scorer made of the newest essays, and of the newest in each of the last periods that have any.
    async fn predictions(
        &self,
        tenant: Tenant,
        mut within: Filter,
        scorer: i32,
        (period, periods): (Period, usize),
    ) -> Result<(Vec<Predicted>, Vec<Predicted>)> {
        let parts = Parts { text: false, evidence: true };
        let mut recent = None;
        let mut over_time = Vec::new();
        for _ in 0..periods {
            let read = move |result: EssayResult| Predicted::of(&result, scorer);
            let newest: Vec<_> =
                self.essays.collect(tenant, (&within, parts), RECENT, read).await?.into_iter().flatten().collect();
            let Some(start) = newest.first().map(|essay| period.start_of(essay.submitted_at)) else { break };
            let start = start.and_time(NaiveTime::MIN).and_utc();
            over_time.extend(newest.iter().filter(|essay| essay.submitted_at >= start).cloned());
            recent.get_or_insert(newest);
            within.to = Some(start);
        }
        Ok((recent.unwrap_or_default(), over_time))
    }

    pub(super) async fn list_verdicts(
        &self,
        tenant: Tenant,
        verdict: Option<Verdict>,
        after: (String, String),
        limit: usize,
    ) -> Result<Vec<StoredVerdict>> {
        self.stored_verdicts(tenant, verdict.map(Verdict::name), after, limit).await
    }

    pub async fn record_gauges(&self) -> Result<()> {
        let counts = self.count_verdicts().await?;
        for check in CHECKS {
            for verdict in Verdict::ALL.map(Verdict::name) {
                let prompts =
                    counts.iter().find(|count| count.0 == check && count.1 == verdict).map_or(0, |count| count.2);
                gauge!("essaylens_prompt_verdicts", "check" => check, "verdict" => verdict).set(prompts as f64);
            }
        }
        Ok(())
    }
}
