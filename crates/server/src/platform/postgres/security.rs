//! What libpq's parameters ask of a connection's security. Each is honoured, or refused by name.

use std::path::PathBuf;

use anyhow::{anyhow, bail, ensure};
use reqwest::Url;
use sqlx::postgres::PgSslMode;

/// A parameter that is not supported, the variable that also sets it, and the values that ask for nothing.
const UNSUPPORTED: [(&str, &str, &[&str]); 11] = [
    ("channel_binding", "PGCHANNELBINDING", &["disable", "prefer"]),
    ("gssencmode", "PGGSSENCMODE", &["disable", "prefer"]),
    ("require_auth", "PGREQUIREAUTH", &[]),
    ("requirepeer", "PGREQUIREPEER", &[]),
    ("requiressl", "PGREQUIRESSL", &["0"]),
    ("service", "PGSERVICE", &[]),
    ("sslcertmode", "PGSSLCERTMODE", &["allow"]),
    ("sslcrl", "PGSSLCRL", &[]),
    ("sslcrldir", "PGSSLCRLDIR", &[]),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION", &["TLSv1", "TLSv1.1", "TLSv1.2"]),
    ("target_session_attrs", "PGTARGETSESSIONATTRS", &["any", "read-write", "primary"]),
];
const MODE: &[&str] = &["sslmode", "ssl-mode"];
const ROOTS: &[&str] = &["sslrootcert", "ssl-root-cert", "ssl-ca"];
const CERTIFICATE: &[&str] = &["sslcert", "ssl-cert"];
const KEY: &[&str] = &["sslkey", "ssl-key"];
/// They bear on how a session is set up, and not on whom it trusts.
const HARMLESS: &[&str] = &["sslsni", "sslcompression", "sslnegotiation", "ssl_max_protocol_version"];

/// A connection that trusts certain roots and no others.
pub struct Verification {
    pub roots: Roots,
    pub checks_name: bool,
    /// The client's certificate and its key.
    pub identity: Option<(String, String)>,
}

pub enum Roots {
    System,
    /// A file's path, or its PEM text.
    Given(String),
}

/// `None` if no roots are given or none would be used, so that the driver's own TLS does all that is asked.
pub fn read(url: &Url) -> anyhow::Result<Option<Verification>> {
    refuse_unsupported(url)?;
    let mode = parameter(url, MODE, "PGSSLMODE").map(|mode| {
        let known = "disable, allow, prefer, require, verify-ca and verify-full";
        mode.parse::<PgSslMode>().map_err(|_| anyhow!("sslmode is `{mode}`, which is none of {known}"))
    });
    let roots = parameter(url, ROOTS, "PGSSLROOTCERT").or_else(|| in_home("root.crt"));
    let (roots, checks_name) = match (roots, mode.transpose()?) {
        (Some(roots), None | Some(PgSslMode::VerifyFull)) if roots == "system" => (Roots::System, true),
        (Some(roots), _) if roots == "system" => bail!("sslrootcert=system needs sslmode=verify-full"),
        (Some(roots), Some(PgSslMode::VerifyFull)) => (Roots::Given(roots), true),
        (Some(roots), Some(PgSslMode::Require | PgSslMode::VerifyCa)) => (Roots::Given(roots), false),
        (None, Some(PgSslMode::VerifyCa)) => bail!("sslmode=verify-ca needs sslrootcert"),
        _ => return Ok(None),
    };
    if let Some(revoked) = in_home("root.crl") {
        bail!("{revoked} lists revoked certificates, which is not supported");
    }
    let identity = match (parameter(url, CERTIFICATE, "PGSSLCERT"), parameter(url, KEY, "PGSSLKEY")) {
        (Some(certificate), Some(key)) => Some((certificate, key)),
        (None, None) => None,
        _ => bail!("sslcert and sslkey must be given together"),
    };
    Ok(Some(Verification { roots, checks_name, identity }))
}

fn refuse_unsupported(url: &Url) -> anyhow::Result<()> {
    for (name, variable, harmless) in UNSUPPORTED {
        if let Some(value) = parameter(url, &[name], variable).filter(|value| !harmless.contains(&value.as_str())) {
            bail!(
                "{name}={value} (from the URL or {variable}) is not supported, and going on without it could be less \
                safe; remove it, and to be sure of the server use sslmode=verify-full with sslrootcert"
            );
        }
    }
    let unsupported = UNSUPPORTED.map(|(name, ..)| name);
    let known = [MODE, ROOTS, CERTIFICATE, KEY, HARMLESS, &unsupported].concat();
    for (name, _) in url.query_pairs() {
        let is_about_tls = name.to_lowercase().starts_with("ssl");
        ensure!(!is_about_tls || known.contains(&&*name), "the parameter `{name}` is not supported");
    }
    Ok(())
}

/// The URL's last value under any of `names`, or else the variable's.
pub fn parameter(url: &Url, names: &[&str], variable: &str) -> Option<String> {
    let given = url.query_pairs().filter(|(name, _)| names.contains(&&**name)).last();
    given
        .map(|(_, value)| value.into_owned())
        .or_else(|| std::env::var(variable).ok())
        .filter(|value| !value.is_empty())
}

fn in_home(file: &str) -> Option<String> {
    let path: PathBuf = dirs::home_dir()?.join(".postgresql").join(file);
    path.exists().then(|| path.to_string_lossy().into_owned())
}
