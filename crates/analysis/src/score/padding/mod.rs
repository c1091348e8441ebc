//! The one search for repetition, copying and passages that say nothing on the task. Advisories, concerns and the score all use it.
//!
//! Only what is certain is set aside. The rest is suspected: it costs no points, and the student is not told.

mod borrowed;
mod off_task;
mod runs;
mod topic;
mod words;

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use borrowed::{LONG_COPY, longest_copy, share_repeated};
pub use off_task::sentence_inputs;
pub use topic::{Peers, Topic};

use self::words::Text;
use crate::advisories::{Advisories, AdvisoryCode, advise_on_writing, percent};
use crate::subject::Subject;
use text::Document;

/// From these shares of its words on, an essay as a whole is said to be so.
const MOSTLY_REPEATED: f64 = 0.3;
const MOSTLY_COPIED: f64 = 0.5;
const MOSTLY_QUESTION: f64 = 0.6;
/// An essay is off the topic below this relevance. One that is not of full length shares fewer words by chance, so the
/// bar falls with the root of its length.
const LEAST_RELEVANCE: f64 = 0.105;
const FULL_LENGTH: f64 = 250.0;

/// A passage that the score does not count, or that a person should look at.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct SetAside {
    pub reason: SetAsideReason,
    pub start: u32,
    pub end: u32,
    pub words: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SetAsideReason {
    /// Taken from a source, at a length that raters do not reward.
    Copied,
    /// The question's own wording.
    Question,
    /// Said before in the essay, word for word.
    Repeated,
    /// On another subject, or not sense at all. It is only ever suspected.
    OffTask,
}

/// What follows from a passage.
#[derive(Clone, Copy, PartialEq)]
enum Weight {
    /// No more than honest writers quote, take without marks, or say again.
    Usual,
    /// A person should read it if the score may rest on it.
    Suspected,
    /// A person should read it in any case.
    Glaring,
    /// It is set aside.
    Certain,
}

/// What one detector found: a run of an essay's words.
struct Finding {
    words: Range<usize>,
    reason: SetAsideReason,
    weight: Weight,
}

pub struct Padding {
    /// Of the whole essay.
    pub words: usize,
    /// The evidence, in log odds, that some of it is off the task.
    pub straying: f32,
    /// What holds of the essay as a whole.
    pub advisories: Advisories,
    /// In order, and none overlaps another.
    passages: Vec<(SetAside, Weight)>,
}

impl Padding {
    /// Without a topic, the prompt's sources say what it is. A copy of over `longest_copy` words is set aside.
    pub fn find(subject: &Subject, topic: Option<&Topic>, longest_copy: usize) -> Self {
        let with_sources = subject.prompt.filter(|prompt| topic.is_none() && prompt.has_sources());
        let of_prompt = with_sources.map(|prompt| Topic::new(&[], prompt, &subject.models().thesaurus));
        Self::new(subject, topic.or(of_prompt.as_ref()), false, longest_copy)
    }

    /// Without a topic it looks for repetition and copying alone. `is_known` is as for [`Topic::peers`].
    pub fn new(subject: &Subject, topic: Option<&Topic>, is_known: bool, longest_copy: usize) -> Self {
        let text = Text::new(&subject.document);
        let (strays, straying) =
            topic.map(|own| off_task::find(&text, subject, own.peers(is_known))).unwrap_or_default();
        let findings = borrowed::find(&text, subject.prompt, longest_copy).into_iter().chain(strays);
        // A word goes to the first finding that has it, unless a later one is certain.
        let mut labels = vec![None; text.words.len()];
        for Finding { words, reason, weight } in findings {
            for label in labels[words].iter_mut().filter(|label| label.is_none() || weight == Weight::Certain) {
                *label = Some((reason, weight));
            }
        }
        let mut passages = Vec::new();
        let mut start = 0;
        for same in labels.chunk_by(|a, b| a == b) {
            passages.extend(same[0].map(|(reason, weight)| (text.passage(reason, start..start + same.len()), weight)));
            start += same.len();
        }
        let mut padding = Self { words: labels.len(), straying, advisories: Advisories::default(), passages };
        let is_copied = |&word: &usize| {
            matches!(labels[word], Some((SetAsideReason::Copied, _))) && !text.is_quoted(&(word..word + 1))
        };
        padding.advise(subject, (0..labels.len()).filter(is_copied).count());
        if topic.is_some() {
            advise_on_relevance(subject, &mut padding.advisories);
        }
        padding
    }

