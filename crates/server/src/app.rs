//! Puts the subjects together, and runs their jobs and chores.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use utoipa_axum::router::OpenApiRouter;

use files::settings::Settings;

use crate::analytics::Analytics;
use crate::batches::Batches;
use crate::essays::Essays;
use crate::exports::Exports;
use crate::feedback::Handouts;
use crate::fleet::Fleet;
use crate::grades::Grades;
use crate::models::LanguageModels;
use crate::monitoring::Monitoring;
use crate::overlap::Overlaps;
use crate::platform::database::Database;
use crate::platform::jobs::run_jobs;
use crate::platform::{Platform, Result};
use crate::privacy::Privacy;
use crate::prompts::Prompts;
use crate::review::Review;
use crate::samples::Samples;
use crate::scorers::Scorers;
use crate::submissions::Submissions;
use crate::tenants::Tenants;
use crate::webhooks::Webhooks;

const SWEEP_INTERVAL: Duration = Duration::from_secs(600);
const CHORE_INTERVAL: Duration = Duration::from_secs(60);

pub struct App {
    pub platform: Platform,
    pub tenants: Arc<Tenants>,
    pub fleet: Arc<Fleet>,
    pub prompts: Arc<Prompts>,
    pub essays: Arc<Essays>,
    pub models: Arc<LanguageModels>,
    pub scorers: Arc<Scorers>,
    pub review: Arc<Review>,
    pub batches: Arc<Batches>,
    pub overlap: Arc<Overlaps>,
    pub webhooks: Arc<Webhooks>,
    pub monitoring: Arc<Monitoring>,
    pub privacy: Arc<Privacy>,
    pub samples: Arc<Samples>,
    pub api: OpenApiRouter,
}

impl App {
    pub fn new(settings: Settings, db: Database) -> anyhow::Result<Arc<Self>> {
        let platform = Platform::new(settings, db);
        let tenants = Tenants::new(&platform);
        let fleet = Fleet::new(&platform, &tenants);
        let prompts = Prompts::new(&platform);
        let essays = Essays::new(&platform);
        let models = LanguageModels::new(&platform, &tenants, &prompts, &essays)?;
        let scorers = Scorers::new(&platform, &prompts, &essays);
        let submissions = Submissions::new(&platform, &tenants, &prompts, &essays, &models, &scorers);
        let grades = Grades::new(&platform, &essays);
        let batches = Batches::new(&platform, &prompts, &essays, &submissions);
        let overlap = Overlaps::new(&platform, &prompts, &essays);
        let review = Review::new(&platform, &prompts, &essays, &grades, &scorers, &submissions, &overlap);
        let exports = Exports::new(&platform, &prompts, &essays);
        let webhooks = Webhooks::new(&platform)?;
        let analytics = Analytics::new(&platform, &prompts, &essays);
        let monitoring = Monitoring::new(&platform, &prompts, &essays, &scorers);
        let privacy = Privacy::new(&platform, &prompts, &essays, &grades, &review, &overlap, &webhooks);
        let samples = Samples::new(&platform, &prompts, &essays, &scorers, &submissions, &privacy);
        let api = OpenApiRouter::new()
            .merge(tenants.clone().routes())
            .merge(fleet.clone().routes())
            .merge(prompts.clone().routes())
            .merge(essays.clone().routes())
            .merge(models.clone().routes())
            .merge(scorers.clone().routes())
            .merge(submissions.routes())
            .merge(exports.routes())
            .merge(grades.routes())
            .merge(Handouts::new(&platform, &prompts, &essays).routes())
            .merge(review.clone().routes())
            .merge(batches.clone().routes())
            .merge(overlap.clone().routes())
            .merge(webhooks.clone().routes())
            .merge(analytics.routes())
            .merge(monitoring.clone().routes())
            .merge(privacy.clone().routes())
            .merge(samples.clone().routes());
        Ok(Arc::new(Self {
            platform,
            tenants,
            fleet,
            prompts,
            essays,
            models,
            scorers,
            review,
            batches,
            overlap,
            webhooks,
            monitoring,
            privacy,
            samples,
            api,
        }))
    }

    /// Works until `stop`, and then hands its jobs back.
    pub async fn work(&self, stop: &CancellationToken) {
        let db = &self.platform.db;
        tokio::join!(
            run_jobs(db, &self.batches, stop),
            run_jobs(db, &self.models, stop),
            run_jobs(db, &self.scorers, stop),
            self.webhooks.send_until(stop),
            stop.run_until_cancelled(self.overlap.compare_essays()),
            stop.run_until_cancelled(self.sweep()),
            stop.run_until_cancelled(self.catch_up()),
        );
    }

    async fn sweep(&self) {
        self.prompts.warm_prompts().await;
        loop {
            self.prompts.drop_idle_prompt();
            self.chore("retention", self.privacy.sweep()).await;
            self.chore("deleting tenants", self.fleet.finish_deletions()).await;
            self.chore("trimming the log of webhooks", self.webhooks.forget_old_deliveries()).await;
            let _ = timeout(SWEEP_INTERVAL, self.tenants.until_retention_changes()).await;
        }
    }

    async fn catch_up(&self) {
        loop {
            self.chore("merging the lists' totals", self.essays.merge_essay_counts()).await;
            self.chore("the review queue's backlog", self.review.work_off_backlog()).await;
            self.chore("renewing the verdicts", self.monitoring.check_prompts()).await;
            let _ = timeout(CHORE_INTERVAL, self.tenants.until_phrases_change()).await;
        }
    }

    async fn chore(&self, chore: &str, work: impl Future<Output = Result<()>>) {
        if let Err(error) = self.platform.db.while_up(work).await {
            tracing::warn!(chore, %error, "a chore will be done later");
        }
    }
}
