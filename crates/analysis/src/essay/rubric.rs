//! What raters score an essay on: the prompt's scale, its traits with theirs, and its key points.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Essay, Invalid, Limits, Scales, Score, check_name};

/// Raters' scores by the name of the trait.
pub type TraitScores = IndexMap<String, Score>;

/// One line of a rubric, such as `grammar`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Trait {
    #[schema(example = "organisation")]
    pub name: String,
    /// The prompt's `score_min`, unless given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<Score>,
    /// The prompt's `score_max`, unless given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<Score>,
    /// Its share in the prompt's `total`; 1, unless given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<Score>,
    /// What each of its scores means.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<Level>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = RubricLevel)]
pub struct Level {
    pub score: Score,
    #[schema(example = "Ideas are ordered, and most paragraphs have one job.")]
    pub text: String,
}

impl Level {
    pub(super) fn check_all(levels: &[Self], field: &str, scale: Option<[f64; 2]>) -> Result<(), Invalid> {
        const MOST: usize = 101;
        const LONGEST: usize = 2000;
        if levels.len() > MOST {
            return Err(Invalid::new(field, format!("has more than the limit of {MOST}")));
        }
        for (at, Self { score, text }) in levels.iter().enumerate() {
            score.check(&format!("{field}[{at}].score"), scale)?;
            if levels[..at].iter().any(|earlier| earlier.score == *score) {
                return Err(Invalid::new(format!("{field}[{at}].score"), format!("is {}, which is taken", score.0)));
            }
            if text.trim().is_empty() || text.chars().count() > LONGEST || text.contains('\0') {
                return Err(Invalid::new(
                    format!("{field}[{at}].text"),
                    format!("must be 1 to {LONGEST} characters of text"),
                ));
            }
        }
        Ok(())
    }
}

/// How the score follows from the traits, each times its `weight`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Total {
    Sum,
    Mean,
}

impl Trait {
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), min: None, max: None, weight: None, levels: Vec::new() }
    }

    pub(super) fn scale(&self, of_prompt: Option<[f64; 2]>) -> Option<[f64; 2]> {
        let end = |own: Option<Score>, at: usize| own.map(|score| score.0).or(of_prompt.map(|scale| scale[at]));
        Some([end(self.min, 0)?, end(self.max, 1)?])
    }

    pub(super) fn check_all(traits: &[Self], scale: Option<[f64; 2]>, limits: &Limits) -> Result<(), Invalid> {
        check_count(traits.len(), limits)?;
        for (at, own) in traits.iter().enumerate() {
            let field = |part: &str| format!("traits[{at}].{part}");
            check_name(&field("name"), &own.name)?;
            let plain = plain_name(&own.name);
            if plain.is_empty() {
                return Err(Invalid::new(field("name"), "needs a letter or a digit"));
            }
            if traits[..at].iter().any(|earlier| plain_name(&earlier.name) == plain) {
                return Err(Invalid::new(field("name"), format!("is `{}`, which is taken", own.name)));
            }
            for (part, end) in [("min", own.min), ("max", own.max)] {
                end.map_or(Ok(()), |end| end.check(&field(part), None))?;
            }
            if own.weight.is_some_and(|weight| !(1e-3..=1e3).contains(&weight.0)) {
                return Err(Invalid::new(field("weight"), "must lie between 0.001 and 1000"));
            }
            Level::check_all(&own.levels, &field("levels"), own.scale(scale))?;
            match own.scale(scale) {
                Some([lowest, highest]) if lowest >= highest => {
                    return Err(Invalid::new(field("max"), format!("is {highest}, and must be above {lowest}")));
                }
                None if own.min.is_some() => return Err(Invalid::new(field("max"), "is needed with `min`")),
                None if own.max.is_some() => return Err(Invalid::new(field("min"), "is needed with `max`")),
                _ => {}
            }
        }
        Ok(())
    }
}

/// The scales that an essay's scores must fit. `None` is a scale that the prompt leaves open.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rubric {
    pub scale: Option<[f64; 2]>,
    /// In the prompt's order.
    pub traits: IndexMap<String, Option<[f64; 2]>>,
    /// Their texts, in the prompt's order.
    pub key_points: Vec<String>,
    pub step: Option<Score>,
    /// With the weight of each trait that goes into it.
    pub total: Option<(Total, IndexMap<String, f64>)>,
}

