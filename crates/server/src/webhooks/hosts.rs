//! The hosts that the operator lets webhooks go to. The check reads the URL alone, and looks up no name.

use anyhow::Context;
use reqwest::Url;

use analysis::essay::Invalid;

use crate::platform::Result;

const LONGEST_URL: usize = 2000;

/// Each as a URL spells it, with its port if only that one is allowed.
pub struct AllowedHosts(Vec<(String, Option<u16>)>);

impl AllowedHosts {
    pub fn new(listed: &[String]) -> anyhow::Result<Self> {
        let read = |entry: &String| {
            parse_entry(entry).with_context(|| {
                format!("the setting `server.webhook_hosts` holds `{entry}`, which is not like example.org or example.org:8443")
            })
        };
        Ok(Self(listed.iter().map(read).collect::<anyhow::Result<_>>()?))
    }

    /// Requests are made from the URL that this returns, so that no second parser can read another host in it.
    pub(super) fn admit(&self, url: &str) -> Result<Url, Invalid> {
        let refuse = |cause: String| Invalid::new("url", cause);
        if url.len() > LONGEST_URL {
            return Err(refuse(format!("is longer than the limit of {LONGEST_URL} bytes")));
        }
        let url = Url::parse(url).map_err(|cause| refuse(format!("is not a URL: {cause}")))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(refuse("must begin with https:// or http://".to_owned()));
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err(refuse("may hold no user name or password; the signature shows who is calling".to_owned()));
        }
        let host = url.host_str().unwrap_or_default();
        let port = url.port_or_known_default().unwrap_or_default();
        if !self.0.iter().any(|(listed, only)| listed == host && only.is_none_or(|only| only == port)) {
            return Err(refuse(format!(
                "goes to {host}:{port}, which the operator has not listed in `server.webhook_hosts`"
            )));
        }
        Ok(url)
    }
}

fn parse_entry(entry: &str) -> Option<(String, Option<u16>)> {
    if entry.contains(['/', '\\', '@', '?', '#', '*', ',']) {
        return None;
    }
    // A URL drops its scheme's default port, and no port is the default of both schemes.
    let [plain, secure] = ["http", "https"].map(|scheme| Url::parse(&format!("{scheme}://{entry}")).ok());
    let plain = plain?;
    Some((plain.host_str()?.to_owned(), plain.port().or(secure?.port())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hosts(listed: &[&str]) -> anyhow::Result<AllowedHosts> {
        AllowedHosts::new(&listed.iter().map(ToString::to_string).collect::<Vec<_>>())
    }

    #[test]
    fn admits_only_listed_hosts_and_ports() {
        let allowed = hosts(&["Hooks.Example.org", "plain.example.org:80", "[::1]:8443"]).unwrap();
        for (url, is_admitted) in [
            ("https://hooks.example.org/a?b", true),
            ("http://HOOKS.example.org:9000", true),
            ("http://plain.example.org/", true),
            ("https://plain.example.org/", false),
            ("https://[0:0:0:0:0:0:0:1]:8443/", true),
            ("https://[::1]/", false),
            ("https://example.org/", false),
            ("https://a.hooks.example.org/", false),
            ("https://hooks.example.org.example.net/", false),
            ("https://hooks.example.org@example.net/", false),
            ("https://example.net\\@hooks.example.org/", false),
            ("https://example.net/#hooks.example.org", false),
            ("https://user:word@hooks.example.org/", false),
            ("ftp://hooks.example.org/", false),
            ("hooks.example.org", false),
        ] {
            assert_eq!(allowed.admit(url).is_ok(), is_admitted, "{url}");
            assert!(hosts(&[]).unwrap().admit(url).is_err(), "{url}");
        }
    }

    #[test]
    fn refuses_an_entry_that_is_no_host() {
        for entry in ["", "*", "*.example.org", "https://example.org", "example.org/path", "example.org:port", "a b"] {
            assert!(hosts(&[entry]).is_err(), "{entry}");
        }
    }
}
