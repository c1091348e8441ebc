//! Where in the texts the figures come from: a section for each analysis, of the same version as its figures.

mod format_1;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use text::EssayPart;
use utoipa::openapi::schema::{ArrayBuilder, ObjectBuilder};
use utoipa::openapi::{Ref, RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use super::sections::Sections;
use crate::engine::{Analysis, REGISTERED, SourceUse};
use crate::feedback::{self, Advice};
use crate::sources::Mark;

/// The first byte of stored evidence. What follows is its JSON, compressed by LZ4.
const FORMAT: u8 = 2;
/// The section with an essay's heading, block quotations, references and notes, if it has any.
pub const PARTS: &str = "parts";

/// It holds offsets and no words.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Evidence(Sections);

impl Evidence {
    /// `None` if that analysis did not run, or an earlier or later release gave it another shape.
    pub fn get<A: Analysis<Evidence: serde::de::DeserializeOwned>>(&self) -> Option<A::Evidence> {
        self.0.parse(A::NAME)
    }

    /// Those of the section on the sources, without the cost of reading the rest of it.
    pub fn marks(&self) -> Option<Vec<Mark>> {
        #[derive(Deserialize)]
        struct Marks {
            #[serde(default)]
            marks: Vec<Mark>,
        }
        self.0.parse::<Marks>(SourceUse::NAME).map(|section| section.marks)
    }

    pub fn advice(&self) -> Vec<Advice> {
        self.0.parse(feedback::NAME).unwrap_or_default()
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.0.has(name)
    }

    pub(super) fn set(&mut self, name: &'static str, evidence: Box<RawValue>) {
        self.0.set(name, evidence);
    }

    pub(super) fn take(&mut self, name: &str) -> Box<RawValue> {
        self.0.take_json(name)
    }

    pub fn to_stored(&self) -> Vec<u8> {
        let mut json = Vec::with_capacity(self.0.bytes() + "{}".len());
        serde_json::to_writer(&mut json, self).expect("evidence is plain data");
        [&[FORMAT][..], &lz4_flex::compress_prepend_size(&json)].concat()
    }

    /// `None` for bytes that this release cannot read.
    pub fn from_stored(bytes: &[u8]) -> Option<Self> {
        let json = match bytes.split_first()? {
            (&FORMAT, compressed) => lz4_flex::decompress_size_prepended(compressed).ok()?,
            (1, postcard) => format_1::to_json(postcard)?,
            _ => return None,
        };
        serde_json::from_slice(&json).ok().map(Self)
    }
}

impl PartialSchema for Evidence {
    fn schema() -> RefOr<Schema> {
        let mut object = ObjectBuilder::new()
            .description(Some("Where in the texts the figures come from. It holds offsets and no words."));
        for analysis in REGISTERED {
            object = object.property(analysis.name(), analysis.evidence_schema(&mut Vec::new()));
        }
        object = object.property(PARTS, ArrayBuilder::new().items(Ref::from_schema_name(EssayPart::name())));
        object.property(feedback::NAME, ArrayBuilder::new().items(Ref::from_schema_name(Advice::name()))).into()
    }
}

impl ToSchema for Evidence {
    fn schemas(components: &mut Vec<(String, RefOr<Schema>)>) {
        components.push((Advice::name().into(), Advice::schema()));
        Advice::schemas(components);
        components.push((EssayPart::name().into(), EssayPart::schema()));
        EssayPart::schemas(components);
        for analysis in REGISTERED {
            analysis.evidence_schema(components);
        }
    }
}
