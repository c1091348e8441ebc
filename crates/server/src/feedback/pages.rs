//! Making pages of feedback. Nothing of them is stored, so posting an essay spends no time on them.

use std::sync::Arc;

use foldhash::HashMap;
use futures_util::{StreamExt, TryStreamExt, stream};

use analysis::engine::EssayResult;
use analysis::essay::PromptSpec;
use analysis::handout::{Edits, Feedback, Paper};
use analysis::sources::Models;
use analysis::subject::Prompt;

use super::Handouts;
use super::edits::edits_of;
use crate::essays::{Parts, StoredEssay};
use crate::grades::Ledger;
use crate::platform::fairness::Priority;
use crate::platform::{LONG_TEXT, Reach, Result, Tenant, gently_if};
use crate::prompts::terms_of;

/// What an essay answered.
#[derive(Default)]
struct Task {
    spec: PromptSpec,
    prompt: Option<Arc<Prompt>>,
    /// With the levels as they are now worded.
    rubric: PromptSpec,
}

impl Task {
    fn open(&self, result: EssayResult) -> Paper<'_> {
        let is_long = result.text.as_ref().is_some_and(|text| text.len() > LONG_TEXT);
        gently_if(is_long, || Paper::new(result, &self.spec, self.prompt.as_deref()))
    }
}

impl Handouts {
    /// As the teacher has edited them, in the order of `essays`, which have all their parts.
    pub(super) async fn pages(
        &self,
        reach: &Reach,
        essays: Vec<StoredEssay>,
        keeps_hidden: bool,
    ) -> Result<Vec<Feedback>> {
        let keys: Vec<_> = essays.iter().map(|essay| essay.key).collect();
        let mut edits = edits_of(&self.db.pool(), &keys).await?;
        let ledgers = Ledger::of_each(&self.db.pool(), &keys).await?;
        let mut tasks = HashMap::<_, Arc<Task>>::default();
        let mut making = Vec::new();
        for essay in essays {
            let version = essay.prompt.clone().zip(essay.prompt_version);
            let task = match tasks.get(&version).filter(|_| version.is_some()) {
                Some(task) => task.clone(),
                None => self.task(reach.tenant, &essay).await?,
            };
            tasks.insert(version, task.clone());
            let (ledger, edits) = (ledgers.get(&essay.key), edits.remove(&essay.key).unwrap_or_default());
            making.push(async move { Ok(self.page(reach, essay, task, ledger).await?.edited(&edits, keeps_hidden)) });
        }
        stream::iter(making).buffered(2 * self.settings.server.workers).try_collect().await
    }

    pub(super) async fn unedited_page(&self, reach: &Reach, essay: StoredEssay) -> Result<Feedback> {
        let task = self.task(reach.tenant, &essay).await?;
        let ledger = Ledger::of(&self.db.pool(), essay.key).await?;
        self.page(reach, essay, task, Some(&ledger)).await
    }

    async fn page(
        &self,
        reach: &Reach,
        essay: StoredEssay,
        task: Arc<Task>,
        ledger: Option<&Ledger>,
    ) -> Result<Feedback> {
        let comments: Vec<_> = ledger.iter().flat_map(|ledger| ledger.comments()).map(|given| given.comment).collect();
        let result = essay.into_result()?;
        let earlier = self.earlier_draft(reach, result.details.revises.as_deref()).await?;
        let make = move || {
            let earlier = earlier.as_ref().map(|(result, task, edits)| (task.open(result.clone()), edits));
            Feedback::new(
                &task.open(result),
                &task.rubric,
                &comments,
                earlier.as_ref().map(|(paper, edits)| (paper, *edits)),
            )
        };
        self.workers.run(Priority::Request, make).await
    }

    async fn earlier_draft(&self, reach: &Reach, id: Option<&str>) -> Result<Option<(EssayResult, Arc<Task>, Edits)>> {
        let Some(id) = id else { return Ok(None) };
        let Some(draft) = self.essays.stored(reach, id, Parts::ALL).await? else { return Ok(None) };
        let task = self.task(reach.tenant, &draft).await?;
        let edits = edits_of(&self.db.pool(), &[draft.key]).await?.remove(&draft.key).unwrap_or_default();
        Ok(Some((draft.into_result()?, task, edits)))
    }

    async fn task(&self, tenant: Tenant, essay: &StoredEssay) -> Result<Arc<Task>> {
        let Some((id, version)) = essay.prompt_and_version() else {
            let Some(sources) = essay.inline_sources()? else { return Ok(Arc::default()) };
            let prepare = move || {
                let spec = PromptSpec { sources, ..PromptSpec::default() };
                Task {
                    prompt: Some(Arc::new(Prompt::prepare(&spec, 0, Models::bundled()))),
                    spec,
                    rubric: PromptSpec::default(),
                }
            };
            return self.workers.run(Priority::Request, prepare).await.map(Arc::new);
        };
        let stored = self.prompts.find(tenant, id, Some(version)).await?;
        Ok(Arc::new(Task {
            prompt: Some(self.prompts.prepared((stored.key, version), Priority::Request).await?),
            rubric: terms_of(&self.db.pool(), tenant, Some((id, version))).await?.spec,
            spec: stored.spec,
        }))
    }
}
