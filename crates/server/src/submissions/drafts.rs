//! An essay that revises an earlier one.

use analysis::essay::{Essay, Invalid, normal_name};

use super::Submissions;
use crate::essays::{EssayKey, Parts};
use crate::grades::refresh_drafts;
use crate::platform::{Error, Reach, Result};

impl Submissions {
    /// Gives a draft what it has in common with the one before, and any essay its class. Returns the first draft.
    pub async fn place(&self, reach: &Reach, essay: &mut Essay) -> Result<Option<EssayKey>> {
        let Some(id) = &essay.revises else { return Ok(reach.place_in(&mut essay.group).map(|()| None)?) };
        let earlier = self.essays.stored(reach, id, Parts::default()).await?;
        let earlier = earlier.ok_or_else(|| Error::missing("revises", "essay", id))?;
        let shared = [("prompt", &mut essay.prompt, &earlier.prompt), ("author", &mut essay.author, &earlier.author)];
        for (field, own, earlier) in shared {
            if own.is_some() && own.as_deref().map(normal_name) != earlier.as_deref().map(normal_name) {
                return Err(Invalid::new(field, "differs from that of the essay that this one `revises`").into());
            }
            own.clone_from(earlier);
        }
        essay.group = essay.group.take().or_else(|| earlier.group.clone());
        reach.place_in(&mut essay.group)?;
        Ok(Some(earlier.first_draft()))
    }

    /// Takes the earlier drafts out of the review queue.
    pub(super) async fn supersede(&self, first_draft: EssayKey) -> Result<()> {
        let mut transaction = self.db.begin().await?;
        refresh_drafts(&mut transaction, &[first_draft]).await?;
        Ok(transaction.commit().await?)
    }
}
