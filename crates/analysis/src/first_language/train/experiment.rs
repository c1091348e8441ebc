//! Stehwien and Padó's cross-corpus experiment: their Tables 1, 3 and 4.

use std::collections::BTreeSet;

use serde::Serialize;

use super::corpus::{Corpus, Excerpt, Text};
use super::fit::{self, Split};
use super::settings::supplies;
use super::trials::FOLDS;
use super::{Supply, TooLittleData, Training};
use crate::first_language::sample::count_labels;
use crate::first_language::{Accuracy, Adaptation, Sample};
use learn::learners::{Progress, argmax, assign_folds, shuffled};
use learn::statistics::yates;
use text::Document;

/// Each model's name and method, and how many thirds of the target it trains on.
const MODELS: [(&str, Adaptation, usize); 8] = [
    ("SRC-only", Adaptation::Concat, 0),
    ("TGT-only", Adaptation::TargetOnly, 2),
    ("CONCAT-big", Adaptation::Concat, 2),
    ("FA-big", Adaptation::Augment, 2),
    ("mSDA-big", Adaptation::Msda, 2),
    ("CONCAT-small", Adaptation::Concat, 1),
    ("FA-small", Adaptation::Augment, 1),
    ("mSDA-small", Adaptation::Msda, 1),
];
const WITHOUT_NAMES: [usize; 3] = [0, 1, 4];

/// The experiment on one target.
#[derive(Debug, Serialize)]
pub struct Experiment {
    pub languages: Vec<String>,
    pub source: CorpusSize,
    pub target: CorpusSize,
    /// Table 3.
    pub accuracies: Vec<Outcome>,
    /// Table 4.
    pub without_names: Vec<Outcome>,
}

/// A row of Table 1, after balancing.
#[derive(Debug, Serialize)]
pub struct CorpusSize {
    pub name: String,
    pub documents_per_language: usize,
    pub mean_words: f64,
}

#[derive(Debug, Serialize)]
pub struct Outcome {
    pub model: &'static str,
    #[serde(flatten)]
    pub accuracy: Accuracy,
    /// A significant improvement on the row above: 1 to 3 for p below 0.05, 0.01 and 0.001.
    pub stars: usize,
    /// Not significantly different from the best result.
    pub bold: bool,
}

impl Experiment {
    /// On the languages that have `settings.fewest_texts` in both corpora.
    pub fn run(
        settings: &Training,
        source: (&str, &[Sample]),
        target: (&str, &[Sample]),
        progress: Progress,
    ) -> Result<Self, TooLittleData> {
        let in_source = supplies(source.1);
        let in_both = |(label, own): (String, Supply)| {
            let other = in_source.get(&label)?;
            Some((label, Supply { essays: own.essays.min(other.essays), authors: own.authors.min(other.authors) }))
        };
        let languages = settings.usable(supplies(target.1).into_iter().filter_map(in_both).collect())?;
        let [from_source, from_target] =
            [source.1, target.1].map(|samples| balance(samples, &languages, settings.seed));
        let split = from_source.len();
        let read = |keep_names| {
            let settings = Training { keep_names, ..settings.clone() };
            // The paper reads every word, a heading's and the references' too.
            (Corpus::new([&from_source[..], &from_target].concat(), Document::new, &settings, progress), settings)
        };
        let with_names = read(true);
        let filtered = read(false);
        let size = |name: &str, texts: &[Text]| CorpusSize {
            name: name.to_owned(),
            documents_per_language: texts.len() / languages.len(),
            mean_words: texts.iter().map(|text| text.ranks.len()).sum::<usize>() as f64 / texts.len() as f64,
        };
        let table = |(corpus, settings): &(Corpus, Training), models: &[usize]| {
            let evaluate = |&model: &usize| {
                progress("fitting", MODELS.len() + WITHOUT_NAMES.len());
                (MODELS[model].0, evaluate(corpus, settings, split, MODELS[model].1, MODELS[model].2))
            };
            mark_significance(models.iter().map(evaluate).collect())
        };
        Ok(Self {
            source: size(source.0, &with_names.0.texts[..split]),
            target: size(target.0, &with_names.0.texts[split..]),
            accuracies: table(&with_names, &Vec::from_iter(0..MODELS.len())),
            without_names: table(&filtered, &WITHOUT_NAMES),
            languages: languages.into_iter().collect(),
        })
    }
}

/// As many of each language, drawn at random, as the rarest has.
fn balance<'a>(samples: &'a [Sample], languages: &BTreeSet<String>, seed: u64) -> Vec<&'a Sample> {
    let counts = count_labels(samples);
    let order = shuffled(samples.len(), seed);
    let each = languages.iter().map(|label| counts[label]).min().unwrap_or(0);
    languages
        .iter()
        .flat_map(|label| order.iter().map(|&at| &samples[at]).filter(move |sample| sample.label == *label).take(each))
        .collect()
}

fn evaluate(corpus: &Corpus, settings: &Training, split: usize, method: Adaptation, thirds: usize) -> Accuracy {
    let targets = split..corpus.samples.len();
    let owners: Vec<_> =
        targets.clone().map(|text| (corpus.classes[text], corpus.samples[text].author.as_deref())).collect();
    let folds = assign_folds(&owners, FOLDS, settings.seed);
    let predict = |fold: usize| {
        let distance = |text: usize| (folds[text - split] + FOLDS - fold) % FOLDS;
        let target: Vec<_> = targets.clone().filter(|&text| (1..=thirds).contains(&distance(text))).collect();
        let held_out: Vec<_> = targets.clone().filter(|&text| distance(text) == 0).map(Excerpt::whole).collect();
        let source = corpus.by_others(0..split, &held_out);
        let margins =
            fit::margins(corpus, settings, method, Split { source: &source, target: &target, held_out: &held_out });
        held_out.into_iter().zip(margins).map(|(excerpt, margins)| (corpus.classes[excerpt.text], argmax(&margins)))
    };
    Accuracy::new(&corpus.labels, (0..FOLDS).flat_map(predict))
}

fn mark_significance(rows: Vec<(&'static str, Accuracy)>) -> Vec<Outcome> {
    let rights: Vec<_> = rows.iter().map(|(_, accuracy)| accuracy.right()).collect();
    let best = rights.iter().copied().max().unwrap_or(0);
    let outcome = |(at, (model, accuracy)): (usize, (&'static str, Accuracy))| {
        let own = rights[at];
        let above = rights[at.saturating_sub(1)];
        let p = |other: usize| yates([own, other], accuracy.essays);
        let stars = [0.05, 0.01, 0.001].iter().filter(|level| own > above && p(above) < **level).count();
        Outcome { model, stars, bold: p(best) >= 0.05, accuracy }
    };
    rows.into_iter().enumerate().map(outcome).collect()
}
