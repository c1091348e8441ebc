//! Language errors by kind, for one writer and for a class.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Feedback, Item, Paper, id_of};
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

impl ErrorGroup {
    pub(super) fn errors(&self) -> usize {
        self.items.iter().map(|item| 1 + item.again.len()).sum()
    }
}

/// A slip of spelling is one item however often it is made. Grammar depends on its sentence.
pub(super) fn item(paper: &Paper, error: &LanguageError) -> Item {
    let span = Span { start: error.start, end: error.end };
    let id = match error.kind {
        ErrorKind::Spelling | ErrorKind::Punctuation => id_of("slip", &format!("{} {}", paper.quote(span), error.fix)),
        _ => format!("grammar-{}", error.start),
    };
    let item = Item::new(id, &error.why).quoting(paper, span);
    Item { fix: Some(error.fix.clone()), context: Some(paper.around(span, CONTEXT_TOKENS)), ..item }
}

pub(super) fn by_kind(paper: &Paper) -> Vec<ErrorGroup> {
    let mut kinds = BTreeMap::<_, IndexMap<_, Item>>::new();
    for error in &paper.errors {
        let item = item(paper, error);
        let same = kinds.entry(error.kind).or_default().entry(item.id.clone());
        same.and_modify(|first| first.again.extend(item.essay)).or_insert(item);
    }
    let group = |(kind, items): (ErrorKind, IndexMap<_, _>)| ErrorGroup {
        kind,
        title: kind.title(),
        items: items.into_values().collect(),
    };
    let mut groups: Vec<_> = kinds.into_iter().map(group).collect();
    groups.sort_by_key(|group| Reverse(group.errors()));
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
            errors: writers.iter().flat_map(|(_, items)| *items).map(|item| 1 + item.again.len()).sum(),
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
    corrections
        .iter()
        .take(MOST_EXAMPLES)
        .map(|needed_by| Item { essay: None, again: Vec::new(), ..needed_by[0].1.clone() })
        .collect()
}
