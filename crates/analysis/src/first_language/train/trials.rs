//! Trying a method on what it has not seen: other authors, other prompts and other languages.

use foldhash::HashMap;
use rayon::prelude::*;

use super::Training;
use super::corpus::{Corpus, Excerpt};
use super::fit::{self, Split};
use crate::first_language::{Accuracy, Adaptation, Recipe};
use learn::learners::{Discriminant, Progress, argmax, assign_folds, shuffled};

pub const FOLDS: usize = 3;
/// A fit of two thirds of a small corpus is much worse than the final one, and would make that too modest.
const FOLDS_OF_FEW: usize = 5;
const FEW_TEXTS: usize = 2000;
/// With fewer texts, what their margins show of like languages is mostly chance.
const FEWEST_TO_DISCRIMINATE: usize = 200;
/// An autoencoder of more texts takes gigabytes, so its fits run one after another.
const MOST_TO_ENCODE_AT_ONCE: usize = 2000;

/// An excerpt, as a fit that had not seen it judged it.
#[derive(Clone)]
pub struct Trial {
    pub excerpt: Excerpt,
    pub class: usize,
    pub margins: Vec<f32>,
    fold: usize,
}

impl Trial {
    pub fn is_whole(&self) -> bool {
        self.excerpt.cut.is_none()
    }

    pub fn is_right(&self) -> bool {
        argmax(&self.margins) == self.class
    }
}

#[derive(Clone, Copy)]
pub struct Bench<'a> {
    pub settings: &'a Training,
    pub corpus: &'a Corpus<'a>,
    pub source: &'a [usize],
    pub target: &'a [usize],
    pub method: Adaptation,
    pub progress: Progress<'a>,
}

