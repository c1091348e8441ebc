//! From how held-out texts fared to what a model may claim.

use super::corpus::{Corpus, Excerpt, LENGTHS};
use super::trials::Trial;
use crate::first_language::caution::{RELIABILITY, Territory, count_candidates};
use crate::first_language::features::register::Register;
use crate::first_language::features::vocabulary::Vocabulary;
use crate::first_language::file::Anchor;
use crate::first_language::{Answers, Candidates, LengthAccuracy};
use learn::learners::{calibration_error, fit_temperature, softmax};
use learn::statistics::{deviation, mean, quantile};

/// The share of the writers of other languages for whom a language may be named.
const MOST_STRANGERS_NAMED: f64 = 0.18;
/// Answers that are right as often as their probability says, so that a few lucky ones set no threshold.
const IMAGINED_ANSWERS: f64 = 5.0;
const LISTED_PRECISIONS: [f64; 8] = [0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95];

/// A text this far below the usual typicality is of another kind, and so is one less familiar than this share of its own.
const UNUSUAL_DEVIATIONS: f64 = 3.0;
const UNFAMILIAR: f64 = 0.03;
/// A model of a few prompts finds its own texts far more familiar than it may ask of those on a new prompt.
const FAMILIAR_ENOUGH: f64 = 0.1;
/// A length is calibrated apart if so many texts can be cut to it, and it is well below the usual one.
const FEWEST_EXCERPTS: usize = 30;
const WELL_BELOW: f64 = 0.7;

/// What a model would have answered for a whole text.
pub struct Guess {
    /// From the greatest down.
    ranked: Vec<f64>,
    of_truth: f64,
    is_right: bool,
}

/// For texts by other authors, on other prompts, and by writers of other languages. The last two may be empty.
pub struct Guesses {
    pub authors: Vec<Guess>,
    pub prompts: Vec<Guess>,
    pub languages: Vec<Guess>,
}

pub fn guesses(corpus: &Corpus, trials: &[Trial], anchors: &[Anchor]) -> Vec<Guess> {
    let guess = |trial: &Trial| {
        let mut ranked = softmax(&trial.margins, Anchor::at(anchors, corpus.ranks(trial.excerpt).len()).sharpness);
        let of_truth = ranked[trial.class];
        ranked.sort_by(|a, b| b.total_cmp(a));
        Guess { ranked, of_truth, is_right: trial.is_right() }
    };
    trials.iter().filter(|trial| trial.is_whole()).map(guess).collect()
}

/// How many guesses would be named at that precision, and how many of those are right.
fn named(guesses: &[Guess], precision: f64) -> (f64, f64) {
    let named = || guesses.iter().filter(|guess| guess.ranked[0] >= precision);
    (named().count() as f64, named().filter(|guess| guess.is_right).count() as f64)
}

