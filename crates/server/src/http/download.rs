//! A whole list as a CSV file.

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};

use super::App;
use crate::service::Error;

pub const ROWS_AT_ONCE: usize = 500;

/// `page` gives the lines after a place, and the place to go on from. So a slow reader holds no connection to the
/// database. A failure breaks the stream off, unfinished.
pub fn csv<P, F>(
    app: App,
    name: &str,
    header: Vec<u8>,
    start: Option<P>,
    page: impl Fn(App, Option<P>) -> F + Send + 'static,
) -> Response
where
    P: Send + 'static,
    F: Future<Output = Result<(Vec<u8>, Option<P>), Error>> + Send + 'static,
{
    let rows = stream::try_unfold(Some(start), move |after| {
        let app = app.clone();
        let reading = after.map(|after| page(app.clone(), after));
        async move {
            let Some(reading) = reading else { return Ok(None) };
            let (lines, next) = app.service.while_available(reading).await?;
            Ok(Some((lines, next.map(Some))))
        }
    });
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8".to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}.csv\"")),
    ];
    (headers, Body::from_stream(stream::iter([Ok::<_, Error>(header)]).chain(rows))).into_response()
}
