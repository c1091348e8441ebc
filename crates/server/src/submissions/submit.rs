//! One essay: analysed, committed, and only then answered.

use std::sync::Arc;

use analysis::engine::{EssayResult, FirstLanguage};
use analysis::essay::{Essay, Invalid};

use super::Submissions;
use super::choice::Choice;
use super::context::{Analyses, Context};
use super::record::{Arrival, Record};
use crate::essays::{Figures, Parts, StoredEssay, set_figures};
use crate::grades::refresh_queue;
use crate::platform::fairness::Priority;
use crate::platform::http::Identity;
use crate::platform::{Error, Reach, Result, Tenant};

const WITH_EVIDENCE: Parts = Parts { text: false, evidence: true };

impl Submissions {
    /// [`Self::submit`], also under an id that was erased with its author.
    pub(super) async fn resubmit(
        &self,
        identity: &Identity,
        essay: Essay,
        analyses: Analyses,
    ) -> Result<(EssayResult, bool)> {
        match (self.submit(identity, essay.clone(), analyses).await, &essay.id) {
            (Err(Error::Erased), Some(id)) => self.free_erased_id(identity.reach.tenant, id).await?,
            (outcome, _) => return outcome,
        }
        self.submit(identity, essay, analyses).await
    }

    /// The result with its evidence, and whether this call stored it.
    pub(super) async fn submit(
        &self,
        identity: &Identity,
        mut essay: Essay,
        analyses: Analyses,
    ) -> Result<(EssayResult, bool)> {
        essay.check(&self.settings.limits)?;
        let reach = &identity.reach;
        let tenant = reach.tenant;
        let first_draft = self.place(reach, &mut essay).await?;
        check_sources(&essay, analyses)?;
        if essay.store == Some(false) {
            let context = self.fitting_context(tenant, &essay, analyses).await?;
            let (result, evidence) =
                self.workers_for(&context).run(Priority::Request, move || context.result(&essay)).await?;
            return Ok((EssayResult { evidence: Some(evidence), ..result }, false));
        }
        let arrival = Arrival { tenant, made_by: Some(identity.actor()), first_draft, is_sample: false };
        let (result, is_new) = self.store_once(reach, &arrival, essay, analyses).await?;
        if let Some(first) = first_draft {
            self.supersede(first).await?;
        }
        self.retries.note(tenant, !is_new);
        Ok((result, is_new))
    }

    async fn store_once(
        &self,
        reach: &Reach,
        arrival: &Arrival,
        essay: Essay,
        analyses: Analyses,
    ) -> Result<(EssayResult, bool)> {
        if let Some(result) = self.store_like_the_last(arrival, &essay, analyses).await? {
            return Ok((result, true));
        }
        // A second round finds the essay that took the id meanwhile, and a third is for when that was deleted again.
        for _ in 0..3 {
            // A stored essay answers for itself, even if its scale has changed or its model has gone since.
            if let Some(stored) = self.repeat(reach, &essay, analyses).await? {
                return Ok((stored, false));
            }
            let context = self.fitting_context(reach.tenant, &essay, analyses).await?;
            if let Some(result) = self.analyse_and_insert(arrival, essay.clone(), context, None).await? {
                return Ok((result, true));
            }
        }
        Err(Error::Conflict(
            "`id` is taken by an essay of another class, or is being deleted and posted at the same time".to_owned(),
        ))
    }

    /// Under load this saves two queries for each essay: it assumes that the id is new and that what applied a moment
    /// ago still does, and the insert checks both. `None` if it was not worth a try, or either was wrong.
    async fn store_like_the_last(
        &self,
        arrival: &Arrival,
        essay: &Essay,
        analyses: Analyses,
    ) -> Result<Option<EssayResult>> {
        if self.retries.suspects(arrival.tenant, essay) {
            return Ok(None);
        }
        match self.recent_context(arrival.tenant, essay, analyses).await {
            Some((context, choice)) if context.check_scores(essay).is_ok() => {
                self.analyse_and_insert(arrival, essay.clone(), context, Some(choice)).await
            }
            _ => Ok(None),
        }
    }

    /// The samples are left out where a user's essay has their id, or had it and was erased.
    pub async fn store_sample(&self, tenant: Tenant, essay: Essay) -> Result<()> {
        let context = self.context(tenant, &essay, Analyses::All, Priority::Request).await?;
        let analyse = move || {
            let (result, evidence) = context.result(&essay);
            Record::new(
                Arrival { tenant, made_by: None, first_draft: None, is_sample: true },
                &context,
                essay,
                &result,
                &evidence,
            )
        };
        let record = self.workers.run(Priority::Request, analyse).await?;
        match self.writer.insert(Arc::new(record)).await {
            Ok(_) | Err(Error::Erased) => Ok(()),
            Err(error) => Err(error),
        }
    }

