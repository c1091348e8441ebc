use std::io::{Read, Write};
use std::net::TcpListener;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Database;

/// Stands before a private cluster, and can swallow all traffic without closing a connection, as a broken network does.
pub struct Proxy {
    pub url: String,
    pub port: u16,
    /// Odd while cut. A connection works only in the period in which it was made.
    period: Arc<AtomicUsize>,
}

impl Proxy {
    pub fn new(database: &Database) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let period = Arc::new(AtomicUsize::new(0));
        let port = listener.local_addr().unwrap().port();
        let url = format!("postgres://essaylens@127.0.0.1:{port}/postgres?sslmode=disable");
        let socket = database.options().get_socket().unwrap().join(".s.PGSQL.5432");
        let shared = period.clone();
        std::thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let Ok(far) = UnixStream::connect(&socket) else { continue };
                near.set_nodelay(true).unwrap();
                forward(near.try_clone().unwrap(), far.try_clone().unwrap(), shared.clone());
                forward(far, near, shared.clone());
            }
        });
        Self { url, port, period }
    }

    /// Cuts the line, or mends it.
    pub fn toggle(&self) {
        self.period.fetch_add(1, Ordering::SeqCst);
    }
}

fn forward(mut from: impl Read + Send + 'static, mut to: impl Write + Send + 'static, period: Arc<AtomicUsize>) {
    let born = period.load(Ordering::SeqCst);
    std::thread::spawn(move || {
        let mut buffer = [0; 8192];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            if born.is_multiple_of(2)
                && period.load(Ordering::SeqCst) == born
                && to.write_all(&buffer[..length]).is_err()
            {
                break;
            }
        }
    });
}
