//! The named, versioned numbers that describe an essay: the one way in for training and for prediction.
//!
//! A released set never changes. A better one is a new version beside it, so that a saved model keeps reading
//! what it was fitted on.

use super::View;
use learn::learners::{Feature, FeatureName, OpenError};

pub struct FeatureSet {
    pub name: &'static str,
    pub version: u32,
    pub extract: Extract,
}

pub enum Extract {
    /// The same measures in the same order for every essay. NaN is a missing one.
    Numbers(fn(&View) -> Vec<f64>),
    Terms(fn(&View, &mut Terms)),
    /// An embedding: always as long, and no one of its numbers means anything alone.
    Vector(fn(&View) -> Vec<f32>),
    /// The model calls the set's own functions; naming the set pins what they return.
    ByTheModel,
}

/// The words or patterns that a text has, each with the token at which it ends.
pub type Terms = Vec<(Feature, u32)>;

/// The sets that one model reads, in order.
#[derive(Clone, Default)]
pub struct Features(pub Vec<&'static FeatureSet>);

impl Features {
    pub fn named(names: &[FeatureName], served: &[&'static FeatureSet]) -> Result<Self, OpenError> {
        let find = |wanted: &FeatureName| {
            let found = served.iter().find(|set| set.name == wanted.name && set.version == wanted.version);
            found.copied().ok_or_else(|| OpenError::UnknownFeatures(wanted.clone()))
        };
        names.iter().map(find).collect::<Result<_, _>>().map(Self)
    }

    pub fn names(&self) -> Vec<FeatureName> {
        self.0.iter().map(|set| FeatureName { name: set.name.to_owned(), version: set.version }).collect()
    }

    /// Each measure, after the name of its set.
    pub fn named_numbers(&self, view: &View) -> Vec<(&'static str, f32)> {
        let mut numbers = Vec::new();
        for set in &self.0 {
            if let Extract::Numbers(measure) = set.extract {
                numbers.extend(measure(view).into_iter().map(|value| (set.name, value as f32)));
            }
        }
        numbers
    }

    pub fn numbers(&self, view: &View) -> Vec<f32> {
        self.named_numbers(view).into_iter().map(|(_, value)| value).collect()
    }

    /// The embeddings, one after another.
    pub fn vectors(&self, view: &View) -> Vec<f32> {
        let mut numbers = Vec::new();
        for set in &self.0 {
            if let Extract::Vector(embed) = set.extract {
                numbers.extend(embed(view));
            }
        }
        numbers
    }

    pub fn add_terms(&self, view: &View, terms: &mut Terms) {
        for set in &self.0 {
            if let Extract::Terms(add) = set.extract {
                add(view, terms);
            }
        }
    }
}
