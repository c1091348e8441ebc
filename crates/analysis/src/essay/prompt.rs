//! A writing task with its source passages.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::checks::check_text;
use super::{Invalid, Level, Limits, ReviewRule, Rubric, Score, Total, Trait, check_name};
use text::{Document, Format};

/// The name under which all sources together are reported; no source may take it.
pub const COMBINED: &str = "combined";

/// A prompt as its author writes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PromptSpec {
    pub title: Option<String>,
    /// The question. An essay that repeats its wording is not copying.
    pub instructions: Option<String>,
    #[serde(default)]
    pub sources: Vec<Passage>,
    /// The two sources whose AMC difference is reported; the first two, unless given.
    pub contrast: Option<[String; 2]>,
    pub score_min: Option<Score>,
    pub score_max: Option<Score>,
    /// Scores and trait scores go in steps of this, such as 1 or 0.5. Any, unless given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score_step: Option<Score>,
    /// What each score means.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<Level>,
    /// Makes the score follow from the traits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<Total>,
    /// What an answer should say. They need no sources.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub key_points: Vec<KeyPoint>,
    /// What raters score besides the whole essay.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub traits: Vec<Trait>,
    /// While the prompt has no scorer, its essays get a score from general qualities of writing, marked `provisional`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub provisional_scores: bool,
    /// How ratings become a score, and which essays go to a person. Left out, the rule stays as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<ReviewRule>,
}

/// One thing that an answer should say, in the teacher's own words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct KeyPoint {
    #[schema(example = "shared-risk")]
    pub name: String,
    #[schema(example = "People dare more in a team, because nobody takes the blame alone.")]
    pub text: String,
}

impl KeyPoint {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Passage {
    #[schema(example = "reading")]
    pub name: String,
    #[schema(example = "A group spreads the risk of a decision among its members.")]
    pub text: String,
}

impl PromptSpec {
    pub fn check(&self, limits: &Limits) -> Result<(), Invalid> {
        for (field, text) in [("title", &self.title), ("instructions", &self.instructions)] {
            let given = text.as_deref().filter(|text| !text.trim().is_empty());
            given.map_or(Ok(()), |text| check_text(field, text, limits.source_chars, "source_chars"))?;
        }
        if self.sources.len() > limits.sources {
            return Err(Invalid::new(
                "sources",
                format!("has more than the limit of {} (limits.sources)", limits.sources),
            ));
        }
        if self.sources.iter().map(|source| source.text.chars().count()).sum::<usize>() > limits.prompt_chars {
            let cause = format!(
                "together have more than the limit of {} characters (limits.prompt_chars)",
                limits.prompt_chars
            );
            return Err(Invalid::new("sources", cause));
        }
        for (at, Passage { name, text }) in self.sources.iter().enumerate() {
            let [name_field, text_field] = ["name", "text"].map(|part| format!("sources[{at}].{part}"));
            check_name(&name_field, name)?;
            check_text(&text_field, text, limits.source_chars, "source_chars")?;
            if name == COMBINED || self.position(name) != Some(at) {
                return Err(Invalid::new(name_field, format!("is `{name}`, which is taken")));
            }
            check_has_words(&text_field, text)?;
        }
        self.check_key_points(limits)?;
        if self.contrast.is_some() && self.contrast_positions().is_none_or(|[first, second]| first == second) {
            return Err(Invalid::new("contrast", "must name two different sources of this prompt"));
        }
        self.check_scale()?;
        self.review.as_ref().map_or(Ok(()), ReviewRule::check)?;
        if self.provisional_scores && self.scale().is_none() {
            return Err(Invalid::new("provisional_scores", "needs `score_min` and `score_max`"));
        }
        if self.score_step.is_some_and(|step| !(0.001..=1e6).contains(&step.0)) {
            return Err(Invalid::new("score_step", "must be at least 0.001"));
        }
        Level::check_all(&self.levels, "levels", self.scale())?;
        Trait::check_all(&self.traits, self.scale(), limits)?;
        self.total.map_or(Ok(()), |_| self.check_total())
    }