    async fn fitting_context(&self, tenant: Tenant, essay: &Essay, analyses: Analyses) -> Result<Context> {
        let context = self.context(tenant, essay, analyses, Priority::Request).await?;
        context.check_scores(essay).map(|()| context)
    }

    /// `None` if it did not go in.
    async fn analyse_and_insert(
        &self,
        arrival: &Arrival,
        essay: Essay,
        context: Context,
        assumed: Option<Arc<Choice>>,
    ) -> Result<Option<EssayResult>> {
        let workers = self.workers_for(&context);
        let arrival = arrival.clone();
        let analyse = move || {
            let (result, evidence) = context.result(&essay);
            let mut record = Record::new(arrival, &context, essay, &result, &evidence);
            record.assumed = assumed;
            (EssayResult { evidence: Some(evidence), ..result }, Arc::new(record))
        };
        let (result, record) = workers.run(Priority::Request, analyse).await?;
        Ok(self.writer.insert(record).await?.then_some(result))
    }

    /// The stored result for an essay that is posted again, with any analysis that it lacked.
    async fn repeat(&self, reach: &Reach, again: &Essay, analyses: Analyses) -> Result<Option<EssayResult>> {
        let tenant = reach.tenant;
        let Some(id) = &again.id else { return Ok(None) };
        let Some(stored) = self.essays.stored(reach, id, Parts::ALL).await? else { return Ok(None) };
        if let Some(conflict) = stored.conflict(again) {
            return Err(Error::Conflict(conflict));
        }
        let as_stored = Essay {
            prompt: stored.prompt.clone(),
            prompt_version: stored.prompt_version,
            sources: stored.inline_sources()?,
            ..again.clone()
        };
        let key = stored.key();
        let before = EssayResult { text: None, format: None, ..stored.into_result()? };
        let context = match self.context(tenant, &as_stored, analyses, Priority::Request).await {
            Err(Error::NotFound(_) | Error::Missing { .. } | Error::NeedsLaterRelease(_)) => return Ok(Some(before)),
            context => context?,
        };
        let used = before.findings.get::<FirstLanguage>().filter(|_| as_stored.model.is_some());
        if used.zip(context.model.as_ref()).is_some_and(|(used, asked)| used.model != asked.name) {
            return Err(Error::Conflict(StoredEssay::differs_in("model")));
        }
        if !context.task().adds_to(&before.findings) {
            return Ok(Some(before));
        }
        let known = before.findings.clone();
        let format = as_stored.format.unwrap_or_default();
        let workers = self.workers_for(&context);
        let analyse = move || context.task().examine_lacking(&as_stored.text, format, &known);
        let added = workers.run(Priority::Request, analyse).await?;
        // Another essay may have taken the id meanwhile.
        let locked = self.essays.lock_essay(tenant, id, WITH_EVIDENCE).await?;
        let Some((stored, mut transaction)) = locked.filter(|(stored, _)| stored.key() == key) else { return Ok(None) };
        let mut result = stored.into_result()?;
        if result.prompt_version == before.prompt_version
            && result.findings.engine == before.findings.engine
            && result.evidence.is_some()
        {
            result.complete(added);
            let figures =
                Figures::new(result.prompt_version, &result.findings, result.evidence.get_or_insert_default());
            set_figures(&mut transaction, key, &figures, false).await?;
            refresh_queue(&mut transaction, &[key]).await?;
            transaction.commit().await?;
        }
        Ok(Some(result))
    }
}

fn check_sources(essay: &Essay, analyses: Analyses) -> Result<(), Invalid> {
    match (analyses, &essay.prompt, &essay.sources) {
        (Analyses::Similarity, None, None) => Err(Invalid::new("prompt", "is needed, or else `sources`")),
        (Analyses::Similarity, Some(_), Some(_)) => Err(Invalid::new("sources", "cannot be given beside `prompt`")),
        (Analyses::Similarity, None, Some(sources)) if sources.is_empty() => Err(Invalid::new("sources", "is empty")),
        (Analyses::All | Analyses::NativeLanguage, _, Some(_)) => {
            Err(Invalid::new("sources", "is taken only by /v1/similarity; register a prompt"))
        }
        _ => Ok(()),
    }
}
