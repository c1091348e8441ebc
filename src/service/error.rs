//! Everything that can go wrong with a request.

use crate::essay::Invalid;
use crate::store::StoreError;

pub type Result<T> = std::result::Result<T, Error>;

/// `http::problem` gives each its status and code. No message quotes an essay.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Malformed(String),
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error("{0}")]
    UnreadableFile(String),
    #[error("{0}")]
    TooLittleData(String),
    #[error("{0}")]
    Unauthorized(&'static str),
    #[error("{0}")]
    Forbidden(String),
    #[error("native-language prediction is switched off")]
    LanguageDisabled,
    #[error("{0}")]
    NotFound(String),
    #[error("this route does not take that method")]
    MethodNotAllowed,
    #[error("the body did not arrive in time")]
    SlowClient,
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    TooLarge(String),
    #[error("the `Content-Type` header must be {0}")]
    WrongMediaType(&'static str),
    #[error("the service is at capacity; try again shortly")]
    Overloaded,
    #[error("the tenant's rate of {0} requests a second is used up")]
    RateLimited(f64),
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
        matches!(self, Self::Unavailable(_))
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Unavailable(_) => Self::Unavailable(error.to_string()),
            StoreError::PromptGone => Self::NotFound("`prompt` was deleted meanwhile".to_owned()),
            StoreError::Refused(_) => Self::Internal(error.to_string()),
        }
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(_: tokio::task::JoinError) -> Self {
        Self::Internal("the work stopped on a fault".to_owned())
    }
}
