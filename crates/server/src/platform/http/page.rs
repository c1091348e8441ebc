//! Lists that come a page at a time.

use serde::Serialize;
use utoipa::ToSchema;

use super::extract::write_cursor;

#[derive(Serialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Null on the last page.
    pub next_cursor: Option<String>,
}

impl<T> Page<T> {
    /// From up to one item more than `limit`, which shows that there is a next page.
    pub fn new<P: Serialize>(mut items: Vec<T>, limit: usize, place: impl Fn(&T) -> P) -> Self {
        let next_cursor = (items.len() > limit).then(|| write_cursor(&place(&items[limit - 1])));
        items.truncate(limit);
        Self { items, next_cursor }
    }
}

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    #[param(minimum = 1, maximum = 1000)]
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

/// The `Location` header of something under `folder`.
pub fn location(folder: &str, id: &str) -> [(axum::http::HeaderName, String); 1] {
    [(axum::http::header::LOCATION, format!("/v1/{folder}/{}", percent_encoded(id)))]
}

pub fn percent_encoded(text: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    percent_encoding::utf8_percent_encode(text, RESERVED).to_string()
}
