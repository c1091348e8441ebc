//! Fitting native-language models on stored essays.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use analysis::engine::EssayResult;
use analysis::essay::{Essay, Invalid, check_name};
use analysis::first_language::train::{Supply, Trained, Training};
use analysis::first_language::{Adaptation, Model, ModelComparison, Recipe, Sample};

use super::LanguageModels;
use super::sql::TrainingJob;
use crate::essays::{Filter, Parts};
use crate::platform::{Error, Result, Tenant};

const FEWEST_PER_LANGUAGE: usize = 10;
const FEWEST_TO_COMPARE: usize = 20;
const WITH_TEXT: Parts = Parts { text: true, evidence: false };

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TrainingRequest {
    /// Training under a name in use makes a new version of that model.
    #[schema(example = "our-essays")]
    pub name: String,
    /// The essays that the model is for; all with a declared `l1`, unless given.
    pub target: Option<EssaySet>,
    /// Other essays to adapt from.
    pub source: Option<EssaySet>,
    /// With a `source`; the best by cross-validation, unless given.
    pub adapt: Option<Adaptation>,
    pub recipe: Option<Recipe>,
    pub keep_names: Option<bool>,
    pub seed: Option<u32>,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EssaySet {
    pub prompt: Option<String>,
    pub batch: Option<String>,
    pub group: Option<String>,
    pub from: Option<DateTime<Utc>>,
    pub to: Option<DateTime<Utc>>,
}

/// What the tenant's own essays with a declared first language would train.
#[derive(Serialize, ToSchema)]
pub struct LanguageReadiness {
    can_train: bool,
    /// Of the languages that a model would learn.
    essays: usize,
    languages: Vec<String>,
    /// The declared languages that it would leave out.
    too_few: Vec<String>,
}

impl EssaySet {
    /// Narrows `labelled`.
    fn filter(set: &Option<Self>, field: &str, labelled: &Filter) -> Result<Filter> {
        let Self { prompt, batch, group, from, to } = set.clone().unwrap_or_default();
        let filter = Filter { prompt, batch, group, from, to, ..labelled.clone() };
        filter.check().map_err(|invalid| Invalid::new(format!("{field}.{}", invalid.field), invalid.cause))?;
        Ok(filter)
    }

    fn in_words(&self) -> String {
        let moment = |moment: Option<DateTime<Utc>>| moment.map(|moment| moment.to_rfc3339());
        let conditions = [
            ("of the prompt", self.prompt.clone()),
            ("of the batch", self.batch.clone()),
            ("of the group", self.group.clone()),
            ("submitted from", moment(self.from)),
            ("submitted before", moment(self.to)),
        ];
        let given = conditions.into_iter().filter_map(|(words, value)| Some(format!(", {words} {}", value?)));
        given.fold("stored essays with a declared first language".to_owned(), |all, condition| all + &condition)
    }
}

impl TrainingRequest {
    fn selection(&self) -> String {
        let source = self.source.as_ref().map(|source| format!("; as the source, {}", source.in_words()));
        self.target.clone().unwrap_or_default().in_words() + &source.unwrap_or_default()
    }

    fn settings(&self) -> Training {
        Training {
            recipe: self.recipe.unwrap_or_default(),
            adaptation: self.adapt,
            keep_names: self.keep_names.unwrap_or(false),
            seed: self.seed.unwrap_or(0).into(),
            fewest_texts: FEWEST_PER_LANGUAGE,
            selection: Some(self.selection()),
            ..Training::default()
        }
    }
}

impl LanguageModels {
    async fn stored_essays(&self, tenant: Tenant, filter: &Filter) -> Result<Vec<Essay>> {
        self.essays
            .collect(tenant, (filter, WITH_TEXT), self.settings.server.training_essays, EssayResult::into_essay)
            .await
    }

    async fn supplies(&self, tenant: Tenant, filter: &Filter) -> Result<BTreeMap<String, Supply>> {
        let supply = |(language, essays, authors): (_, i64, i64)| {
            (language, Supply { essays: essays as usize, authors: authors as usize })
        };
        Ok(self.essays.count_languages(tenant, filter).await?.into_iter().map(supply).collect())
    }

    pub(super) async fn readiness(&self, tenant: Tenant) -> Result<LanguageReadiness> {
        let supplies = self.supplies(tenant, &Filter { is_sample: Some(false), ..Filter::default() }).await?;
        let settings = Training { fewest_texts: FEWEST_PER_LANGUAGE, ..Training::default() };
        let usable = settings.usable(supplies.clone()).unwrap_or_default();
        let essays = usable.iter().map(|language| supplies[language].essays).sum();
        let (languages, too_few) = supplies.into_keys().partition(|language| usable.contains(language));
        Ok(LanguageReadiness { can_train: !usable.is_empty(), essays, languages, too_few })
    }

    /// Refuses at once if the data will not do.
    pub(super) async fn queue_training(&self, tenant: Tenant, request: TrainingRequest) -> Result<TrainingJob> {
        check_name("name", &request.name)?;
        self.check_model_name(&request.name)?;
        if !(self.settings.server.native_language && self.tenants.tenant_settings(tenant).await?.native_language) {
            return Err(Error::LanguageDisabled);
        }
        let labelled = self.labelled(tenant, Filter::default()).await?;
        if request.source.is_some()
            && self
                .essays
                .count_languages(tenant, &EssaySet::filter(&request.source, "source", &labelled)?)
                .await?
                .is_empty()
        {
            return Err(Invalid::new("source", "matches no essay with a declared `l1`").into());
        }
        if request.source.is_none() && matches!(request.adapt, Some(Adaptation::Concat | Adaptation::Augment)) {
            return Err(Invalid::new("adapt", "needs a `source`").into());
        }
        let counts = self.supplies(tenant, &EssaySet::filter(&request.target, "target", &labelled)?).await?;
        request.settings().usable(counts).map_err(|shortfall| Error::TooLittleData(shortfall.to_string()))?;
        self.add_training(tenant, &request.name, &request).await?.ok_or(Error::Overloaded)
    }

    pub(super) async fn trainings(
        &self,
        tenant: Tenant,
        before: Option<&str>,
        limit: usize,
    ) -> Result<Vec<TrainingJob>> {
        before.map_or(Ok(()), |id| check_name("cursor", id))?;
        self.stored_trainings(tenant, before, limit).await
    }

    pub(super) async fn training(&self, tenant: Tenant, id: &str) -> Result<TrainingJob> {
        self.stored_training(tenant, id).await?.ok_or_else(|| Error::missing("id", "training", id))
    }

    /// Returns the new model's version.
    pub(super) async fn train_model(&self, tenant: Tenant, request: TrainingRequest) -> Result<String> {
        let labelled = self.labelled(tenant, Filter::default()).await?;
        let load = async {
            let target = self.stored_essays(tenant, &EssaySet::filter(&request.target, "target", &labelled)?).await?;
            let mut source = match request.source {
                Some(_) => self.stored_essays(tenant, &EssaySet::filter(&request.source, "source", &labelled)?).await?,
                None => Vec::new(),
            };
            let in_target: foldhash::HashSet<_> = target.iter().map(|essay| essay.id.clone()).collect();
            source.retain(|essay| !in_target.contains(&essay.id));
            Ok([source, target])
        };
        // A new model is the way out from one that cannot be opened.
        let in_use = self.model_in_use(tenant).await.ok();
        let settings = Training { with_samples: labelled.is_sample.is_none(), ..request.settings() };
        let name = request.name.clone();
        let fit = move |essays: [Vec<Essay>; 2]| {
            let stored_since = in_use.as_ref().and_then(|(_, stored_at)| *stored_at);
            let is_new =
                |essay: &&Essay| stored_since.is_none_or(|since| essay.submitted_at.is_some_and(|at| at > since));
            let unseen: Vec<_> = essays[1].iter().filter(is_new).cloned().filter_map(Essay::into_l1_sample).collect();
            let [source, target] =
                essays.map(|essays| essays.into_iter().filter_map(Essay::into_l1_sample).collect::<Vec<Sample>>());
            let Trained { file, held_out, .. } = settings
                .train(&source, &target, &[], &|_, _| ())
                .map_err(|shortfall| Error::TooLittleData(shortfall.to_string()))?;
            let mut model =
                Model::read(&name, &file).map_err(|error| Error::Internal(format!("the new model {error}")))?;
            model.card.comparison = in_use.and_then(|(other, _)| compare(&other, &unseen, &held_out));
            Ok((model, file))
        };
        let (mut model, file) = self.fits.run(load, fit).await?;
        if let Some(learned_from) = &mut model.card.learned_from {
            learned_from.trained_at = Some(Utc::now());
        }
        self.add_model(tenant, &model, &file).await?;
        Ok(model.version)
    }

    pub(super) async fn upload_model(&self, tenant: Tenant, name: String, upload: std::fs::File) -> Result<String> {
        self.check_model_name(&name)?;
        let open = move |mut source: std::fs::File| {
            let mut file = Vec::new();
            std::io::Read::read_to_end(&mut source, &mut file).map_err(|error| Error::Internal(error.to_string()))?;
            Ok((Model::read(&name, &file).map_err(|error| Error::UnreadableFile(format!("the `body` {error}")))?, file))
        };
        let (model, file) = self.fits.run(async { Ok(upload) }, open).await?;
        self.add_model(tenant, &model, &file).await?;
        Ok(model.version)
    }
}

/// On essays that `other` cannot have learned from. `held_out` says by id whether the new model got each right.
fn compare(other: &Model, essays: &[Sample], held_out: &BTreeMap<String, bool>) -> Option<ModelComparison> {
    let judge = |essay: &Sample| Some([*held_out.get(essay.id.as_ref()?)?, other.likeliest(essay) == essay.label]);
    let judged: Vec<_> = essays.par_iter().filter_map(judge).collect();
    let [accuracy, other_accuracy] =
        [0, 1].map(|model| judged.iter().filter(|own| own[model]).count() as f64 / judged.len() as f64);
    let model = format!("{}@{}", other.name, other.version);
    (judged.len() >= FEWEST_TO_COMPARE).then_some(ModelComparison {
        model,
        essays: judged.len(),
        accuracy,
        other_accuracy,
    })
}
