//! One transaction that takes some essays from the overlap queue and stores what they share with others.

use foldhash::HashMap;
use sqlx::AssertSqlSafe;

use analysis::essay::{Passage, PromptSpec};
use analysis::overlap::{HOLDERS_READ, Holder, Key, Link, Print, Writer};

use super::Overlaps;
use super::sql::{Among, LINK, read_link};
use crate::essays::EssayKey;
use crate::grades::note_reason;
use crate::platform::database::{known_part, to_json};
use crate::platform::postgres::Transaction;
use crate::platform::{Error, Result, Tenant};
use crate::prompts::PromptKey;

/// A turn is short, since deleting an essay waits for it.
const ESSAYS_AT_ONCE: i64 = 24;
const WORDS_AT_ONCE: i64 = 10_000;

/// A tenant has one at a time, so that of two new essays the second always meets the first.
pub struct OverlapTurn {
    transaction: Transaction,
    tenant: Tenant,
}

/// What comparing needs of an essay.
#[derive(sqlx::FromRow)]
pub struct OverlapText {
    pub key: Key,
    /// That of its first draft, so that an essay without an author never overlaps with itself.
    pub id: String,
    pub author: Option<String>,
    pub text: String,
    pub is_html: bool,
    pub prompt: Option<PromptKey>,
    pub prompt_version: Option<i32>,
    pub inline_sources: Option<sqlx::types::Json<Vec<Passage>>>,
}

impl Overlaps {
    /// A turn gives way to any lock that it meets, well before Postgres would end a deadlock at a request's cost.
    pub(super) async fn begin_overlap(&self, tenant: Tenant) -> Result<OverlapTurn> {
        let mut transaction = self.db.begin().await?;
        // Every query here is a look-up by key, in tables that outgrow their statistics within seconds.
        let settings = "SELECT set_config('lock_timeout', '400ms', true), set_config('enable_seqscan', 'off', true),
            set_config('jit', 'off', true)";
        sqlx::query(settings).execute(&mut *transaction).await?;
        sqlx::query("SELECT pg_advisory_xact_lock(overlap_lock(), $1)").bind(tenant).execute(&mut *transaction).await?;
        Ok(OverlapTurn { transaction, tenant })
    }
}

