//! Settings from `config/default.toml`, the user's file and the environment. That file documents each.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use figment::Figment;
use figment::providers::{Env, Format, Serialized, Toml};
use serde::Deserialize;

use analysis::essay::{DEFAULT_SETTINGS, Limits};

const USUAL_FILE: &str = "config/essaylens.toml";

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub listen: String,
    pub data_dir: PathBuf,
    pub models_dir: PathBuf,
    pub encoder_dir: PathBuf,
    pub log: String,
    pub log_format: LogFormat,
    pub database: DatabaseSettings,
    pub server: ServerSettings,
    pub oidc: OidcSettings,
    pub limits: Limits,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    Auto,
    Json,
    Text,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DatabaseSettings {
    pub url: String,
    pub connections: u32,
    pub timeout_seconds: u64,
    pub programs: PathBuf,
    pub download: bool,
    pub mirror: String,
}

impl DatabaseSettings {
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.max(1))
    }
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ServerSettings {
    pub workers: usize,
    pub rate_per_second: f64,
    pub queue: usize,
    pub queue_megabytes: usize,
    pub connections: usize,
    pub client_timeout_seconds: u64,
    pub drain_seconds: u64,
    pub cors_origins: Vec<String>,
    pub webhook_hosts: Vec<String>,
    pub overlap: bool,
    pub prompt_cache_megabytes: u64,
    pub model_cache_megabytes: u64,
    pub native_language: bool,
    pub samples: bool,
    pub smallest_cell: usize,
    pub erased_id_days: u16,
    pub training_essays: usize,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OidcSettings {
    pub issuer: String,
    pub audience: String,
    pub client_id: String,
    pub client_secret: String,
    pub scope: String,
    pub name_claim: String,
    pub tenant_claim: String,
    pub role_claim: String,
    pub classes_claim: String,
    pub tenant: String,
    pub admin_roles: Vec<String>,
    pub teacher_roles: Vec<String>,
    pub rater_roles: Vec<String>,
}

impl Settings {
    /// `data_dir` is the flag's value, which the default of `models_dir` follows.
    pub fn load(file: Option<&Path>, data_dir: Option<&Path>) -> anyhow::Result<Self> {
        let mut layers = Figment::from(Toml::string(DEFAULT_SETTINGS));
        let file = file.or(Some(Path::new(USUAL_FILE)).filter(|usual| usual.exists()));
        if let Some(path) = file {
            let text = std::fs::read(path).and_then(|bytes| crate::corpus::to_text(&bytes));
            layers = layers.merge(Toml::string(
                &text.with_context(|| format!("cannot read the settings file {}", path.display()))?,
            ));
            layers.extract::<Self>().map_err(|error| anyhow!("{}: {}", path.display(), describe(&error)))?;
        }
        let is_ours = |key: &str| {
            (["database_", "server_", "oidc_", "limits_"].iter().any(|table| key.starts_with(table))
                && !is_service_link(key))
                || ["listen", "data_dir", "models_dir", "encoder_dir", "log", "log_format"].contains(&key)
        };
        layers = layers
            .merge(Env::prefixed("ESSAYLENS_").filter(move |key| is_ours(&key.as_str().to_lowercase())).split("__"));
        if let Some(url) = std::env::var("DATABASE_URL").ok().filter(|url| !url.is_empty()) {
            layers = layers.merge(Serialized::default("database.url", url));
        }
        let settings: Self = layers.extract().map_err(|error| anyhow!("in the environment: {}", describe(&error)))?;
        settings.resolve(data_dir)
    }

    fn resolve(mut self, data_dir: Option<&Path>) -> anyhow::Result<Self> {
        if let Some(folder) = data_dir {
            self.data_dir = folder.to_owned();
        } else if self.data_dir.as_os_str().is_empty() {
            self.data_dir =
                dirs::data_local_dir().map_or_else(|| "essaylens-data".into(), |folder| folder.join("essaylens"));
        }
        if self.encoder_dir.as_os_str().is_empty() {
            let beside_data = self.data_dir.join("encoder");
            let cached = dirs::cache_dir().map(|folder| folder.join("essaylens/encoder"));
            self.encoder_dir = cached.filter(|_| !text::Encoder::seems_to_be_in(&beside_data)).unwrap_or(beside_data);
        }
        if self.server.workers == 0 {
            self.server.workers = std::thread::available_parallelism().map_or(1, usize::from);
        }
        if self.oidc.client_id.is_empty() {
            self.oidc.client_id = self.oidc.audience.clone();
        }
        ensure!(
            self.oidc.issuer.is_empty() == self.oidc.audience.is_empty(),
            "the settings `oidc.issuer` and `oidc.audience` go together"
        );
        ensure!(self.database.connections >= 4, "the setting `database.connections` must be at least 4");
        let ServerSettings { queue, queue_megabytes, connections, client_timeout_seconds, .. } = self.server;
        let positive = [
            ("queue", queue),
            ("queue_megabytes", queue_megabytes),
            ("connections", connections),
            ("client_timeout_seconds", client_timeout_seconds as usize),
        ];
        for (name, value) in positive {
            ensure!((1..=1_000_000).contains(&value), "the setting `server.{name}` must lie between 1 and 1,000,000");
        }
        Ok(self)
    }
}

/// Whether Kubernetes set this variable for a Service with a name such as `essaylens-database`.
fn is_service_link(key: &str) -> bool {
    let words: Vec<_> = key.split('_').collect();
    let is_link = |pair: &[&str]| match pair {
        ["service", "host" | "port"] => true,
        ["port", number] => number.parse::<u16>().is_ok(),
        _ => false,
    };
    // A bare number there is somebody's guess at a setting, and is refused as unknown.
    let holds_url = || std::env::var(format!("ESSAYLENS_{}", key.to_uppercase())).is_ok_and(|url| url.contains("://"));
    words.windows(2).any(is_link) || (key.ends_with("_port") && holds_url())
}

fn describe(error: &figment::Error) -> String {
    if error.path.is_empty() {
        error.kind.to_string()
    } else {
        format!("the setting `{}`: {}", error.path.join("."), error.kind)
    }
}