fn share(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

impl Guesses {
    /// The least at which answers are reliable, on new authors and new prompts alike, and few strangers get one.
    pub fn precision(&self) -> f64 {
        let is_reliable = |guesses: &[Guess], precision: f64| {
            let (answered, right) = named(guesses, precision);
            guesses.is_empty() || right + IMAGINED_ANSWERS * precision >= RELIABILITY * (answered + IMAGINED_ANSWERS)
        };
        let is_enough = |&precision: &f64| {
            is_reliable(&self.authors, precision)
                && is_reliable(&self.prompts, precision)
                && named(&self.languages, precision).0 <= MOST_STRANGERS_NAMED * self.languages.len() as f64
        };
        (500..1000).map(|thousandths| f64::from(thousandths) / 1000.0).find(is_enough).unwrap_or(1.0)
    }

    /// At the default precision and at round ones.
    pub fn answers(&self, default: f64) -> Vec<Answers> {
        let mut precisions: Vec<_> = LISTED_PRECISIONS.into_iter().chain([default]).collect();
        precisions.sort_by(f64::total_cmp);
        precisions.dedup();
        let at = |precision: f64| {
            let (answered, right) = named(&self.authors, precision);
            let (answered_on_prompts, right_on_prompts) = named(&self.prompts, precision);
            Answers {
                precision,
                answered: share(answered, self.authors.len() as f64).unwrap_or(0.0),
                right: share(right, answered),
                right_on_new_prompts: share(right_on_prompts, answered_on_prompts),
                other_languages_named: share(named(&self.languages, precision).0, self.languages.len() as f64),
            }
        };
        precisions.into_iter().map(at).collect()
    }

    /// The greatest least probability that leaves the truth among the candidates often enough. No other rule
    /// that holds it as often names fewer.
    pub fn least_candidate(&self) -> f64 {
        let needed = |guess: &Guess| if guess.is_right { 1.0 } else { guess.of_truth };
        let mut needs: Vec<_> = self.authors.iter().map(needed).collect();
        needs.sort_by(f64::total_cmp);
        // The next text may be the worst yet, so a few texts allow no miss at all.
        let misses = ((1.0 - RELIABILITY) * (needs.len() + 1) as f64) as usize;
        misses.checked_sub(1).map_or(0.0, |at| needs[at])
    }

    pub fn candidates(&self, least: f64) -> Candidates {
        let over_authors = |figure: &dyn Fn(&Guess) -> f64| {
            share(self.authors.iter().map(figure).sum(), self.authors.len() as f64).unwrap_or(0.0)
        };
        Candidates {
            hold_the_language: over_authors(&|guess| f64::from(guess.is_right || guess.of_truth >= least)),
            mean_number: over_authors(&|guess| count_candidates(&guess.ranked, Some(least)) as f64),
        }
    }

    pub fn calibration_error(&self) -> f64 {
        calibration_error(&self.authors.iter().map(|guess| (guess.ranked[0], guess.is_right)).collect::<Vec<_>>())
    }
}

/// The sharpness and the least typicality at each length, and the accuracy there.
pub fn anchors(
    corpus: &Corpus,
    target: &[usize],
    trials: &[Trial],
    register: &Register,
) -> (Vec<Anchor>, Vec<LengthAccuracy>) {
    let lengths: Vec<_> = target.iter().map(|&text| corpus.texts[text].ranks.len() as f64).collect();
    let median = quantile(&lengths, 0.5).unwrap_or(1.0).max(1.0);
    let anchor = |cut: Option<usize>| {
        let words = cut.map_or(median, |cut| LENGTHS[cut] as f64);
        let own: Vec<_> = trials.iter().filter(|trial| trial.excerpt.cut == cut).collect();
        if cut.is_some() && (own.len() < FEWEST_EXCERPTS || words > WELL_BELOW * median) {
            return None;
        }
        let excerpts = target.iter().flat_map(|&text| corpus.excerpts(text)).filter(|excerpt| excerpt.cut == cut);
        let least_typicality = least_usual(excerpts.map(|excerpt: Excerpt| register.typicality(corpus.ranks(excerpt))));
        let sharpness = fit_temperature(&own.iter().map(|trial| (&trial.margins[..], trial.class)).collect::<Vec<_>>());
        let right = own.iter().filter(|trial| trial.is_right()).count();
        let accuracy = share(right as f64, own.len() as f64).unwrap_or(0.0);
        Some((
            Anchor { words: words as f32, sharpness, least_typicality },
            LengthAccuracy { words: words as usize, essays: own.len(), accuracy },
        ))
    };
    (0..LENGTHS.len()).map(Some).chain([None]).filter_map(anchor).unzip()
}

pub fn territory(corpus: &Corpus, target: &[usize]) -> Territory {
    let (vocabulary, familiarities) =
        Vocabulary::new(&target.iter().map(|&text| &corpus.texts[text].content).collect::<Vec<_>>());
    let familiarities: Vec<_> = familiarities.into_iter().map(f64::from).collect();
    // Among a few dozen texts, the least familiar one is no safe bound.
    let margin = deviation(&familiarities).max(FAMILIAR_ENOUGH) * (10.0 / target.len() as f64).min(1.0);
    let least = quantile(&familiarities, UNFAMILIAR).unwrap_or(0.0) - margin;
    Territory { vocabulary, least_familiarity: least.min(FAMILIAR_ENOUGH) as f32 }
}

fn least_usual(values: impl Iterator<Item = f32>) -> f32 {
    /// Texts that are all alike would leave no room at all.
    const LEAST_DEVIATION: f64 = 0.02;
    let values: Vec<_> = values.map(f64::from).collect();
    (mean(&values) - UNUSUAL_DEVIATIONS * deviation(&values).max(LEAST_DEVIATION)) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A hundred guesses between two languages with that probability, of which so many are right.
    fn hundred(probability: f64, right: usize) -> impl Iterator<Item = Guess> {
        (0..100).map(move |at| Guess {
            ranked: vec![probability, 1.0 - probability],
            of_truth: if at < right { probability } else { 1.0 - probability },
            is_right: at < right,
        })
    }

    #[test]
    fn the_precision_rises_until_authors_prompts_and_languages_all_allow_it() {
        let authors = || hundred(0.6, 60).chain(hundred(0.7, 95)).chain(hundred(0.9, 99)).collect();
        let mut guesses = Guesses { authors: authors(), prompts: Vec::new(), languages: Vec::new() };
        assert_eq!(guesses.precision(), 0.601);
        guesses.prompts = hundred(0.7, 50).chain(hundred(0.9, 97)).collect();
        assert_eq!(guesses.precision(), 0.701);
        guesses.languages = hundred(0.6, 0).chain(hundred(0.8, 0)).collect();
        assert_eq!(guesses.precision(), 0.801);
    }

    #[test]
    fn a_second_candidate_is_named_only_where_it_is_needed() {
        let authors = hundred(0.6, 60).chain(hundred(0.9, 90)).collect();
        let guesses = Guesses { authors, prompts: Vec::new(), languages: Vec::new() };
        let candidates = guesses.candidates(guesses.least_candidate());
        assert_eq!((candidates.hold_the_language, candidates.mean_number), (0.95, 1.5));
    }
}
