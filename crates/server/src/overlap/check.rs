//! Compares the essays that wait with their tenant's others, a few at a time.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use analysis::essay::PromptSpec;
use analysis::overlap::{Given, Holder, Key, Link, Matcher, Wording, Writer, candidates, mark_common};
use text::Format;

use super::Overlaps;
use super::sql::Among;
use super::turn::{OverlapText, OverlapTurn};
use crate::platform::fairness::Priority;
use crate::platform::{Error, Result, Tenant};

/// A turn holds a lock that deletions wait for, so it must not wait behind a batch.
const PRIORITY: Priority = Priority::Request;
/// Candidates are read so many at a time, and fewer if they are long.
const CANDIDATE_WORDS_AT_ONCE: u32 = 400_000;

/// An essay, ready to be compared.
struct Read {
    holder: Holder,
    wording: Wording,
}

impl Overlaps {
    /// One turn, at essays whose key is at most `up_to`. False if none was waiting.
    pub(super) async fn check_overlap(&self, tenant: Tenant, among: Among<'_>, up_to: Key) -> Result<bool> {
        let _place = self.comparing.turns.acquire().await;
        let turn = self.begin_overlap(tenant).await?;
        Check { overlap: self, turn }.run(among, up_to).await
    }
}

struct Check<'a> {
    overlap: &'a Overlaps,
    turn: OverlapTurn,
}

impl Check<'_> {
    async fn run(mut self, among: Among<'_>, up_to: Key) -> Result<bool> {
        let taken = self.turn.take(among, up_to).await?;
        let (compared, new): (Vec<_>, Vec<_>) = taken.iter().partition(|(_, is_compared)| *is_compared);
        let keys = |taken: Vec<&(Key, bool)>| taken.into_iter().map(|(essay, _)| *essay).collect::<Vec<_>>();
        let mut with_links_cut = keys(compared);
        let mut links = Vec::new();
        if !new.is_empty() {
            let new = keys(new);
            with_links_cut.extend(self.turn.forget(&new).await?);
            links = self.link(&new).await?;
        }
        if !(links.is_empty() && with_links_cut.is_empty()) {
            self.weigh(links, with_links_cut).await?;
        }
        self.turn.commit().await?;
        Ok(!taken.is_empty())
    }

    async fn link(&mut self, essays: &[Key]) -> Result<Vec<Link>> {
        let new = Arc::new(self.read(essays).await?);
        let essays = new.clone();
        let prints = move || essays.iter().map(|read| (read.holder, read.wording.prints())).collect::<Vec<_>>();
        let prints = self.overlap.workers.run(PRIORITY, prints).await?;
        let holders = self.turn.add_prints(&prints).await?;
        let choose = move || {
            let of =
                |(holder, _): &(Holder, _)| Some(candidates(holder.words, holders.get(&holder.essay)?.iter().cloned()));
            prints.iter().map(|essay| of(essay).unwrap_or_default()).collect::<Vec<_>>()
        };
        let chosen = Arc::new(self.overlap.workers.run(PRIORITY, choose).await?);

        let mut links = Vec::new();
        for group in in_groups(chosen.iter().flatten()) {
            let others = self.read(&group).await?;
            let new = new.clone();
            let chosen = chosen.clone();
            links.extend(self.overlap.workers.run(PRIORITY, move || compare(&new, &chosen, &others)).await?);
        }
        Ok(links)
    }

    async fn read(&mut self, essays: &[Key]) -> Result<Vec<Read>> {
        let mut texts = Vec::new();
        for text in self.turn.texts(essays).await? {
            let given = self.given(&text).await?;
            texts.push((text, given));
        }
        let read = move || texts.into_iter().map(|(text, given)| read(text, given)).collect();
        self.overlap.workers.run(PRIORITY, read).await
    }

    /// `None` for an essay without a prompt.
    async fn given(&mut self, essay: &OverlapText) -> Result<Option<Arc<Given>>> {
        let Some(version) = essay.prompt.zip(essay.prompt_version) else { return Ok(None) };
        let overlap = self.overlap;
        let load = async {
            let spec = self.turn.prompt_spec(version).await?;
            Ok::<_, Error>(Arc::new(overlap.workers.run(PRIORITY, move || Given::of(&spec)).await?))
        };
        Ok(Some(overlap.comparing.given.get_or_insert_async(&version, load).await?))
    }

    /// Works out anew what is a pair and what a template, for every essay that has gained or lost a link.
    async fn weigh(&mut self, new: Vec<Link>, with_links_cut: Vec<Key>) -> Result<()> {
        let touched = distinct(new.iter().flat_map(|link| link.essays).chain(with_links_cut.iter().copied()));
        let stored = self.turn.links(&touched).await?;
        let weigh = move || changes(&touched, stored, new);
        let (changed, mut to_review) = self.overlap.workers.run(PRIORITY, weigh).await?;
        self.turn.save(&changed).await?;
        to_review.extend(with_links_cut);
        self.turn.set_review_reasons(&distinct(to_review)).await
    }
}

