//! Which of an essay's sentences copy, paraphrase or contradict which of the sources'.

mod extent;
mod importance;
mod misreport;
mod shortlist;

pub use importance::{Standing, importances};
pub use misreport::Verdict;
pub use shortlist::{Shortlist, shortlists};

use super::evidence::MarkKind;
use super::judges::Panel;
use super::sentences::{Candidate, Change, ChangeKind, Overlap, Prose, Reference, Voice};
use learn::learners::inputs;
use text::Span;

/// The least confidence of each kind of mark. `docs/how-it-works.md` says how often each is then right.
const LEAST_FOR_VERBATIM: f32 = 0.15;
const LEAST_FOR_PARAPHRASE: f32 = 0.61;
/// The shares of contradiction marks that are right on real essays, where an amount is changed and where a word is.
const RIGHT_OF_AMOUNTS: f32 = 0.85;
const RIGHT_OF_WORDS: f32 = 0.6;
/// A sentence is verbatim with a run this long, or with this share of its words in the source's order.
const VERBATIM_RUN: usize = 8;
const VERBATIM_SHARE: f32 = 0.75;
const SHORTEST_VERBATIM_RUN: usize = 3;

pub type MarkInputs = (Surroundings, Overlap, Voice);

inputs! {
    /// The probabilities of the pairs around a sentence's best one.
    pub struct Surroundings {
        best,
        /// Of the other sentences of the mark, and of the best that it leaves out.
        joined,
        rival,
        previous,
        next,
        /// The same, where the neighbour draws on a nearby sentence of the source, and on the very same.
        previous_nearby,
        next_nearby,
        previous_same,
        /// Of the essay's other sentences, which tells a summary from an argument.
        usual,
        pull,
        lead,
        known_anywhere,
        from_question,
        /// Of the source's sentence, and from 0 to 1, the place of the essay's.
        importance,
        position,
        /// Signs of a changed fact that are too slight to act on.
        denials_differ,
        has_new_name_or_amount,
    }
}

/// A mark, with the sources' sentences by their places.
pub struct Use {
    pub kind: MarkKind,
    pub confidence: f32,
    pub essay: Span,
    /// Neighbours in one source.
    pub main: std::ops::Range<usize>,
    pub also: Vec<usize>,
    pub differs: Option<Change>,
}

impl Use {
    pub fn sentences(&self) -> impl Iterator<Item = usize> {
        self.main.clone().chain(self.also.iter().copied())
    }
}

pub fn decide(
    essay: &Prose,
    sources: &Reference,
    importances: &[f32],
    shortlists: &[Shortlist],
    panel: &Panel,
) -> Vec<Use> {
    let total: f32 = shortlists.iter().map(Shortlist::probability).sum();
    let mark = |(at, list): (usize, &Shortlist)| {
        let best = list.candidates.first()?;
        if let Verdict::Misreport(change) = list.verdict {
            return Some(Use {
                kind: MarkKind::Contradiction,
                confidence: if change.kind == ChangeKind::Amount { RIGHT_OF_AMOUNTS } else { RIGHT_OF_WORDS },
                essay: essay.sentence(at).span,
                main: best.sentence..best.sentence + 1,
                also: Vec::new(),
                differs: Some(change),
            });
        }
        let surroundings = Surroundings {
            importance: importances[best.sentence],
            denials_differ: f32::from(
                (essay.lines[at].negatives > 0) != (sources.prose.lines[best.sentence].negatives > 0),
            ),
            has_new_name_or_amount: f32::from(list.has_new_name_or_amount),
            ..surroundings(shortlists, at, total)
        };
        let inputs = (surroundings, best.overlap, essay.lines[at].voice);
        let passage =
            sources.prose.sentence(list.main.start).span.through(sources.prose.sentence(list.main.end - 1).span);
        let about =
            super::judges::About { essay: list.span, text: sources.prose.sentence(best.sentence).text, passage };
        let confidence = panel.ask(&panel.judges.mark, &inputs, about);
        let doubt = if let Verdict::Doubtful(change) = list.verdict { Some(change) } else { None };
        let (kind, least) = match is_verbatim(best) {
            // Copying keeps its mark where the doubt rests on a denial that was left out or is parsed otherwise.
            true if doubt.is_some_and(|change| change.anchors() > 1 || !change.essay.range().is_empty()) => {
                return None;
            }
            false if doubt.is_some() => return None,
            true => (MarkKind::Verbatim, LEAST_FOR_VERBATIM),
            false => (MarkKind::Paraphrase, LEAST_FOR_PARAPHRASE),
        };
        let found = || Use {
            kind,
            confidence,
            essay: list.span,
            main: list.main.clone(),
            also: list.also.clone(),
            differs: None,
        };
        (confidence >= least).then(found)
    };
    shortlists.iter().enumerate().filter_map(mark).collect()
}

fn is_verbatim(candidate: &Candidate) -> bool {
    let run = candidate.overlap.run_length();
    let is_whole = candidate.overlap.said_in_order == 1.0;
    run >= VERBATIM_RUN
        || (candidate.overlap.said_in_order >= VERBATIM_SHARE && (run >= SHORTEST_VERBATIM_RUN || is_whole))
}

fn surroundings(shortlists: &[Shortlist], at: usize, total: f32) -> Surroundings {
    const NEARBY: usize = 3;
    /// An essay of few sentences counts as having this many more, of middling probability.
    const IMAGINED_SENTENCES: f32 = 3.0;
    const MIDDLING: f32 = 0.35;
    let list = &shortlists[at];
    let best = &list.candidates[0];
    let probability_of = |neighbour: Option<usize>, within: usize| {
        let theirs = neighbour.and_then(|at| shortlists.get(at)?.candidates.first());
        theirs
            .filter(|theirs| theirs.sentence.abs_diff(best.sentence) <= within)
            .map_or(0.0, |theirs| theirs.probability)
    };
    let strongest_other = |is_joined: bool| {
        let mut others = list.candidates[1..].iter().filter(|other| list.main.contains(&other.sentence) == is_joined);
        others.next().map_or(0.0, |other| other.probability)
    };
    let others = (shortlists.len() - 1) as f32;
    Surroundings {
        best: best.probability,
        joined: strongest_other(true),
        rival: strongest_other(false),
        previous: probability_of(at.checked_sub(1), usize::MAX),
        next: probability_of(Some(at + 1), usize::MAX),
        previous_nearby: probability_of(at.checked_sub(1), NEARBY),
        next_nearby: probability_of(Some(at + 1), NEARBY),
        previous_same: probability_of(at.checked_sub(1), 0),
        usual: (total - best.probability + IMAGINED_SENTENCES * MIDDLING) / (others + IMAGINED_SENTENCES),
        pull: best.context.pull,
        lead: best.context.lead,
        known_anywhere: best.context.known_anywhere,
        from_question: best.context.from_question,
        position: (at as f32 + 0.5) / shortlists.len() as f32,
        ..Surroundings::default()
    }
}

#[cfg(test)]
mod tests;
