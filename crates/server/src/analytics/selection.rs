//! The study and the summaries, on stored essays of one scale and one engine.

use std::num::NonZeroUsize;

use chrono::{DateTime, Utc};

use analysis::essay::Invalid;
use analysis::sources::Similarity;
use analysis::study::{Design, Focus, Study};
use analysis::subject::ENGINE_VERSION;

use super::Analytics;
use super::summary::{Essentials, Overview, Summary};
use crate::essays::{Drafts, Filter, Parts, VersionCount};
use crate::platform::fairness::Priority;
use crate::platform::{Reach, Result};
use crate::prompts::StoredPrompt;

/// Which of a prompt's essays to read. The version and engine are the newest that have essays, unless given.
pub struct Selection {
    pub prompt: String,
    pub group: Option<String>,
    pub version: Option<i32>,
    pub engine: Option<String>,
    pub from: Option<DateTime<Utc>>,
    pub to: Option<DateTime<Utc>>,
    pub newest: Option<NonZeroUsize>,
}

impl Selection {
    pub(super) fn most_essays(&self) -> usize {
        self.newest.map_or(usize::MAX, NonZeroUsize::get)
    }
}

/// Which other versions' essays to read beside those of the selected one.
#[derive(Clone, Copy, Default, PartialEq, serde::Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Versions {
    #[default]
    One,
    SameScale,
}

pub struct TrendsQuery {
    pub versions: Versions,
    pub measure: Option<String>,
    pub source: Option<String>,
    /// The prompt, its version and scale, the engine and the smallest cell are filled in.
    pub design: Design,
}

impl Analytics {
    /// The prompt version, the filter for its essays, and the counts of all versions.
    pub(super) async fn select(
        &self,
        reach: &Reach,
        selection: Selection,
    ) -> Result<(StoredPrompt, Filter, Vec<VersionCount>)> {
        let Selection { prompt: id, group, version, engine, from, to, .. } = selection;
        let filter = Filter { prompt: Some(id.clone()), group, from, to, drafts: Drafts::Latest, ..Filter::default() };
        filter.check()?;
        let counts = self.essays.count_versions(reach, &filter).await?;
        let is_wanted = |count: &&VersionCount| {
            version.is_none_or(|own| Some(own) == count.prompt_version)
                && engine.as_ref().is_none_or(|own| *own == count.engine)
        };
        let newest = counts.iter().find(is_wanted);
        let prompt =
            self.prompts.find(reach.tenant, &id, version.or(newest.and_then(|count| count.prompt_version))).await?;
        let engine = engine.or(newest.map(|count| count.engine.clone())).unwrap_or_else(|| ENGINE_VERSION.to_owned());
        let filter = Filter { prompt_version: Some(prompt.version), engine: Some(engine), ..filter };
        Ok((prompt, filter, counts))
    }

    /// As [`Self::select`], with a filter that lists its versions.
    pub(super) async fn select_across(
        &self,
        reach: &Reach,
        selection: Selection,
        versions: Versions,
    ) -> Result<(StoredPrompt, Filter, Vec<VersionCount>)> {
        let (prompt, filter, counts) = self.select(reach, selection).await?;
        let covered = match versions {
            Versions::One => vec![prompt.version],
            Versions::SameScale => self.prompts.versions_on_scale(prompt.key, prompt.spec.scale()).await?,
        };
        Ok((prompt, Filter { prompt_version: None, prompt_versions: Some(covered), ..filter }, counts))
    }

    pub(super) async fn trends(&self, reach: &Reach, selection: Selection, query: TrendsQuery) -> Result<Study> {
        let _turn = self.aggregates.acquire().await;
        let (prompt, filter, counts) = self.select_across(reach, selection, query.versions).await?;
        Design::check_band(query.design.band)?;
        query.measure.as_deref().map_or(Ok(()), Design::check_measure)?;
        let sources: Vec<_> =
            prompt.spec.sources.iter().map(|source| source.name.as_str()).chain([Similarity::COMBINED]).collect();
        if query.source.as_deref().is_some_and(|source| !sources.contains(&source)) {
            return Err(Invalid::new("source", format!("must be one of {}", sources.join(", "))).into());
        }
        let engine = filter.engine.clone().unwrap_or_default();
        let is_covered = |version| filter.prompt_versions.iter().flatten().any(|own| Some(*own) == version);
        let others = counts.into_iter().filter(|count| !is_covered(count.prompt_version) || count.engine != engine);
        let reason = |count: &VersionCount| {
            format!(
                "scored under prompt version {} by engine {}",
                count.prompt_version.unwrap_or_default(),
                count.engine
            )
        };
        let left_out = others.map(|count| (reason(&count), count.essays as usize)).collect();
        let design = Design {
            scale: prompt.spec.scale(),
            prompt: prompt.id,
            prompt_version: prompt.version,
            engine,
            smallest_cell: self.settings.server.smallest_cell,
            ..query.design
        };
        let observer = design.clone();
        let observations = self
            .essays
            .collect(reach, (&filter, Parts::default()), usize::MAX, move |result| observer.observe(result))
            .await?;
        Design::check_groups(&observations)?;
        let study = move || {
            Study::new(
                &design,
                &Focus { measure: query.measure.as_deref(), source: query.source.as_deref() },
                observations,
                left_out,
            )
        };
        self.workers.run(Priority::Request, study).await
    }

    pub(super) async fn summary(
        &self,
        reach: &Reach,
        selection: Selection,
        versions: Versions,
        band: Option<f64>,
    ) -> Result<Summary> {
        Design::check_band(band)?;
        let _turn = self.aggregates.acquire().await;
        let most = selection.most_essays();
        let (prompt, filter, counts) = self.select_across(reach, selection, versions).await?;
        let essays = self.essays.collect(reach, (&filter, Parts::default()), most, Essentials::of).await?;
        let smallest = self.settings.server.smallest_cell;
        self.workers
            .run(Priority::Request, move || Summary::new(&prompt, filter, counts, &essays, band, smallest))
            .await
    }

    pub(super) async fn overview(&self, reach: &Reach, filter: &Filter) -> Result<Overview> {
        filter.check()?;
        Ok(Overview::new(
            self.essays.count_versions(reach, filter).await?,
            self.essays.count_days(reach, filter).await?,
        ))
    }
}
