//! From how held-out texts fared to what a model may claim.

use super::corpus::Corpus;
use super::trials::Trial;
use crate::first_language::caution::{RELIABILITY, Standard, count_candidates};
use crate::first_language::file::Anchor;
use crate::first_language::{Answers, Candidates};
use learn::learners::{calibration_error, softmax};

/// The share of the writers of other languages for whom a language may be named.
const MOST_STRANGERS_NAMED: f64 = 0.18;
/// On familiar subjects: answers that are right as often as their probability says, so that a few lucky ones set no threshold.
const IMAGINED_ANSWERS: f64 = 5.0;
/// On new subjects the probabilities were not fitted, so only a run of right answers allows any.
const IMAGINED_ERRORS: f64 = 2.0;
const LISTED_PRECISIONS: [f64; 8] = [0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95];

/// What a model would have answered for a whole text.
pub struct Guess {
    /// From the greatest down.
    ranked: Vec<f64>,
    of_truth: f64,
    is_right: bool,
    is_familiar: bool,
}

/// For texts by other authors, on other prompts, and by writers of other languages. The last two may be empty.
pub struct Guesses {
    pub authors: Vec<Guess>,
    pub prompts: Vec<Guess>,
    pub languages: Vec<Guess>,
}

/// What an answer needs on a familiar subject, and on a new one.
#[derive(Clone, Copy)]
pub struct Standards {
    pub familiar: Standard,
    pub new: Standard,
}

impl Standards {
    fn of(&self, guess: &Guess) -> Standard {
        if guess.is_familiar { self.familiar } else { self.new }
    }
}

pub fn guesses(
    corpus: &Corpus,
    trials: &[Trial],
    anchors: &[Anchor],
    is_familiar: impl Fn(usize) -> bool,
) -> Vec<Guess> {
    let guess = |trial: &Trial| {
        let mut ranked = softmax(&trial.margins, Anchor::at(anchors, corpus.ranks(trial.excerpt).len()).sharpness);
        let of_truth = ranked[trial.class];
        ranked.sort_by(|a, b| b.total_cmp(a));
        Guess { ranked, of_truth, is_right: trial.is_right(), is_familiar: is_familiar(trial.excerpt.text) }
    };
    trials.iter().filter(|trial| trial.is_whole()).map(guess).collect()
}

#[derive(Default)]
struct Counts {
    all: f64,
    named: f64,
    right: f64,
}

impl Counts {
    fn new<'a>(guesses: impl IntoIterator<Item = &'a Guess>, precision: impl Fn(&Guess) -> f64) -> Self {
        guesses.into_iter().fold(Self::default(), |counts, guess| {
            let named = f64::from(guess.ranked[0] >= precision(guess));
            Self {
                all: counts.all + 1.0,
                named: counts.named + named,
                right: counts.right + named * f64::from(guess.is_right),
            }
        })
    }
}

/// The greatest least probability that leaves the truth among the candidates often enough. No other rule
/// that holds it as often names fewer.
fn least_candidate<'a>(guesses: impl Iterator<Item = &'a Guess>) -> f64 {
    let mut needs: Vec<_> = guesses.map(|guess| if guess.is_right { 1.0 } else { guess.of_truth }).collect();
    needs.sort_by(f64::total_cmp);
    // The next text may be the worst yet, so a few texts allow no miss at all.
    let misses = ((1.0 - RELIABILITY) * (needs.len() + 1) as f64) as usize;
    misses.checked_sub(1).map_or(0.0, |at| needs[at])
}

