//! Everything that is held of one writer.

use serde::Serialize;
use utoipa::ToSchema;

use analysis::engine::EssayResult;
use analysis::essay::Invalid;
use analysis::handout::Edits;
use text::Span;

use super::Privacy;
use super::erasure::IS_HER_ROW;
use crate::essays::{EarlierResult, Filter, Parts};
use crate::feedback::edits_of;
use crate::grades::{GradeEntry, StoredRating};
use crate::platform::database::from_json;
use crate::platform::{Error, Result, Tenant};
use crate::review::ReviewRecord;
use crate::webhooks::Delivery;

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
    grades: Vec<GradeEntry>,
    review: ReviewRecord,
    /// Her teacher's changes to her feedback.
    #[schema(value_type = Object)]
    feedback_edits: Edits,
    /// Where it shares passages with other essays, which are not named.
    shared_passages: Vec<Span>,
    webhook_deliveries: Vec<Delivery>,
}

impl Privacy {
    pub(super) async fn export_author(&self, tenant: Tenant, author: String) -> Result<AuthorExport> {
        self.check_is_one_writer(tenant, &author).await?;
        // The queue is read first, so that a row that is stored meanwhile shows twice rather than not at all.
        let queued = self.queued_by(tenant, &author, MOST_ESSAYS + 1).await?;
        let filter = Filter { author: Some(author.clone()), ..Filter::default() };
        let counts = self.essays.count_versions(tenant, &filter).await?;
        if queued.len() + counts.iter().map(|count| count.essays as usize).sum::<usize>() > MOST_ESSAYS {
            let cause = format!("names an author with more than the limit of {MOST_ESSAYS} essays for one export");
            return Err(Invalid::new("id", format!("{cause}; page through `GET /v1/essays?author=`")).into());
        }
        let mut essays = Vec::new();
        for stored in self.essays.list(tenant, &filter, Parts::ALL, None, i32::MAX as usize).await? {
            let ledger = self.grades.ledger(&stored).await?;
            essays.push(ExportedEssay {
                earlier_results: self.essays.earlier_results(&stored, true).await?,
                ratings: ledger.ratings()?,
                grades: ledger.into_entries()?,
                feedback_edits: edits_of(&self.db.pool(), &[stored.key]).await?.remove(&stored.key).unwrap_or_default(),
                review: self.review.review_record(&stored).await?,
                shared_passages: self.overlap.shared_spans(&stored).await?,
                webhook_deliveries: self.webhooks.deliveries_about(&stored).await?,
                result: stored.into_result()?,
            });
        }
        if essays.is_empty() && queued.is_empty() {
            return Err(Error::missing("id", "author", &author));
        }
        Ok(AuthorExport { author, essays, queued })
    }

    /// An author's rows that are still waiting in batches, as they were read.
    async fn queued_by(&self, tenant: Tenant, author: &str, limit: usize) -> Result<Vec<serde_json::Value>> {
        let select = format!(
            "SELECT payload FROM batch_rows JOIN batches ON key = batch WHERE tenant = $1 AND {IS_HER_ROW} LIMIT $3"
        );
        let payloads: Vec<String> = sqlx::query_scalar(sqlx::AssertSqlSafe(select))
            .bind(tenant)
            .bind(author)
            .bind(limit as i64)
            .fetch_all(&self.db.pool())
            .await?;
        payloads.iter().map(|payload| from_json(payload)).collect()
    }
}
