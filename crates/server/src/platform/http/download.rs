//! A whole list as a CSV file.

use std::sync::Arc;

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use utoipa::ToSchema;

use crate::platform::database::Database;
use crate::platform::{Error, Result};

pub const ROWS_AT_ONCE: usize = 500;

/// `page` gives the lines after a place, and the place to go on from. So a slow reader holds no connection to the
/// database. A failure breaks the stream off, unfinished.
pub fn csv<S, P, F>(
    db: Database,
    subject: Arc<S>,
    name: &str,
    header: Vec<u8>,
    start: Option<P>,
    page: impl Fn(Arc<S>, Option<P>) -> F + Send + 'static,
) -> Response
where
    S: Send + Sync + 'static,
    P: Send + 'static,
    F: Future<Output = Result<(Vec<u8>, Option<P>)>> + Send + 'static,
{
    let rows = stream::try_unfold(Some(start), move |after| {
        let db = db.clone();
        let reading = after.map(|after| page(subject.clone(), after));
        async move {
            let Some(reading) = reading else { return Ok(None) };
            let (lines, next) = db.while_up(reading).await?;
            Ok(Some((lines, next.map(Some))))
        }
    });
    (as_csv(name), Body::from_stream(stream::iter([Ok::<_, Error>(header)]).chain(rows))).into_response()
}

#[derive(PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum ListFormat {
    Json,
    Csv,
}

pub fn as_csv(name: &str) -> [(header::HeaderName, String); 2] {
    [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8".to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}.csv\"")),
    ]
}