impl OverlapTurn {
    /// The oldest that wait, each with whether it has been compared.
    pub async fn take(&mut self, among: Among<'_>, up_to: Key) -> Result<Vec<(Key, bool)>> {
        let take = format!(
            "WITH oldest AS (
                SELECT essay FROM overlap_queue WHERE tenant = $1 AND {} AND essay <= $3 ORDER BY essay LIMIT {ESSAYS_AT_ONCE}
            ), counted AS (
                SELECT essay, sum(words) OVER (ORDER BY essay) - words AS words_before FROM oldest LEFT JOIN essays ON key = essay
            )
            DELETE FROM overlap_queue WHERE tenant = $1
                AND essay = ANY (ARRAY(SELECT essay FROM counted WHERE coalesce(words_before, 0) < {WORDS_AT_ONCE}))
            RETURNING essay, is_compared",
            among.holds("essay")
        );
        let take = sqlx::query_as(AssertSqlSafe(take)).bind(self.tenant).bind(among.name()).bind(up_to);
        Ok(take.fetch_all(&mut *self.transaction).await?)
    }

    /// Of those that still have theirs.
    pub(super) async fn texts(&mut self, essays: &[Key]) -> Result<Vec<OverlapText>> {
        let select = "SELECT key, coalesce((SELECT id FROM essays AS first WHERE key = essays.first_draft), id) AS id,
                author, text, is_html, prompt_version, inline_sources,
                (SELECT key FROM prompts WHERE tenant = $1 AND id = essays.prompt) AS prompt
            FROM unnest($2::bigint[]) AS wanted, LATERAL (SELECT * FROM essays WHERE key = wanted OFFSET 0) AS essays
            WHERE tenant = $1 AND text IS NOT NULL ORDER BY key";
        Ok(sqlx::query_as(select).bind(self.tenant).bind(essays).fetch_all(&mut *self.transaction).await?)
    }

    pub(super) async fn prompt_spec(&mut self, (prompt, version): (PromptKey, i32)) -> Result<PromptSpec> {
        let select = sqlx::query_scalar("SELECT spec::text FROM prompt_versions WHERE prompt = $1 AND version = $2");
        let spec: Option<String> = select.bind(prompt).bind(version).fetch_optional(&mut *self.transaction).await?;
        known_part(&spec.ok_or_else(Error::prompt_gone)?)
    }

    /// Drops what an earlier comparison of these essays left, and returns the essays at both ends of its links.
    pub async fn forget(&mut self, essays: &[Key]) -> Result<Vec<Key>> {
        let forget = "WITH prints AS (DELETE FROM overlap_prints WHERE essay = ANY ($1)),
                links AS (DELETE FROM overlap_links WHERE a = ANY ($1) OR b = ANY ($1) RETURNING a, b)
            SELECT a FROM links UNION SELECT b FROM links";
        Ok(sqlx::query_scalar(forget).bind(essays).fetch_all(&mut *self.transaction).await?)
    }

    /// Stores the essays' fingerprints, and returns for each essay the holders of each that has any. Holders are the
    /// nearest before it; an essay whose turn comes late also meets those after it.
    pub(super) async fn add_prints(
        &mut self,
        essays: &[(Holder, Vec<Print>)],
    ) -> Result<HashMap<Key, Vec<Vec<Holder>>>> {
        let newest = sqlx::query_scalar("SELECT coalesce(max(essay), 0) FROM overlap_prints");
        let newest: Key = newest.fetch_one(&mut *self.transaction).await?;
        let rows = || essays.iter().flat_map(|(holder, prints)| prints.iter().map(move |print| (*print, holder)));
        let prints: Vec<_> = rows().map(|(print, _)| print).collect();
        let keys: Vec<_> = rows().map(|(_, holder)| holder.essay).collect();
        let writers: Vec<_> = rows().map(|(_, holder)| holder.writer.0).collect();
        let words: Vec<_> = rows().map(|(_, holder)| holder.words as i32).collect();
        let insert = "INSERT INTO overlap_prints SELECT print # $1::bigint, essay, writer, words
            FROM unnest($2::bigint[], $3::bigint[], $4::integer[], $5::integer[]) AS new (print, essay, writer, words)";
        let insert = sqlx::query(insert).bind(self.tenant).bind(&prints).bind(&keys).bind(&writers).bind(words);
        insert.execute(&mut *self.transaction).await?;

        // With BETWEEN in place of =, only the primary key gives this order, whatever the statistics say.
        let held = "overlap_prints
            WHERE print BETWEEN new.print AND new.print AND writer <> new.writer";
        let select = format!(
            "SELECT new.essay, new.print, holder.* FROM (
                SELECT print # $1::bigint AS print, essay, writer FROM unnest($2, $3, $4) AS given (print, essay, writer)
            ) AS new, LATERAL (
                (SELECT essay, writer, words FROM {held} AND essay < new.essay ORDER BY print DESC, essay DESC LIMIT {HOLDERS_READ})
                UNION ALL
                (SELECT essay, writer, words FROM {held} AND new.essay < $5 AND essay > new.essay AND essay <> ALL ($6) ORDER BY print, essay LIMIT {HOLDERS_READ})
                LIMIT {HOLDERS_READ}
            ) AS holder"
        );
        let of_turn: Vec<_> = essays.iter().map(|(holder, _)| holder.essay).collect();
        let select = sqlx::query_as(AssertSqlSafe(select)).bind(self.tenant).bind(prints).bind(keys).bind(writers);
        let mut hits: Vec<(Key, Print, Key, i32, i32)> =
            select.bind(newest).bind(of_turn).fetch_all(&mut *self.transaction).await?;
        hits.sort_unstable();
        let mut holders: HashMap<Key, Vec<Vec<Holder>>> = HashMap::default();
        for of_print in hits.chunk_by(|one, other| (one.0, one.1) == (other.0, other.1)) {
            let holder = |&(_, _, essay, writer, words): &(_, _, _, _, i32)| Holder {
                essay,
                writer: Writer(writer),
                words: words as u32,
            };
            holders.entry(of_print[0].0).or_default().push(of_print.iter().map(holder).collect());
        }
        Ok(holders)
    }

    pub(super) async fn links(&mut self, essays: &[Key]) -> Result<Vec<Link>> {
        let select = format!("SELECT {LINK} FROM overlap_links WHERE a = ANY ($1) OR b = ANY ($1)");
        let rows = sqlx::query_as(AssertSqlSafe(select)).bind(essays).fetch_all(&mut *self.transaction).await?;
        rows.into_iter().map(read_link).collect()
    }

    /// Adds these links, or replaces them.
    pub(super) async fn save(&mut self, links: &[Link]) -> Result<()> {
        let row = |link: &Link| {
            serde_json::json!({
                "a": link.essays[0], "b": link.essays[1], "writers": link.writers.map(|writer| writer.0),
                "words": link.words, "passages": link.passages, "pair_words": link.pair_words(),
                "shares": link.shares(), "has_template": link.has_template(), "needs_review": link.needs_review(),
            })
        };
        let save = "INSERT INTO overlap_links
            SELECT a, b, $1, writers, words, passages, pair_words, shares, has_template, needs_review
            FROM json_populate_recordset(NULL::overlap_links, $2::json)
            ON CONFLICT (a, b) DO UPDATE SET passages = excluded.passages, pair_words = excluded.pair_words,
                shares = excluded.shares, has_template = excluded.has_template, needs_review = excluded.needs_review";
        let rows = to_json(&links.iter().map(row).collect::<Vec<_>>());
        sqlx::query(save).bind(self.tenant).bind(rows).execute(&mut *self.transaction).await?;
        Ok(())
    }

    /// Gives these essays the review reason `overlap`, or takes it from them, as their links now stand.
    pub(super) async fn set_review_reasons(&mut self, essays: &[Key]) -> Result<()> {
        let due = "SELECT essay FROM unnest($1::bigint[]) AS essay
            WHERE EXISTS (SELECT FROM overlap_links WHERE (a = essay OR b = essay) AND needs_review)";
        let due: foldhash::HashSet<Key> =
            sqlx::query_scalar(due).bind(essays).fetch_all(&mut *self.transaction).await?.into_iter().collect();
        for is_due in [true, false] {
            let some: Vec<_> =
                essays.iter().filter(|essay| due.contains(essay) == is_due).map(|essay| EssayKey(*essay)).collect();
            note_reason(&mut self.transaction, &some, "overlap", is_due).await?;
        }
        Ok(())
    }

    pub async fn commit(self) -> Result<()> {
        Ok(self.transaction.commit().await?)
    }
}
