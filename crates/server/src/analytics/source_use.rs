//! Which source sentences a class used and missed.

use serde::Serialize;
use utoipa::ToSchema;

use analysis::engine::{EssayResult, SourceUse};
use analysis::sources::{Mark, MarkKind, SourceSpan, Sources};

use super::Analytics;
use super::selection::{Selection, Versions};
use crate::essays::Parts;
use crate::platform::fairness::Priority;
use crate::platform::{Reach, Result};

const MOST_LISTED: usize = 100;

/// One set of sources, under one engine.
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
    /// The ids of the newest hundred essays that `used` counts, and likewise for `contradiction`.
    pub used_in: Vec<String>,
    pub contradicted_in: Vec<String>,
}

impl Analytics {
    pub(super) async fn class_use(&self, reach: &Reach, selection: Selection, versions: Versions) -> Result<ClassUse> {
        let _turn = self.aggregates.acquire().await;
        let most = selection.most_essays();
        let (stored, mut filter, _) = self.select_across(reach, selection, versions).await?;
        let mut with_same_sources = Vec::new();
        for version in filter.prompt_versions.take().unwrap_or_default() {
            if self.prompts.spec(stored.key, version).await?.sources == stored.spec.sources {
                with_same_sources.push(version);
            }
        }
        filter.prompt_versions = Some(with_same_sources);
        let prompt = self.prompts.prepared((stored.key, stored.version), Priority::Request).await?;
        let parts = Parts { evidence: true, ..Parts::default() };
        let essays = self.essays.collect(reach, (&filter, parts), most, marks_of).await?;
        let count = move || {
            let sentences = prompt.sources.iter().flat_map(Sources::sentences);
            let mut sentences: Vec<_> = sentences.map(SentenceUse::new).collect();
            let counted = essays.iter().flatten().count();
            for (id, marks) in essays.iter().flatten() {
                sentences.iter_mut().for_each(|sentence| sentence.count(id, marks));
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
}

/// `None` for an essay whose engine made no marks, or whose evidence is gone.
fn marks_of(result: EssayResult) -> Option<(String, Vec<Mark>)> {
    result.findings.get::<SourceUse>()?.combined.drawn?;
    Some((result.id, result.evidence?.marks()?))
}

impl SentenceUse {
    fn new(source: SourceSpan) -> Self {
        Self {
            source,
            used: 0,
            verbatim: 0,
            paraphrase: 0,
            contradiction: 0,
            used_in: Vec::new(),
            contradicted_in: Vec::new(),
        }
    }

    fn count(&mut self, id: &str, marks: &[Mark]) {
        let has = |kind| marks.iter().any(|mark| mark.kind == kind && mark.draws_on(&self.source));
        let [verbatim, paraphrase, contradiction] =
            [MarkKind::Verbatim, MarkKind::Paraphrase, MarkKind::Contradiction].map(has);
        for (ids, applies) in [(&mut self.used_in, verbatim || paraphrase), (&mut self.contradicted_in, contradiction)]
        {
            if applies && ids.len() < MOST_LISTED {
                ids.push(id.to_owned());
            }
        }
        self.used += usize::from(verbatim || paraphrase);
        self.verbatim += usize::from(verbatim);
        self.paraphrase += usize::from(paraphrase);
        self.contradiction += usize::from(contradiction);
    }
}
