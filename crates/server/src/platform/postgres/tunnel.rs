//! Does TLS in sqlx's place where `sslrootcert` is to be checked. sqlx trusts the public authorities beside the given
//! one, so anybody's certificate would pass its `verify-ca`. It reaches the tunnel by a socket in a private folder.

use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpStream, UnixListener, UnixStream};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

/// The protocol's `SSLRequest`: its length, and its code.
const SSL_REQUEST: [u32; 2] = [8, 80_877_103];
const HANDSHAKE_LIMIT: Duration = Duration::from_secs(10);

#[derive(Clone)]
struct Tunnel {
    connector: TlsConnector,
    name: ServerName<'static>,
    address: (String, u16),
}

/// Returns the options that lead through it. `address` is `hostaddr`, if that is given.
pub async fn open(
    options: PgConnectOptions,
    address: Option<String>,
    config: ClientConfig,
) -> anyhow::Result<PgConnectOptions> {
    let host = options.get_host().trim_matches(['[', ']']).to_owned();
    let tunnel = Tunnel {
        connector: Arc::new(config).into(),
        name: host.clone().try_into().context("the database's host is no valid name")?,
        address: (address.unwrap_or(host), options.get_port()),
    };
    // A server that is not up yet is waited for later; one that is not to be trusted is refused now, with the cause.
    if let Err(error) = tunnel.connect().await
        && error.kind() == io::ErrorKind::InvalidData
    {
        bail!("cannot connect to Postgres as sslmode and sslrootcert demand: {error}");
    }
    let folder = tempfile::Builder::new().prefix("essaylens").permissions(Permissions::from_mode(0o700)).tempdir();
    let folder = folder.context("checking sslrootcert needs a temporary folder")?;
    let listener = UnixListener::bind(folder.path().join(format!(".s.PGSQL.{}", options.get_port())))?;
    let options = options.socket(folder.path()).ssl_mode(PgSslMode::Disable);
    tokio::spawn(tunnel.serve(listener, folder));
    Ok(options)
}

impl Tunnel {
    async fn serve(self, listener: UnixListener, _folder: TempDir) {
        loop {
            match listener.accept().await {
                Ok((near, _)) => drop(tokio::spawn(self.clone().carry(near))),
                Err(_) => sleep(Duration::from_millis(100)).await,
            }
        }
    }

    async fn carry(self, mut near: UnixStream) {
        match self.connect().await {
            Ok(mut far) => drop(copy_bidirectional(&mut near, &mut far).await),
            Err(error) => tracing::warn!(%error, "cannot open a verified connection to Postgres"),
        }
    }

    async fn connect(&self) -> io::Result<TlsStream<TcpStream>> {
        let handshake = async {
            let mut stream = TcpStream::connect(&self.address).await?;
            stream.set_nodelay(true)?;
            stream.write_all(SSL_REQUEST.map(u32::to_be_bytes).as_flattened()).await?;
            if stream.read_u8().await? != b'S' {
                return Err(io::Error::new(io::ErrorKind::InvalidData, "the server does not offer TLS"));
            }
            self.connector.connect(self.name.clone(), stream).await
        };
        timeout(HANDSHAKE_LIMIT, handshake).await?
    }
}
