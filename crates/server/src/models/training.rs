//! Fitting native-language models on stored essays.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use analysis::engine::EssayResult;
use analysis::essay::{Essay, Invalid, check_name};
use analysis::first_language::train::{Sample, Supply, Training};
use analysis::first_language::{Adaptation, Model, Recipe};

use super::LanguageModels;
use super::sql::TrainingJob;
use crate::essays::{Filter, Parts};
use crate::platform::{Error, Result, Tenant};

const FEWEST_PER_LANGUAGE: usize = 10;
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
        let counts =
            self.essays.count_languages(tenant, &EssaySet::filter(&request.target, "target", &labelled)?).await?;
        let counts = (counts.into_iter())
            .map(|(language, essays, authors)| {
                (language, Supply { essays: essays as usize, authors: authors as usize })
            })
            .collect();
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
        let settings = Training { with_samples: labelled.is_sample.is_none(), ..request.settings() };
        let name = request.name.clone();
        let fit = move |essays: [Vec<Essay>; 2]| {
            let [source, target] =
                essays.map(|essays| essays.into_iter().filter_map(Essay::into_l1_sample).collect::<Vec<Sample>>());
            let file = settings
                .train(&source, &target, &[], &|_, _| ())
                .map_err(|shortfall| Error::TooLittleData(shortfall.to_string()))?
                .file;
            Ok((Model::read(&name, &file).map_err(|error| Error::Internal(format!("the new model {error}")))?, file))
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
