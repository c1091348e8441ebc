//! The native-language models that every tenant may use: the bundled one, and those in the models folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail, ensure};

use analysis::first_language::Model;
use files::settings::Settings;
use learn::learners::OpenError;

pub struct SharedModel {
    pub model: Arc<Model>,
    /// `None` for the bundled one.
    pub path: Option<PathBuf>,
}

pub fn load(settings: &Settings) -> anyhow::Result<BTreeMap<String, SharedModel>> {
    let bundled = SharedModel { model: Model::bundled(), path: None };
    let mut models = BTreeMap::from([(Model::BUNDLED_NAME.to_owned(), bundled)]);
    let is_named = !settings.models_dir.as_os_str().is_empty();
    let folder = if is_named { settings.models_dir.clone() } else { settings.data_dir.join("models") };
    if !is_named && !folder.is_dir() {
        return Ok(models);
    }
    let entries =
        std::fs::read_dir(&folder).with_context(|| format!("cannot read the models folder {}", folder.display()))?;
    for entry in entries {
        let path = entry?.path();
        let Some(model) = open(&path)? else { continue };
        ensure!(!models.contains_key(&model.name), "{} has the name of another model", path.display());
        models.insert(model.name.clone(), SharedModel { model: Arc::new(model), path: Some(path) });
    }
    Ok(models)
}

/// `None` for what is not meant as a model.
fn open(path: &Path) -> anyhow::Result<Option<Model>> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    if !path.is_file() || name.starts_with('.') {
        return Ok(None);
    }
    let file = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    match Model::read(&name, &file) {
        Ok(model) => Ok(Some(model)),
        Err(OpenError::Foreign(_)) if path.extension().is_none_or(|extension| extension != "nli") => {
            tracing::warn!(file = %path.display(), "skipped a file that is no native-language model");
            Ok(None)
        }
        Err(error) => bail!("{} {error}", path.display()),
    }
}
