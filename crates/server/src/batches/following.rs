//! Following, cancelling and undoing batches.

use serde::Serialize;
use utoipa::ToSchema;

use analysis::essay::Invalid;

use super::Batches;
use super::sql::{Batch, BatchKind};
use crate::platform::http::Identity;
use crate::platform::{Error, Result};

#[derive(Default, Serialize, ToSchema)]
pub struct Undone {
    /// The essays that the batch had created.
    deleted: u64,
    /// The essays that it had updated.
    restored: u64,
}

impl Batches {
    /// A teacher sees her own.
    pub(super) async fn batch(&self, identity: &Identity, id: &str) -> Result<Batch> {
        let is_visible = |batch: &Batch| identity.reach.is_whole() || batch.made_by == Some(identity.actor());
        self.stored_batch(identity.reach.tenant, id)
            .await?
            .filter(is_visible)
            .ok_or_else(|| Error::missing("id", "batch", id))
    }

    pub(super) async fn cancel_batch(&self, identity: &Identity, id: &str) -> Result<()> {
        self.drop_waiting_rows(&self.batch(identity, id).await?).await
    }

    /// Cancels a batch, and deletes the essays that it created or takes back the changes that it made.
    pub(super) async fn undo_batch(&self, identity: &Identity, id: &str) -> Result<Undone> {
        let batch = self.batch(identity, id).await?;
        let Some(kind @ (BatchKind::Score | BatchKind::Update)) = batch.kind() else {
            return Err(Invalid::new("essays", "is for an upload; a rescore cannot be undone").into());
        };
        if self.db.has_essays_beyond(&identity.reach, "batch", &batch.id).await? {
            return Err(Error::Forbidden("some of its essays have moved to other classes than yours".to_owned()));
        }
        // Cancelling waits for the rows that are being stored, whose essays the undoing then sees.
        self.drop_waiting_rows(&batch).await?;
        let undone = match kind {
            BatchKind::Update => Undone { restored: self.undo_update(&batch, identity).await?, ..Undone::default() },
            _ => Undone { deleted: self.delete_essays_of(&batch).await?, ..Undone::default() },
        };
        self.mark_undone(&batch).await.map(|()| undone)
    }
}
