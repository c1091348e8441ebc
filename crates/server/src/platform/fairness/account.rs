//! Whose work this is.

tokio::task_local! {
    static ACCOUNT: Account;
}

/// Whose share some work counts against. The default is the service's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Account(Option<i32>);

impl Account {
    pub fn numbered(number: i32) -> Self {
        Self(Some(number))
    }

    /// That of the request or job that is being served.
    pub fn current() -> Self {
        ACCOUNT.try_with(|account| *account).unwrap_or_default()
    }

    /// Counts all that `work` asks for against this account, so that no caller on the way down can forget to.
    pub fn charge<F: Future>(self, work: F) -> impl Future<Output = F::Output> + use<F> {
        ACCOUNT.scope(self, work)
    }
}