    /// A long quotation may go to a person, but it is no copying, so `copied_words` leaves it out.
    fn advise(&mut self, subject: &Subject, copied_words: usize) {
        advise_on_writing(subject.signals(), &mut self.advisories);
        let share_of = |wanted| self.share(|reason, _| reason == wanted);
        let (repeated, asked) = (share_of(SetAsideReason::Repeated), share_of(SetAsideReason::Question));
        let copied = copied_words as f64 / self.words.max(1) as f64;
        for (share, least, code, what) in [
            (repeated, MOSTLY_REPEATED, AdvisoryCode::Repetitive, "repeat an earlier passage"),
            (copied, MOSTLY_COPIED, AdvisoryCode::Copied, "are copied from the sources"),
            (asked, MOSTLY_QUESTION, AdvisoryCode::RestatesQuestion, "repeat the question"),
        ] {
            if share >= least {
                self.advisories.add(code, format!("{} of the words {what}.", percent(share)));
            }
        }
    }

    fn share(&self, counts: impl Fn(SetAsideReason, Weight) -> bool) -> f64 {
        let counted = self.passages.iter().filter(|(passage, weight)| counts(passage.reason, *weight));
        f64::from(counted.map(|(passage, _)| passage.words).sum::<u32>()) / self.words.max(1) as f64
    }

    pub fn share_set_aside(&self) -> f64 {
        self.share(|_, weight| weight == Weight::Certain)
    }

    pub fn set_aside(&self) -> Vec<SetAside> {
        self.with_weight(|weight| weight == Weight::Certain).cloned().collect()
    }

    /// The passages that a person should look at, of those that are counted. `may_have_gained` says whether the score
    /// may rest on a share of the words.
    pub fn suspected(&self, may_have_gained: impl Fn(f64) -> bool) -> Vec<SetAside> {
        let is_suspected = |weight| matches!(weight, Weight::Suspected | Weight::Glaring);
        let glaring = self.with_weight(|weight| weight == Weight::Glaring).map(|passage| passage.reason);
        let mut reasons: BTreeSet<_> = self.with_weight(is_suspected).map(|passage| passage.reason).collect();
        reasons.retain(|reason| may_have_gained(self.share(|own, weight| own == *reason && is_suspected(weight))));
        reasons.extend(glaring);
        self.with_weight(is_suspected).filter(|passage| reasons.contains(&passage.reason)).cloned().collect()
    }

    fn with_weight(&self, is_wanted: impl Fn(Weight) -> bool) -> impl Iterator<Item = &SetAside> {
        self.passages.iter().filter(move |(_, weight)| is_wanted(*weight)).map(|(passage, _)| passage)
    }

    /// The estimate, unless no word is left to earn it.
    pub fn earned(&self, estimate: f32) -> f32 {
        if self.words == 0 || self.share_set_aside() == 1.0 { f32::MIN } else { estimate }
    }

    /// The essay as if what is set aside had never been written; `None` if nothing is.
    pub fn cut_from(&self, document: &Document) -> Option<Document> {
        let mut passages = self.set_aside().into_iter().peekable();
        passages.peek()?;
        Some(document.keeping(|token| {
            while passages.next_if(|passage| passage.end <= token.span.start).is_some() {}
            passages.peek().is_none_or(|passage| token.span.start < passage.start)
        }))
    }
}

/// Whether the essay as a whole is on another subject than its sources.
pub fn advise_on_relevance(subject: &Subject, advisories: &mut Advisories) {
    let bar = LEAST_RELEVANCE * (subject.signals().words as f64 / FULL_LENGTH).min(1.0).sqrt();
    let relevance = subject.comparison().and_then(|comparison| comparison.similarity.relevance);
    if let Some(relevance) = relevance.filter(|relevance| *relevance < bar) {
        let detail =
            format!("The essay shares few content words with the sources and the question (relevance {relevance:.2}).");
        advisories.add(AdvisoryCode::OffTopic, detail);
    }
}
