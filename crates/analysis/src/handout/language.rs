//! Language errors by kind, for one writer and for a class.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::{Feedback, Item, Paper, error_id};
use crate::errors::{ErrorKind, LanguageError};
use text::Span;

const CONTEXT_TOKENS: usize = 4;
const MOST_EXAMPLES: usize = 5;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ErrorGroup {
    kind: ErrorKind,
    pub(super) title: &'static str,
    /// In the essay's order.
    pub(super) items: Vec<Item>,
}

pub(super) fn item(paper: &Paper, error: &LanguageError) -> Item {
    let span = Span { start: error.start, end: error.end };
    let item = Item::new(error_id(error.kind, error.start), &error.why).quoting(paper, span);
    Item { fix: Some(error.fix.clone()), context: Some(paper.around(span, CONTEXT_TOKENS)), ..item }
}

pub(super) fn by_kind(paper: &Paper) -> Vec<ErrorGroup> {
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    paper.errors.iter().for_each(|error| kinds.entry(error.kind).or_default().push(item(paper, error)));
    let mut groups: Vec<_> =
        kinds.into_iter().map(|(kind, items)| ErrorGroup { kind, title: kind.title(), items }).collect();
    groups.sort_by_key(|group| Reverse(group.items.len()));
    groups
}

#[derive(Serialize, ToSchema)]
pub struct CommonErrors {
    kind: ErrorKind,
    title: &'static str,
    /// The ids of the essays that have any.
    essays: Vec<String>,
    errors: usize,
    /// The corrections that most writers need, once each. They name no writer.
    examples: Vec<Item>,
}

/// The kind that most writers have comes first.
pub fn commonest_errors(class: &[Feedback]) -> Vec<CommonErrors> {
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for page in class {
        page.errors
            .iter()
            .for_each(|group| kinds.entry(group.kind).or_default().push((page.id.as_str(), &group.items[..])));
    }
    let mut common: Vec<_> = kinds
        .into_iter()
        .map(|(kind, writers)| CommonErrors {
            kind,
            title: kind.title(),
            essays: writers.iter().map(|(id, _)| (*id).to_owned()).collect(),
            errors: writers.iter().map(|(_, items)| items.len()).sum(),
            examples: examples(&writers),
        })
        .collect();
    common.sort_by_key(|kind| Reverse((kind.essays.len(), kind.errors)));
    common
}

fn examples(writers: &[(&str, &[Item])]) -> Vec<Item> {
    let mut corrections = BTreeMap::<_, Vec<(&str, &Item)>>::new();
    for (writer, item) in writers.iter().flat_map(|(writer, items)| items.iter().map(move |item| (*writer, item))) {
        let needed_by = corrections
            .entry((item.quote.as_deref().map(str::to_lowercase), item.fix.as_deref().map(str::to_lowercase)))
            .or_default();
        if needed_by.last().is_none_or(|(last, _)| *last != writer) {
            needed_by.push((writer, item));
        }
    }
    let mut corrections: Vec<_> = corrections.into_values().collect();
    corrections.sort_by_key(|needed_by| Reverse(needed_by.len()));
    corrections.iter().take(MOST_EXAMPLES).map(|needed_by| Item { essay: None, ..needed_by[0].1.clone() }).collect()
}
