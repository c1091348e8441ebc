//! Everything that is held of one writer.

use serde::Serialize;
use utoipa::ToSchema;

use super::review::ReviewRecord;
use super::{Error, Result, Service};
use crate::store::{Delivery, EarlierResult, Filter, Parts, StoredRating, Tenant};
use analysis::engine::EssayResult;
use analysis::essay::Invalid;
use text::Span;

/// An export is built in memory.
const MOST_ESSAYS: usize = 10_000;

#[derive(Serialize, ToSchema)]
pub struct AuthorExport {
    author: String,
    /// With their texts and evidence.
    essays: Vec<ExportedEssay>,
    /// Rows that wait in batches.
    #[schema(value_type = Vec<Object>)]
    queued: Vec<serde_json::Value>,
}

#[derive(Serialize, ToSchema)]
struct ExportedEssay {
    #[serde(flatten)]
    result: EssayResult,
    earlier_results: Vec<EarlierResult>,
    /// Revised and withdrawn ones too.
    ratings: Vec<StoredRating>,
    review: ReviewRecord,
    /// Where it shares passages with other essays, which are not named.
    shared_passages: Vec<Span>,
    webhook_deliveries: Vec<Delivery>,
}

impl Service {
    pub async fn erase_author(&self, tenant: Tenant, author: &str) -> Result<()> {
        self.store.erase_author(tenant, author, self.settings.server.erased_id_days).await?;
        Ok(())
    }

    pub async fn export_author(&self, tenant: Tenant, author: String) -> Result<AuthorExport> {
        // The queue is read first, so that a row that is stored meanwhile shows twice rather than not at all.
        let queued = self.store.queued_by(tenant, &author, MOST_ESSAYS + 1).await?;
        let filter = Filter { author: Some(author.clone()), ..Filter::default() };
        let counts = self.store.count_versions(tenant, &filter).await?;
        if queued.len() + counts.iter().map(|count| count.essays as usize).sum::<usize>() > MOST_ESSAYS {
            let cause = format!("names an author with more than the limit of {MOST_ESSAYS} essays for one export");
            return Err(Invalid::new("id", format!("{cause}; page through `GET /v1/essays?author=`")).into());
        }
        let mut essays = Vec::new();
        for stored in self.store.list_essays(tenant, &filter, Parts::ALL, None, i32::MAX as usize).await? {
            essays.push(ExportedEssay {
                earlier_results: self.store.earlier_results(&stored, true).await?,
                ratings: self.store.ratings(&stored).await?,
                review: self.review_record(&stored).await?,
                shared_passages: self.shared_spans(&stored).await?,
                webhook_deliveries: self.store.deliveries_about(&stored).await?,
                result: stored.into_result()?,
            });
        }
        if essays.is_empty() && queued.is_empty() {
            return Err(Error::missing("id", "author", &author));
        }
        Ok(AuthorExport { author, essays, queued })
    }
}
