//! What a batch would do, with nothing stored.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value};
use tokio::runtime::Handle;

use analysis::essay::{Essay, Invalid};
use files::corpus::{Preview, Row, likeness};
use learn::Term;

use super::Batches;
use super::intake::{Chunk, Read, Upload, Work};
use super::queue::id_clash;
use super::repeats::{Standing, marks_of_repeat};
use crate::essays::StoredEssay;
use crate::platform::fairness::{Account, Priority};
use crate::platform::{Error, Reach, Result, Tenant};
use crate::submissions::{Analyses, Context, erased_row};

impl Batches {
    pub(super) async fn preview_batch(self: Arc<Self>, reach: Reach, mut upload: Upload) -> Result<Preview> {
        let tenant = reach.tenant;
        self.fit_to_prompt(tenant, &mut upload).await?;
        let turn = self.uploads.acquire().await;
        let preview = move || {
            let _turn = turn;
            let mut trial = Trial {
                batches: &self,
                tenant,
                reach,
                upload: &upload,
                elsewhere: 0,
                preview: Preview::default(),
                contexts: HashMap::default(),
                texts_by_id: HashMap::default(),
                likenesses: HashSet::default(),
            };
            let mut add = |chunk| Handle::current().block_on(Account::from(tenant).charge(trial.add(chunk)));
            match self.read_upload(tenant, &upload, &mut add)? {
                Ok(summary) => Ok(Preview { summary, notes: trial.notes(), ..trial.preview }),
                Err(error) => Preview::of_unmapped_table(&error).ok_or_else(|| error.into()),
            }
        };
        tokio::task::spawn_blocking(preview).await?
    }
}

/// A prompt, its version and a model.
type ContextKey = (Option<String>, Option<i32>, Option<String>);

struct Trial<'a> {
    batches: &'a Batches,
    tenant: Tenant,
    reach: Reach,
    upload: &'a Upload,
    /// The rows that name another prompt than the upload does.
    elsewhere: usize,
    preview: Preview,
    contexts: HashMap<ContextKey, Context>,
    /// The fingerprints of the rows that would have been stored so far.
    texts_by_id: HashMap<u64, u64>,
    likenesses: HashSet<u64>,
}

impl Trial<'_> {
    async fn add(&mut self, chunk: Chunk) -> Result<()> {
        let essays: Vec<_> = chunk.iter().filter_map(|read| read.work.as_ref().ok()?.essay()).collect();
        let mut standings = self.batches.standings(&self.reach, &essays).await?.into_iter();
        let ids: Vec<_> = essays.iter().filter_map(|essay| essay.id.as_deref()).collect();
        let stored = self.batches.essays.with_ids(&self.reach, &ids).await?;
        let stored: HashMap<_, _> = stored.iter().map(|essay| (essay.id.as_str(), essay)).collect();
        let erased = self.batches.submissions.erased_among(self.tenant, &ids).await?;
        for Read { row, work } in &chunk {
            match work {
                Err(error) => self.preview.add_error(error.clone()),
                Ok(Work::Store(essay)) => {
                    let twin = standings.next().filter(|standing| standing.has_twin);
                    self.elsewhere += usize::from(self.upload.prompt.is_some() && essay.prompt != self.upload.prompt);
                    let same_id = essay.id.as_deref().and_then(|id| stored.get(id)).copied();
                    let is_refused = !self.upload.resubmit && essay.id.as_ref().is_some_and(|id| erased.contains(id));
                    let outcome =
                        if is_refused { Err(erased_row().into()) } else { self.try_essay(essay, same_id, twin).await };
                    self.note(row, essay, outcome)?;
                }
                Ok(Work::Patch(patch)) => {
                    let outcome = self.try_patch(patch.clone()).await;
                    self.note(row, patch, outcome)?;
                }
            }
        }
        Ok(())
    }

    fn note(&mut self, row: &Row, read: &impl serde::Serialize, outcome: Result<()>) -> Result<()> {
        match outcome {
            Ok(()) => self.preview.add_essay(row.number, read),
            Err(Error::Invalid(invalid)) => self.preview.add_error(row.explain(&invalid)),
            Err(Error::NotFound(cause)) => self.preview.add_error(row.fail(&cause)),
            Err(other) => return Err(other),
        }
        Ok(())
    }

    async fn try_essay(&mut self, essay: &Essay, same_id: Option<&StoredEssay>, twin: Option<Standing>) -> Result<()> {
        let mut essay = essay.clone();
        self.batches.submissions.place(&self.reach, &mut essay).await?;
        let essay = &essay;
        let context = match self.contexts.entry((essay.prompt.clone(), essay.prompt_version, essay.model.clone())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(
                self.batches.submissions.context(self.tenant, essay, Analyses::All, Priority::Background).await?,
            ),
        };
        let essay = &context.with_own_traits(essay.clone());
        context.check_scores(essay)?;
        if let Some(stored) = same_id {
            self.preview.unchanged += usize::from(id_clash(stored, essay).is_none());
            return id_clash(stored, essay).map_or(Ok(()), |clash| Err(clash.into()));
        }
        if let Some(id) = &essay.id {
            let text = Term::of(&essay.text).0;
            match self.texts_by_id.entry(Term::of(id).0) {
                Entry::Occupied(earlier) if *earlier.get() == text => return Ok(()),
                Entry::Occupied(_) => {
                    return Err(Invalid::new("text", "differs from that of an earlier row with this `id`").into());
                }
                Entry::Vacant(free) => _ = free.insert(text),
            }
        }
        let is_repeat =
            likeness(essay, essay.id.is_some()).is_some_and(|own| !self.likenesses.insert(own) || twin.is_some());
        if is_repeat && self.upload.skips_repeats && twin.is_some_and(|twin| twin.lacks_marks_of(essay)) {
            return Err(marks_of_repeat().into());
        }
        self.preview.repeated += usize::from(is_repeat);
        Ok(())
    }

    async fn try_patch(&mut self, row: Map<String, Value>) -> Result<()> {
        let update = self.batches.find_update(&self.reach, row).await?;
        let mut reading = self.batches.db.begin().await?;
        let plan = update.plan(&mut reading, &self.reach, None, &self.batches.settings.limits).await?;
        reading.commit().await?;
        let plan = plan.ok_or_else(|| Invalid::new("id", "names no stored essay"))?;
        self.preview.replaces += usize::from(plan.replaces);
        self.preview.unchanged += usize::from(plan.changes_nothing());
        Ok(plan.check(self.upload.overrules)?)
    }

    fn notes(&self) -> Vec<String> {
        let elsewhere = format!(
            "The file's own column sends {} of its rows to another prompt than the upload's; `columns=prompt=` leaves it unread.",
            self.elsewhere
        );
        (self.elsewhere > 0).then_some(elsewhere).into_iter().collect()
    }
}
