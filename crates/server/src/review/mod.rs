//! The queue of essays that need a person.

mod acceptances;
mod backlog;
mod claims;
mod queue;
mod routes;
mod teaching;

pub use claims::ReviewRecord;

use std::sync::Arc;

use crate::essays::Essays;
use crate::grades::Grades;
use crate::overlap::Overlaps;
use crate::platform::database::Database;
use crate::platform::{Platform, Workers};
use crate::prompts::Prompts;
use crate::scorers::Scorers;
use crate::submissions::Submissions;

pub struct Review {
    workers: Workers,
    scorers: Arc<Scorers>,
    submissions: Arc<Submissions>,
    overlap: Arc<Overlaps>,
    db: Database,
    prompts: Arc<Prompts>,
    essays: Arc<Essays>,
    grades: Arc<Grades>,
}

impl Review {
    pub fn new(
        platform: &Platform,
        prompts: &Arc<Prompts>,
        essays: &Arc<Essays>,
        grades: &Arc<Grades>,
        scorers: &Arc<Scorers>,
        submissions: &Arc<Submissions>,
        overlap: &Arc<Overlaps>,
    ) -> Arc<Self> {
        Arc::new(Self {
            workers: platform.workers.clone(),
            scorers: scorers.clone(),
            submissions: submissions.clone(),
            overlap: overlap.clone(),
            db: platform.db.clone(),
            prompts: prompts.clone(),
            essays: essays.clone(),
            grades: grades.clone(),
        })
    }
}
