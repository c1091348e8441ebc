//! Which subjects a model knows well, and which it can speak for at all, by the familiarity of their words.

use super::trials::{Bench, FOLDS};
use crate::first_language::caution::Territory;
use crate::first_language::features::vocabulary::{ContentWords, Vocabulary};
use learn::statistics::{deviation, quantile};

/// A text less familiar than this share of a model's own is of another kind.
const OF_ANOTHER_KIND: f64 = 0.01;
/// A model of a few prompts finds its own texts far more familiar than it may ask of those on a new prompt.
const FAMILIAR_ENOUGH: f64 = 0.1;
/// A text less familiar than this share of a model's own counts as on a new subject, as nearly all on a new prompt then do.
const ON_NEW_SUBJECTS: f64 = 0.2;
/// With fewer texts, that share is too few to set a standard of its own.
const FEWEST_TO_DIVIDE: usize = 200;

pub struct Subjects {
    pub territory: Territory,
    /// The familiarity below which a subject is new.
    pub new_below: Option<f32>,
    /// For each text of the target, among the others.
    pub familiarities: Vec<f32>,
}

impl Subjects {
    pub fn new(bench: &Bench) -> Self {
        let texts: Vec<_> = bench.target.iter().map(|&text| &bench.corpus.texts[text].content).collect();
        let (vocabulary, familiarities) = Vocabulary::new(&texts);
        let own: Vec<_> = familiarities.iter().copied().map(f64::from).collect();
        // Among a few dozen texts, the least familiar one is no safe bound.
        let margin = deviation(&own).max(FAMILIAR_ENOUGH) * (10.0 / texts.len() as f64).min(1.0);
        let on_own_prompts = quantile(&own, OF_ANOTHER_KIND).unwrap_or(0.0) - margin;
        let on_new_prompts = least_on_new_prompts(&texts, &bench.prompt_folds()).unwrap_or(FAMILIAR_ENOUGH);
        let least_familiarity = on_own_prompts.min(on_new_prompts).min(FAMILIAR_ENOUGH) as f32;
        let new_below = quantile(&own, ON_NEW_SUBJECTS).filter(|_| texts.len() >= FEWEST_TO_DIVIDE);
        Self {
            territory: Territory { vocabulary, least_familiarity },
            new_below: new_below.map(|familiarity| familiarity as f32),
            familiarities,
        }
    }
}

/// None unless each fold has a prompt: two prompts do not show how far a subject may stray within one kind of text.
fn least_on_new_prompts(texts: &[&ContentWords], folds: &[usize]) -> Option<f64> {
    let mut familiarities = Vec::new();
    for fold in 0..FOLDS {
        let members = |is_held: bool| {
            texts.iter().zip(folds).filter(move |(_, own)| (**own == fold) == is_held).map(|(text, _)| *text)
        };
        let held_out: Vec<_> = members(true).collect();
        let others: Vec<_> = members(false).collect();
        if held_out.is_empty() || others.is_empty() {
            return None;
        }
        let (vocabulary, _) = Vocabulary::new(&others);
        familiarities.extend(held_out.iter().map(|text| f64::from(vocabulary.familiarity(text))));
    }
    quantile(&familiarities, OF_ANOTHER_KIND)
}
