//! The queue of essays that need a person.

mod backlog;
mod claims;
mod routes;
mod sql;
mod teaching;

pub use claims::ReviewRecord;

use std::sync::Arc;

use crate::essays::Essays;
use crate::grades::Grades;
use crate::platform::Platform;
use crate::platform::database::Database;
use crate::prompts::Prompts;

pub struct Review {
    db: Database,
    prompts: Arc<Prompts>,
    essays: Arc<Essays>,
    grades: Arc<Grades>,
}

impl Review {
    pub fn new(platform: &Platform, prompts: &Arc<Prompts>, essays: &Arc<Essays>, grades: &Arc<Grades>) -> Arc<Self> {
        Arc::new(Self {
            db: platform.db.clone(),
            prompts: prompts.clone(),
            essays: essays.clone(),
            grades: grades.clone(),
        })
    }
}
