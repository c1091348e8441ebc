//! A platform's own grade sheet, with the grades filled in.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::Value;
use utoipa::IntoParams;

use analysis::engine::EssayResult;
use files::gradebook::{Assignment, Filled, Work, fill};

use super::Exports;
use crate::essays::{Drafts, Filter, Parts};
use crate::grades::Comment;
use crate::platform::fairness::Priority;
use crate::platform::http::{GRADEBOOK_HEADERS, Id, Member, Query, READ, download, percent_encoded, read_whole};
use crate::platform::{Reach, Result};

/// More would pass what proxies allow a header.
const LONGEST_LIST: usize = 3000;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Filling {
    /// Only this class's essays.
    group: Option<String>,
    /// The name or number of the assignment, where Canvas's sheet has several and none has the prompt's title.
    assignment: Option<String>,
    /// Answers who would and would not be matched, in place of the sheet.
    preview: Option<bool>,
}

/// Fill the final scores into Moodle's grading worksheet or Canvas's gradebook export. Nothing is stored
#[utoipa::path(post, path = "/v1/prompts/{id}/gradebook", tag = "review", params(("id" = String, Path), Filling),
    request_body(content((String = "text/csv"), (String = "application/octet-stream"))),
    responses((status = 200, description = "The sheet; with `preview`, the matches", content((String = "text/csv"), (Filled = "application/json")), headers(
        ("Essaylens-Filled" = usize), ("Essaylens-Unmatched-Students" = usize), ("Essaylens-Unmatched-Essays" = usize),
        ("Essaylens-Unmatched" = String, description = "The first of their names, percent-encoded, with commas between")))))]
pub async fn fill_gradebook(
    State(exports): State<Arc<Exports>>,
    Member(reach, _): Member<READ>,
    Id(id): Id,
    Query(query): Query<Filling>,
    request: Request,
) -> Result<Response> {
    let prompt = exports.prompts.find(reach.tenant, &id, None).await?;
    let (sheet, _share) = read_whole(request).await?;
    let filter =
        Filter { prompt: Some(id.clone()), group: query.group, drafts: Drafts::LatestGraded, ..Filter::default() };
    filter.check()?;
    let works = exports.works(&reach, &filter).await?;
    let assignment =
        Assignment { named: query.assignment, likely_names: prompt.spec.title.into_iter().chain([id]).collect() };
    let filled = exports.workers.run(Priority::Request, move || fill(&sheet, &assignment, &works)).await??;
    if query.preview == Some(true) {
        return Ok(Json(filled).into_response());
    }
    let Filled { unmatched_students: students, unmatched_essays: essays, .. } = &filled;
    let mut names = Vec::new();
    let mut length = 0;
    for name in students.iter().chain(essays).map(|one| percent_encoded(&one.name)) {
        length += name.len() + 1;
        names.extend((length <= LONGEST_LIST).then_some(name));
    }
    let values = [filled.filled.to_string(), students.len().to_string(), essays.len().to_string(), names.join(",")];
    let headers = axum::response::AppendHeaders(GRADEBOOK_HEADERS.into_iter().zip(values));
    Ok((download::as_csv("gradebook"), headers, filled.sheet).into_response())
}

impl Exports {
    async fn works(&self, reach: &Reach, filter: &Filter) -> Result<Vec<Work>> {
        let scales = self.prompts.scales(reach.tenant, filter.prompt.as_deref()).await?;
        let work = |(essay, comments): (EssayResult, Vec<Comment>)| Work {
            scale: essay.prompt.zip(essay.prompt_version).and_then(|version| scales.get(&version)).copied(),
            author_name: essay.details.metadata.get("author_name").and_then(Value::as_str).map(str::to_owned),
            id: essay.id,
            author: essay.details.author,
            score: essay.details.score,
            comments: comments.into_iter().map(|given| given.comment).collect(),
        };
        let mut works = Vec::new();
        let mut after = None;
        loop {
            let (essays, next) =
                self.essays.page(reach, (filter, Parts::default()), (after, download::ROWS_AT_ONCE), Ok).await?;
            works.extend(self.commented(essays).await?.into_iter().map(work));
            after = next;
            if after.is_none() {
                return Ok(works);
            }
        }
    }
}
