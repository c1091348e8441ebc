//! Accepts connections, drops stalled ones, and drains on shutdown.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_io_timeout::TimeoutStream;
use tokio_util::sync::CancellationToken;

use files::settings::ServerSettings;

/// The most that a connection buffers, which also bounds a request's headers.
const BUFFER_BYTES: usize = 128 << 10;

pub async fn serve(listener: TcpListener, router: Router, settings: &ServerSettings, stopping: CancellationToken) {
    let patience = Duration::from_secs(settings.client_timeout_seconds);
    let places = Arc::new(Semaphore::new(settings.connections));
    let connections = GracefulShutdown::new();
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(patience).max_buf_size(BUFFER_BYTES);
    while let Some((place, accepted)) =
        stopping.run_until_cancelled(async { (places.clone().acquire_owned().await, listener.accept().await) }).await
    {
        let stream = match accepted {
            Ok((stream, _)) => stream,
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        let _ = stream.set_nodelay(true);
        let mut stream = TimeoutStream::new(stream);
        stream.set_write_timeout(Some(patience));
        let connection = connections
            .watch(http.serve_connection(TokioIo::new(Box::pin(stream)), TowerToHyperService::new(router.clone())));
        tokio::spawn(async move { drop((connection.await, place)) });
    }
    drop(listener);
    if tokio::time::timeout(Duration::from_secs(settings.drain_seconds), connections.shutdown()).await.is_err() {
        tracing::warn!("some requests were still in progress when the time to drain ran out");
    }
}
