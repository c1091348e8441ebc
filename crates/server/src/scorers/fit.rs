//! Fitting a scorer on stored essays, and comparing it with the live one.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use rayon::prelude::*;
use serde_json::json;

use analysis::engine::{ScorePrediction, Task};
use analysis::essay::Essay;
use analysis::score::comparison::{Paired, ScorerComparison};
use analysis::score::train::{FEWEST_ESSAYS, Rated};
use analysis::score::{Scorer, ScorerFile, ScorerRecipe};
use analysis::subject::Prompt;
use learn::checkpoint;
use text::Encoder;

use super::Scorers;
use super::catalogue::{FitNotes, ScorerReport};
use super::fit_sql::{FittedScorer, LearnedEssay};
use super::rated_essays::{ON_ANOTHER_SCALE, RatedEssays};
use super::sql::FitProgress;
use crate::essays::Filter;
use crate::platform::fairness::Priority;
use crate::platform::{Error, Result, Tenant};
use crate::prompts::StoredPrompt;

/// Where a fit says how far it has come.
#[derive(Clone)]
pub struct FitMeter(Arc<Mutex<FitProgress>>);

impl Default for FitMeter {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(FitProgress { stage: "loading".to_owned(), done: 0, total: 1 })))
    }
}

impl FitMeter {
    pub fn read(&self) -> FitProgress {
        self.0.lock().expect("no holder panics").clone()
    }

    fn step(&self, stage: &str, total: usize) {
        let mut progress = self.0.lock().expect("no holder panics");
        let before = if progress.stage == stage { progress.done } else { 0 };
        *progress = FitProgress { stage: stage.to_owned(), done: (before + 1).min(total), total };
    }
}

/// The live scorer, as a candidate is compared with it.
struct Rival {
    version: i32,
    scorer: Arc<Scorer>,
    /// By id, the essays that it may have learned from, with the held-out scores that still hold.
    seen: HashMap<String, Option<f64>>,
}

impl Scorers {
    /// Refuses at once if the prompt plainly has too few rated essays.
    pub(super) async fn queue_scorer(&self, tenant: Tenant, id: &str, recipe: ScorerRecipe) -> Result<ScorerReport> {
        let prompt = self.prompts.find(tenant, id, None).await?;
        self.encoder_for(recipe).await?;
        let of_prompt = Filter { prompt: Some(id.to_owned()), rated: true, ..Filter::default() };
        let rated: i64 = self.essays.count_versions(tenant, &of_prompt).await?.iter().map(|count| count.essays).sum();
        if rated < FEWEST_ESSAYS as i64 {
            let cause = format!("a scorer needs at least {FEWEST_ESSAYS} essays with a `score`, and there are {rated}");
            return Err(Error::TooLittleData(cause));
        }
        let version = self.queue_fit(tenant, prompt.key, recipe.name()).await?.ok_or(Error::Overloaded)?;
        self.scorer_report(tenant, id, Some(version)).await
    }

    /// Fits one and makes it live.
    pub(super) async fn fit_scorer(&self, tenant: Tenant, id: &str, recipe: ScorerRecipe) -> Result<ScorerReport> {
        let prompt = self.prompts.find(tenant, id, None).await?;
        let fitted = self.fit_candidate(tenant, &prompt, recipe, FitMeter::default()).await?;
        let version = self.add_live_scorer(prompt.key, &fitted).await?;
        self.scorer_report(tenant, id, Some(version)).await
    }

    /// On the prompt's rated essays, measured anew against its latest version.
    pub(super) async fn fit_candidate(
        &self,
        tenant: Tenant,
        stored: &StoredPrompt,
        recipe: ScorerRecipe,
        meter: FitMeter,
    ) -> Result<FittedScorer> {
        let prompt = self.prompts.equipped((stored.key, stored.version), Priority::Request).await?;
        let load = async { Ok((self.rated_essays(tenant, stored).await?, self.rival(stored).await?)) };
        let fit = Fit { id: stored.id.clone(), prompt, encoder: self.encoder_for(recipe).await?, meter };
        self.fits.run(load, move |(rated, rival)| fit.run(rated, rival)).await
    }

    /// On the samples, before they are stored.
    pub async fn fit_first_scorer(&self, stored: &StoredPrompt, essays: Vec<Essay>) -> Result<()> {
        let prompt = self.prompts.equipped((stored.key, stored.version), Priority::Request).await?;
        let fit = Fit { id: stored.id.clone(), prompt, encoder: None, meter: FitMeter::default() };
        let rated = RatedEssays { essays, left_out: Vec::new(), only_samples: true };
        let fitted = self.fits.run(async { Ok(rated) }, move |rated| fit.run(rated, None)).await?;
        self.add_live_scorer(stored.key, &FittedScorer { held_out: None, ..fitted }).await?;
        Ok(())
    }

