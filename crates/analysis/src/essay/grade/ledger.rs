//! Every grade is an entry that is never edited. The final score follows from the entries alone.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::essay::{Deciding, Scales, Score, TraitScores, convert};

/// So that 0.4 and 0.1 are no more than 0.3 apart.
const ROUNDING_ERROR: f64 = 1e-9;

#[derive(Clone, Debug)]
pub struct Entry {
    pub act: Act,
    /// What its scores are out of.
    pub scales: Scales,
    /// The upload or acceptance that it is part of.
    pub source: Option<String>,
}

/// A `place` is a rater's in the order in which the raters came, and a `rule` is the prompt's at the time.
#[derive(Clone, Debug)]
pub enum Act {
    Rating {
        place: i32,
        marks: Marks,
        rule: Deciding,
    },
    Withdrawal {
        place: i32,
        rule: Deciding,
    },
    RuleChange(Deciding),
    /// Given outright. Only what it names changes, and an inner `None` hands that back to the ratings.
    Setting {
        score: Option<Option<Score>>,
        traits: IndexMap<String, Option<Score>>,
    },
    Acceptance(Marks),
    /// Moves every grade in force to this entry's scales.
    Conversion,
    /// The entries of its source count as never made.
    Undoing,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Marks {
    pub score: Score,
    pub traits: TraitScores,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ScoreFrom {
    Ratings,
    /// With the essay, by an upload or by `PATCH`. It overrides the ratings.
    Set,
    /// The machine's suggestion. It never counts as a person's score.
    Accepted,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Awaited {
    SecondRating,
    ThirdRating,
}

/// What an essay's ledger comes to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grade {
    set_score: Option<Score>,
    set_traits: TraitScores,
    ratings: BTreeMap<i32, Marks>,
    accepted: Option<(Marks, Option<String>)>,
    rule: Deciding,
    scales: Scales,
}

impl Grade {
    /// `entries` are in the order in which they were made.
    pub fn of<'a>(entries: impl Iterator<Item = &'a Entry> + Clone) -> Self {
        let undoings = entries.clone().filter(|entry| matches!(entry.act, Act::Undoing));
        let undone: HashSet<_> = undoings.filter_map(|entry| entry.source.as_ref()).collect();
        let mut grade = Self::default();
        for entry in entries.filter(|entry| entry.source.as_ref().is_none_or(|source| !undone.contains(source))) {
            grade.enter(entry);
        }
        grade
    }

    fn enter(&mut self, Entry { act, scales, source }: &Entry) {
        match act {
            Act::Rating { place, marks, rule } => {
                self.follow(*rule);
                self.ratings.insert(*place, marks.clone());
                self.accepted = None;
            }
            Act::Withdrawal { place, rule } => {
                self.ratings.remove(place);
                self.follow(*rule);
            }
            Act::RuleChange(rule) => return self.follow(*rule),
            Act::Setting { score, traits } => self.set(*score, traits),
            Act::Acceptance(marks) => self.accepted = Some((marks.clone(), source.clone())),
            Act::Conversion => self.convert_to(scales),
            Act::Undoing => return,
        }
        self.scales.score = scales.score;
        self.scales.traits.extend(scales.traits.clone());
    }

    /// A decision or a dispute stays under the rule that it arose under.
    fn follow(&mut self, rule: Deciding) {
        if self.ratings.is_empty() || self.ruling() == Err(Awaited::SecondRating) {
            self.rule = rule;
        }
    }

    fn set(&mut self, score: Option<Option<Score>>, traits: &IndexMap<String, Option<Score>>) {
        if let Some(score) = score {
            self.set_score = score;
            self.accepted = None;
        }
        for (name, score) in traits {
            match score {
                Some(score) => self.set_traits.insert(name.clone(), *score),
                None => self.set_traits.shift_remove(name),
            };
        }
    }

    fn convert_to(&mut self, new: &Scales) {
        let old = &self.scales;
        let convert_traits = |scores: &mut TraitScores| {
            scores
                .iter_mut()
                .for_each(|(name, score)| *score = convert(*score, old.of_trait(name), new.of_trait(name)));
        };
        convert_traits(&mut self.set_traits);
        self.set_score = self.set_score.map(|score| convert(score, old.score, new.score));
        for marks in self.ratings.values_mut().chain(self.accepted.as_mut().map(|(marks, _)| marks)) {
            marks.score = convert(marks.score, old.score, new.score);
            convert_traits(&mut marks.traits);
        }
        if let Some(([low, high], [new_low, new_high])) = old.score.zip(new.score) {
            self.rule.largest_gap *= (new_high - new_low) / (high - low);
        }
    }

    /// The places of the raters who decide; none while there is no rating.
    fn ruling(&self) -> Result<Vec<i32>, Awaited> {
        let ratings: Vec<_> = self.ratings.iter().map(|(place, marks)| (*place, marks.score.0)).collect();
        match ratings[..] {
            [] => Ok(Vec::new()),
            [(first, _), ..] if self.rule.raters == 1 => Ok(vec![first]),
            [_] => Err(Awaited::SecondRating),
            [(first, a), (second, b), ..] if (a - b).abs() <= self.rule.largest_gap + ROUNDING_ERROR => {
                Ok(vec![first, second])
            }
            [_, _] => Err(Awaited::ThirdRating),
            [_, _, (third, _), ..] => Ok(vec![third]),
        }
    }

    /// The mean of the deciding ratings. A trait counts only if each of them has it.
    fn rated(&self) -> Option<Marks> {
        let deciding: Vec<_> = self.ruling().ok()?.iter().map(|place| &self.ratings[place]).collect();
        let mean = |sum: f64| Score(sum / deciding.len() as f64).rounded();
        let trait_mean = |name: &String| {
            let sum: Option<f64> = deciding.iter().map(|marks| Some(marks.traits.get(name)?.0)).sum();
            Some((name.clone(), mean(sum?)))
        };
        let traits = deciding.first()?.traits.keys().filter_map(trait_mean).collect();
        Some(Marks { score: mean(deciding.iter().map(|marks| marks.score.0).sum()), traits })
    }

    /// The final score, if people gave it.
    pub fn human_score(&self) -> Option<Score> {
        self.set_score.map(Score::rounded).or_else(|| Some(self.rated()?.score))
    }

    pub fn human_traits(&self) -> TraitScores {
        let mut traits: TraitScores =
            self.set_traits.iter().map(|(name, score)| (name.clone(), score.rounded())).collect();
        for (name, score) in self.rated().into_iter().flat_map(|marks| marks.traits) {
            traits.entry(name).or_insert(score);
        }
        traits
    }

    /// The suggestion that is the final score, with the acceptance that made it so.
    pub fn accepted(&self) -> Option<&(Marks, Option<String>)> {
        self.accepted.as_ref().filter(|_| self.human_score().is_none())
    }

    pub fn score(&self) -> Option<Score> {
        self.human_score().or_else(|| Some(self.accepted()?.0.score.rounded()))
    }

    pub fn score_from(&self) -> Option<ScoreFrom> {
        match (self.set_score, self.rated(), &self.accepted) {
            (Some(_), _, _) => Some(ScoreFrom::Set),
            (_, Some(_), _) => Some(ScoreFrom::Ratings),
            (_, _, Some(_)) => Some(ScoreFrom::Accepted),
            _ => None,
        }
    }

    pub fn awaited(&self) -> Option<Awaited> {
        self.ruling().err()
    }

    /// The places of the raters whose ratings are the final score.
    pub fn deciders(&self) -> Vec<i32> {
        self.ruling().ok().filter(|_| self.set_score.is_none()).unwrap_or_default()
    }

    /// Whether a person has given a score that stands, final or not.
    pub fn is_judged(&self) -> bool {
        self.set_score.is_some() || !self.ratings.is_empty()
    }

    /// Whether every grade in force means on `scales` what it does now.
    pub fn holds_on(&self, scales: &Scales) -> bool {
        let marks = || self.ratings.values().chain(self.accepted.as_ref().map(|(marks, _)| marks));
        let mut scores = marks().map(|marks| marks.score).chain(self.set_score);
        let mut traits = marks().flat_map(|marks| &marks.traits).chain(&self.set_traits);
        scores.all(|score| score.means_the_same(self.scales.score, scales.score))
            && traits.all(|(name, score)| {
                scales.traits.get(name).is_none_or(|new| score.means_the_same(self.scales.of_trait(name), *new))
            })
    }

    /// Whether an [`Act::Conversion`] would carry every grade over. None can leave or reach a scale that is open.
    pub fn converts_to(&self, scales: &Scales) -> bool {
        let mut converted = self.clone();
        converted.convert_to(scales);
        let reached = |old: Option<[f64; 2]>, new: Option<[f64; 2]>| old.and(new).or(old);
        converted.scales.score = reached(self.scales.score, scales.score);
        converted.scales.traits.iter_mut().for_each(|(name, scale)| *scale = reached(*scale, scales.of_trait(name)));
        converted.holds_on(scales)
    }
}