fn share(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

impl Guesses {
    /// A precision that the user chose holds on any subject.
    pub fn standards(&self, chosen: Option<f64>) -> Standards {
        let familiar = Standard {
            precision: chosen.unwrap_or_else(|| self.precision(true)),
            least_candidate: Some(least_candidate(self.authors.iter().filter(|guess| guess.is_familiar))),
        };
        let unfamiliar = || self.authors.iter().chain(&self.prompts).filter(|guess| !guess.is_familiar);
        let new = unfamiliar().next().map_or(familiar, |_| Standard {
            precision: chosen.unwrap_or_else(|| self.precision(false).max(familiar.precision)),
            least_candidate: Some(least_candidate(unfamiliar())),
        });
        Standards { familiar, new }
    }

    /// The least at which answers are reliable, on new authors and new prompts alike, and few strangers get one.
    fn precision(&self, is_familiar: bool) -> f64 {
        let is_enough = |&precision: &f64| {
            let [authors, prompts, strangers] = [&self.authors, &self.prompts, &self.languages].map(|guesses| {
                Counts::new(guesses.iter().filter(|guess| guess.is_familiar == is_familiar), |_| precision)
            });
            let (imagined, imagined_right) =
                if is_familiar { (IMAGINED_ANSWERS, IMAGINED_ANSWERS * precision) } else { (IMAGINED_ERRORS, 0.0) };
            let is_reliable =
                |Counts { all, named, right }| all == 0.0 || right + imagined_right >= RELIABILITY * (named + imagined);
            is_reliable(authors) && is_reliable(prompts) && strangers.named <= MOST_STRANGERS_NAMED * strangers.all
        };
        (500..1000).map(|thousandths| f64::from(thousandths) / 1000.0).find(is_enough).unwrap_or(1.0)
    }

    /// By default, and at round precisions.
    pub fn answers(&self, standards: Standards) -> Vec<Answers> {
        let default = standards.familiar.precision;
        let mut precisions: Vec<_> = LISTED_PRECISIONS.into_iter().chain([default]).collect();
        precisions.sort_by(f64::total_cmp);
        precisions.dedup();
        let at = |precision: f64| {
            let needed = |guess: &Guess| if precision == default { standards.of(guess).precision } else { precision };
            let [authors, prompts, strangers] =
                [&self.authors, &self.prompts, &self.languages].map(|guesses| Counts::new(guesses, needed));
            Answers {
                precision,
                answered: share(authors.named, authors.all).unwrap_or(0.0),
                right: share(authors.right, authors.named),
                right_on_new_prompts: share(prompts.right, prompts.named),
                other_languages_named: share(strangers.named, strangers.all),
            }
        };
        precisions.into_iter().map(at).collect()
    }

    pub fn candidates(&self, standards: Standards) -> Candidates {
        let over_authors = |figure: &dyn Fn(&Guess, Option<f64>) -> f64| {
            let figures = self.authors.iter().map(|guess| figure(guess, standards.of(guess).least_candidate));
            share(figures.sum(), self.authors.len() as f64).unwrap_or(0.0)
        };
        Candidates {
            hold_the_language: over_authors(&|guess, least| f64::from(guess.is_right || Some(guess.of_truth) >= least)),
            mean_number: over_authors(&|guess, least| count_candidates(&guess.ranked, least) as f64),
        }
    }

    pub fn calibration_error(&self) -> f64 {
        calibration_error(&self.authors.iter().map(|guess| (guess.ranked[0], guess.is_right)).collect::<Vec<_>>())
    }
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
            is_familiar: true,
        })
    }

    #[test]
    fn the_precision_rises_until_authors_prompts_and_languages_all_allow_it() {
        let authors = || hundred(0.6, 60).chain(hundred(0.7, 95)).chain(hundred(0.9, 99)).collect();
        let mut guesses = Guesses { authors: authors(), prompts: Vec::new(), languages: Vec::new() };
        assert_eq!(guesses.precision(true), 0.601);
        guesses.prompts = hundred(0.7, 50).chain(hundred(0.9, 97)).collect();
        assert_eq!(guesses.precision(true), 0.701);
        guesses.languages = hundred(0.6, 0).chain(hundred(0.8, 0)).collect();
        assert_eq!(guesses.precision(true), 0.801);
    }

    #[test]
    fn new_subjects_get_a_language_only_where_held_out_prompts_showed_it_to_be_right() {
        let precisions = |sure: usize, chosen: Option<f64>| {
            let prompts = hundred(0.7, 60).chain(hundred(0.9, 100).take(sure));
            let guesses = Guesses {
                authors: hundred(0.6, 60).chain(hundred(0.7, 95)).collect(),
                prompts: prompts.map(|guess| Guess { is_familiar: false, ..guess }).collect(),
                languages: Vec::new(),
            };
            let Standards { familiar, new } = guesses.standards(chosen);
            [familiar.precision, new.precision]
        };
        assert_eq!(precisions(30, None), [0.601, 0.701]);
        assert_eq!(precisions(10, None), [0.601, 1.0]);
        assert_eq!(precisions(10, Some(0.8)), [0.8, 0.8]);
    }

    #[test]
    fn a_second_candidate_is_named_only_where_it_is_needed() {
        let authors = hundred(0.6, 60).chain(hundred(0.9, 90)).collect();
        let guesses = Guesses { authors, prompts: Vec::new(), languages: Vec::new() };
        let candidates = guesses.candidates(guesses.standards(None));
        assert_eq!((candidates.hold_the_language, candidates.mean_number), (0.95, 1.5));
    }
}
