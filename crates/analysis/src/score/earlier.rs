//! The scorers that formats 1 and 2 stored. They keep their weights, and read today's features.
//!
//! The files name no fields, so the order and the types here are fixed. A field with an underscore is skipped.

use std::collections::BTreeMap;
use std::iter::repeat;

use serde::{Deserialize, Serialize};

use super::concern::Norms;
use super::doubt::Doubt;
use super::model::{Estimator, Model, Target};
use super::padding::Topic;
use super::regression::{Line, Parts, Standardisers};
use super::scale::Scale;
use super::{Factor, Reading, Scorer};
use crate::subject::Terms;
use learn::Term;
use learn::learners::{Forest, Space, Standardiser};

/// The sets of qualities that format 1 read. Format 2 read them all.
const SETS_OF_FORMAT_1: [&str; 4] = ["length", "vocabulary", "mechanics", "sentences"];
/// The lengths, in deviations, at which a line of format 2 may bend.
const BENDS: [f32; 6] = [-2.0, -1.2, -0.4, 0.4, 1.2, 2.4];

/// Ridge regressions and trees, each with its share.
#[derive(Serialize, Deserialize)]
pub struct Blend {
    pub is_of_format_1: bool,
    space: Space,
    standardisers: Standardisers,
    targets: Vec<(Members, Shares)>,
}

#[derive(Serialize, Deserialize)]
struct Members {
    lines: [Line; 2],
    forest: Option<Forest>,
}

type Shares = [f32; 3];

impl Blend {
    /// For the score, then each trait.
    pub fn estimate(&self, reading: &Reading, terms: &Terms) -> Vec<Parts> {
        let qualities =
            if self.is_of_format_1 { Self::qualities_of_format_1(reading) } else { reading.qualities.clone() };
        let values = qualities.iter().map(|(_, value)| *value).collect();
        let mut dense = self.standardisers.apply(&[values, reading.meaning.clone(), reading.encoded.clone()]);
        let length = dense.first().copied().unwrap_or(0.0);
        dense.extend(BENDS.map(|bend| (-(length - bend).powi(2)).exp() - (-bend * bend / 3.0).exp() / 3f32.sqrt()));
        let (mut wording, _) = self.space.vector(terms);
        wording.iter_mut().for_each(|(_, value)| *value *= (0.25 * length).exp());

        let estimates = self.targets.iter().map(|(Members { lines, forest }, shares)| {
            let mut parts = vec![0.0; dense.len()];
            let mut from_wording = 0.0;
            for (line, share) in lines.iter().zip(shares) {
                from_wording += share * line.wording_part(&wording);
                parts.iter_mut().zip(line.dense_parts(&dense)).for_each(|(sum, part)| *sum += share * part);
            }
            forest.iter().for_each(|forest| forest.explain(&dense, shares[2], &mut parts));
            let factors = self.standardisers.factors(&qualities).chain(repeat(Factor::Length));
            factors.zip(parts).chain([(Factor::Content, from_wording)]).collect::<Parts>()
        });
        estimates.collect()
    }

    fn qualities_of_format_1(reading: &Reading) -> Vec<(&'static str, f32)> {
        let of_set = |name: &'static str| reading.qualities.iter().copied().filter(move |(set, _)| *set == name);
        let now = |at: usize| of_set("source_use").nth(at).map_or(f32::NAN, |(_, value)| value);
        // Its measures of source use, from today's. The count of unmatched clauses is gone, and counts as average.
        let source_use =
            [0, 1, 2, 3, 4, 5].map(now).into_iter().chain([now(6).powi(2)]).chain([7, 8, 9, 10, 11].map(now));
        let source_use =
            source_use.chain([now(12).powi(2), now(15), f32::NAN, now(19).exp_m1().sqrt(), now(20), now(21)]);
        SETS_OF_FORMAT_1.into_iter().flat_map(of_set).chain(source_use.map(|value| ("source_use", value))).collect()
    }

    pub fn is_sound(&self) -> bool {
        let mut forests = self.targets.iter().filter_map(|(members, _)| members.forest.as_ref());
        self.space.is_sound()
            && !self.targets.is_empty()
            && forests.all(|forest| forest.is_sound(self.standardisers.0[0].len()))
    }
}

