//! The teacher's report on stored essays with a declared first language.

use serde::Serialize;
use utoipa::ToSchema;

use analysis::engine::EssayResult;
use analysis::essay::Essay;
use analysis::first_language::report::{LanguageReport, Reporting};
use analysis::sources::Models;
use text::language_code;

use super::LanguageModels;
use crate::essays::{Filter, Parts};
use crate::platform::{Result, Scope, Tenant};

/// Each is parsed anew while the caller waits.
const MOST_ESSAYS: usize = 5000;

#[derive(Serialize, ToSchema)]
pub struct StoredLanguageReport {
    #[serde(flatten)]
    report: LanguageReport,
    /// Whether it may hold the sample essays, which are left out once the tenant has labelled essays of its own.
    samples: bool,
    /// More than 5,000 essays match, and the newest were read.
    newest_only: bool,
}

impl LanguageModels {
    pub(super) async fn language_report(
        &self,
        tenant: Tenant,
        filter: Filter,
        only: Option<String>,
        scope: Scope,
    ) -> Result<StoredLanguageReport> {
        filter.check()?;
        if let Some(prompt) = &filter.prompt {
            self.prompts.find(tenant, prompt, None).await?;
        }
        let filter = self.labelled(tenant, filter).await?;
        let samples = filter.is_sample.is_none();
        let with_text = Parts { text: true, evidence: false };
        let load = self.essays.collect(tenant, (&filter, with_text), MOST_ESSAYS + 1, EssayResult::into_essay);
        let compare = move |essays: Vec<Essay>| {
            let newest_only = essays.len() > MOST_ESSAYS;
            let labelled: Vec<_> = essays.into_iter().take(MOST_ESSAYS).filter_map(Essay::into_l1_sample).collect();
            let only = only.as_deref().map(|label| language_code(label).unwrap_or(label));
            let reporting = Reporting { models: Models::bundled(), with_examples: scope >= Scope::Read, only };
            Ok(StoredLanguageReport { report: reporting.report(&labelled), samples, newest_only })
        };
        self.fits.run(load, compare).await
    }

    /// Narrows a filter to essays with a declared language, and to the tenant's own if it has any.
    pub(super) async fn labelled(&self, tenant: Tenant, filter: Filter) -> Result<Filter> {
        let own = Filter { with_l1: true, is_sample: Some(false), ..Filter::default() };
        let has_own = !self.essays.list(tenant, &own, Parts::default(), None, 1).await?.is_empty();
        Ok(Filter { with_l1: true, is_sample: has_own.then_some(false), ..filter })
    }
}
