//! Scoring a stored essay again. A grade keeps its meaning: it stays on its scale, or is converted when asked.

use sqlx::PgConnection;

use analysis::engine::{Analysis, FirstLanguage};
use analysis::essay::{Act, Details, Essay, Rubric, convert};

use super::Batches;
use super::queue::RowOutcome;
use super::rows::{Contexts, Started};
use super::sql::Batch;
use crate::essays::{EssayKey, Figures, Parts, StoredEssay, read_by_key, set_details, set_figures};
use crate::grades::{Ledger, NewEntry, enter};
use crate::platform::fairness::Priority;
use crate::platform::{Error, Result};
use crate::prompts::terms_of;

/// What becomes of an essay's grades under another version of its prompt.
#[derive(PartialEq)]
enum Crossing {
    Unchanged,
    Converted,
    /// The essay keeps its own version.
    Barred,
}

pub struct Rescored {
    pub essay: EssayKey,
    figures: Figures,
    rubric: Rubric,
    pub is_kept_on_scale: bool,
}

async fn crossing(
    connection: &mut PgConnection,
    batch: &Batch,
    stored: &StoredEssay,
    to: &Rubric,
) -> Result<(Crossing, Option<[f64; 2]>)> {
    let from = terms_of(&mut *connection, batch.tenant, stored.prompt_and_version()).await?.rubric.scale;
    let grade = Ledger::of(connection, stored.key).await?.grade()?;
    let Details { score1, score2, .. } = stored.details()?;
    let others_hold = [score1, score2].iter().flatten().all(|score| score.means_the_same(from, to.scale));
    let crossing = if others_hold && grade.holds_on(&to.scales()) {
        Crossing::Unchanged
    } else if batch.converts && grade.converts_to(&to.scales()) && (others_hold || from.and(to.scale).is_some()) {
        Crossing::Converted
    } else {
        Crossing::Barred
    };
    Ok((crossing, from))
}

impl Batches {
    /// The similarity and the score are made anew. A first language is predicted again only where there was one,
    /// by the model of the same name while that exists.
    pub(super) async fn start_rescore(
        &self,
        batch: &Batch,
        mut wanted: Essay,
        contexts: &mut Contexts,
    ) -> Result<Started> {
        let id = wanted.id.clone().unwrap_or_default();
        let stored = self.essays.stored(batch.tenant, &id, Parts { text: true, evidence: false }).await?;
        let stored =
            stored.filter(|stored| stored.prompt == wanted.prompt).ok_or_else(|| Error::missing("id", "essay", &id))?;
        let rubric = self
            .shared_context(batch, &wanted, contexts)
            .await?
            .prompt
            .map(|prompt| prompt.rubric.clone())
            .unwrap_or_default();
        let mut is_kept_on_scale = false;
        if stored.prompt_version < wanted.prompt_version {
            let mut reading = self.db.begin().await?;
            is_kept_on_scale = crossing(&mut reading, batch, &stored, &rubric).await?.0 == Crossing::Barred;
            reading.commit().await?;
        }
        if is_kept_on_scale {
            wanted.prompt_version = stored.prompt_version;
        }
        let essay = stored.key;
        let before = stored.into_result()?;
        if before.findings.is_of_later_release() {
            return Err(Error::NeedsLaterRelease("the stored result"));
        }
        let text = before.text.ok_or_else(|| Error::Conflict("retention has removed the essay's text".to_owned()))?;
        let model = before.findings.get::<FirstLanguage>().map(|found| found.model);
        let mut context = match self.shared_context(batch, &Essay { model, ..wanted.clone() }, contexts).await {
            Err(Error::NotFound(_) | Error::Missing { .. }) => self.shared_context(batch, &wanted, contexts).await?,
            context => context?,
        };
        context.model.take_if(|_| !before.findings.has(FirstLanguage::NAME));
        Ok(Box::pin(self.submissions.workers_for(&context).run(Priority::Background, move || {
            let (mut findings, evidence) = context.analyse(&text, before.format);
            findings.advisories.keep_reading_of(&before.findings.advisories);
            let figures = Figures::new(wanted.prompt_version, &findings, &evidence);
            RowOutcome::Rescored(Box::new(Rescored { essay, figures, rubric, is_kept_on_scale }))
        })))
    }
}

impl Rescored {
    /// The caller holds the essay's lock.
    pub async fn save(&self, connection: &mut PgConnection, batch: &Batch) -> Result<()> {
        let overtaken =
            || Error::Conflict("the essay was deleted, graded or rescored under a newer version meanwhile".to_owned());
        let stored = read_by_key(connection, self.essay).await?.ok_or_else(overtaken)?;
        if stored.prompt_version < self.figures.prompt_version {
            match crossing(connection, batch, &stored, &self.rubric).await? {
                (Crossing::Unchanged, _) => {}
                (Crossing::Converted, from) => self.convert_grades(connection, batch, &stored, from).await?,
                (Crossing::Barred, _) => return Err(overtaken()),
            }
        }
        set_figures(connection, self.essay, &self.figures, true).await?.then_some(()).ok_or_else(overtaken)
    }

    async fn convert_grades(
        &self,
        connection: &mut PgConnection,
        batch: &Batch,
        stored: &StoredEssay,
        from: Option<[f64; 2]>,
    ) -> Result<()> {
        let details = stored.details()?;
        let [score1, score2] =
            [details.score1, details.score2].map(|score| Some(convert(score?, from, self.rubric.scale).rounded()));
        set_details(connection, self.essay, &Details { score1, score2, ..details }).await?;
        // What the machine said was on the old scale.
        sqlx::query("DELETE FROM audits WHERE essay = $1").bind(self.essay).execute(&mut *connection).await?;
        let entry = NewEntry::new(self.essay, Act::Conversion, &self.rubric, None);
        enter(connection, &[entry], batch.made_by.as_deref()).await.map(drop)
    }
}