/// The version, the prompt's fingerprint, the report and the model.
#[derive(Deserialize)]
pub struct Stored<M>(i32, String, String, M);

impl<M: Into<Model>> From<Stored<M>> for Scorer {
    fn from(Stored(version, prompt, validation, model): Stored<M>) -> Self {
        Self::of_parts(version, prompt, validation, model.into())
    }
}

pub type FileOfFormat1 = BTreeMap<String, Stored<Format1>>;

#[derive(Deserialize)]
pub struct Format1 {
    _with_similarity: bool,
    space: Space,
    standardiser: Standardiser,
    /// For each feature of the space, then each quality.
    weights: Vec<f32>,
    mean_score: f32,
    mean_wording: f32,
    forest: Forest,
    guards: Guards,
    scale: Scale,
}

#[derive(Deserialize)]
pub enum EitherFormat {
    First(Box<Format1>),
    Second(Box<Format2>),
}

#[derive(Deserialize)]
pub struct Format2 {
    with_similarity: bool,
    encoder: Option<String>,
    topic: Topic,
    _limits_of_padding: (usize, usize, f32, f64),
    guards: Guards,
    space: Space,
    standardisers: Standardisers,
    members: Vec<Members>,
    score: (Shares, Target),
    traits: Vec<(String, (Shares, Target))>,
    doubt: Doubt,
    _reach: f64,
}

#[derive(Deserialize)]
struct Guards {
    _subject_matter: (Vec<(Term, f32)>, [f64; 4]),
    /// Among the shortest, the median, and among the longest.
    words: [f64; 3],
}

impl Guards {
    fn norms(&self, scale: &Scale) -> Norms {
        Norms::new(scale.range, [self.words[0], self.words[2]])
    }
}

impl From<Format1> for Model {
    fn from(mut stored: Format1) -> Self {
        const SHARES: Shares = [0.7, 0.0, 0.3];
        const QUALITY_WEIGHT: f32 = 0.03;
        let dense = stored.weights.split_off(stored.space.len().min(stored.weights.len()));
        let dense = dense.iter().map(|weight| QUALITY_WEIGHT * weight).collect();
        let line = Line { wording: stored.weights, dense, intercept: -stored.mean_wording };
        let members = Members { lines: [line, Line::default()], forest: Some(stored.forest) };
        let standardisers = Standardisers([stored.standardiser, Standardiser::default(), Standardiser::default()]);
        let blend =
            Blend { is_of_format_1: true, space: stored.space, standardisers, targets: vec![(members, SHARES)] };
        let shift = stored.scale.shift + stored.scale.stretch * f64::from(stored.mean_score);
        Self {
            // One that was fitted without the measures has no weights for them.
            with_similarity: true,
            encoder: None,
            topic: None,
            norms: stored.guards.norms(&stored.scale),
            estimator: Estimator::Earlier(blend),
            score: Target { scale: Scale { shift, ..stored.scale }, is_declared: true },
            traits: Vec::new(),
            doubt: None,
        }
    }
}

impl From<EitherFormat> for Model {
    fn from(stored: EitherFormat) -> Self {
        let stored = match stored {
            EitherFormat::First(stored) => return (*stored).into(),
            EitherFormat::Second(stored) => *stored,
        };
        let shares = [stored.score.0].into_iter().chain(stored.traits.iter().map(|(_, (shares, _))| *shares));
        let targets = stored.members.into_iter().zip(shares).collect();
        let blend = Blend { is_of_format_1: false, space: stored.space, standardisers: stored.standardisers, targets };
        Self {
            with_similarity: stored.with_similarity,
            encoder: stored.encoder,
            topic: Some(stored.topic),
            norms: stored.guards.norms(&stored.score.1.scale),
            estimator: Estimator::Earlier(blend),
            score: stored.score.1,
            traits: stored.traits.into_iter().map(|(name, (_, target))| (name, target)).collect(),
            doubt: Some(stored.doubt),
        }
    }
}
