//! A labelled text to learn from.

use std::collections::BTreeMap;

use crate::essay::Essay;
use crate::first_language::Model;
use crate::first_language::features::habits::SOURCE_MEASURES;
use crate::sources::Models;
use crate::subject::{Features, Prompt, Subject, View};
use text::Format;

#[derive(Clone, Debug, Default)]
pub struct Sample {
    pub id: Option<String>,
    pub text: String,
    pub format: Format,
    pub label: String,
    pub author: Option<String>,
    pub prompt: Option<String>,
    /// Figures to learn from beside the text. NaN is a missing one.
    pub measures: Vec<f32>,
}

impl Sample {
    pub(super) fn subject<'a>(&self, models: &'a Models) -> Subject<'a> {
        Subject::new(&self.text, self.format, None, models)
    }
}

impl Essay {
    /// `None` without a declared first language.
    pub fn into_l1_sample(self) -> Option<Sample> {
        self.l1.clone().map(|label| self.into_sample(label, None))
    }

    /// For training a classifier of `label`; with a prompt, on the similarity measures too.
    pub fn into_sample(self, label: String, prompt: Option<&Prompt>) -> Sample {
        let format = self.format.unwrap_or_default();
        let measure = |prompt| {
            let subject = Subject::new(&self.text, format, Some(prompt), Models::bundled());
            Features(vec![&SOURCE_MEASURES]).numbers(&View::whole(&subject))
        };
        let measures = prompt.map_or_else(Vec::new, measure);
        Sample { id: self.id, text: self.text, format, label, author: self.author, prompt: self.prompt, measures }
    }
}

impl Model {
    /// The likeliest label, whether or not the model would abstain.
    pub fn likeliest(&self, sample: &Sample) -> String {
        self.likeliest_for(&sample.subject(Models::bundled()), &sample.measures).to_owned()
    }
}

pub(super) fn count_labels<'a>(samples: impl IntoIterator<Item = &'a Sample>) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    samples.into_iter().for_each(|sample| *counts.entry(sample.label.clone()).or_default() += 1);
    counts
}

/// For each label. An essay without an author counts as one.
pub(super) fn count_authors<'a>(samples: impl IntoIterator<Item = &'a Sample>) -> BTreeMap<String, usize> {
    let mut seen = foldhash::HashSet::default();
    count_labels(
        samples.into_iter().filter(|sample| sample.author.is_none() || seen.insert((&sample.label, &sample.author))),
    )
}
