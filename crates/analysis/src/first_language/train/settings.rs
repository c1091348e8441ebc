//! How a model is to be trained, and whether there is enough to train it on.

use std::collections::{BTreeMap, BTreeSet};

use crate::first_language::sample::{count_authors, count_labels};
use crate::first_language::{Adaptation, Recipe, Sample};
use crate::sources::Models;
use learn::learners::MsdaSettings;

#[derive(Clone)]
pub struct Training {
    pub models: &'static Models,
    pub recipe: Recipe,
    /// With a source and no method, the best is found by cross-validation.
    pub adaptation: Option<Adaptation>,
    pub msda: MsdaSettings,
    pub keep_names: bool,
    pub seed: u64,
    /// A label with fewer texts is left out, and the card says so.
    pub fewest_texts: usize,
    pub most_features: usize,
    /// The probability that an answer needs by default. Unless given, the held-out texts set it.
    pub precision: Option<f64>,
    /// For the card: what the labels are, what the data is, and its terms.
    pub label: String,
    pub data: Option<String>,
    pub licence: Option<String>,
    /// For the card: which stored essays these are, and whether the samples may be among them.
    pub selection: Option<String>,
    pub with_samples: bool,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            models: Models::bundled(),
            recipe: Recipe::Best,
            adaptation: None,
            msda: MsdaSettings::default(),
            keep_names: false,
            seed: 0,
            fewest_texts: 3,
            most_features: 500_000,
            precision: None,
            label: "l1".to_owned(),
            data: None,
            licence: None,
            selection: None,
            with_samples: false,
        }
    }
}

/// What there is to learn one label from.
#[derive(Clone, Copy, Debug)]
pub struct Supply {
    pub essays: usize,
    /// An essay without an author counts as one.
    pub authors: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum TooLittleData {
    #[error(
        "training needs at least {needed} essays for each of at least two values of `{label}`, and there are {}",
        list(found)
    )]
    Essays { needed: usize, label: String, found: BTreeMap<String, Supply> },
    #[error(
        "training needs more than one author for each of at least two values of `{label}`, or the model would learn the writers \
        themselves; one `author` wrote everything for {}",
        alone.join(", and another for ")
    )]
    Authors { label: String, alone: Vec<String> },
}

fn list(found: &BTreeMap<String, Supply>) -> String {
    let each: Vec<_> = found.iter().map(|(label, supply)| format!("{} for {label}", supply.essays)).collect();
    if each.is_empty() { "none".to_owned() } else { each.join(", ") }
}

impl Training {
    /// The labels that have enough texts and authors. Folds split no author, so a label with one could never be validated.
    pub fn usable(&self, found: BTreeMap<String, Supply>) -> Result<BTreeSet<String>, TooLittleData> {
        let label = self.label.clone();
        let plentiful: Vec<_> = found.iter().filter(|(_, supply)| supply.essays >= self.fewest_texts).collect();
        if plentiful.len() < 2 {
            return Err(TooLittleData::Essays { needed: self.fewest_texts, label, found });
        }
        let (kept, alone): (Vec<_>, Vec<_>) = plentiful.into_iter().partition(|(_, supply)| supply.authors > 1);
        if kept.len() < 2 {
            let alone = alone.into_iter().map(|(label, _)| label.clone()).collect();
            return Err(TooLittleData::Authors { label, alone });
        }
        Ok(kept.into_iter().map(|(label, _)| label.clone()).collect())
    }
}

pub(super) fn supplies(samples: &[Sample]) -> BTreeMap<String, Supply> {
    let counts = count_labels(samples).into_iter().zip(count_authors(samples).into_values());
    counts.map(|((label, essays), authors)| (label, Supply { essays, authors })).collect()
}
