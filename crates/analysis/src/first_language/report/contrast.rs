//! Whether one language's authors use a pattern at another rate than the rest.
//!
//! The test is quasi-Poisson with the author as the unit, so one keen writer proves nothing. Each author is compared with
//! what the prompts that they answered draw from everyone, so a prompt's wording is not taken for a language's.

use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use super::HabitKind;
use super::tally::{Tally, Use};
use crate::first_language::features::names::FEWEST_AUTHORS;

const FALSE_DISCOVERIES: f64 = 0.05;
/// In a large cohort everything differs; a teacher would not notice less than this.
const LEAST_EFFECT: f64 = 0.15;

/// Pairs are of the language and of the rest.
pub struct Contrast {
    pub pattern: usize,
    pub rates: [f64; 2],
    pub shares: [f64; 2],
    pub authors: usize,
    pub effect_size: f64,
    pub p: f64,
}

/// Sums over some authors, for one pattern.
#[derive(Clone, Copy, Default)]
struct Side {
    authors: f64,
    words: f64,
    expected: f64,
    users: f64,
    count: f64,
    /// Of each author's count squared over their expected count.
    squares: f64,
    rates: f64,
    squared_rates: f64,
}

/// For each language, every pattern that could be tested.
pub fn by_language(tally: &Tally) -> Vec<Vec<Contrast>> {
    let mut words = vec![vec![0.0; tally.prompts]; tally.languages.len()];
    for author in &tally.authors {
        author.words.iter().for_each(|&(prompt, count)| words[author.language][prompt] += count);
    }
    let mut contrasts: Vec<_> = tally.languages.iter().map(|_| Vec::new()).collect();
    for (at, (pattern, uses)) in tally.patterns.iter().enumerate().filter(|(_, (_, uses))| uses.len() >= FEWEST_AUTHORS)
    {
        let sides = sides(tally, &words, uses, pattern.kind() != HabitKind::Topic);
        for (language, own) in sides.iter().enumerate() {
            let others = sides.iter().enumerate().filter(|(other, _)| *other != language);
            let rest = others.fold(Side::default(), |sum, (_, side)| sum.plus(side));
            contrasts[language].extend(compare(at, own, &rest));
        }
    }
    contrasts
}

/// `words` are each language's on each prompt.
fn sides(tally: &Tally, words: &[Vec<f64>], uses: &[Use], within_prompts: bool) -> Vec<Side> {
    let stratum = |prompt: usize| if within_prompts { prompt } else { 0 };
    let mut counts = vec![0.0; tally.prompts];
    let mut totals = vec![0.0; tally.prompts];
    uses.iter().for_each(|found| counts[stratum(tally.essays[found.essay as usize].prompt)] += f64::from(found.count));
    words.iter().flat_map(|row| row.iter().enumerate()).for_each(|(prompt, words)| totals[stratum(prompt)] += words);
    let expected = |(prompt, words): (usize, f64)| words * counts[stratum(prompt)] / totals[stratum(prompt)];
    let mut sides: Vec<_> = (tally.languages.iter().zip(words))
        .map(|(language, words)| Side {
            authors: language.authors as f64,
            words: language.words as f64,
            expected: words.iter().copied().enumerate().map(expected).sum(),
            ..Side::default()
        })
        .collect();
    for of_author in uses.chunk_by(|a, b| std::ptr::eq(tally.author_of(a), tally.author_of(b))) {
        let author = tally.author_of(&of_author[0]);
        let count: f64 = of_author.iter().map(|found| f64::from(found.count)).sum();
        let rate = count / author.words.iter().map(|(_, words)| words).sum::<f64>();
        let side = &mut sides[author.language];
        side.users += 1.0;
        side.count += count;
        side.squares += count * count / author.words.iter().copied().map(expected).sum::<f64>();
        side.rates += rate;
        side.squared_rates += rate * rate;
    }
    sides
}

fn compare(pattern: usize, own: &Side, rest: &Side) -> Option<Contrast> {
    let is_more = own.count > own.expected;
    if (if is_more { own.users } else { rest.users }) < FEWEST_AUTHORS as f64 {
        return None;
    }
    let freedom = own.authors + rest.authors - 2.0;
    let dispersion = ((own.pearson() + rest.pearson()) / freedom).max(1.0);
    let deviance = (own.deviance() + rest.deviance()).max(0.0);
    let p = FisherSnedecor::new(1.0, freedom).ok()?.sf(deviance / dispersion);
    let rates = [own, rest].map(|side| 1000.0 * side.count / side.words);
    let effect_size = hedges_g(own, rest, freedom);
    let figures_agree = (effect_size > 0.0) == is_more && (rates[0] > rates[1]) == is_more;
    Some(Contrast {
        pattern,
        rates,
        shares: [own, rest].map(|side| side.users / side.authors),
        authors: own.users as usize,
        effect_size,
        p: if figures_agree { p } else { 1.0 },
    })
}

fn hedges_g(own: &Side, rest: &Side, freedom: f64) -> f64 {
    let [own_mean, rest_mean] = [own, rest].map(|side| side.rates / side.authors);
    let scatter = |side: &Side| side.squared_rates - side.rates * side.rates / side.authors;
    // Authors whose rates are all alike would make it infinite.
    let least_deviation = 0.1 * own_mean.max(rest_mean);
    let deviation = ((scatter(own) + scatter(rest)) / freedom).max(0.0).sqrt().max(least_deviation);
    (own_mean - rest_mean) / deviation * (1.0 - 3.0 / (4.0 * freedom - 1.0))
}

impl Side {
    fn plus(self, other: &Self) -> Self {
        Self {
            authors: self.authors + other.authors,
            words: self.words + other.words,
            expected: self.expected + other.expected,
            users: self.users + other.users,
            count: self.count + other.count,
            squares: self.squares + other.squares,
            rates: self.rates + other.rates,
            squared_rates: self.squared_rates + other.squared_rates,
        }
    }

    /// Pearson's statistic of the authors' counts about the side's own rate.
    fn pearson(&self) -> f64 {
        if self.count == 0.0 { 0.0 } else { self.squares * self.expected / self.count - self.count }
    }

    fn deviance(&self) -> f64 {
        if self.count == 0.0 { 0.0 } else { 2.0 * self.count * (self.count / self.expected).ln() }
    }
}

/// Benjamini and Hochberg's procedure. It turns each `p` into a q, and keeps those that are real and large enough to see.
pub fn keep_discoveries(contrasts: &mut Vec<Contrast>) {
    contrasts.sort_by(|a, b| a.p.total_cmp(&b.p));
    let tests = contrasts.len() as f64;
    let mut least = 1.0f64;
    for (rank, contrast) in contrasts.iter_mut().enumerate().rev() {
        least = least.min(contrast.p * tests / (rank + 1) as f64);
        contrast.p = least;
    }
    contrasts.retain(|contrast| contrast.p <= FALSE_DISCOVERIES && contrast.effect_size.abs() >= LEAST_EFFECT);
}