impl Rubric {
    pub fn scales(&self) -> Scales {
        Scales { score: self.scale, traits: self.traits.clone() }
    }

    /// `None` unless the traits make the score, and all of them are given.
    pub fn total_of(&self, traits: &TraitScores) -> Option<Score> {
        let (total, weights) = self.total.as_ref()?;
        let sum: Option<f64> = weights.iter().map(|(name, weight)| Some(weight * traits.get(name)?.0)).sum();
        let divisor = if *total == Total::Mean { weights.values().sum() } else { 1.0 };
        Some(Score((sum? / divisor * 100.0).round() / 100.0))
    }

    /// The score that goes with these traits: their total, or else the one that is given, which must fit.
    pub fn score_with(&self, given: Option<Score>, traits: &TraitScores) -> Result<Option<Score>, Invalid> {
        /// People round a mean.
        const LEEWAY: f64 = 0.051;
        match (given, self.total_of(traits)) {
            (Some(given), Some(total)) if (given.0 - total.0).abs() > LEEWAY => {
                Err(Invalid::new("score", format!("is {}, and the traits come to {}", given.0, total.0)))
            }
            (_, Some(total)) => Ok(Some(total)),
            (Some(given), None) => {
                given.check("score", self.scale)?;
                given.check_step("score", self.scale, self.step).map(|()| Some(given))
            }
            (None, None) => Ok(None),
        }
    }

    /// For a request, in which an unknown trait is refused.
    pub fn check(&self, essay: &Essay) -> Result<(), Invalid> {
        essay.check_scores(self.scale)?;
        let traits = essay.traits.clone().unwrap_or_default();
        self.check_traits(&traits)?;
        self.score_with(essay.score, &traits).map(drop)
    }

    /// For a row of a file, in which it is ignored.
    pub fn check_row(&self, essay: &Essay) -> Result<(), Invalid> {
        essay.check_scores(self.scale)?;
        self.own_traits(essay.traits.clone()).map_or(Ok(()), |scores| self.check_traits(&scores))
    }

    pub fn check_traits(&self, scores: &TraitScores) -> Result<(), Invalid> {
        for (name, score) in scores {
            let field = format!("traits.{name}");
            let scale = self.traits.get(name).ok_or_else(|| Invalid::new(&field, self.lacks_trait()))?;
            score.check(&field, *scale)?;
            score.check_step(&field, *scale, self.step)?;
        }
        Ok(())
    }

    fn lacks_trait(&self) -> String {
        if self.traits.is_empty() {
            return "is unknown: the essay has no prompt that names `traits`".to_owned();
        }
        let names: Vec<_> = self.traits.keys().map(String::as_str).collect();
        format!("is unknown: the prompt's traits are {}", names.join(", "))
    }

    /// The trait that a column of this name holds.
    pub fn trait_named(&self, column: &str) -> Option<&str> {
        let plain = plain_name(column);
        self.traits.keys().map(String::as_str).find(|name| plain_name(name) == plain)
    }

    /// Those of a row's scores that are this rubric's, under its names. One file may serve several prompts.
    pub fn own_traits(&self, scores: Option<TraitScores>) -> Option<TraitScores> {
        let own = scores?.into_iter().filter_map(|(name, score)| Some((self.trait_named(&name)?.to_owned(), score)));
        Some(own.collect::<TraitScores>()).filter(|own| !own.is_empty())
    }
}

/// What can be checked before the prompt is known.
pub(super) fn check_trait_scores(scores: &TraitScores, limits: &Limits) -> Result<(), Invalid> {
    check_count(scores.len(), limits)?;
    scores.keys().try_for_each(|name| check_name("traits", name))
}

fn check_count(count: usize, limits: &Limits) -> Result<(), Invalid> {
    if count > limits.traits {
        return Err(Invalid::new("traits", format!("has more than the limit of {} (limits.traits)", limits.traits)));
    }
    Ok(())
}

/// Without case, spaces and punctuation, as the headers of tables are compared.
fn plain_name(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
