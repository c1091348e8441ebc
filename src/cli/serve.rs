//! `serve`.

use std::path::PathBuf;

use files::settings::Settings;

#[derive(clap::Args, Default, PartialEq)]
pub struct Serve {
    /// The address to listen on [default: 127.0.0.1:8080]
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    /// A folder of native-language models [default: models in the data folder]
    #[arg(long, visible_alias = "models", value_name = "DIR")]
    models_dir: Option<PathBuf>,
}

impl Serve {
    pub fn run(self, mut settings: Settings) -> anyhow::Result<()> {
        settings.listen = self.listen.unwrap_or(settings.listen);
        settings.models_dir = self.models_dir.unwrap_or(settings.models_dir);
        server::run(settings)
    }
}
