//! Which source sentences a class used and missed, and key points to start from.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Priority, Result, Selection, Service};
use crate::store::{Parts, Tenant};
use analysis::engine::{EssayResult, SourceUse};
use analysis::essay::{Invalid, KeyPoint, PromptSpec};
use analysis::key_points::suggest_key_points;
use analysis::sources::{Mark, MarkKind, Models, SourceSpan, Sources};
use analysis::subject::Prompt;

/// One version of a prompt, under one engine.
#[derive(Serialize, ToSchema)]
pub struct ClassUse {
    pub prompt: String,
    pub prompt_version: i32,
    /// The essays that were counted.
    pub essays: usize,
    /// Those that have no marks to count, which rescoring would give them.
    pub left_out: usize,
    /// Every sentence of the sources, in order.
    pub sentences: Vec<SentenceUse>,
}

/// The counts are of essays.
#[derive(Serialize, ToSchema)]
pub struct SentenceUse {
    pub source: SourceSpan,
    /// Copied or paraphrased it.
    pub used: usize,
    pub verbatim: usize,
    pub paraphrase: usize,
    pub contradiction: usize,
}

impl Service {
    pub async fn class_use(&self, tenant: Tenant, selection: Selection) -> Result<ClassUse> {
        let _turn = self.aggregates.acquire().await;
        let (stored, filter, _) = self.select(tenant, selection).await?;
        let prompt = self.prompt((stored.key, stored.version), Priority::Request).await?;
        let parts = Parts { evidence: true, ..Parts::default() };
        let essays = self.collect(tenant, (&filter, parts), usize::MAX, marks_of).await?;
        let count = move || {
            let sentences = prompt.sources.iter().flat_map(Sources::sentences);
            let mut sentences: Vec<_> = sentences.map(SentenceUse::new).collect();
            let counted = essays.iter().flatten().count();
            for marks in essays.iter().flatten() {
                sentences.iter_mut().for_each(|sentence| sentence.count(marks));
            }
            ClassUse {
                prompt: stored.id,
                prompt_version: stored.version,
                essays: counted,
                left_out: essays.len() - counted,
                sentences,
            }
        };
        self.workers.run(Priority::Request, count).await
    }

    /// The prompt need not be stored, so that an editor can ask before it saves.
    pub async fn suggest_key_points(&self, spec: PromptSpec, count: usize) -> Result<Vec<KeyPoint>> {
        let limits = &self.settings.limits;
        spec.check(limits)?;
        if spec.sources.is_empty() {
            return Err(Invalid::new("sources", "is empty, and points are suggested from the sources").into());
        }
        if !(1..=limits.key_points).contains(&count) {
            let cause = format!("must lie between 1 and {} (limits.key_points)", limits.key_points);
            return Err(Invalid::new("count", cause).into());
        }
        let suggest = move || suggest_key_points(&spec, &Prompt::prepare(&spec, 0, Models::bundled()), count);
        self.workers.run(Priority::Request, suggest).await
    }
}

/// `None` for an essay whose engine made no marks, or whose evidence is gone.
fn marks_of(result: EssayResult) -> Option<Vec<Mark>> {
    result.findings.get::<SourceUse>()?.combined.drawn?;
    Some(result.evidence?.get::<SourceUse>()?.marks)
}

impl SentenceUse {
    fn new(source: SourceSpan) -> Self {
        Self { source, used: 0, verbatim: 0, paraphrase: 0, contradiction: 0 }
    }

    fn count(&mut self, marks: &[Mark]) {
        let has = |kind| marks.iter().any(|mark| mark.kind == kind && mark.draws_on(&self.source));
        let [verbatim, paraphrase, contradiction] =
            [MarkKind::Verbatim, MarkKind::Paraphrase, MarkKind::Contradiction].map(has);
        self.used += usize::from(verbatim || paraphrase);
        self.verbatim += usize::from(verbatim);
        self.paraphrase += usize::from(paraphrase);
        self.contradiction += usize::from(contradiction);
    }
}
