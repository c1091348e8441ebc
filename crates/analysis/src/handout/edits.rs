//! A teacher's changes to a page. They are kept by the item's id, apart from the result, and so survive a rescore.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Feedback, Item};
use crate::essay::Invalid;

const LONGEST_CHARS: usize = 2000;

pub type Edits = BTreeMap<String, Edit>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(as = FeedbackEdit)]
pub struct Edit {
    pub hidden: bool,
    /// In place of the item's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

impl Edit {
    pub fn check(&self, field: &str) -> Result<(), Invalid> {
        let is_unfit = |text: &String| text.chars().count() > LONGEST_CHARS || text.contains('\0');
        if self.detail.iter().chain(&self.fix).any(is_unfit)
            || self.detail.as_ref().is_some_and(|text| text.trim().is_empty())
        {
            return Err(Invalid::new(field, format!("must have 1 to {LONGEST_CHARS} characters of text")));
        }
        Ok(())
    }
}

impl Feedback {
    fn lists(&mut self) -> impl Iterator<Item = &mut Vec<Item>> {
        let lists = [&mut self.comments, &mut self.strengths, &mut self.next_steps, &mut self.mended, &mut self.marks];
        lists.into_iter().chain(self.errors.iter_mut().map(|group| &mut group.items))
    }

    pub fn has_item(&mut self, id: &str) -> bool {
        self.lists().flatten().any(|item| item.id == id)
    }

    /// Nothing moves up in a hidden item's place, since the teacher would not have seen it.
    pub fn edited(mut self, edits: &Edits, keeps_hidden: bool) -> Self {
        for list in self.lists() {
            for item in list.iter_mut() {
                let Some(Edit { hidden, detail, fix }) = edits.get(&item.id).cloned() else { continue };
                item.hidden = hidden;
                item.reworded = detail.is_some() || fix.is_some();
                item.detail = detail.unwrap_or_else(|| item.detail.clone());
                item.fix = item.fix.take().map(|own| fix.unwrap_or(own));
            }
            list.retain(|item| keeps_hidden || !item.hidden);
        }
        self.errors.retain(|group| !group.items.is_empty());
        self.errors.sort_by_key(|group| std::cmp::Reverse(group.errors()));
        self
    }
}
