//! Many essays at a time, newest first.

use chrono::NaiveDate;
use serde::Serialize;
use utoipa::ToSchema;

use analysis::engine::EssayResult;

use super::Essays;
use super::filter::{Filter, Position};
use super::stored::{Parts, StoredEssay};
use crate::platform::fairness::Priority;
use crate::platform::{Result, Within};

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct VersionCount {
    pub prompt: Option<String>,
    pub prompt_version: Option<i32>,
    pub engine: String,
    pub essays: i64,
    /// Those with a human score.
    pub scored: i64,
    /// Those whose score is an accepted suggestion.
    pub accepted: i64,
    /// Those that the samples added.
    pub samples: i64,
}

/// Of the latest drafts.
#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct ClassCount {
    /// Null for the essays that have none.
    group: Option<String>,
    essays: i64,
    /// Those with a human score, and those whose score is an accepted suggestion.
    scored: i64,
    accepted: i64,
}

const AT_ONCE: usize = 500;
const COUNTS: &str = "count(*) AS essays, count(score) AS scored, count(accepted_score) AS accepted";

impl Essays {
    pub async fn list(
        &self,
        within: impl Within,
        filter: &Filter,
        parts: Parts,
        after: Option<Position>,
        limit: usize,
    ) -> Result<Vec<StoredEssay>> {
        let mut query = filter.select(&parts.columns(), within);
        if let Some(Position(submitted_at, key)) = after {
            query.push(" AND (submitted_at, key) < (").push_bind(submitted_at).push(", ").push_bind(key).push(")");
        }
        query.push(" ORDER BY submitted_at DESC, key DESC LIMIT ").push_bind(limit as i64);
        Ok(query.build_query_as().fetch_all(&self.db.pool()).await?)
    }

    /// The newest version first.
    pub async fn count_versions(&self, within: impl Within, filter: &Filter) -> Result<Vec<VersionCount>> {
        let mut query = filter.select(
            &format!("prompt, prompt_version, engine, {COUNTS}, count(*) FILTER (WHERE is_sample) AS samples"),
            within,
        );
        query.push(" GROUP BY 1, 2, 3 ORDER BY 1, 2 DESC, length(engine) DESC, 3 DESC");
        Ok(query.build_query_as().fetch_all(&self.db.pool()).await?)
    }

    pub async fn count_classes(&self, within: impl Within, filter: &Filter) -> Result<Vec<ClassCount>> {
        let mut query = filter.select(&format!(r#""group", {COUNTS}"#), within);
        Ok(query.push(" GROUP BY 1 ORDER BY 1").build_query_as().fetch_all(&self.db.pool()).await?)
    }

    /// Lowest first, for a filter of rated essays.
    pub async fn distinct_scores(&self, within: impl Within, filter: &Filter) -> Result<Vec<f64>> {
        let mut query = filter.select("DISTINCT score", within);
        Ok(query.push(" ORDER BY 1").build_query_scalar().fetch_all(&self.db.pool()).await?)
    }

    pub async fn count_days(&self, within: impl Within, filter: &Filter) -> Result<Vec<(NaiveDate, i64)>> {
        let mut query = filter.select("(submitted_at AT TIME ZONE 'UTC')::date, count(*)", within);
        Ok(query.push(" GROUP BY 1 ORDER BY 1").build_query_as().fetch_all(&self.db.pool()).await?)
    }

    /// Each with its essays and its authors. An essay without an author counts as one.
    pub async fn count_languages(&self, within: impl Within, filter: &Filter) -> Result<Vec<(String, i64, i64)>> {
        let filter = Filter { with_l1: true, ..filter.clone() };
        let mut query = filter.select("l1, count(*), count(DISTINCT author) + count(*) - count(author)", within);
        Ok(query.push(" GROUP BY 1").build_query_as().fetch_all(&self.db.pool()).await?)
    }

    /// Up to `limit` results after a position, and the position to go on from if there are more.
    pub async fn page<T: Send + 'static>(
        &self,
        within: impl Within,
        (filter, parts): (&Filter, Parts),
        (after, limit): (Option<Position>, usize),
        convert: impl Fn(StoredEssay) -> Result<T> + Send + 'static,
    ) -> Result<(Vec<T>, Option<Position>)> {
        let mut essays = self.list(within, filter, parts, after, limit + 1).await?;
        let next = (essays.len() > limit).then(|| essays[limit - 1].position());
        essays.truncate(limit);
        let read = move || essays.into_iter().map(convert).collect::<Result<_>>();
        Ok((self.workers.run(Priority::Request, read).await??, next))
    }

    /// What `convert` makes of each matching essay, newest first, up to `most`. Reports and fits read essays this way,
    /// so an accepted suggestion is no score here.
    pub async fn collect<T: Send + 'static>(
        &self,
        within: impl Within,
        (filter, parts): (&Filter, Parts),
        most: usize,
        convert: impl Fn(EssayResult) -> T + Clone + Send + 'static,
    ) -> Result<Vec<T>> {
        let convert = move |essay: StoredEssay| essay.without_accepted().into_result().map(&convert);
        let mut all = Vec::new();
        let mut essays = self.list(within, filter, parts, None, most.min(AT_ONCE)).await?;
        while let Some(last) = essays.last().map(StoredEssay::position) {
            let wanted = if essays.len() < AT_ONCE { 0 } else { (most - all.len() - essays.len()).min(AT_ONCE) };
            let convert = convert.clone();
            // The database fetches the next essays meanwhile.
            let converting = self
                .workers
                .run(Priority::Request, move || essays.into_iter().map(convert).collect::<Result<Vec<_>>>());
            essays = if wanted > 0 { self.list(within, filter, parts, Some(last), wanted).await? } else { Vec::new() };
            all.extend(converting.await??);
        }
        Ok(all)
    }
}
