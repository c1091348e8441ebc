//! Reading and deleting stored essays: one, a page, or the changes since a position.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Error, Precondition, Priority, Result, Service};
use crate::store::{Change, EarlierResult, Filter, Parts, Position, StoredEssay, Tenant};
use analysis::engine::{EssayResult, ExportNames};
use analysis::essay::Invalid;

#[derive(Serialize, ToSchema)]
pub struct ChangedEssay {
    id: String,
    deleted: bool,
    /// As it is now; null if it is deleted.
    essay: Option<EssayResult>,
}

pub struct ChangePage {
    pub items: Vec<ChangedEssay>,
    /// The position to go on from.
    pub next: i64,
    pub more: bool,
}

impl Service {
    /// With its entity tag.
    pub async fn essay(&self, tenant: Tenant, id: &str, parts: Parts) -> Result<(EssayResult, String)> {
        let stored = self.find_essay(tenant, id, parts).await?;
        let etag = stored.etag();
        Ok((stored.into_result()?, etag))
    }

    pub async fn history(&self, tenant: Tenant, id: &str, with_evidence: bool) -> Result<Vec<EarlierResult>> {
        let stored = self.find_essay(tenant, id, Parts::default()).await?;
        Ok(self.store.earlier_results(&stored, with_evidence).await?)
    }

    pub async fn delete_essay(&self, tenant: Tenant, id: &str, precondition: &Precondition) -> Result<()> {
        if precondition.is_given()
            && let Some((stored, lock)) = self.store.lock_essay(tenant, id, Parts::default()).await?
        {
            precondition.check("essay", Some(&stored.etag()), None)?;
            lock.delete().await?;
        }
        let was_known = self.store.delete_essay(tenant, id).await?;
        was_known.then_some(()).ok_or_else(|| Error::missing("id", "essay", id))
    }

    pub(super) async fn find_essay(&self, tenant: Tenant, id: &str, parts: Parts) -> Result<StoredEssay> {
        self.store.essay(tenant, id, parts).await?.ok_or_else(|| Error::missing("id", "essay", id))
    }

    /// What the columns of an export of these essays depend on.
    pub async fn export_names(&self, tenant: Tenant, filter: &Filter) -> Result<ExportNames> {
        Ok(ExportNames {
            traits: few_enough(self.store.export_traits(tenant, filter).await?, "traits")?,
            sources: few_enough(self.store.source_names(tenant, filter).await?, "sources")?,
            key_points: few_enough(self.store.part_names(tenant, filter, "key_points").await?, "key points")?,
        })
    }

    /// `None` if this database never gave out the position `after`.
    pub async fn changes(&self, tenant: Tenant, after: i64, limit: usize) -> Result<Option<ChangePage>> {
        let Some(changes) = self.store.changes(tenant, after, limit).await? else { return Ok(None) };
        let more = changes.len() == limit;
        let next = changes.last().map_or(after, |last| last.position);
        let read = |Change { id, essay, .. }| {
            let essay = essay.map(StoredEssay::into_result).transpose()?;
            Ok(ChangedEssay { id, deleted: essay.is_none(), essay })
        };
        let read_all = move || changes.into_iter().map(read).collect::<Result<_>>();
        let items = self.workers.run(Priority::Request, read_all).await??;
        Ok(Some(ChangePage { items, next, more }))
    }

    /// Up to `limit` results after a position, and the position to go on from if there are more.
    pub async fn page<T: Send + 'static>(
        &self,
        tenant: Tenant,
        (filter, parts): (&Filter, Parts),
        (after, limit): (Option<Position>, usize),
        convert: impl Fn(EssayResult) -> T + Send + 'static,
    ) -> Result<(Vec<T>, Option<Position>)> {
        let mut essays = self.store.list_essays(tenant, filter, parts, after, limit + 1).await?;
        let next = (essays.len() > limit).then(|| essays[limit - 1].position());
        essays.truncate(limit);
        let read = move || {
            essays
                .into_iter()
                .map(|essay| StoredEssay::into_result(essay).map(&convert))
                .collect::<crate::store::Result<_>>()
        };
        Ok((self.workers.run(Priority::Request, read).await??, next))
    }

    /// What `convert` makes of each matching essay, newest first, up to `most`.
    pub(super) async fn collect<T: Send + 'static>(
        &self,
        tenant: Tenant,
        wanted: (&Filter, Parts),
        most: usize,
        convert: impl Fn(EssayResult) -> T + Clone + Send + 'static,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        let mut after = None;
        while all.len() < most {
            let (items, next) =
                self.page(tenant, wanted, (after, (most - all.len()).min(500)), convert.clone()).await?;
            all.extend(items);
            let Some(next) = next else { break };
            after = Some(next);
        }
        Ok(all)
    }
}

/// Each name makes columns in every row of an export.
fn few_enough<T>(names: Vec<T>, kind: &str) -> Result<Vec<T>> {
    const MOST: usize = 1000;
    if names.len() > MOST {
        let cause = format!("is needed: the matching essays have more than the limit of {MOST} {kind} between them");
        return Err(Invalid::new("prompt", cause).into());
    }
    Ok(names)
}
