//! One essay: analysed, committed, and only then answered.

use std::sync::Arc;

use chrono::{SubsecRound, Utc};

use super::catalog::Context;
use super::{Analyses, Error, Priority, Result, Service};
use crate::engine::{ENGINE_VERSION, Essay, EssayResult, Evidence, Invalid};
use crate::store::{Figures, Parts, Record, Tenant};

const WITH_EVIDENCE: Parts = Parts { text: false, evidence: true };

impl Context {
    /// The result, without its evidence, which comes beside it.
    pub(super) fn result(&self, essay: &Essay) -> Result<(EssayResult, Evidence)> {
        essay.check_scores(self.prompt.as_ref().and_then(|prompt| prompt.scale))?;
        let (analysis, evidence) = self.analyse(&essay.text, essay.format);
        let id = essay.id.clone().unwrap_or_else(|| uuid::Uuid::now_v7().to_string());
        let version = self.prompt.as_ref().filter(|_| essay.prompt.is_some()).map(|prompt| prompt.version);
        let mut result = EssayResult::new(id, essay, version, analysis);
        result.details.submitted_at.get_or_insert_with(|| Utc::now().trunc_subsecs(6));
        Ok((result, evidence))
    }
}

impl Service {
    /// The result with its evidence, and whether this call stored it.
    pub async fn submit(&self, tenant: Tenant, mut essay: Essay, analyses: Analyses) -> Result<(EssayResult, bool)> {
        essay.check(&self.settings.limits)?;
        check_sources(&essay, analyses)?;
        let fitting = |context: Context| {
            Ok(essay.check_scores(context.prompt.as_ref().and_then(|prompt| prompt.scale)).map(|()| context)?)
        };
        let context = match self.context(tenant, &essay, analyses, Priority::Request).await.and_then(fitting) {
            // A stored essay answers for itself, even if its scale has changed or its model has gone since.
            Err(refusal @ (Error::Invalid(_) | Error::NotFound(_))) if essay.store != Some(false) => {
                return self
                    .repeat(tenant, &Essay { model: None, ..essay }, analyses)
                    .await?
                    .map(|stored| (stored, false))
                    .ok_or(refusal);
            }
            context => context?,
        };
        let analyse = move || {
            let (result, evidence) = context.result(&essay)?;
            let record = (essay.store != Some(false)).then(|| Arc::new(Record::new(tenant, essay, &result, &evidence)));
            Ok::<_, Error>((EssayResult { evidence: Some(evidence), ..result }, record))
        };
        let (result, record) = self.workers.run(Priority::Request, analyse).await??;
        let Some(record) = record else { return Ok((result, false)) };
        // The second round is for an essay that was deleted between the insert and the look-up.
        for _ in 0..2 {
            if self.writer.insert(record.clone()).await? {
                return Ok((result, true));
            }
            if let Some(stored) = self.repeat(tenant, record.essay(), analyses).await? {
                return Ok((stored, false));
            }
        }
        Err(Error::Conflict("`id` is being deleted and posted at the same time".to_owned()))
    }

    /// The stored result for an essay that is posted again, with any analysis that it lacked.
    async fn repeat(&self, tenant: Tenant, again: &Essay, analyses: Analyses) -> Result<Option<EssayResult>> {
        let Some(id) = &again.id else { return Ok(None) };
        let differs = |field: &str| {
            Error::Conflict(format!("`{field}` differs from that of the essay already stored under this `id`"))
        };
        let Some(stored) = self.store.essay(tenant, id, Parts::ALL).await? else { return Ok(None) };
        if let Some(field) = stored.conflict(again) {
            return Err(differs(field));
        }
        let as_stored = Essay {
            prompt: stored.prompt.clone(),
            prompt_version: stored.prompt_version,
            sources: stored.inline_sources()?,
            ..again.clone()
        };
        let before = EssayResult { text: None, format: None, ..stored.into_result()? };
        let mut context = self.context(tenant, &as_stored, analyses, Priority::Request).await?;
        let used = before.analysis.native_language.as_ref().filter(|_| as_stored.model.is_some());
        if used.zip(context.model.as_ref()).is_some_and(|(used, asked)| used.model != asked.name) {
            return Err(differs("model"));
        }
        context.similarity &=
            before.analysis.similarity.is_none() && context.prompt.as_ref().is_some_and(|prompt| prompt.has_sources());
        context.model.take_if(|_| before.analysis.native_language.is_some());
        context.scorer.take_if(|_| before.analysis.predicted_score.is_some());
        if !context.similarity && context.model.is_none() && context.scorer.is_none() {
            return Ok(Some(before));
        }
        if before.analysis.engine != ENGINE_VERSION {
            return Err(Error::Conflict(
                "`id` was scored by an earlier engine, whose figures are not mixed with this one's; rescore it"
                    .to_owned(),
            ));
        }
        let added =
            self.workers.run(Priority::Request, move || context.analyse(&as_stored.text, as_stored.format)).await?;
        let Some((stored, lock)) = self.store.lock_essay(tenant, id, WITH_EVIDENCE).await? else {
            return Ok(None);
        };
        let mut result = stored.into_result()?;
        if result.prompt_version == before.prompt_version {
            result.complete(added);
            lock.save_figures(&Figures::new(
                result.prompt_version,
                &result.analysis,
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
