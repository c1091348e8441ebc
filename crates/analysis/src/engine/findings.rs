//! What the engine found in one essay: a section for each analysis.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;
use utoipa::openapi::schema::{ArrayBuilder, ObjectBuilder};
use utoipa::openapi::{Ref, RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use super::sections::Sections;
use super::{Analysis, FirstLanguage, KeyPointsMade, REGISTERED, ScorePrediction, SourceUse};
use crate::advisories::{Advisories, Advisory};
use crate::first_language::NativeLanguage;
use crate::key_points::PointResult;
use crate::score::PredictedScore;
use crate::sources::Similarity;
use crate::subject::ENGINE_VERSION;
use text::Span;

/// Each section's version. Format 1 stored none, and its sections count as version 1.
type Versions = BTreeMap<Cow<'static, str>, u32>;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Findings {
    pub engine: String,
    pub words: usize,
    #[serde(flatten)]
    sections: Sections,
    pub advisories: Advisories,
    /// Where watch phrases are, if they were looked for just now. It is for the review queue, and no part of a result.
    #[serde(skip)]
    pub watched: Option<Vec<Span>>,
    #[serde(skip)]
    versions: Versions,
}

/// The sections that this release knows, each as its own type.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Figures {
    pub words: usize,
    pub similarity: Option<Similarity>,
    pub key_points: Option<Vec<PointResult>>,
    pub native_language: Option<NativeLanguage>,
    pub predicted_score: Option<PredictedScore>,
    pub advisories: Vec<Advisory>,
}

impl Findings {
    pub(super) fn new(words: usize) -> Self {
        Self {
            engine: ENGINE_VERSION.to_owned(),
            words,
            sections: Sections::default(),
            advisories: Advisories::default(),
            watched: None,
            versions: Versions::new(),
        }
    }

    /// `None` if that analysis did not run, or a later release stored it in a form that this one would misread.
    pub fn get<A: Analysis>(&self) -> Option<A::Figures> {
        self.is_legible(A::NAME, A::VERSION).then(|| self.sections.parse(A::NAME))?
    }

    pub fn figures(&self) -> Figures {
        Figures {
            words: self.words,
            similarity: self.get::<SourceUse>(),
            key_points: self.get::<KeyPointsMade>(),
            native_language: self.get::<FirstLanguage>(),
            predicted_score: self.get::<ScorePrediction>(),
            advisories: self.advisories.known().cloned().collect(),
        }
    }

    /// One section without a type, and null for `None`.
    pub fn as_json(&self, name: &str, version: u32) -> Value {
        self.is_legible(name, version).then(|| self.sections.parse(name)).flatten().unwrap_or_default()
    }

    pub fn has(&self, name: &str) -> bool {
        self.sections.has(name)
    }

    /// Whether a later engine made it, or it has a section that this release could not make again.
    pub fn is_of_later_release(&self) -> bool {
        let is_later_engine = (self.engine.len(), self.engine.as_str()) > (ENGINE_VERSION.len(), ENGINE_VERSION);
        let is_known = |name: &str, version: u32| {
            REGISTERED.iter().any(|analysis| analysis.name() == name && analysis.version() >= version)
        };
        is_later_engine || self.versions.iter().any(|(name, version)| !is_known(name, *version))
    }

    fn is_legible(&self, name: &str, newest_known: u32) -> bool {
        self.versions.get(name).is_none_or(|version| *version <= newest_known)
    }

    pub(super) fn set(&mut self, name: &'static str, version: u32, figures: Box<RawValue>) {
        self.sections.set(name, figures);
        if self.has(name) {
            self.versions.insert(name.into(), version);
        }
    }

    pub(super) fn take(&mut self, name: &str) -> Box<RawValue> {
        self.sections.take_json(name)
    }

    /// The result's own JSON, which the SQL views read, with the versions added.
    pub fn to_stored(&self) -> String {
        #[derive(Serialize)]
        struct Stored<'a> {
            #[serde(flatten)]
            findings: &'a Findings,
            versions: &'a Versions,
        }
        serde_json::to_string(&Stored { findings: self, versions: &self.versions }).expect("findings are plain data")
    }

    pub fn from_stored(json: &str) -> serde_json::Result<Self> {
        let mut fields: Sections = serde_json::from_str(json)?;
        Ok(Self {
            engine: fields.take("engine")?,
            words: fields.take("words")?,
            advisories: fields.take("advisories")?,
            watched: None,
            versions: fields.take("versions").unwrap_or_default(),
            sections: fields,
        })
    }
}

impl PartialSchema for Findings {
    fn schema() -> RefOr<Schema> {
        let mut object = ObjectBuilder::new()
            .description(Some("What the engine found."))
            .property("engine", String::schema())
            .property("words", usize::schema());
        for analysis in REGISTERED {
            object = object.property(analysis.name(), analysis.figures_schema(&mut Vec::new()));
        }
        let advisories = ArrayBuilder::new().items(Ref::from_schema_name(Advisory::name()));
        object.property("advisories", advisories).required("engine").required("words").required("advisories").into()
    }
}

impl ToSchema for Findings {
    fn name() -> Cow<'static, str> {
        "Analysis".into()
    }

    fn schemas(components: &mut Vec<(String, RefOr<Schema>)>) {
        components.push((Advisory::name().into(), Advisory::schema()));
        Advisory::schemas(components);
        for analysis in REGISTERED {
            analysis.figures_schema(components);
        }
    }
}
