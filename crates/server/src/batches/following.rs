//! Following, cancelling and undoing batches.

use serde_json::{Map, Value};

use analysis::essay::{Essay, Invalid};
use files::corpus::visible_text;

use super::Batches;
use super::sql::{Batch, BatchKind};
use crate::essays::Parts;
use crate::platform::{Error, Result, Tenant};

impl Batches {
    pub(super) async fn batch(&self, tenant: Tenant, id: &str) -> Result<Batch> {
        self.stored_batch(tenant, id).await?.ok_or_else(|| Error::missing("id", "batch", id))
    }

    pub(super) async fn cancel_batch(&self, tenant: Tenant, id: &str) -> Result<()> {
        self.drop_waiting_rows(&self.batch(tenant, id).await?).await
    }

    /// Cancels a batch and deletes the essays that it created. Returns their number.
    pub(super) async fn undo_batch(&self, tenant: Tenant, id: &str) -> Result<u64> {
        let batch = self.batch(tenant, id).await?;
        if batch.kind() != Some(BatchKind::Score) {
            let cause = "is for a batch that created essays; one that updated or rescored them cannot be undone";
            return Err(Invalid::new("essays", cause).into());
        }
        // Cancelling waits for the rows that are being stored, whose essays the deletion then sees.
        self.drop_waiting_rows(&batch).await?;
        self.delete_essays_of(&batch).await
    }

    /// Takes the text out of a row that updates. It must be the stored one, but for what a spreadsheet does to a cell.
    pub(super) async fn take_same_text(&self, tenant: Tenant, id: &str, row: &mut Map<String, Value>) -> Result<()> {
        let Some(Value::String(given)) = row.remove("text") else { return Ok(()) };
        if given.trim().is_empty() {
            return Ok(());
        }
        let stored = self.essays.find(tenant, id, Parts { text: true, evidence: false }).await?;
        let again = Essay { text: given, ..Essay::default() };
        let is_as_posted = stored.differing_field(&again) != Some("text");
        // An export puts an apostrophe before what looks like a formula.
        let words =
            |text: &str| visible_text(text).trim_start_matches('\'').split_whitespace().collect::<Vec<_>>().join(" ");
        if is_as_posted || stored.into_result()?.text.is_some_and(|text| words(&text) == words(&again.text)) {
            return Ok(());
        }
        let cause = "differs from the stored text, which an update cannot change; delete the essay and upload it again";
        Err(Invalid::new("text", cause).into())
    }
}
