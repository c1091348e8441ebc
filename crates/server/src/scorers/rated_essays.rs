//! Which of a prompt's rated essays a scorer learns from.

use foldhash::HashMap;

use analysis::engine::EssayResult;
use analysis::essay::{Essay, Rubric};
use analysis::score::train::FEWEST_ESSAYS;

use super::Scorers;
use super::catalogue::UnusedEssays;
use crate::essays::{Filter, Parts};
use crate::platform::{Error, Result, Tenant};
use crate::prompts::StoredPrompt;

const WITH_TEXT: Parts = Parts { text: true, evidence: false };

pub struct RatedEssays {
    /// Each has a score.
    pub essays: Vec<Essay>,
    pub left_out: Vec<UnusedEssays>,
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
        choice.narrow(self.count(tenant, &own).await?, 1, own, "sample essays");
        // Where too few are on the new scale, the change is taken for a correction under which the old scores hold.
        let on_scale = Filter { prompt_versions: Some(comparable), ..choice.filter.clone() };
        choice.narrow(self.count(tenant, &on_scale).await?, FEWEST_ESSAYS, on_scale, "rated on another scale");
        let most = self.settings.server.training_essays;
        choice.narrow(choice.count.min(most), 0, choice.filter.clone(), "older than the most that one fit takes");

        let read = |result: EssayResult| Essay { prompt_version: result.prompt_version, ..result.into_essay() };
        let mut essays = self.essays.collect(tenant, (&choice.filter, WITH_TEXT), most, read).await?;
        essays.retain(|essay| essay.score.is_some());
        for essay in &mut essays {
            if let Some(own) = essay.prompt_version.and_then(|version| rubrics.get(&version)) {
                drop_rescaled_traits(essay, own, &rubric);
            }
            let id = essay.id.as_deref().unwrap_or_default();
            rubric.check_row(essay).map_err(|invalid| Error::Conflict(format!("in the essay `{id}`, {invalid}")))?;
        }
        Ok(RatedEssays { essays, left_out: choice.left_out })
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
    /// Takes the narrower filter, if it leaves enough.
    fn narrow(&mut self, count: usize, fewest: usize, filter: Filter, reason: &str) {
        if (fewest..self.count).contains(&count) {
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