impl Bench<'_> {
    /// Each text whole and cut short, and the discriminant for the final fit. Each trial has been through one
    /// that was fitted without its fold.
    pub fn across_authors(&self) -> (Vec<Trial>, Option<Discriminant>) {
        let Corpus { classes, samples, .. } = self.corpus;
        let owners: Vec<_> = self.target.iter().map(|&text| (classes[text], samples[text].author.as_deref())).collect();
        let folds = assign_folds(&owners, self.author_folds(), self.settings.seed);
        let mut trials = self.hold_out(&folds, |text| self.corpus.excerpts(text).collect(), |_, _| true);
        let of_folds: Option<Vec<_>> =
            (0..self.author_folds()).map(|fold| self.discriminant(&trials, Some(fold))).collect();
        let Some(of_folds) = of_folds else { return (trials, None) };
        let discriminant = self.discriminant(&trials, None);
        trials.iter_mut().for_each(|trial| trial.margins = of_folds[trial.fold].apply(&trial.margins));
        (trials, discriminant)
    }

    /// Adapting is slow enough with the fewer.
    fn author_folds(&self) -> usize {
        let is_quick = self.target.len() <= FEW_TEXTS && self.source.is_empty() && self.method != Adaptation::Msda;
        if is_quick { FOLDS_OF_FEW } else { FOLDS }
    }

    /// None where there is one prompt, or where each has one class and so would leave nothing to learn from.
    pub fn across_prompts(&self, discriminant: Option<&Discriminant>) -> Vec<Trial> {
        let Corpus { classes, prompts, .. } = self.corpus;
        let first_classes: HashMap<_, _> = self.target.iter().map(|&text| (prompts[text], classes[text])).collect();
        if first_classes.len() < 2 || self.target.iter().all(|&text| first_classes[&prompts[text]] == classes[text]) {
            return Vec::new();
        }
        through(discriminant, self.hold_out(&self.prompt_folds(), |text| vec![Excerpt::whole(text)], |_, _| true))
    }

    /// A fold for each text of the target, that splits no prompt.
    pub fn prompt_folds(&self) -> Vec<usize> {
        let owners: Vec<_> = self.target.iter().map(|&text| (0, self.corpus.samples[text].prompt.as_deref())).collect();
        assign_folds(&owners, FOLDS, self.settings.seed)
    }

    /// The writers of each language, judged by a fit that had none of them. None for a grouping that is no language.
    ///
    /// Of two languages none can be left out. Strangers are then taken to lie anywhere between no lead at all and
    /// that which the model's own writers had in `across_authors`.
    pub fn across_languages(&self, across_authors: &[Trial], discriminant: Option<&Discriminant>) -> Vec<Trial> {
        let Corpus { classes, labels, .. } = self.corpus;
        if self.settings.label != "l1" {
            return Vec::new();
        }
        if labels.len() < FOLDS {
            let mut trials: Vec<_> = across_authors.iter().filter(|trial| trial.is_whole()).cloned().collect();
            let count = trials.len();
            for (trial, place) in trials.iter_mut().zip(shuffled(count, self.settings.seed)) {
                trial.margins.iter_mut().for_each(|margin| *margin *= place as f32 / count as f32);
            }
            return trials;
        }
        let places = shuffled(labels.len(), self.settings.seed);
        let fold_of_class = |class: usize| places[class] % FOLDS;
        let fold_of = |text: usize| fold_of_class(classes[text]);
        let folds: Vec<_> = self.target.iter().map(|&text| fold_of(text)).collect();
        let trials = self.hold_out(&folds, |text| vec![Excerpt::whole(text)], |text, fold| fold_of(text) != fold);
        let mut trials = through(discriminant, trials);
        // A model has no place for a stranger's language, so those left out may take none of the probability.
        for Trial { margins, fold, .. } in &mut trials {
            let left_out = (0..labels.len()).filter(|&class| fold_of_class(class) == *fold);
            left_out.for_each(|class| margins[class] = f32::NEG_INFINITY);
        }
        trials
    }

    /// `folds` has one for each text of the target. `may_learn` says whether a fold's fit may have a text of the source.
    fn hold_out(
        &self,
        folds: &[usize],
        excerpts: impl Fn(usize) -> Vec<Excerpt> + Sync,
        may_learn: impl Fn(usize, usize) -> bool + Sync,
    ) -> Vec<Trial> {
        let trials = |fold: usize| {
            let members = |is_held: bool| {
                self.target.iter().zip(folds).filter(move |(_, own)| (**own == fold) == is_held).map(|(&text, _)| text)
            };
            let held_out: Vec<_> = members(true).flat_map(&excerpts).collect();
            let source =
                self.corpus.by_others(self.source.iter().copied().filter(|&text| may_learn(text, fold)), &held_out);
            let target = self.corpus.by_others(members(false), &held_out);
            let split = Split { source: &source, target: &target, held_out: &held_out };
            let can_fit = !held_out.is_empty() && !target.is_empty();
            let margins = can_fit.then(|| fit::margins(self.corpus, self.settings, self.method, split));
            (self.progress)("cross-validating", self.author_folds() + 2 * FOLDS);
            let trial = |(excerpt, margins): (Excerpt, _)| Trial {
                excerpt,
                class: self.corpus.classes[excerpt.text],
                margins,
                fold,
            };
            held_out.into_iter().zip(margins.unwrap_or_default()).map(trial).collect::<Vec<_>>()
        };
        let all = 0..folds.iter().max().map_or(0, |last| last + 1);
        if self.method == Adaptation::Msda && self.corpus.samples.len() > MOST_TO_ENCODE_AT_ONCE {
            all.flat_map(trials).collect()
        } else {
            all.into_par_iter().flat_map_iter(trials).collect()
        }
    }

    fn discriminant(&self, trials: &[Trial], without: Option<usize>) -> Option<Discriminant> {
        let is_wanted = self.settings.recipe != Recipe::Paper
            && self.corpus.labels.len() > 2
            && self.target.len() >= FEWEST_TO_DISCRIMINATE;
        let known = trials.iter().filter(|trial| trial.is_whole() && Some(trial.fold) != without);
        let known: Vec<_> = known.map(|trial| (&trial.margins[..], trial.class)).collect();
        is_wanted.then(|| Discriminant::fit(&known)).flatten()
    }

    pub fn accuracy(&self, trials: &[Trial]) -> Accuracy {
        let whole = trials.iter().filter(|trial| trial.is_whole());
        Accuracy::new(&self.corpus.labels, whole.map(|trial| (trial.class, argmax(&trial.margins))))
    }
}

fn through(discriminant: Option<&Discriminant>, mut trials: Vec<Trial>) -> Vec<Trial> {
    if let Some(discriminant) = discriminant {
        trials.iter_mut().for_each(|trial| trial.margins = discriminant.apply(&trial.margins));
    }
    trials
}
