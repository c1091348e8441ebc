//! The learned judgements behind marks and key points.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde::Serialize;

use super::marks::{MarkInputs, Standing};
use super::sentences::PairInputs;
use learn::learners::{Inputs, Judge, StoredJudge};
use text::Span;

pub struct Judges {
    /// Does this essay sentence draw on this source sentence?
    pub pair: Judge<PairInputs>,
    /// Would a mark on this sentence be right, given its neighbours?
    pub mark: Judge<MarkInputs>,
    /// Does an answer draw on this source sentence?
    pub importance: Judge<Standing>,
    /// Those of the key points, which know their own inputs.
    others: BTreeMap<String, StoredJudge>,
}

impl Judges {
    /// A judge that the file lacks answers one half, which lets a trainer fit them one after another.
    pub fn read(json: &str) -> Result<Self, String> {
        let mut stored: BTreeMap<String, StoredJudge> =
            serde_json::from_str(json).map_err(|error| error.to_string())?;
        fn take<I: Inputs>(stored: &mut BTreeMap<String, StoredJudge>, name: &'static str) -> Result<Judge<I>, String> {
            Judge::new(name, stored.remove(name).unwrap_or_default())
        }
        Ok(Self {
            pair: take(&mut stored, "pair")?,
            mark: take(&mut stored, "mark")?,
            importance: take(&mut stored, "importance")?,
            others: stored,
        })
    }

    pub(crate) fn other<I: Inputs>(&self, name: &'static str) -> Judge<I> {
        Judge::new(name, self.others.get(name).cloned().unwrap_or_default()).expect("the judges fit this build")
    }
}

/// Puts questions to the judges. For a trainer it also keeps them, so that training sees what prediction does.
pub struct Panel<'a> {
    pub judges: &'a Judges,
    pub record: Option<&'a RefCell<Vec<Question>>>,
}

#[derive(Serialize)]
pub struct Question {
    pub judge: &'static str,
    #[serde(flatten)]
    pub about: About,
    pub inputs: Vec<f32>,
    #[serde(skip)]
    pub names: Vec<&'static str>,
}

/// An essay's sentence, and a passage of the source or key point at the place `text`.
#[derive(Clone, Copy, Default, Serialize)]
pub struct About {
    pub essay: Span,
    pub text: usize,
    pub passage: Span,
}

impl Panel<'_> {
    /// False only while a trainer has yet to fit it, when what follows from its answer is not worth working out.
    pub fn has_fitted<I>(&self, judge: &Judge<I>) -> bool {
        self.judges.others.contains_key(judge.name)
    }

    pub fn ask<I: Inputs>(&self, judge: &Judge<I>, inputs: &I, about: About) -> f32 {
        if let Some(record) = self.record {
            let mut values = Vec::new();
            inputs.each(&mut |value| values.push(value));
            record.borrow_mut().push(Question { judge: judge.name, about, inputs: values, names: I::names() });
        }
        judge.probability(inputs)
    }
}
