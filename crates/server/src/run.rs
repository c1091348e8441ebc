//! The service, from its start to its stop.

use std::io::IsTerminal;
use std::net::SocketAddr;

use anyhow::Context;
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::{Builder, Runtime};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;

use analysis::engine::Task;
use analysis::essay::{Passage, PromptSpec};
use analysis::first_language::Model;
use analysis::sources::Models;
use analysis::subject::Prompt;
use files::settings::{LogFormat, Settings};
use text::Format;

use crate::app::App;
use crate::platform::database::Database;
use crate::platform::http::{Door, router, serve};
use crate::samples::sample_request;

/// Room for the rush at a deadline; the usual backlog is 128.
const BACKLOG: u32 = 4096;

pub fn run(settings: Settings) -> anyhow::Result<()> {
    let runtime = runtime(settings.server.workers)?;
    let outcome = runtime.block_on(start_and_serve(settings));
    // A training in progress is durable, and another replica will take it up.
    runtime.shutdown_background();
    outcome
}

/// The async threads only move bytes, so a few serve many analysis threads.
pub fn runtime(workers: usize) -> std::io::Result<Runtime> {
    Builder::new_multi_thread().worker_threads(workers.div_ceil(3)).enable_all().build()
}

async fn start_and_serve(settings: Settings) -> anyhow::Result<()> {
    start_logging(&settings)?;
    let stopping = stop_on_signal()?;
    let listener = listen(&settings.listen).await.with_context(|| format!("cannot listen on {}", settings.listen))?;
    let warming = tokio::task::spawn_blocking(warm_up);
    let Some(opened) = stopping.run_until_cancelled(Database::open(&settings, false)).await else { return Ok(()) };
    let (db, cluster) = opened?;
    let app = App::new(settings, db.clone())?;
    let settings = &app.platform.settings.server;
    let address = listener.local_addr()?;
    let door = Door::new(&app.platform, address.ip().is_loopback(), stopping.clone())?;
    let open = crate::probes::routes(app.clone(), door.clone())?.merge(crate::dashboard::routes(door.clone()).into());
    let router = router(&door, app.api.clone(), open)?;
    app.tenants.give_starter_phrases().await?;
    warming.await?;
    if cluster.is_some() && app.samples.claim_first_start().await? && settings.samples {
        app.samples.add_samples(app.tenants.ensure_tenant("default").await?).await?;
    }
    tokio::spawn(db.watch_health());
    greet(&app, address).await?;
    tokio::join!(serve(listener, router, settings, stopping.clone()), app.work(&stopping));
    tracing::info!("stopped");
    drop(cluster);
    Ok(())
}

/// Builds the lookup tables, which the first essay would otherwise wait for.
fn warm_up() {
    let text = "The frist essay is read.";
    let prompt = Prompt::prepare(
        &PromptSpec { sources: vec![Passage { name: String::new(), text: text.to_owned() }], ..PromptSpec::default() },
        0,
        Models::bundled(),
    );
    Task { prompt: Some(&prompt), similarity: true, model: Some(&Model::bundled()), ..Task::default() }
        .examine(text, Format::Text);
}

async fn listen(address: &str) -> anyhow::Result<TcpListener> {
    let address =
        tokio::net::lookup_host(address).await?.min_by_key(SocketAddr::is_ipv6).context("the name has no address")?;
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    Ok(socket.listen(BACKLOG)?)
}

async fn greet(app: &App, address: SocketAddr) -> anyhow::Result<()> {
    tracing::info!(%address, "listening on http://{address}");
    match app.platform.db.identify(None).await?.filter(|_| app.platform.settings.oidc.issuer.is_empty()) {
        Some(open) if address.ip().is_loopback() && app.samples.has_samples(open.tenant).await? => println!(
            "The dashboard is at http://{address}/ and the API's docs at http://{address}/docs. Score an essay on the sample prompt:\n\n\
            curl -s http://{address}/v1/essays -H 'Content-Type: application/json' -d '{}'\n",
            sample_request()
        ),
        Some(_) if !address.ip().is_loopback() => tracing::warn!(
            "the API stays closed until a key exists; make one with `essaylens keys create --tenant default`"
        ),
        _ => {}
    }
    Ok(())
}

pub fn stop_on_signal() -> anyhow::Result<CancellationToken> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let stopping = CancellationToken::new();
    let trigger = stopping.clone().drop_guard();
    tokio::spawn(async move {
        tokio::select! { _ = terminate.recv() => {} _ = interrupt.recv() => {} }
        tracing::info!("stopping");
        drop(trigger);
    });
    Ok(stopping)
}

fn start_logging(settings: &Settings) -> anyhow::Result<()> {
    // sqlx reports each notice of Postgres, and hyper's traces could hold a body.
    let filter = EnvFilter::try_new(format!("{},sqlx=warn,hyper=warn", settings.log))
        .context("the setting `log` is not a tracing filter")?;
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    let on_terminal = std::io::stderr().is_terminal();
    match settings.log_format {
        LogFormat::Text => logs.with_ansi(on_terminal).init(),
        LogFormat::Auto if on_terminal => logs.init(),
        _ => logs.json().flatten_event(true).with_span_list(false).init(),
    }
    // A panic's message may quote the text that was being sliced.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(place = panic.location().map(ToString::to_string), "panicked")
    }));
    Ok(())
}
