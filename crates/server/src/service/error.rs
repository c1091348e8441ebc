//! Everything that can go wrong with a request.

use crate::store::StoreError;
use analysis::essay::Invalid;

pub type Result<T> = std::result::Result<T, Error>;

/// No message quotes an essay.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error("{0}")]
    UnreadableFile(String),
    #[error("{0}")]
    TooLittleData(String),
    #[error("native-language prediction is switched off")]
    LanguageDisabled,
    #[error("{0}")]
    NotFound(String),
    /// It contradicts what is stored.
    #[error("{0}")]
    Conflict(String),
    #[error("`id` names an essay that was erased with its author; to store it again, post it with `?resubmit=true`")]
    Erased,
    /// It is not as a [`super::Precondition`] says.
    #[error("{0}")]
    Stale(String),
    #[error("{0}")]
    TooLarge(String),
    #[error("the service is at capacity; try again shortly")]
    Overloaded,
    #[error("{0} was written by a later release than this replica's; try again")]
    NeedsLaterRelease(&'static str),
    #[error("{0}")]
    Unavailable(String),
    #[error("{0}")]
    Internal(String),
}

impl Error {
    pub fn missing(field: &str, kind: &str, name: &str) -> Self {
        Self::NotFound(format!("`{field}` is `{name}`, and there is no such {kind}"))
    }

    /// Whether the same work may succeed later.
    pub fn is_passing(&self) -> bool {
        matches!(self, Self::Unavailable(_) | Self::NeedsLaterRelease(_))
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Unavailable(_) => Self::Unavailable(error.to_string()),
            StoreError::PromptGone => Self::NotFound("`prompt` was deleted meanwhile".to_owned()),
            StoreError::Erased => Self::Erased,
            StoreError::Refused(_) => Self::Internal(error.to_string()),
        }
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(_: tokio::task::JoinError) -> Self {
        Self::Internal("the work stopped on a fault".to_owned())
    }
}
