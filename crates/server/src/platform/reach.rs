//! Which of a tenant's essays a caller may see and change. Every query of essays for a caller is narrowed here.

use std::sync::Arc;

use sqlx::{Postgres, QueryBuilder};

use analysis::essay::Invalid;

use super::error::Result;
use super::tenant::Tenant;
use crate::platform::database::Database;

#[derive(Clone, Debug)]
pub struct Reach {
    pub tenant: Tenant,
    /// `None` is every class, and the essays that have none.
    pub classes: Option<Arc<[String]>>,
    /// A rater, who reaches only what she holds a claim on or has rated.
    pub claimant: Option<Arc<str>>,
}

/// A [`Reach`], or a [`Tenant`] for all of its essays.
pub trait Within: Copy + Send + Sync {
    fn reach(self) -> Reach;

    fn tenant(self) -> Tenant {
        self.reach().tenant
    }
}

impl Within for Tenant {
    fn reach(self) -> Reach {
        Reach { tenant: self, classes: None, claimant: None }
    }
}

impl Within for &Reach {
    fn reach(self) -> Reach {
        self.clone()
    }
}

impl Reach {
    pub fn is_whole(&self) -> bool {
        self.classes.is_none() && self.claimant.is_none()
    }

    /// Writes the condition that a row of `essays` is within reach.
    pub fn push_to(&self, query: &mut QueryBuilder<Postgres>) {
        query.push("essays.tenant = ").push_bind(self.tenant);
        if let Some(classes) = &self.classes {
            query.push(r#" AND essays."group" = ANY ("#).push_bind(&classes[..]).push(")");
        }
        if let Some(rater) = self.claimant.as_deref() {
            query.push(" AND (EXISTS (SELECT FROM reviews WHERE essay = essays.key AND claimed_until > now() AND claimed_by = ");
            query.push_bind(rater).push(") OR EXISTS (SELECT FROM ratings WHERE essay = essays.key AND rater = ");
            query.push_bind(rater).push("))");
        }
    }

    /// For a query of another table, in which `column` holds an essay's key.
    pub fn narrow(&self, query: &mut QueryBuilder<Postgres>, column: &str) {
        if !self.is_whole() {
            query.push(format!(" AND EXISTS (SELECT FROM essays WHERE essays.key = {column} AND "));
            self.push_to(query);
            query.push(")");
        }
    }

    /// An essay may be put only into a class that is within reach. Where there is one, it need not be named.
    pub fn place_in(&self, group: &mut Option<String>) -> Result<(), Invalid> {
        let Some(classes) = self.classes.as_deref() else { return Ok(()) };
        if let [only] = classes {
            group.get_or_insert_with(|| only.clone());
        }
        if group.as_ref().is_some_and(|group| classes.contains(group)) {
            return Ok(());
        }
        Err(Invalid::new("group", format!("must be one of your classes: {}", classes.join(", "))))
    }
}

impl Database {
    /// Stored, or waiting in an upload.
    pub async fn has_other_classes(&self, reach: &Reach, prompt: &str) -> Result<bool> {
        let select = "SELECT EXISTS (SELECT FROM batches JOIN batch_rows ON batch = key
            WHERE tenant = $1 AND succeeded + failed < total AND batch_rows.prompt = $2 AND (classes <@ $3) IS NOT TRUE)";
        let is_waiting = sqlx::query_scalar(select).bind(reach.tenant).bind(prompt).bind(reach.classes.as_deref());
        Ok(is_waiting.fetch_one(&self.pool()).await? || self.has_essays_beyond(reach, "prompt", prompt).await?)
    }

    /// Among those whose `column` has this value.
    pub async fn has_essays_beyond(&self, reach: &Reach, column: &'static str, value: &str) -> Result<bool> {
        let mut query = QueryBuilder::new("SELECT EXISTS (SELECT FROM essays WHERE NOT is_sample AND tenant = ");
        query.push_bind(reach.tenant).push(format!(" AND {column} = ")).push_bind(value).push(" AND (");
        reach.push_to(&mut query);
        Ok(query.push(") IS NOT TRUE)").build_query_scalar().fetch_one(&self.pool()).await?)
    }
}
