//! The pool of connections, whether they lead to Postgres itself or to a pooler in transaction mode.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use sqlx::pool::PoolConnection;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions, PgQueryResult, PgRow, PgStatement, PgTypeInfo};
use sqlx::{Connection, Either, Execute, Executor, PgConnection, PgPool, Postgres, Result, Row, SqlStr};

use crate::platform::fairness::{Share, Shares};
use files::settings::DatabaseSettings;

/// A replica that freezes inside a transaction must not hold its locks for good.
pub const BEGIN: &str = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '45s'";
const TRUSTED_IDLE: Duration = Duration::from_millis(250);

/// Lends no bare connection: sqlx prepares a statement and runs it in two exchanges, and outside a transaction a pooler
/// may give the second to a server on which another client has prepared something else.
#[derive(Clone, Debug)]
pub struct Pool {
    connections: PgPool,
    /// One tenant's slow statements must leave some connections to the others.
    shares: Arc<Shares>,
    is_behind_pooler: bool,
}

/// Rolled back when it is dropped.
pub struct Transaction {
    open: sqlx::Transaction<'static, Postgres>,
    _share: Share,
}

impl Transaction {
    pub async fn commit(self) -> Result<()> {
        self.open.commit().await
    }

    pub async fn rollback(self) -> Result<()> {
        self.open.rollback().await
    }
}

impl Deref for Transaction {
    type Target = PgConnection;

    fn deref(&self) -> &PgConnection {
        &self.open
    }
}

impl DerefMut for Transaction {
    fn deref_mut(&mut self) -> &mut PgConnection {
        &mut self.open
    }
}

impl Pool {
    pub fn new(options: PgConnectOptions, settings: &DatabaseSettings, is_behind_pooler: bool) -> Self {
        let options = if is_behind_pooler { options.statement_cache_capacity(0) } else { options };
        let connections = PgPoolOptions::new()
            .max_connections(settings.connections)
            .acquire_timeout(settings.timeout())
            .test_before_acquire(false)
            .before_acquire(|connection, about| {
                // A ping costs a round trip, so a connection that was just in use is trusted.
                Box::pin(async move { Ok(about.idle_for < TRUSTED_IDLE || connection.ping().await.is_ok()) })
            })
            .connect_lazy_with(options);
        Self::sharing(connections, is_behind_pooler)
    }

    fn sharing(connections: PgPool, is_behind_pooler: bool) -> Self {
        let shares = Arc::new(Shares::of_total(connections.options().get_max_connections() as usize));
        Self { connections, shares, is_behind_pooler }
    }

    /// The same, with none of this one's connections.
    pub fn renewed(&self) -> Self {
        let connections = self.connections.options().clone().connect_lazy_with(self.options());
        Self::sharing(connections, self.is_behind_pooler)
    }

    pub fn options(&self) -> PgConnectOptions {
        (*self.connections.connect_options()).clone()
    }

    pub async fn begin(&self) -> Result<Transaction> {
        let (open, share) = self.in_turn(self.connections.begin_with(BEGIN)).await?;
        Ok(Transaction { open, _share: share })
    }

    async fn acquire(&self) -> Result<(PoolConnection<Postgres>, Share)> {
        self.in_turn(self.connections.acquire()).await
    }

    async fn in_turn<T>(&self, acquire: impl Future<Output = Result<T>>) -> Result<(T, Share)> {
        let queued = async {
            let share = self.shares.acquire().await;
            Ok((acquire.await?, share))
        };
        let limit = self.connections.options().get_acquire_timeout();
        tokio::time::timeout(limit, Box::pin(queued)).await.unwrap_or(Err(sqlx::Error::PoolTimedOut))
    }

    /// The connections that are open, and those of them that are idle.
    pub fn size(&self) -> (u32, usize) {
        (self.connections.size(), self.connections.num_idle())
    }
}

/// Postgres notes which settings came with the start of a session. A pooler starts its own, and sets a client's later.
pub async fn is_behind_pooler(connection: &mut PgConnection) -> Result<bool> {
    let select = "SELECT source <> 'client' OR setting NOT LIKE 'essaylens/%' FROM pg_settings
        WHERE name = 'application_name'";
    sqlx::raw_sql(select).fetch_one(connection).await?.try_get(0)
}

impl<'p> Executor<'p> for &Pool {
    type Database = Postgres;

    fn fetch_many<'e, 'q: 'e, E>(self, query: E) -> BoxStream<'e, Result<Either<PgQueryResult, PgRow>>>
    where
        'p: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        let pool = self.clone();
        let done = async move {
            let steps: Vec<_> = if pool.is_behind_pooler {
                let mut transaction = pool.begin().await?;
                let steps = transaction.fetch_many(query).try_collect().await?;
                transaction.commit().await.map(|()| steps)?
            } else {
                let (mut connection, _share) = pool.acquire().await?;
                connection.fetch_many(query).try_collect().await?
            };
            Result::<_>::Ok(stream::iter(steps).map(Ok))
        };
        stream::once(done).try_flatten().boxed()
    }

    fn fetch_optional<'e, 'q: 'e, E>(self, query: E) -> BoxFuture<'e, Result<Option<PgRow>>>
    where
        'p: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        let pool = self.clone();
        Box::pin(async move {
            if !pool.is_behind_pooler {
                let (mut connection, _share) = pool.acquire().await?;
                return connection.fetch_optional(query).await;
            }
            let mut transaction = pool.begin().await?;
            let row = transaction.fetch_optional(query).await?;
            transaction.commit().await.map(|()| row)
        })
    }

    fn prepare_with<'e>(self, sql: SqlStr, parameters: &'e [PgTypeInfo]) -> BoxFuture<'e, Result<PgStatement>>
    where
        'p: 'e,
    {
        self.connections.prepare_with(sql, parameters)
    }

    fn describe<'e>(self, sql: SqlStr) -> BoxFuture<'e, Result<sqlx::Describe<Postgres>>>
    where
        'p: 'e,
    {
        self.connections.describe(sql)
    }
}
