//! One essay: analysed, committed, and only then answered.

use std::sync::Arc;

use chrono::{SubsecRound, Utc};

use super::context::Context;
use super::{Analyses, Error, Priority, Result, Service};
use crate::store::{Choice, Figures, Parts, Record, StoredEssay, Tenant};
use analysis::engine::{EssayResult, Evidence, FirstLanguage};
use analysis::essay::{Essay, Invalid, Rubric};

const WITH_EVIDENCE: Parts = Parts { text: false, evidence: true };

impl Context {
    pub fn check_scores(&self, essay: &Essay) -> Result<()> {
        Ok(self.prompt.as_ref().map_or(&Rubric::default(), |prompt| &prompt.rubric).check(essay)?)
    }

    /// A row of a file may hold other prompts' traits, and these are ignored.
    pub fn with_own_traits(&self, row: Essay) -> Essay {
        Essay { traits: self.prompt.as_ref().and_then(|prompt| prompt.rubric.own_traits(row.traits)), ..row }
    }

    /// The result, without its evidence, which comes beside it.
    pub fn result(&self, essay: &Essay) -> (EssayResult, Evidence) {
        let (findings, evidence) = self.analyse(&essay.text, essay.format);
        let id = essay.id.clone().unwrap_or_else(|| uuid::Uuid::now_v7().to_string());
        let version = self.prompt.as_ref().filter(|_| essay.prompt.is_some()).map(|prompt| prompt.version);
        let mut result = EssayResult::new(id, essay, version, findings);
        result.details.submitted_at.get_or_insert_with(|| Utc::now().trunc_subsecs(6));
        (result, evidence)
    }
}

impl Service {
    /// [`Self::submit`], also under an id that was erased with its author.
    pub async fn resubmit(&self, tenant: Tenant, essay: Essay, analyses: Analyses) -> Result<(EssayResult, bool)> {
        match (self.submit(tenant, essay.clone(), analyses).await, &essay.id) {
            (Err(Error::Erased), Some(id)) => self.store.free_erased_id(tenant, id).await?,
            (outcome, _) => return outcome,
        }
        self.submit(tenant, essay, analyses).await
    }

    /// The result with its evidence, and whether this call stored it.
    pub async fn submit(&self, tenant: Tenant, mut essay: Essay, analyses: Analyses) -> Result<(EssayResult, bool)> {
        essay.check(&self.settings.limits)?;
        check_sources(&essay, analyses)?;
        if essay.store == Some(false) {
            let context = self.fitting_context(tenant, &essay, analyses).await?;
            let (result, evidence) =
                self.workers_for(&context).run(Priority::Request, move || context.result(&essay)).await?;
            return Ok((EssayResult { evidence: Some(evidence), ..result }, false));
        }
        let (result, is_new) = self.store_once(tenant, essay, analyses).await?;
        self.retries.note(tenant, !is_new);
        Ok((result, is_new))
    }

    async fn store_once(&self, tenant: Tenant, mut essay: Essay, analyses: Analyses) -> Result<(EssayResult, bool)> {
        // Under load this saves a query for each essay, since the insert checks the choice in passing.
        let recent = self.recent_context(tenant, &essay, analyses).await;
        let recent = recent.filter(|(context, _)| context.check_scores(&essay).is_ok());
        let was_tried = recent.is_some();
        if (self.retries.suspects(tenant, &essay) || !was_tried)
            && let Some(stored) = self.repeat(tenant, &essay, analyses).await?
        {
            return Ok((stored, false));
        }
        if let Some((context, choice)) = recent {
            match self.analyse_and_insert(tenant, essay, context, Some(choice)).await? {
                Ok(result) => return Ok((result, true)),
                Err(refused) => essay = refused,
            }
        }
        let context = match self.fitting_context(tenant, &essay, analyses).await {
            // A stored essay answers for itself, even if its scale has changed or its model has gone since.
            Err(refusal @ (Error::Invalid(_) | Error::NotFound(_) | Error::NeedsLaterRelease(_))) => {
                let stored = self.repeat(tenant, &essay, analyses).await?;
                return stored.map(|stored| (stored, false)).ok_or(refusal);
            }
            context => context?,
        };
        // The later rounds are for an essay that was deleted between the insert and the look-up.
        for round in 0..3 {
            if (was_tried || round > 0)
                && let Some(stored) = self.repeat(tenant, &essay, analyses).await?
            {
                return Ok((stored, false));
            }
            match self.analyse_and_insert(tenant, essay, context.clone(), None).await? {
                Ok(result) => return Ok((result, true)),
                Err(refused) => essay = refused,
            }
        }
        Err(Error::Conflict("`id` is being deleted and posted at the same time".to_owned()))
    }

    async fn fitting_context(&self, tenant: Tenant, essay: &Essay, analyses: Analyses) -> Result<Context> {
        let context = self.context(tenant, essay, analyses, Priority::Request).await?;
        context.check_scores(essay).map(|()| context)
    }

    /// Gives the essay back if it did not go in.
    async fn analyse_and_insert(
        &self,
        tenant: Tenant,
        essay: Essay,
        context: Context,
        assumed: Option<Arc<Choice>>,
    ) -> Result<std::result::Result<EssayResult, Essay>> {
        let workers = self.workers_for(&context);
        let analyse = move || {
            let (result, evidence) = context.result(&essay);
            let mut record = Record::new(tenant, essay, &result, &evidence);
            record.assumed = assumed;
            (EssayResult { evidence: Some(evidence), ..result }, Arc::new(record))
        };
        let (result, record) = workers.run(Priority::Request, analyse).await?;
        Ok(if self.writer.insert(record.clone()).await? { Ok(result) } else { Err(record.essay().clone()) })
    }

    /// The stored result for an essay that is posted again, with any analysis that it lacked.
    async fn repeat(&self, tenant: Tenant, again: &Essay, analyses: Analyses) -> Result<Option<EssayResult>> {
        let Some(id) = &again.id else { return Ok(None) };
        let Some(stored) = self.store.essay(tenant, id, Parts::ALL).await? else { return Ok(None) };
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
            Err(Error::NotFound(_) | Error::NeedsLaterRelease(_)) => return Ok(Some(before)),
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
        let locked = self.store.lock_essay(tenant, id, WITH_EVIDENCE).await?;
        let Some((stored, lock)) = locked.filter(|(stored, _)| stored.key() == key) else { return Ok(None) };
        let mut result = stored.into_result()?;
        if result.prompt_version == before.prompt_version
            && result.findings.engine == before.findings.engine
            && result.evidence.is_some()
        {
            result.complete(added);
            lock.save_figures(&Figures::new(
                result.prompt_version,
                &result.findings,
                result.evidence.get_or_insert_default(),
            ))
            .await?;
        }
        Ok(Some(result))
    }
}

fn check_sources(essay: &Essay, analyses: Analyses) -> std::result::Result<(), Invalid> {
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
