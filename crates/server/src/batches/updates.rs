//! Rows that change stored essays, and undoing them.

use std::collections::BTreeSet;

use serde_json::{Map, Value};
use sqlx::PgConnection;

use analysis::essay::{Act, Details, Essay, Invalid, Limits, Score, TraitScores};
use files::corpus::visible_text;

use super::Batches;
use super::sql::Batch;
use crate::essays::{Drafts, EssayKey, Filter, Parts, StoredEssay, lock_all, read_by_key, set_details};
use crate::grades::{Ledger, NewEntry, Patch, enter, essays_entered_by};
use crate::platform::database::from_json;
use crate::platform::http::Identity;
use crate::platform::{Error, Reach, Result};
use crate::prompts::terms_of;

/// Undone in one transaction, which keeps its locks short.
const ESSAYS_AT_ONCE: usize = 200;

/// A row whose essay has been found.
pub struct Update {
    pub essay: EssayKey,
    fields: Map<String, Value>,
    /// The row is from an export of ours, in which the score was an accepted suggestion.
    was_accepted: bool,
}

/// What a row would do to its essay as that is now.
pub struct Plan {
    essay: EssayKey,
    before: Details,
    after: Details,
    entry: Option<NewEntry>,
    /// It would change a score or a trait that a person gave.
    pub replaces: bool,
}

impl Batches {
    /// The row's `id`, `author`, `prompt` and `text` only say which essay is meant, and must all agree with it.
    pub(super) async fn find_update(&self, reach: &Reach, mut fields: Map<String, Value>) -> Result<Update> {
        let mut take = |field| fields.remove(field).as_ref().and_then(Value::as_str).map(str::to_owned);
        let [id, author, prompt, text, origin] = ["id", "author", "prompt", "text", "score_from"].map(&mut take);
        if !fields.keys().all(|field| Patch::FIELDS.contains(&field.as_str())) {
            return Err(Error::NeedsLaterRelease("a queued row"));
        }
        let text = text.filter(|text| !text.trim().is_empty());
        let parts = Parts { text: text.is_some(), evidence: false };
        let stored = match (&id, &author) {
            (Some(id), _) => self.essays.find(reach, id, parts).await?,
            (None, Some(author)) => self.only_essay_by(reach, author, prompt.clone(), parts).await?,
            (None, None) => return Err(Invalid::new("id", "is missing").into()),
        };
        if prompt.is_some() && prompt != stored.prompt {
            return Err(Invalid::new("id", "names an essay of another prompt").into());
        }
        if author.is_some_and(|author| stored.author.is_some() && !stored.is_by(&author)) {
            return Err(Invalid::new("author", "differs from that of the essay stored under this `id`").into());
        }
        let essay = stored.key;
        text.map_or(Ok(()), |text| check_same_text(stored, text))?;
        Ok(Update { essay, fields, was_accepted: origin.as_deref() == Some("accepted") })
    }

    async fn only_essay_by(
        &self,
        reach: &Reach,
        author: &str,
        prompt: Option<String>,
        parts: Parts,
    ) -> Result<StoredEssay> {
        let prompt = prompt.ok_or_else(|| Invalid::new("prompt", "is needed for a row that has no `id`"))?;
        let filter = Filter {
            prompt: Some(prompt),
            author: Some(author.to_owned()),
            drafts: Drafts::Latest,
            ..Filter::default()
        };
        let mut found = self.essays.list(reach, &filter, parts, None, 2).await?;
        match found.pop() {
            Some(only) if found.is_empty() => Ok(only),
            Some(_) => Err(Invalid::new("author", "has several essays on this prompt; give the row an `id`").into()),
            None => Err(Invalid::new("author", "has no essay on this prompt").into()),
        }
    }

    /// Returns the number of essays that it restored. What was changed again since stays, and it can be repeated.
    pub(super) async fn undo_update(&self, batch: &Batch, identity: &Identity) -> Result<u64> {
        let select = sqlx::query_scalar("SELECT essay FROM batch_changes WHERE batch = $1").bind(batch.key);
        let graded: BTreeSet<EssayKey> = essays_entered_by(&self.db.pool(), &batch.id).await?.into_iter().collect();
        let mut all = graded.clone();
        all.extend::<Vec<EssayKey>>(select.fetch_all(&self.db.pool()).await?);
        let all: Vec<_> = all.into_iter().collect();
        self.essays.check_reaches(&identity.reach, &all).await?;
        for essays in all.chunks(ESSAYS_AT_ONCE) {
            let mut transaction = self.db.begin().await?;
            let mut entries = Vec::new();
            for essay in lock_all(&mut transaction, essays).await? {
                let stored = read_by_key(&mut transaction, essay).await?.expect("it is locked");
                self.restore_details(&mut transaction, batch, &stored).await?;
                if graded.contains(&essay) {
                    let rubric = terms_of(&mut *transaction, batch.tenant, stored.prompt_and_version()).await?.rubric;
                    let undoing = NewEntry::new(essay, Act::Undoing, &rubric, Some(&batch.id));
                    let restored = Ledger::of(&mut *transaction, essay).await?.grade_after(Some(&undoing.entry))?;
                    // The essay may have moved to another scale while it had no score.
                    entries.extend(restored.holds_on(&rubric.scales()).then_some(undoing));
                }
            }
            enter(&mut transaction, &entries, Some(&identity.actor())).await?;
            transaction.commit().await?;
        }
        Ok(all.len() as u64)
    }

