//! The pairs and templates of a prompt or an essay.

use std::sync::Arc;
use std::time::{Duration, Instant};

use quick_cache::Weighter;
use quick_cache::sync::Cache;
use serde::Serialize;
use utoipa::ToSchema;

use analysis::overlap::{Given, Key, Link, NOTE, Pair, TemplateFinding, templates};
use text::Span;

use super::Overlaps;
use super::sql::{Among, PairPlace};
use crate::essays::{Parts, StoredEssay};
use crate::platform::fairness::{Priority, Shares};
use crate::platform::{Error, Reach, Result, Tenant};
use crate::prompts::PromptKey;

/// For one tenant, whose turns exclude each other anyway. Each holds a connection to the database.
const TURNS_AT_ONCE: usize = 1;
const GIVEN_CACHE_BYTES: u64 = 32 << 20;
/// How long a request helps with the essays that wait, before it answers with what is known.
const CATCHING_UP: Duration = Duration::from_secs(5);
const MOST_TEMPLATES: usize = 100;
const MOST_ESSAYS_OF_TEMPLATE: usize = 100;
const MOST_TEMPLATE_LINKS: usize = 200_000;

/// What a replica keeps for comparing essays.
pub struct Comparing {
    pub turns: Shares,
    pub given: Cache<(PromptKey, i32), Arc<Given>, ByBytes>,
}

impl Default for Comparing {
    fn default() -> Self {
        Self { turns: Shares::new(TURNS_AT_ONCE), given: Cache::with_weighter(32, GIVEN_CACHE_BYTES, ByBytes) }
    }
}

#[derive(Clone)]
pub(super) struct ByBytes;

impl<K> Weighter<K, Arc<Given>> for ByBytes {
    fn weight(&self, _: &K, given: &Arc<Given>) -> u64 {
        given.bytes() as u64
    }
}

#[derive(Serialize, ToSchema)]
pub struct Overlap {
    /// What a finding does and does not mean, to show with it.
    note: &'static str,
    /// The tenant's essays that are still to be compared. While there are any, findings may be missing.
    pending: i64,
    /// Those with the most words first.
    pairs: Vec<Pair>,
    /// On the first page: the 100 that the most essays have, each with its first 100 essays.
    templates: Vec<TemplateFinding>,
    #[serde(skip)]
    pub next: Option<PairPlace>,
}

impl Overlaps {
    /// `a` is the essay of a pair that was stored first.
    pub(super) async fn prompt_overlap(
        &self,
        reach: &Reach,
        id: &str,
        after: Option<PairPlace>,
        limit: usize,
    ) -> Result<Overlap> {
        self.prompts.find(reach.tenant, id, None).await?;
        let pending = self.catch_up(reach.tenant, &[Among::Prompt(id), Among::All]).await?;
        let _turn = self.aggregates.acquire().await;
        Ok(Overlap { pending, ..self.overlap(reach, Among::Prompt(id), after, limit).await? })
    }

    /// `a` is this essay.
    pub(super) async fn essay_overlap(
        &self,
        reach: &Reach,
        id: &str,
        after: Option<PairPlace>,
        limit: usize,
    ) -> Result<Overlap> {
        let prompt = self.essays.find(reach, id, Parts::default()).await?.prompt;
        let nearest_first = [Among::Essay(id), prompt.as_deref().map_or(Among::All, Among::Prompt), Among::All];
        let pending = self.catch_up(reach.tenant, &nearest_first).await?;
        Ok(Overlap { pending, ..self.overlap(reach, Among::Essay(id), after, limit).await? })
    }

    /// Where an essay shares passages with others, who are not named: it goes into its writer's export.
    pub async fn shared_spans(&self, essay: &StoredEssay) -> Result<Vec<Span>> {
        let (key, links) = self.links_of(essay).await?;
        let mut spans: Vec<_> = links.iter().flat_map(|link| link.spans_in(key)).collect();
        spans.sort_by_key(|span| (span.start, span.end));
        spans.dedup();
        Ok(spans)
    }

