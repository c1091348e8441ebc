//! The ids that are made for files: a file that is stored already keeps its id, and another prompt's does not take it.

use foldhash::HashMap;

use analysis::essay::Essay;
use files::corpus::{AUTHOR_NAME, Former, Row};
use learn::Term;

use super::Batches;
use super::intake::{Read, Work};
use crate::essays::{Parts, StoredEssay};
use crate::platform::{Result, Tenant};

impl Batches {
    /// `resubmit` lets a file in whose essay was erased.
    pub(super) async fn settle_file_ids(&self, tenant: Tenant, chunk: &mut [Read], resubmit: bool) -> Result<()> {
        let mut files = Vec::new();
        for Read { row, work } in chunk.iter_mut().filter(|read| read.row.is_file() || read.row.former.is_some()) {
            if let Ok(Work::Store(essay)) = work {
                files.push((self.former(tenant, row, essay).await?, row.is_file(), &mut **essay));
            }
        }
        if files.is_empty() {
            return Ok(());
        }
        let ids =
            files.iter().flat_map(|(former, _, essay)| [former.id.clone(), essay.id.clone(), under_prompt(essay)]);
        let ids: Vec<_> = ids.flatten().collect();
        let ids: Vec<_> = ids.iter().map(String::as_str).collect();
        let erased = self.submissions.erased_among(tenant, &ids).await?;
        let stored = self.essays.with_ids(tenant, &ids).await?;
        let stored: HashMap<_, _> = stored.iter().map(|essay| (essay.id.as_str(), essay)).collect();
        let find = |id: &Option<String>| stored.get(id.as_deref()?).copied();

        for (former, is_file, essay) in files {
            let was_erased = !resubmit && former.id.as_ref().is_some_and(|id| erased.contains(id));
            let is_taken = find(&essay.id).is_some_and(|other| other.prompt != essay.prompt);
            if was_erased || find(&former.id).is_some_and(|earlier| earlier.prompt == essay.prompt) {
                take_former(essay, former);
            } else if is_file && essay.prompt.is_some() && (is_taken || find(&under_prompt(essay)).is_some()) {
                essay.id = under_prompt(essay);
            }
            if let Some(earlier) = find(&essay.id).filter(|_| is_file) {
                self.take_earlier_reading(tenant, earlier, essay).await?;
            }
        }
        Ok(())
    }

    /// A row that once got a UUID is known by its text.
    async fn former(&self, tenant: Tenant, row: &Row, essay: &Essay) -> Result<Former> {
        let Some(Former { id: None, author: None }) = row.former else {
            return Ok(row.former.clone().unwrap_or_default());
        };
        let select = "SELECT id FROM essays WHERE tenant = $1 AND substr(posted, 1, 8) = $2
            AND coalesce(author, '') = '' AND prompt IS NOT DISTINCT FROM $3 LIMIT 1";
        let select = sqlx::query_scalar(select).bind(tenant).bind(Term::of(&essay.text).0.to_le_bytes());
        Ok(Former { id: select.bind(&essay.prompt).fetch_optional(&self.db.pool()).await?, author: None })
    }

    /// Earlier releases laid a document's text out otherwise, and left out its notes.
    async fn take_earlier_reading(&self, tenant: Tenant, earlier: &StoredEssay, essay: &mut Essay) -> Result<()> {
        if earlier.differing_field(&Essay { text: essay.text.clone(), ..Essay::default() }) != Some("text") {
            return Ok(());
        }
        let stored = self.essays.stored(tenant, &earlier.id, Parts { text: true, evidence: false }).await?;
        let text = stored.map(StoredEssay::into_result).transpose()?.and_then(|result| result.text);
        let marks = |text: &str| text.replace(|c: char| c.is_whitespace() || matches!(c, '-' | '>'), "");
        let body = essay.text.split("\n[1] ").next().unwrap_or_default();
        if let Some(text) = text.filter(|text| [body, &essay.text].map(marks).contains(&marks(text))) {
            essay.text = text;
        }
        Ok(())
    }
}

fn under_prompt(essay: &Essay) -> Option<String> {
    Some(format!("{}/{}", essay.prompt.as_ref()?, essay.id.as_ref()?))
}

fn take_former(essay: &mut Essay, former: Former) {
    (essay.id, essay.author) = (former.id, former.author);
    essay.metadata.iter_mut().for_each(|metadata| drop(metadata.shift_remove(AUTHOR_NAME)));
}
