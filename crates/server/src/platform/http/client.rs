//! Requests that the service makes itself.

use std::sync::OnceLock;

use reqwest::{Client, redirect};

use crate::platform::postgres::choose_tls_provider;

/// Its client is made when it is first needed, since reading the system's certificates takes a while.
#[derive(Default)]
pub struct Outgoing(OnceLock<Client>);

impl Outgoing {
    pub fn client(&self) -> &Client {
        self.0.get_or_init(|| {
            choose_tls_provider();
            let builder = || {
                let builder = Client::builder().redirect(redirect::Policy::none()).no_proxy();
                builder.user_agent(concat!("essaylens/", env!("CARGO_PKG_VERSION")))
            };
            builder().build().unwrap_or_else(|error| {
                tracing::warn!(%error, "cannot read the system's certificates, so requests over HTTPS will fail");
                builder().tls_certs_only([]).build().expect("nothing else can fail")
            })
        })
    }
}
