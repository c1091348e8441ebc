//! What a new draft has mended.

use super::next_steps::longest_copied;
use super::{Edits, Item, Paper, language};
use crate::key_points::PointStatus;
use text::Span;

pub(super) fn mended(earlier: &Paper, its_edits: &Edits, now: &Paper) -> Vec<Item> {
    if now.result.text.is_none() {
        return Vec::new();
    }
    let mut mended = points(earlier, now);
    if longest_copied(earlier).is_some() && longest_copied(now).is_none() {
        mended.push(Item::new(
            "mended-copying",
            "The wording that you had copied from the source is gone, or now marked as a quotation.",
        ));
    }
    mended.extend(errors(earlier, its_edits, now));
    mended
}

fn points(earlier: &Paper, now: &Paper) -> Vec<Item> {
    let before = earlier.points();
    let lacked =
        |name: &str| before.iter().any(|point| point.found.name == name && point.found.status != PointStatus::Made);
    let added =
        now.points().into_iter().filter(|point| point.found.status == PointStatus::Made && lacked(&point.found.name));
    let text = whole(earlier);
    let rewritten = added.filter(|point| point.sentences.iter().any(|sentence| !text.contains(&now.quote(*sentence))));
    rewritten.filter_map(|point| point.item(now, "mended", "You now make a key point")).collect()
}

/// An error counts as mended only where its correction now stands between the same words, not where it was deleted.
fn errors(earlier: &Paper, its_edits: &Edits, now: &Paper) -> Vec<Item> {
    let text = whole(now);
    let mended = earlier.errors.iter().filter_map(|error| {
        let item = language::item(earlier, error);
        let [before, after] = earlier.around(Span { start: error.start, end: error.end }, 1);
        let holds = |words: &str| {
            text.contains(&format!("{before}{words}{after}").split_whitespace().collect::<Vec<_>>().join(" "))
        };
        let is_mended = holds(&error.fix)
            && !holds(item.quote.as_deref()?)
            && !its_edits.get(&item.id).is_some_and(|edit| edit.hidden);
        is_mended.then(|| Item {
            id: format!("mended-{}", item.id),
            detail: "You corrected this.".to_owned(),
            essay: None,
            ..item
        })
    });
    let mut seen = foldhash::HashSet::default();
    mended.filter(|item| seen.insert(item.id.clone())).collect()
}

fn whole(paper: &Paper) -> String {
    paper.quote(Span { start: 0, end: u32::MAX })
}