fn read(essay: OverlapText, given: Option<Arc<Given>>) -> Read {
    let sources = essay.inline_sources.map(|sources| sources.0).unwrap_or_default();
    let given = given.unwrap_or_else(|| Arc::new(Given::of(&PromptSpec { sources, ..PromptSpec::default() })));
    let wording = Wording::new(&essay.text, if essay.is_html { Format::Html } else { Format::Text }, &given);
    let writer = Writer::of(essay.author.as_deref(), &essay.id);
    Read { holder: Holder { essay: essay.key, writer, words: wording.word_count() }, wording }
}

fn in_groups<'a>(candidates: impl Iterator<Item = &'a Holder>) -> Vec<Vec<Key>> {
    let mut seen = HashSet::default();
    let mut groups: Vec<Vec<Key>> = Vec::new();
    let mut room = 0;
    for candidate in candidates.filter(|candidate| seen.insert(candidate.essay)) {
        match groups.last_mut() {
            Some(group) if candidate.words <= room => group.push(candidate.essay),
            _ => {
                groups.push(vec![candidate.essay]);
                room = CANDIDATE_WORDS_AT_ONCE;
            }
        }
        room = room.saturating_sub(candidate.words);
    }
    groups
}

/// Each new essay with those of its `chosen` candidates that are among `others`.
fn compare(new: &[Read], chosen: &[Vec<Holder>], others: &[Read]) -> Vec<Link> {
    let others: HashMap<_, _> = others.iter().map(|other| (other.holder.essay, other)).collect();
    let mut links = Vec::new();
    for (essay, chosen) in new.iter().zip(chosen) {
        let matcher = Matcher::new(&essay.wording);
        for other in chosen.iter().filter_map(|candidate| others.get(&candidate.essay)) {
            let passages = matcher.shared_with(&other.wording);
            links.extend(passages.map(|passages| Link::new([other.holder, essay.holder], passages)));
        }
    }
    links
}

/// The links to save, and the essays for which one has come to need a review, or ceased to.
fn changes(touched: &[Key], stored: Vec<Link>, new: Vec<Link>) -> (Vec<Link>, Vec<Key>) {
    let mut links = [stored.clone(), new].concat();
    let mut own: HashMap<Key, Vec<usize>> = touched.iter().map(|essay| (*essay, Vec::new())).collect();
    for (at, link) in links.iter().enumerate() {
        for essay in link.essays {
            own.entry(essay).and_modify(|own| own.push(at));
        }
    }
    for (essay, own) in &own {
        mark_common(*essay, &mut links, own);
    }
    let mut changed = Vec::new();
    let mut to_review = Vec::new();
    for (at, link) in links.into_iter().enumerate() {
        if link.needs_review() != stored.get(at).is_some_and(Link::needs_review) {
            to_review.extend(link.essays);
        }
        if stored.get(at) != Some(&link) {
            changed.push(link);
        }
    }
    (changed, to_review)
}

fn distinct(essays: impl IntoIterator<Item = Key>) -> Vec<Key> {
    essays.into_iter().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
