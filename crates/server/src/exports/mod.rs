//! Essays and grades on their way out: lists, sheets, a platform's gradebook, and the feed of changes.

mod changes;
mod gradebook;
mod lists;

use std::sync::Arc;

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use analysis::engine::EssayResult;

use crate::essays::{Essays, StoredEssay};
use crate::grades::{Comment, Ledger};
use crate::platform::database::Database;
use crate::platform::fairness::Priority;
use crate::platform::{Platform, Result, Workers};
use crate::prompts::Prompts;

pub struct Exports {
    db: Database,
    workers: Workers,
    prompts: Arc<Prompts>,
    essays: Arc<Essays>,
}

impl Exports {
    pub fn new(platform: &Platform, prompts: &Arc<Prompts>, essays: &Arc<Essays>) -> Arc<Self> {
        Arc::new(Self {
            db: platform.db.clone(),
            workers: platform.workers.clone(),
            prompts: prompts.clone(),
            essays: essays.clone(),
        })
    }

    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        OpenApiRouter::new()
            .routes(routes!(lists::list_essays))
            .routes(routes!(changes::list_changes))
            .routes(routes!(gradebook::fill_gradebook))
            .with_state(self)
    }

    /// Each with its deciding raters' comments.
    async fn commented(&self, essays: Vec<StoredEssay>) -> Result<Vec<(EssayResult, Vec<Comment>)>> {
        let ledgers =
            Ledger::of_each(&self.db.pool(), &essays.iter().map(|essay| essay.key).collect::<Vec<_>>()).await?;
        let read = move |essay: StoredEssay| {
            let comments = ledgers.get(&essay.key).map(Ledger::comments).unwrap_or_default();
            Ok((essay.into_result()?, comments))
        };
        self.workers.run(Priority::Request, move || essays.into_iter().map(read).collect()).await?
    }
}
