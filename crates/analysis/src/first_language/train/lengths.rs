//! What held-out texts of each length showed: how sharp the probabilities may be, and how typical a text is.

use super::corpus::{Corpus, Excerpt, LENGTHS};
use super::trials::Trial;
use crate::first_language::LengthAccuracy;
use crate::first_language::caution::FEWEST_WORDS;
use crate::first_language::features::register::Register;
use crate::first_language::file::Anchor;
use learn::learners::fit_temperature;
use learn::statistics::{deviation, mean, quantile};

/// A length is calibrated apart if so many texts have it or can be cut to it, and it is well below the usual one.
const FEWEST_EXCERPTS: usize = 30;
const WELL_BELOW: f64 = 0.7;
/// A text this far below the usual typicality is of another kind.
const UNUSUAL_DEVIATIONS: f64 = 3.0;
/// Texts that are all alike would leave no room at all.
const LEAST_DEVIATION: f64 = 0.02;

/// The anchors in ascending order, and the accuracy at each length that texts were cut to.
pub fn anchors(corpus: &Corpus, trials: &[Trial], register: &Register) -> (Vec<Anchor>, Vec<LengthAccuracy>) {
    let length = |trial: &&Trial| corpus.ranks(trial.excerpt).len();
    let at_cut = |cut: Option<usize>| trials.iter().filter(move |trial| trial.excerpt.cut == cut);
    let median =
        quantile(&Vec::from_iter(at_cut(None).map(|trial| length(&trial) as f64)), 0.5).unwrap_or(1.0).max(1.0);
    let anchor = |words: f64, own: &[&Trial]| Anchor {
        words: words as f32,
        sharpness: fit_temperature(&own.iter().map(|trial| (&trial.margins[..], trial.class)).collect::<Vec<_>>()),
        least_typicality: least_typicality(corpus, register, own.iter().map(|trial| trial.excerpt)),
    };
    let with_accuracy = |cut: Option<usize>| {
        let words = cut.map_or(median, |cut| LENGTHS[cut] as f64);
        let own: Vec<_> = at_cut(cut).collect();
        let accuracy = own.iter().filter(|trial| trial.is_right()).count() as f64 / own.len().max(1) as f64;
        (cut.is_none() || (own.len() >= FEWEST_EXCERPTS && words <= WELL_BELOW * median))
            .then(|| (anchor(words, &own), LengthAccuracy { words: words as usize, essays: own.len(), accuracy }))
    };
    let (mut anchors, by_length): (Vec<_>, _) =
        (0..LENGTHS.len()).map(Some).chain([None]).filter_map(with_accuracy).unzip();

    // A model that was tried on enough very short texts can speak for them.
    let short: Vec<_> = at_cut(None).filter(|trial| length(trial) < FEWEST_WORDS).collect();
    if short.len() >= FEWEST_EXCERPTS && median > FEWEST_WORDS as f64 {
        anchors.insert(0, anchor(short.iter().map(length).min().unwrap_or(0) as f64, &short));
    }
    (anchors, by_length)
}

fn least_typicality(corpus: &Corpus, register: &Register, excerpts: impl Iterator<Item = Excerpt>) -> f32 {
    let values: Vec<_> = excerpts.map(|excerpt| f64::from(register.typicality(corpus.ranks(excerpt)))).collect();
    (mean(&values) - UNUSUAL_DEVIATIONS * deviation(&values).max(LEAST_DEVIATION)) as f32
}