    async fn encoder_for(&self, recipe: ScorerRecipe) -> Result<Option<Arc<Encoder>>> {
        match recipe {
            ScorerRecipe::Fast => Ok(None),
            ScorerRecipe::Deep => self.encoder.get(Error::Conflict).await.map(Some),
        }
    }

    async fn rival(&self, stored: &StoredPrompt) -> Result<Option<Rival>> {
        let Some(version) = stored.scorer else { return Ok(None) };
        let scorer = match self.open((stored.key, version)).await {
            Err(away @ Error::Unavailable(_)) if !self.db.is_up() => return Err(away),
            // A new fit is the way out from a scorer that cannot be used.
            Err(_) => return Ok(None),
            Ok(scorer) => scorer,
        };
        let mut seen = self.essays_seen_by(stored.key, version).await?;
        if self.first_on_scale(stored.key, stored.version, &[version]).await?.is_none() {
            seen.values_mut().for_each(|held_out| *held_out = None);
        }
        Ok(Some(Rival { version, scorer, seen }))
    }
}

/// A listing reads `only_samples` from here.
#[derive(serde::Serialize)]
struct StoredNotes {
    #[serde(flatten)]
    notes: FitNotes,
    only_samples: bool,
}

struct Fit {
    id: String,
    prompt: Arc<Prompt>,
    encoder: Option<Arc<Encoder>>,
    meter: FitMeter,
}

impl Fit {
    fn run(
        self,
        RatedEssays { essays, left_out, only_samples }: RatedEssays,
        rival: Option<Rival>,
    ) -> Result<FittedScorer> {
        let rated: Vec<_> = essays.iter().cloned().filter_map(Essay::into_rated).collect();
        let progress = |stage, total| self.meter.step(stage, total);
        let fitted = self.prompt.scorer_training().fit_with(self.encoder.as_deref(), &rated, &progress);
        let (scorer, held_out) = fitted.map_err(|shortfall| {
            let notes = left_out.iter().map(|unused| format!("; {} more are {}", unused.n, unused.reason));
            let can_convert = left_out.iter().any(|unused| unused.reason == ON_ANOTHER_SCALE);
            let remedy = if can_convert { ". Rescoring with `convert=true` moves those to this scale" } else { "" };
            Error::TooLittleData(format!("{shortfall}{}{remedy}", notes.collect::<String>()))
        })?;
        let comparison = rival.map(|rival| rival.compare(&self.prompt, &essays, &held_out, &self.meter));
        let learned = |((essay, rated), held_out): ((Essay, &Rated), f64)| LearnedEssay {
            id: essay.id.unwrap_or_default(),
            score: rated.score,
            held_out,
        };
        Ok(FittedScorer {
            prompt_version: self.prompt.version,
            recipe: scorer.recipe(),
            report: json!(scorer.validation()).to_string(),
            notes: json!(StoredNotes { notes: FitNotes { comparison, left_out }, only_samples }).to_string(),
            held_out: Some(essays.into_iter().zip(&rated).zip(held_out).map(learned).collect()),
            file: ScorerFile([(self.id, scorer)].into()).to_bytes(),
        })
    }
}

impl Rival {
    fn compare(&self, prompt: &Prompt, essays: &[Essay], held_out: &[f64], meter: &FitMeter) -> ScorerComparison {
        // By text, so that a copy under another id does not pass for new.
        let by_text =
            essays.iter().filter_map(|essay| Some((essay.text.as_str(), *self.seen.get(essay.id.as_ref()?)?)));
        let seen: HashMap<_, _> = by_text.collect();
        let task = Task { prompt: Some(prompt), scorer: Some(&self.scorer), evidence: false, ..Task::default() };
        let predict = |essay: &Essay| {
            let (findings, _) = task.examine(&essay.text, essay.format.unwrap_or_default());
            findings.get::<ScorePrediction>().map(|score| score.value)
        };
        let pair = |(essay, &candidate): (&Essay, &f64)| {
            checkpoint();
            meter.step("comparing", essays.len());
            let live = seen.get(essay.text.as_str()).copied().unwrap_or_else(|| predict(essay))?;
            (candidate.is_finite() && live.is_finite()).then_some(Paired { human: essay.score?.0, candidate, live })
        };
        let paired: Vec<_> = essays.par_iter().zip(held_out).filter_map(pair).collect();
        ScorerComparison::new(self.version, &paired)
    }
}
