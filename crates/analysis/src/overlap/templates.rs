//! Gathers the passages that many writers share into templates.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::link::Place;
use super::{Key, Link};
use text::Span;

/// One passage, wherever it stands.
pub struct Template {
    /// Each essay once, the earliest first.
    pub uses: Vec<(Key, Span)>,
    /// The use of median length, and that length.
    pub example: (Key, Span),
    pub words: u32,
}

/// A passage that many essays have, as a memorised answer would show.
#[derive(Debug, Serialize, ToSchema)]
pub struct TemplateFinding {
    /// As one of the essays has it; null once retention has removed that text.
    pub text: Option<String>,
    pub words: u32,
    pub essay_count: usize,
    pub essays: Vec<TemplateUse>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct TemplateUse {
    pub id: String,
    #[serde(flatten)]
    pub span: Span,
}

impl Template {
    /// `text` is the whole of the example's essay. The first `most` essays are listed.
    pub fn finding<'a>(&self, text: Option<&str>, most: usize, id: impl Fn(Key) -> Option<&'a str>) -> TemplateFinding {
        let passage = self.example.1.range();
        let listed = self.uses.iter().take(most);
        TemplateFinding {
            text: text.map(|text| text.chars().skip(passage.start).take(passage.len()).collect()),
            words: self.words,
            essay_count: self.uses.len(),
            essays: listed
                .filter_map(|(essay, span)| Some(TemplateUse { id: id(*essay)?.to_owned(), span: *span }))
                .collect(),
        }
    }
}

/// Those of the most essays first. Two places are of one template if a link joins them, or if they are mostly the same
/// words of one essay.
pub fn templates(links: &[Link]) -> Vec<Template> {
    let mut places: Vec<(Key, Place)> = Vec::new();
    for link in links {
        for passage in link.passages.iter().filter(|passage| passage.is_template()) {
            places.extend(link.essays.into_iter().zip(passage.places));
        }
    }
    let mut sets = Sets((0..places.len()).collect());
    (0..places.len()).step_by(2).for_each(|earlier| sets.join(earlier, earlier + 1));

    let mut order: Vec<usize> = (0..places.len()).collect();
    order.sort_by_key(|at| (places[*at].0, Reverse(places[*at].1.words), places[*at].1.first));
    let mut longest = Vec::new();
    for of_essay in order.chunk_by(|one, other| places[*one].0 == places[*other].0) {
        let start = longest.len();
        for &at in of_essay {
            match longest[start..].iter().find(|longer: &&usize| mostly_covers(&places[**longer].1, &places[at].1)) {
                Some(longer) => sets.join(*longer, at),
                None => longest.push(at),
            }
        }
    }

    let mut by_set: BTreeMap<usize, Vec<(Key, Place)>> = BTreeMap::new();
    longest.into_iter().for_each(|at| by_set.entry(sets.root(at)).or_default().push(places[at]));
    let mut templates: Vec<_> = by_set.into_values().map(template).collect();
    templates.sort_by_key(|found| (Reverse((found.uses.len(), found.words)), found.example.0, found.example.1.start));
    templates
}

fn mostly_covers(longer: &Place, shorter: &Place) -> bool {
    let both = longer.range().end.min(shorter.range().end).saturating_sub(longer.first.max(shorter.first) as usize);
    2 * both > shorter.words as usize
}

/// `places` are by essay, and then the longest first.
fn template(mut places: Vec<(Key, Place)>) -> Template {
    places.dedup_by_key(|(essay, _)| *essay);
    let uses = places.iter().map(|(essay, place)| (*essay, place.span)).collect();
    places.sort_by_key(|(_, place)| place.words);
    let (essay, median) = places[(places.len() - 1) / 2];
    Template { uses, example: (essay, median.span), words: median.words }
}

/// Disjoint sets, as each item's parent.
struct Sets(Vec<usize>);

impl Sets {
    fn root(&mut self, mut item: usize) -> usize {
        while self.0[item] != item {
            self.0[item] = self.0[self.0[item]];
            item = self.0[item];
        }
        item
    }

    fn join(&mut self, one: usize, other: usize) {
        let roots = [self.root(one), self.root(other)];
        self.0[roots[0].max(roots[1])] = roots[0].min(roots[1]);
    }
}