    async fn restore_details(&self, connection: &mut PgConnection, batch: &Batch, stored: &StoredEssay) -> Result<()> {
        let take = "WITH taken AS (DELETE FROM batch_changes WHERE batch = $1 AND essay = $2 RETURNING *)
            SELECT before, after FROM taken ORDER BY key DESC";
        let changes: Vec<(Value, Value)> =
            sqlx::query_as(take).bind(batch.key).bind(stored.key).fetch_all(&mut *connection).await?;
        if changes.is_empty() {
            return Ok(());
        }
        let mut fields = Patch::undoable(&stored.details()?);
        for (before, after) in changes {
            let unchanged_since =
                fields.as_object_mut().into_iter().flatten().filter(|(name, now)| after[*name] == **now);
            unchanged_since.for_each(|(name, now)| *now = before[name].clone());
        }
        set_details(connection, stored.key, &from_json(&fields.to_string())?).await
    }
}

impl Update {
    /// `None` if the essay has been deleted.
    pub async fn plan(
        &self,
        connection: &mut PgConnection,
        reach: &Reach,
        source: Option<&str>,
        limits: &Limits,
    ) -> Result<Option<Plan>> {
        let Some(stored) = read_by_key(connection, self.essay).await? else { return Ok(None) };
        let rubric = terms_of(&mut *connection, reach.tenant, stored.prompt_and_version()).await?.rubric;
        let before = stored.details()?;
        let ledger = Ledger::of(&mut *connection, self.essay).await?;
        let grade = ledger.grade()?;
        let mut fields = self.fields.clone();
        Patch::keep_own_traits(&mut fields, &rubric);
        drop_repeats(&mut fields, grade.human_score(), &grade.human_traits());
        for marks in ledger.ever_accepted()?.iter().filter(|_| self.was_accepted) {
            drop_repeats(&mut fields, Some(marks.score), &marks.traits);
        }
        let after = Patch::details(&fields, &before, &rubric, reach, limits)?;
        let entry =
            Patch::setting(&fields, &grade, &rubric)?.map(|act| NewEntry::new(self.essay, act, &rubric, source));
        let next = ledger.grade_after(entry.as_ref().map(|new| &new.entry))?;
        let next_traits = next.human_traits();
        let replaces = grade.is_judged() && next.human_score() != grade.human_score()
            || grade.human_traits().iter().any(|(name, score)| next_traits.get(name) != Some(score));
        Ok(Some(Plan { essay: self.essay, before, after, entry: entry.filter(|_| next != grade), replaces }))
    }
}

/// A score that only repeats ours, as an export's does, must not come to overrule the ratings or pass for a person's.
fn drop_repeats(fields: &mut Map<String, Value>, score: Option<Score>, traits: &TraitScores) {
    let is_same = |given: &Value, ours: Option<&Score>| {
        given.as_f64().zip(ours).is_some_and(|(given, ours)| (given - ours.0).abs() < 1e-6)
    };
    fields.retain(|field, given| field != "score" || !is_same(given, score.as_ref()));
    if let Some(Value::Object(given_traits)) = fields.get_mut("traits") {
        given_traits.retain(|name, given| !is_same(given, traits.get(name)));
    }
}

impl Plan {
    pub fn check(&self, overrules: bool) -> Result<(), Invalid> {
        if self.replaces && !overrules {
            return Err(Invalid::new(
                "score",
                "or a trait would replace what a person gave; to do that, upload with `overrule=true`",
            ));
        }
        Ok(())
    }

    pub fn changes_nothing(&self) -> bool {
        self.entry.is_none() && self.before == self.after
    }

    pub async fn carry_out(self, connection: &mut PgConnection, batch: &Batch) -> Result<()> {
        let [before, after] = [&self.before, &self.after].map(Patch::undoable);
        if before != after {
            set_details(connection, self.essay, &self.after).await?;
            let note = sqlx::query(
                "INSERT INTO batch_changes (batch, essay, before, after) VALUES ($1, $2, $3::json, $4::json)",
            );
            note.bind(batch.key)
                .bind(self.essay)
                .bind(before.to_string())
                .bind(after.to_string())
                .execute(&mut *connection)
                .await?;
        }
        enter(connection, self.entry.as_slice(), batch.made_by.as_deref()).await.map(drop)
    }
}

/// It must be the stored one, but for what a spreadsheet does to a cell.
fn check_same_text(stored: StoredEssay, given: String) -> Result<()> {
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
