//! Any analysis behind one interface, so that the engine, exports and the API description can list them.

use std::marker::PhantomData;

use serde::Serialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;
use utoipa::openapi::schema::{ObjectBuilder, OneOfBuilder, Type};
use utoipa::openapi::{Ref, RefOr, Schema};

use crate::advisories::Advisories;
use crate::engine::{Analysis, Column, ExportNames, Task};
use crate::subject::Subject;

/// The schemas that others refer to by name.
type Components = Vec<(String, RefOr<Schema>)>;

pub trait Registered: Sync {
    fn name(&self) -> &'static str;
    fn version(&self) -> u32;
    fn applies_to(&self, task: &Task) -> bool;
    fn section(&self, task: &Task, subject: &Subject, advisories: &mut Advisories) -> Section;
    fn export_columns(&self, names: &ExportNames) -> Vec<Column>;
    fn figures_schema(&self, components: &mut Components) -> RefOr<Schema>;
    fn evidence_schema(&self, components: &mut Components) -> RefOr<Schema>;
}

/// What one analysis found, as JSON. Both are null where it did not run.
#[derive(Default)]
pub struct Section {
    pub figures: Box<RawValue>,
    pub evidence: Box<RawValue>,
}

/// Where an analysis puts what it finds.
pub struct Output<'a, A> {
    pub advisories: &'a mut Advisories,
    section: Section,
    wants_evidence: bool,
    analysis: PhantomData<A>,
}

impl<A: Analysis> Output<'_, A> {
    pub fn report(&mut self, figures: &A::Figures, evidence: &A::Evidence) {
        self.section.figures = to_json(figures);
        if self.wants_evidence {
            self.section.evidence = to_json(evidence);
        }
    }
}

fn to_json(value: &impl Serialize) -> Box<RawValue> {
    let json = serde_json::to_string(value).expect("a section is plain data");
    // SAFETY: serde_json has just written it. `to_raw_value` would read it all again, which costs as much.
    unsafe { RawValue::from_string_unchecked(json) }
}

impl<A: Analysis> Registered for A {
    fn name(&self) -> &'static str {
        A::NAME
    }

    fn version(&self) -> u32 {
        A::VERSION
    }

    fn applies_to(&self, task: &Task) -> bool {
        A::applies(task)
    }

    fn section(&self, task: &Task, subject: &Subject, advisories: &mut Advisories) -> Section {
        let mut output =
            Output { advisories, section: Section::default(), wants_evidence: task.evidence, analysis: PhantomData };
        A::run(task, subject, &mut output);
        output.section
    }

    fn export_columns(&self, names: &ExportNames) -> Vec<Column> {
        A::columns(names)
    }

    fn figures_schema(&self, components: &mut Components) -> RefOr<Schema> {
        nullable::<A::Figures>(components)
    }

    fn evidence_schema(&self, components: &mut Components) -> RefOr<Schema> {
        nullable::<A::Evidence>(components)
    }
}

fn nullable<T: ToSchema>(components: &mut Components) -> RefOr<Schema> {
    T::schemas(components);
    let schema = match T::schema() {
        list @ RefOr::T(Schema::Array(_)) => list,
        named => {
            components.push((T::name().into(), named));
            Ref::from_schema_name(T::name()).into()
        }
    };
    Schema::OneOf(OneOfBuilder::new().item(ObjectBuilder::new().schema_type(Type::Null)).item(schema).build()).into()
}
