//! Passages whose words come from the question, a source, or earlier in the essay.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};
use serde::{Deserialize, Serialize};

use super::runs::best_runs;
use super::{SetAsideReason, Text};
use crate::matching::{LoosePhrase, Prompt, loose_phrases};

// Evidence is counted in words: one that is shared counts 1.
const UNSHARED: f32 = -3.0;
const BORDER_COST: f32 = 2.0;
const SHORTEST_REPEAT: f32 = 12.0;
const SHORTEST_QUESTION: f32 = 14.0;
const SHORTEST_COPY: f32 = 8.0;
/// A phrase that comes again within so many words overlaps itself.
const PHRASE_SPAN: usize = 4;

/// How much of the sources an essay may take as evidence for what it says.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Citing {
    /// In words, at one stretch.
    pub longest: usize,
    /// In all, for each word of the student's own.
    pub per_own_word: f32,
}

pub fn mark(text: &Text, prompt: Option<&Prompt>, citing: Citing, reasons: &mut [Option<SetAsideReason>]) {
    let phrases: Vec<_> = (0..text.words.len()).flat_map(|at| loose_phrases(&text.words, at)).collect();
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
        reasons[run].fill(Some(SetAsideReason::Question));
    }
    let is_copied = |phrase: &LoosePhrase| prompt.source_wording.phrases.contains(&phrase.term);
    let copies = shared_runs(text, &phrases, SHORTEST_COPY, is_copied);
    let unmarked = |words: &[Option<SetAsideReason>]| words.iter().filter(|reason| reason.is_none()).count();
    let copied: usize = copies.iter().map(|run| unmarked(&reasons[run.clone()])).sum();
    let mut allowance = (citing.per_own_word * (unmarked(reasons) - copied) as f32) as usize;
    for run in copies {
        let is_citation = run.len() <= citing.longest;
        let words = &mut reasons[run];
        match allowance.checked_sub(unmarked(words)).filter(|_| is_citation) {
            Some(left) => allowance = left,
            None => words.iter_mut().for_each(|reason| *reason = reason.or(Some(SetAsideReason::Copied))),
        }
    }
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
