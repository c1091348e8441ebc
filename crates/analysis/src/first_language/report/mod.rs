//! What the writers of each declared first language do more or less than the rest.

mod contrast;
mod grammar;
mod mistakes;
mod pattern;
mod tally;

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::Sample;
use super::features::names::FEWEST_AUTHORS;
use super::sample::{count_authors, count_labels};
use crate::sources::Models;
use contrast::{Contrast, keep_discoveries};
use pattern::Pattern;
use tally::{Tally, Use};
use text::Span;

/// For each language, of each kind of pattern, and of topic words.
const MOST_OF_A_KIND: usize = 12;
const EXAMPLES: usize = 3;
/// How far an example reaches on either side, in code points.
const CONTEXT: usize = 45;

#[derive(Debug, Serialize, ToSchema)]
pub struct LanguageReport {
    /// The essays that were compared.
    pub essays: usize,
    /// Empty unless two languages have five authors each.
    pub languages: Vec<LanguageHabits>,
    /// The essays of each language with fewer authors. They are no part of any comparison.
    pub left_out: BTreeMap<String, usize>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct LanguageHabits {
    pub l1: String,
    pub essays: usize,
    /// An essay without an `author` counts as one.
    pub authors: usize,
    pub words: usize,
    /// The greatest effect first.
    pub patterns: Vec<Habit>,
    /// What they write about, which says little of their language.
    pub topic_words: Vec<Habit>,
}

/// One thing that a language's writers do more or less often than all the others.
#[derive(Debug, Serialize, ToSchema)]
pub struct Habit {
    pub code: String,
    pub kind: HabitKind,
    pub description: String,
    pub direction: HabitDirection,
    /// In 1,000 words.
    pub rate: f64,
    pub rate_others: f64,
    /// The share of the authors who do it at all.
    pub share: f64,
    pub share_others: f64,
    /// Hedges' g between the two sides' authors' rates.
    pub effect_size: f64,
    /// The false-discovery rate at which it would just be listed; at most 0.05.
    pub q: f64,
    /// How many of the language's authors do it.
    pub authors: usize,
    /// From different authors. Empty for a key that may not read essays.
    pub examples: Vec<HabitExample>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum HabitKind {
    Grammar,
    Spelling,
    Punctuation,
    Wording,
    Topic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum HabitDirection {
    More,
    Less,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct HabitExample {
    pub essay: Option<String>,
    pub start: u32,
    pub end: u32,
    pub before: String,
    pub text: String,
    pub after: String,
    /// For an error, what was probably meant.
    pub correction: Option<String>,
}

pub struct Reporting<'a> {
    pub models: &'a Models,
    pub with_examples: bool,
    /// Describes this language alone, still against all the others.
    pub only: Option<&'a str>,
}

impl Reporting<'_> {
    pub fn report(&self, samples: &[Sample]) -> LanguageReport {
        let authors = count_authors(samples);
        let (compared, too_few): (Vec<_>, Vec<_>) =
            samples.iter().partition(|sample| authors[&sample.label] >= FEWEST_AUTHORS);
        let has_others = compared.iter().any(|sample| sample.label != compared[0].label);
        if !has_others {
            return LanguageReport { essays: 0, languages: Vec::new(), left_out: count_labels(samples) };
        }
        let tally = Tally::new(&compared, self.models);
        let describe = |(language, contrasts): (usize, Vec<Contrast>)| {
            let is_wanted = self.only.is_none_or(|only| only == tally.languages[language].label);
            is_wanted.then(|| self.describe(&tally, language, contrasts))
        };
        LanguageReport {
            essays: compared.len(),
            languages: contrast::by_language(&tally).into_iter().enumerate().filter_map(describe).collect(),
            left_out: count_labels(too_few),
        }
    }

    fn describe(&self, tally: &Tally, language: usize, contrasts: Vec<Contrast>) -> LanguageHabits {
        let kind = |contrast: &Contrast| tally.patterns[contrast.pattern].0.kind();
        let list = |mut contrasts: Vec<Contrast>| {
            keep_discoveries(&mut contrasts);
            contrasts.sort_by(|a, b| b.effect_size.abs().total_cmp(&a.effect_size.abs()));
            let mut habits = Vec::<Habit>::new();
            for contrast in contrasts {
                let has_room = habits.iter().filter(|habit| habit.kind == kind(&contrast)).count() < MOST_OF_A_KIND;
                // A subject that they do not write about is another language's.
                let is_absent_topic = kind(&contrast) == HabitKind::Topic && contrast.effect_size < 0.0;
                if has_room && !is_absent_topic {
                    habits.push(self.habit(tally, language, &contrast));
                }
            }
            habits
        };
        let (topics, patterns) = contrasts.into_iter().partition(|contrast| kind(contrast) == HabitKind::Topic);
        let side = &tally.languages[language];
        LanguageHabits {
            l1: side.label.to_owned(),
            essays: side.essays,
            authors: side.authors,
            words: side.words,
            patterns: list(patterns),
            topic_words: list(topics),
        }
    }

    fn habit(&self, tally: &Tally, language: usize, contrast: &Contrast) -> Habit {
        let (pattern, uses): &(Pattern, Vec<Use>) = &tally.patterns[contrast.pattern];
        let mut own: Vec<_> = uses.iter().filter(|found| tally.author_of(found).language == language).collect();
        // The keenest users show a habit best.
        own.sort_by_key(|found| std::cmp::Reverse(found.count));
        let mut quoted = foldhash::HashSet::default();
        own.retain(|found| self.with_examples && quoted.insert(tally.essays[found.essay as usize].author));
        Habit {
            code: pattern.code(),
            kind: pattern.kind(),
            description: pattern.description(),
            direction: if contrast.effect_size > 0.0 { HabitDirection::More } else { HabitDirection::Less },
            rate: contrast.rates[0],
            rate_others: contrast.rates[1],
            share: contrast.shares[0],
            share_others: contrast.shares[1],
            effect_size: contrast.effect_size,
            q: contrast.p,
            authors: contrast.authors,
            examples: own.iter().take(EXAMPLES).map(|found| example(tally, found)).collect(),
        }
    }
}

fn example(tally: &Tally, found: &Use) -> HabitExample {
    let sample = tally.essays[found.essay as usize].sample;
    let Span { start, end } = found.first.span;
    let chars: Vec<char> = sample.text.chars().collect();
    let [before, after] = [&chars[..start as usize], &chars[end as usize..]];
    let on_one_line = |chars: &[char]| chars.iter().map(|&c| if c.is_whitespace() { ' ' } else { c }).collect();
    // The context stops at a space, so that no word is cut.
    let from = before.len().checked_sub(CONTEXT).map_or(0, |limit| {
        before[limit..].iter().position(|c| c.is_whitespace()).map_or(limit, |space| limit + space + 1)
    });
    let to = after
        .get(..=CONTEXT)
        .map_or(after.len(), |near| near.iter().rposition(|c| c.is_whitespace()).unwrap_or(CONTEXT));
    HabitExample {
        essay: sample.id.clone(),
        start,
        end,
        before: on_one_line(&before[from..]),
        text: chars[found.first.span.range()].iter().collect(),
        after: on_one_line(&after[..to]),
        correction: found.first.correction.as_deref().map(str::to_owned),
    }
}

#[cfg(test)]
mod tests;
