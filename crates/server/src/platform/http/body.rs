//! Request bodies: bounded in size, in time, and in the memory that they take together.

use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::{FromRequest, Request};
use axum::http::header;
use http_body_util::BodyExt;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use tokio::io::{AsyncSeekExt, AsyncWriteExt};
use tokio::time::{Instant, timeout, timeout_at};

use analysis::essay::Invalid;

use super::Door;
use super::census::check_values;
use crate::platform::fairness::Share;
use crate::platform::{Error, Result};

/// Each kilobyte received earns a client this much more time, so that a trickle cannot go on for good.
const TIME_PER_KILOBYTE: Duration = Duration::from_millis(100);

/// A JSON object, with its share of the memory for bodies, which is given back when this is dropped.
pub struct JsonBody<T>(pub T, #[expect(dead_code, reason = "held, not read")] pub Option<Share>);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for JsonBody<T> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let door = &Door::of(request.extensions());
        let media_type = request.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let is_json = media_type.is_some_and(names_json);
        let (bytes, share) = read_whole(request).await?;
        if !is_json {
            return Err(Error::WrongMediaType("application/json"));
        }
        Ok(Self(parse_within_limits(&bytes, door)?, share))
    }
}

/// A small JSON object that may be left out. Its media type is not checked, since the route once read no body.
pub struct OptionalBody<T>(pub T);

impl<T: DeserializeOwned + Default, S: Send + Sync> FromRequest<S> for OptionalBody<T> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let door = &Door::of(request.extensions());
        let (bytes, _share) = read_whole(request).await?;
        match bytes.trim_ascii() {
            b"" | b"null" => Ok(Self(T::default())),
            given => parse_within_limits(given, door).map(Self),
        }
    }
}

pub async fn read_whole(request: Request) -> Result<(Vec<u8>, Option<Share>)> {
    let door = &Door::of(request.extensions());
    let mut incoming = Incoming::new(request, door, door.settings.limits.body_bytes, "body_bytes");
    let mut bytes = Vec::new();
    let mut share = None::<Share>;
    while let Some(chunk) = incoming.next().await? {
        let wanted = (bytes.len() + chunk.len()).div_ceil(1024) - bytes.len().div_ceil(1024);
        let Some(more) = door.body_kilobytes.try_acquire(wanted as u32) else {
            return Err(incoming.refuse(Error::Overloaded).await);
        };
        match &mut share {
            Some(share) => share.merge(more),
            None => share = Some(more),
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok((bytes, share))
}

fn parse_within_limits<T: DeserializeOwned>(bytes: &[u8], door: &Door) -> Result<T> {
    check_values(bytes, &door.settings.limits)?;
    parse(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
}

fn names_json(content_type: &str) -> bool {
    // The parameters say nothing that matters to JSON, so a slip in them is no cause to refuse.
    let essence = content_type.split(';').next().unwrap_or_default().trim();
    essence
        .parse::<mime::Mime>()
        .is_ok_and(|given| given == mime::APPLICATION_JSON || given.suffix() == Some(mime::JSON))
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    if !bytes.trim_ascii_start().starts_with(b"{") {
        return Err(Error::Malformed("the `body` must be a JSON object".to_owned()));
    }
    // Tracking the path costs time, so it is done only to explain a failure.
    serde_json::from_slice(bytes).map_err(|plain| {
        match serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_slice(bytes)) {
            Err(error) if error.inner().is_data() => Invalid::from_serde(&error, "body").into(),
            Err(error) => Error::Malformed(Invalid::from_serde(&error, "body").to_string()),
            Ok(_) => Error::Malformed(format!("the `body` is not JSON: {plain}")),
        }
    })
}

/// A body of any type in a nameless temporary file, and its SHA-256.
pub async fn spool(request: Request) -> Result<(std::fs::File, Sha256)> {
    let door = &Door::of(request.extensions());
    let no_room = |error: std::io::Error| {
        Error::Unavailable(format!("the upload cannot be kept in the temporary folder: {error}"))
    };
    let mut incoming = Incoming::new(request, door, door.settings.limits.upload_bytes, "upload_bytes");
    let Some(_place) = door.uploads.try_acquire(1) else { return Err(incoming.refuse(Error::Overloaded).await) };
    let mut file = tokio::fs::File::from_std(tempfile::tempfile().map_err(no_room)?);
    let mut hash = Sha256::new();
    while let Some(chunk) = incoming.next().await? {
        hash.update(&chunk);
        file.write_all(&chunk).await.map_err(no_room)?;
    }
    file.flush().await.map_err(no_room)?;
    file.rewind().await.map_err(no_room)?;
    Ok((file.into_std().await, hash))
}

struct Incoming {
    body: Body,
    received: usize,
    limit: (usize, &'static str),
    patience: Duration,
    started: Instant,
}

impl Incoming {
    fn new(request: Request, door: &Door, limit: usize, setting: &'static str) -> Self {
        let patience = Duration::from_secs(door.settings.server.client_timeout_seconds);
        Self { body: request.into_body(), received: 0, limit: (limit, setting), patience, started: Instant::now() }
    }

    async fn next(&mut self) -> Result<Option<Bytes>> {
        let (limit, setting) = self.limit;
        if self.received.saturating_add(axum::body::HttpBody::size_hint(&self.body).lower() as usize) > limit {
            return Err(self
                .refuse(Error::TooLarge(format!(
                    "the `body` is larger than the limit of {limit} bytes (limits.{setting})"
                )))
                .await);
        }
        let earned = self.started + TIME_PER_KILOBYTE * (self.received / 1024) as u32;
        let frame = timeout_at(earned.min(Instant::now()) + self.patience, self.body.frame())
            .await
            .map_err(|_| Error::SlowClient)?;
        let chunk = frame
            .transpose()
            .map_err(|_| Error::Malformed("the `body` was cut off".to_owned()))?
            .map(|frame| frame.into_data().unwrap_or_default());
        self.received += chunk.as_ref().map_or(0, Bytes::len);
        Ok(chunk)
    }

    /// Many clients read no answer until they have sent everything, so the rest is discarded for a moment first.
    async fn refuse(&mut self, error: Error) -> Error {
        let _ = timeout(Duration::from_millis(500), async { while let Some(Ok(_)) = self.body.frame().await {} }).await;
        error
    }
}