    fn check_total(&self) -> Result<(), Invalid> {
        let rubric = self.rubric();
        let end = |at: usize| {
            let ends = rubric.traits.iter().map(|(name, scale)| Some((name.clone(), Score((*scale)?[at]))));
            rubric.total_of(&ends.collect::<Option<_>>()?).filter(|_| !self.traits.is_empty())
        };
        match (end(0), end(1), self.scale()) {
            (Some(low), Some(high), Some([lowest, highest])) if lowest <= low.0 && high.0 <= highest => Ok(()),
            (Some(low), Some(high), Some(_)) => {
                let cause =
                    format!("runs from {} to {}, so `score_min` and `score_max` must take that in", low.0, high.0);
                Err(Invalid::new("total", cause))
            }
            _ => Err(Invalid::new("total", "needs `traits`, `score_min` and `score_max`")),
        }
    }

    fn check_scale(&self) -> Result<(), Invalid> {
        match (self.score_min, self.score_max) {
            (Some(_), None) => Err(Invalid::new("score_max", "is needed with `score_min`")),
            (None, Some(_)) => Err(Invalid::new("score_min", "is needed with `score_max`")),
            (Some(lowest), Some(highest)) if lowest >= highest => {
                Err(Invalid::new("score_max", "must be above `score_min`"))
            }
            (Some(lowest), Some(highest)) => lowest.check("score_min", None).and(highest.check("score_max", None)),
            (None, None) => Ok(()),
        }
    }

    fn check_key_points(&self, limits: &Limits) -> Result<(), Invalid> {
        if self.key_points.len() > limits.key_points {
            let cause = format!("has more than the limit of {} (limits.key_points)", limits.key_points);
            return Err(Invalid::new("key_points", cause));
        }
        for (at, KeyPoint { name, text }) in self.key_points.iter().enumerate() {
            let [name_field, text_field] = ["name", "text"].map(|part| format!("key_points[{at}].{part}"));
            check_name(&name_field, name)?;
            check_text(&text_field, text, limits.key_point_chars, "key_point_chars")?;
            check_has_words(&text_field, text)?;
            if self.key_points[..at].iter().any(|earlier| earlier.name == *name) {
                return Err(Invalid::new(name_field, format!("is `{name}`, which is taken")));
            }
        }
        Ok(())
    }

    pub fn scale(&self) -> Option<[f64; 2]> {
        Some([self.score_min?.0, self.score_max?.0])
    }

    pub fn rubric(&self) -> Rubric {
        let traits = self.traits.iter().map(|own| (own.name.clone(), own.scale(self.scale())));
        let key_points = self.key_points.iter().map(|point| point.text.clone()).collect();
        let weights = self.traits.iter().map(|own| (own.name.clone(), own.weight.map_or(1.0, |weight| weight.0)));
        let total = self.total.map(|total| (total, weights.collect()));
        Rubric { scale: self.scale(), traits: traits.collect(), key_points, step: self.score_step, total }
    }

    /// Whether both have the same texts, scales and key points.
    pub fn scores_like(&self, other: &Self) -> bool {
        self.clone().with_settings_of(other) == *other
    }

    /// This version after an edit, or `None` if the edit needs a new one. Its texts stay, so that offsets hold.
    pub fn edited_in_place(&self, edit: &Self) -> Option<Self> {
        self.trimmed().scores_like(&edit.trimmed()).then(|| self.clone().with_settings_of(edit))
    }

    /// Settings are the fields that change without a new version.
    fn with_settings_of(mut self, other: &Self) -> Self {
        self.traits.iter_mut().zip(&other.traits).for_each(|(own, theirs)| own.levels = theirs.levels.clone());
        Self {
            levels: other.levels.clone(),
            title: other.title.clone(),
            provisional_scores: other.provisional_scores,
            review: other.review.clone(),
            ..self
        }
    }

    fn trimmed(&self) -> Self {
        let mut spec = self.clone();
        let sources = spec.sources.iter_mut().map(|source| &mut source.text);
        let key_points = spec.key_points.iter_mut().map(|point| &mut point.text);
        for text in sources.chain(key_points).chain(&mut spec.instructions) {
            *text = text.trim().to_owned();
        }
        spec.instructions.take_if(|question| question.is_empty());
        spec
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.sources.iter().position(|source| source.name == name)
    }

    pub fn contrast_positions(&self) -> Option<[usize; 2]> {
        let [first, second] = self.contrast.as_ref()?;
        Some([self.position(first)?, self.position(second)?])
    }
}

fn check_has_words(field: &str, text: &str) -> Result<(), Invalid> {
    let has_words = text.contains(|c: char| c.is_ascii_alphanumeric())
        || Document::new(text, Format::Text).words().next().is_some();
    if has_words { Ok(()) } else { Err(Invalid::new(field, "has no words")) }
}
