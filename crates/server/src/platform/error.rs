//! Everything that can go wrong with a request.

use analysis::essay::Invalid;

pub type Result<T, E = Error> = std::result::Result<T, E>;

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
    #[error("`{field}` is `{name}`, and there is no such {kind}")]
    Missing { field: String, kind: String, name: String },
    /// It contradicts what is stored.
    #[error("{0}")]
    Conflict(String),
    #[error("`id` names an essay that was erased with its author; to store it again, post it with `?resubmit=true`")]
    Erased,
    /// It is not as a precondition says.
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
    #[error("{0}")]
    Malformed(String),
    #[error("{0}")]
    Unauthorized(&'static str),
    #[error("{0}")]
    Forbidden(String),
    #[error("there is no such route; /docs lists them")]
    NoSuchRoute,
    #[error("this route does not take that method")]
    MethodNotAllowed,
    #[error("the body did not arrive in time")]
    SlowClient,
    #[error("the `Content-Type` header must be {0}")]
    WrongMediaType(&'static str),
    #[error("the tenant's rate of {0} requests a second is used up")]
    RateLimited(f64),
}

impl Error {
    pub fn missing(field: &str, kind: &str, name: &str) -> Self {
        Self::Missing { field: field.to_owned(), kind: kind.to_owned(), name: name.to_owned() }
    }

    pub fn database_away(cause: String) -> Self {
        Self::Unavailable(format!("the database is unavailable: {cause}"))
    }

    pub fn refused(cause: String) -> Self {
        Self::Internal(format!("the database refused: {cause}"))
    }

    pub fn prompt_gone() -> Self {
        Self::NotFound("`prompt` was deleted meanwhile".to_owned())
    }

    /// Whether the same work may succeed later.
    pub fn is_passing(&self) -> bool {
        matches!(self, Self::Unavailable(_) | Self::NeedsLaterRelease(_))
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(_: tokio::task::JoinError) -> Self {
        Self::Internal("the work stopped on a fault".to_owned())
    }
}
