//! Passages whose words come from the question, a source, or earlier in the essay.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt, HashSet};
use serde::{Deserialize, Serialize};

use super::runs::best_runs;
use super::{SetAsideReason, Text};
use crate::sources::{LoosePhrase, loose_phrases};
use crate::subject::Prompt;
use learn::statistics::{deviation, mean};
use text::Document;

// Evidence is counted in words: one that is shared counts 1.
const UNSHARED: f32 = -3.0;
const BORDER_COST: f32 = 2.0;
const SHORTEST_REPEAT: f32 = 12.0;
const SHORTEST_QUESTION: f32 = 14.0;
const SHORTEST_COPY: f32 = 8.0;
/// The words that an essay may have in sentences that are copied whole and unquoted, wherever they stand.
const MOST_DROPPED_IN: usize = 80;
/// A question may quote a source, and so may its answer. So many words of a restatement must be the question's alone.
const FEWEST_ONLY_ASKED: usize = 8;
/// A phrase that comes again within so many words overlaps itself.
const PHRASE_SPAN: usize = 4;

/// How much of the sources an essay may take as evidence for what it says.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Citing {
    /// In words, at one stretch.
    pub longest: usize,
    /// In all: so many words, and one more for each of the student's own.
    pub free_words: usize,
}

impl Citing {
    const STRICT: Self = Self { longest: 50, free_words: 0 };
    const GENEROUS: Self = Self { longest: 130, free_words: 130 };

    /// Where the task is to find the answer in a source, raters may give full marks for copying it out.
    pub fn of_raters(essays: &[(&Document, f64)], prompt: &Prompt) -> Self {
        const FEWEST_COPYING: f64 = 2.0;
        const LEAST_SHARE_COPYING: f64 = 0.02;
        /// In deviations of the scores.
        const SMALLEST_PENALTY: f64 = 0.3;

        let copies_much = |(essay, _): &&(&Document, f64)| {
            let text = Text::new(essay);
            copies(&text, &phrases(&text), prompt).iter().any(|run| run.len() > Self::STRICT.longest)
        };
        let of_copiers: Vec<_> = essays.iter().filter(copies_much).map(|(_, score)| *score).collect();
        let of_all: Vec<_> = essays.iter().map(|(_, score)| *score).collect();
        let is_usual = of_copiers.len() as f64 >= FEWEST_COPYING.max(LEAST_SHARE_COPYING * essays.len() as f64);
        let is_unpunished = mean(&of_copiers) > mean(&of_all) - SMALLEST_PENALTY * deviation(&of_all);
        if is_usual && is_unpunished { Self::GENEROUS } else { Self::STRICT }
    }
}

pub fn mark(text: &Text, prompt: Option<&Prompt>, citing: Citing, reasons: &mut [Option<SetAsideReason>]) {
    let phrases = phrases(text);
    let mut first_places = HashMap::with_capacity(phrases.len());
    let came_before = |phrase: &LoosePhrase| {
        *first_places.entry(phrase.term).or_insert(phrase.words[0]) + PHRASE_SPAN <= phrase.words[0]
    };
    for run in shared_runs(text, &phrases, SHORTEST_REPEAT, came_before) {
        reasons[run].fill(Some(SetAsideReason::Repeated));
    }
    let Some(prompt) = prompt else { return };
    let is_asked = |phrase: &LoosePhrase| prompt.question_wording.phrases.contains(&phrase.term);
    for run in shared_runs(text, &phrases, SHORTEST_QUESTION, is_asked) {
        let first = phrases.partition_point(|phrase| phrase.words[0] < run.start);
        let within = phrases[first..].iter().take_while(|phrase| phrase.words[0] < run.end);
        let only_asked =
            within.filter(|phrase| is_asked(phrase) && !prompt.source_wording.phrases.contains(&phrase.term));
        if only_asked.flat_map(|phrase| phrase.words).collect::<HashSet<_>>().len() >= FEWEST_ONLY_ASKED {
            reasons[run].fill(Some(SetAsideReason::Question));
        }
    }
    let copies = copies(text, &phrases, prompt);
    let unmarked = |words: &[Option<SetAsideReason>]| words.iter().filter(|reason| reason.is_none()).count();
    let copied: usize = copies.iter().map(|run| unmarked(&reasons[run.clone()])).sum();
    let mut allowance = citing.free_words + unmarked(reasons) - copied;
    let is_dropped_in = |run: &Range<usize>| run.len() <= citing.longest && text.stands_alone(run);
    let dropped_in: usize = copies.iter().filter(|run| is_dropped_in(run)).map(Range::len).sum();
    for run in copies {
        let is_one_of_many = is_dropped_in(&run) && dropped_in > citing.longest.max(MOST_DROPPED_IN);
        let is_citation = run.len() <= citing.longest && !is_one_of_many;
        let words = &mut reasons[run];
        match allowance.checked_sub(unmarked(words)).filter(|_| is_citation) {
            Some(left) => allowance = left,
            None => words.iter_mut().for_each(|reason| *reason = reason.or(Some(SetAsideReason::Copied))),
        }
    }
}

fn phrases(text: &Text) -> Vec<LoosePhrase> {
    (0..text.words.len()).flat_map(|at| loose_phrases(&text.words, at)).collect()
}

fn copies(text: &Text, phrases: &[LoosePhrase], prompt: &Prompt) -> Vec<Range<usize>> {
    shared_runs(text, phrases, SHORTEST_COPY, |phrase| prompt.source_wording.phrases.contains(&phrase.term))
}

fn shared_runs(
    text: &Text,
    phrases: &[LoosePhrase],
    shortest: f32,
    mut is_shared: impl FnMut(&LoosePhrase) -> bool,
) -> Vec<Range<usize>> {
    let mut evidence = vec![UNSHARED; text.words.len()];
    for LoosePhrase { words, .. } in phrases.iter().filter(|phrase| is_shared(phrase)) {
        // A changed word within a shared phrase counts neither way.
        evidence[words[0]..words[2]].iter_mut().for_each(|own| *own = own.max(0.0));
        words.iter().for_each(|&word| evidence[word] = 1.0);
    }
    best_runs(&evidence, &text.borders, shortest, BORDER_COST)
}
