//! Storing a teacher's changes.

use foldhash::HashMap;
use serde_json::{Map, Value, json};
use sqlx::PgExecutor;

use analysis::essay::Invalid;
use analysis::handout::{Edit, Edits, Feedback};

use super::Handouts;
use crate::essays::{EssayKey, Parts};
use crate::platform::database::{known_part, to_json};
use crate::platform::{Reach, Result};

/// Of those that have any.
pub async fn edits_of(executor: impl PgExecutor<'_>, essays: &[EssayKey]) -> Result<HashMap<EssayKey, Edits>> {
    let select = sqlx::query_as("SELECT essay, edits::text FROM feedback_edits WHERE essay = ANY ($1)");
    let rows: Vec<(EssayKey, String)> = select.bind(essays).fetch_all(executor).await?;
    rows.into_iter().map(|(essay, edits)| Ok((essay, known_part(&edits)?))).collect()
}

impl Handouts {
    /// `items` is a merge patch. Returns the page with its hidden items.
    pub(super) async fn edit(&self, reach: &Reach, id: &str, items: Map<String, Value>) -> Result<Feedback> {
        let essay = self.essays.find(reach, id, Parts::ALL).await?;
        let mut page = self.unedited_page(reach, essay).await?;
        let (essay, mut transaction) = self.essays.lock(reach, id).await?;
        if !essay.has_text {
            return Err(Invalid::new("items", "cannot be kept, since retention has removed the essay's text").into());
        }
        let mut edits = edits_of(&mut *transaction, &[essay.key]).await?.remove(&essay.key).unwrap_or_default();
        for (item, change) in items {
            let field = format!("items.{item}");
            let before = edits.remove(&item);
            if before.is_none() && !page.has_item(&item) {
                return Err(Invalid::new(field, "is not the `id` of an item of this essay's feedback").into());
            }
            let mut fields = json!(before.unwrap_or_default());
            json_patch::merge(&mut fields, &change);
            let edit: Option<Edit> = serde_json::from_value(fields).map_err(|_| {
                Invalid::new(&field, "must be null, or have `hidden` (true or false), `detail` or `fix` (texts)")
            })?;
            if let Some(edit) = edit.filter(|edit| *edit != Edit::default()) {
                edit.check(&field)?;
                edits.insert(item, edit);
            }
        }
        let write =
            "INSERT INTO feedback_edits VALUES ($1, $2::json) ON CONFLICT (essay) DO UPDATE SET edits = excluded.edits";
        sqlx::query(write).bind(essay.key).bind(to_json(&edits)).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(page.edited(&edits, true))
    }
}