    pub fn is_on(&self) -> bool {
        self.settings.server.overlap
    }

    /// Compares as many of a prompt's waiting essays as a request has time for.
    pub async fn catch_up_on(&self, tenant: Tenant, prompt: &str) -> Result<()> {
        if self.is_on() {
            self.catch_up(tenant, &[Among::Prompt(prompt)]).await?;
        }
        Ok(())
    }

    /// Returns how many of the essays that were waiting still are.
    async fn catch_up(&self, tenant: Tenant, in_order: &[Among<'_>]) -> Result<i64> {
        if !self.settings.server.overlap {
            return Err(Error::Conflict("overlap is switched off by the setting `server.overlap`".to_owned()));
        }
        let started = Instant::now();
        let up_to = self.newest_essay().await?;
        for among in in_order {
            if self.overlap_pending(tenant, up_to).await? == 0 {
                return Ok(0);
            }
            while started.elapsed() < CATCHING_UP {
                match self.check_overlap(tenant, *among, up_to).await {
                    Ok(true) => {}
                    Ok(false) => break,
                    // The turn gave way to a lock.
                    Err(error) if error.is_passing() => tokio::time::sleep(Duration::from_millis(50)).await,
                    Err(error) => return Err(error),
                }
            }
        }
        self.overlap_pending(tenant, up_to).await
    }

    async fn overlap(
        &self,
        reach: &Reach,
        among: Among<'_>,
        after: Option<PairPlace>,
        limit: usize,
    ) -> Result<Overlap> {
        let mut links = self.pairs(reach, among, after.unwrap_or((i32::MAX, 0, 0)), limit + 1).await?;
        let place = |link: &Link| (link.pair_words().unwrap_or(0) as i32, link.essays[0], link.essays[1]);
        let next = (links.len() > limit).then(|| place(&links[limit - 1]));
        links.truncate(limit);
        let keys: Vec<Key> = links.iter().flat_map(|link| link.essays).collect();
        let ids = self.essay_ids(reach.tenant, &keys).await?;
        let pair = |link: &Link| {
            let ids = [ids.get(&link.essays[0])?.as_str(), ids.get(&link.essays[1])?];
            let first = match among {
                Among::Essay(id) => link.essays[usize::from(ids[1] == id)],
                _ => link.essays[0].min(link.essays[1]),
            };
            link.pair(first, ids)
        };
        let pairs = links.iter().filter_map(pair).collect();
        let templates = if after.is_none() { self.templates(reach, among).await? } else { Vec::new() };
        Ok(Overlap { note: NOTE, pending: 0, pairs, templates, next })
    }

    async fn templates(&self, reach: &Reach, among: Among<'_>) -> Result<Vec<TemplateFinding>> {
        let links = self.template_links(reach, among, MOST_TEMPLATE_LINKS).await?;
        if links.is_empty() {
            return Ok(Vec::new());
        }
        let mut found = self.workers.run(Priority::Request, move || templates(&links)).await?;
        found.truncate(MOST_TEMPLATES);
        let listed = found.iter().flat_map(|template| template.uses.iter().take(MOST_ESSAYS_OF_TEMPLATE));
        let ids = self.essay_ids(reach.tenant, &listed.map(|(essay, _)| *essay).collect::<Vec<_>>()).await?;
        let examples: Vec<_> = found.iter().map(|template| template.example.0).collect();
        let texts = self.essay_texts(reach.tenant, &examples).await?;
        let id = |essay| ids.get(&essay).map(String::as_str);
        let text = |essay| texts.get(&essay).map(String::as_str);
        Ok(found
            .iter()
            .map(|template| template.finding(text(template.example.0), MOST_ESSAYS_OF_TEMPLATE, id))
            .collect())
    }
}
