//! Which of a prompt's rated essays a scorer learns from.

use foldhash::HashMap;

use analysis::engine::EssayResult;
use analysis::essay::{Essay, Rubric};

use super::Scorers;
use super::catalogue::UnusedEssays;
use crate::essays::{Filter, Parts};
use crate::platform::{Result, Tenant};
use crate::prompts::StoredPrompt;

const WITH_TEXT: Parts = Parts { text: true, evidence: false };
pub const ON_ANOTHER_SCALE: &str = "rated on another scale";

pub struct RatedEssays {
    /// Each has a score.
    pub essays: Vec<Essay>,
    pub left_out: Vec<UnusedEssays>,
    pub only_samples: bool,
}

impl Scorers {
    pub(super) async fn rated_essays(&self, tenant: Tenant, prompt: &StoredPrompt) -> Result<RatedEssays> {
        let all = Filter { prompt: Some(prompt.id.clone()), rated: true, ..Filter::default() };
        let rubric = prompt.spec.rubric();
        let mut rubrics = HashMap::default();
        for version in self.essays.count_versions(tenant, &all).await?.iter().filter_map(|count| count.prompt_version) {
            rubrics.insert(version, self.prompts.spec(prompt.key, version).await?.rubric());
        }
        let comparable = rubrics.iter().filter(|(_, own)| is_comparable(own.scale, rubric.scale));
        let comparable = comparable.map(|(version, _)| *version).collect();

        let mut choice = Narrowing { count: self.count(tenant, &all).await?, filter: all, left_out: Vec::new() };
        let own = Filter { is_sample: Some(false), ..choice.filter.clone() };
        let own_count = self.count(tenant, &own).await?;
        if own_count > 0 {
            choice.narrow(own_count, own, "sample essays");
        }
        let on_scale = Filter { prompt_versions: Some(comparable), ..choice.filter.clone() };
        choice.narrow(self.count(tenant, &on_scale).await?, on_scale, ON_ANOTHER_SCALE);
        let most = self.settings.server.training_essays;
        choice.narrow(choice.count.min(most), choice.filter.clone(), "older than the most that one fit takes");

        let read = |result: EssayResult| Essay { prompt_version: result.prompt_version, ..result.into_essay() };
        let mut essays = self.essays.collect(tenant, (&choice.filter, WITH_TEXT), most, read).await?;
        essays.retain(|essay| essay.score.is_some());
        let count = essays.len();
        for essay in &mut essays {
            if let Some(own) = essay.prompt_version.and_then(|version| rubrics.get(&version)) {
                drop_rescaled_traits(essay, own, &rubric);
            }
        }
        essays.retain(|essay| rubric.check_row(essay).is_ok());
        let misfits = count - essays.len();
        choice
            .left_out
            .extend((misfits > 0).then(|| UnusedEssays { reason: "scored outside the rubric".to_owned(), n: misfits }));
        Ok(RatedEssays { essays, left_out: choice.left_out, only_samples: own_count == 0 })
    }

    async fn count(&self, tenant: Tenant, filter: &Filter) -> Result<usize> {
        Ok(self.essays.count_versions(tenant, filter).await?.iter().map(|count| count.essays as usize).sum())
    }
}

/// The essays chosen so far.
struct Narrowing {
    filter: Filter,
    count: usize,
    left_out: Vec<UnusedEssays>,
}

impl Narrowing {
    /// `count` is what the narrower filter leaves.
    fn narrow(&mut self, count: usize, filter: Filter, reason: &str) {
        if count < self.count {
            self.left_out.push(UnusedEssays { reason: reason.to_owned(), n: self.count - count });
            self.filter = filter;
            self.count = count;
        }
    }
}

/// An open scale may be any.
fn is_comparable(first: Option<[f64; 2]>, second: Option<[f64; 2]>) -> bool {
    first.zip(second).is_none_or(|(first, second)| first == second)
}

/// A trait with ends of its own can change its scale while the prompt's stays.
fn drop_rescaled_traits(essay: &mut Essay, rated_on: &Rubric, latest: &Rubric) {
    if let Some(scores) = essay.traits.as_mut().filter(|_| rated_on.scale == latest.scale) {
        let scale = |rubric: &Rubric, name: &String| rubric.traits.get(name).copied().flatten();
        scores.retain(|name, _| is_comparable(scale(rated_on, name), scale(latest, name)));
    }
}
