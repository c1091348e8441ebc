//! Passages whose words come from the question, a source, or earlier in the essay.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt, HashSet};

use super::SetAsideReason::{Copied, Question, Repeated};
use super::runs::best_runs;
use super::{Finding, Text, Weight};
use crate::sources::{LoosePhrase, loose_phrases};
use crate::subject::Prompt;
use text::Document;

// Evidence is counted in words: one that is shared counts 1.
const UNSHARED: f32 = -3.0;
const BORDER_COST: f32 = 2.0;
const SHORTEST_REPEAT: f32 = 12.0;
const SHORTEST_COPY: f32 = 8.0;
/// A phrase that comes again within so many words overlaps itself.
const PHRASE_SPAN: usize = 4;
/// A passage is word for word, or is all that its sentences say, from this share on.
const NEARLY_ALL: f32 = 0.85;

/// A repeat is set aside if it has so many words exactly as before, in more than the one sentence of a thesis.
const LONG_REPEAT: usize = 40;
/// A conclusion may say this share of an essay again.
const USUALLY_REPEATED: f32 = 0.15;
/// No copy is set aside that is shorter, whatever the raters have shown.
pub const LONG_COPY: usize = 100;
/// More words than this, at a stretch or in whole sentences without quotation marks, are more than a citation needs.
const LONGEST_CITATION: usize = 50;

/// A stretch of an essay's words that another text has, though some may be changed.
struct Run {
    words: Range<usize>,
    is_word_for_word: bool,
}

pub(super) fn find(text: &Text, prompt: Option<&Prompt>, longest_copy: usize) -> Vec<Finding> {
    let phrases = phrases(text);
    let repeats = repeats(text, &phrases);
    let is_much = words_in(repeats.iter()) as f32 > USUALLY_REPEATED * text.words.len() as f32;
    let repeat = |weight| move |words| Finding { words, reason: Repeated, weight };
    let weight = if is_much { Weight::Suspected } else { Weight::Usual };
    let mut findings: Vec<_> = repeats.iter().map(|run| run.words.clone()).map(repeat(weight)).collect();
    if repeats.iter().any(|run| run.words.len() >= LONG_REPEAT) {
        findings.extend(long_repeats(text).into_iter().map(repeat(Weight::Certain)));
    }
    let Some(prompt) = prompt else { return findings };
    let asked = &prompt.question_wording.phrases;
    let restated: HashSet<_> = phrases.iter().map(|phrase| phrase.term).filter(|term| asked.contains(term)).collect();
    let is_pasted = restated.len() as f32 >= NEARLY_ALL * asked.len() as f32;
    // A question may quote a source, and so may its answer.
    let of_question = shared_runs(text, &phrases, SHORTEST_REPEAT, |phrase| {
        restated.contains(&phrase.term) && (is_pasted || !prompt.source_wording.phrases.contains(&phrase.term))
    });
    let of_sources = copies(text, &phrases, prompt);
    let are_many_dropped_in = words_in(of_sources.iter().filter(|run| run.is_dropped_in(text))) > LONGEST_CITATION;
    for (reason, runs, counts_sentences) in [(Question, of_question, true), (Copied, of_sources, are_many_dropped_in)] {
        let is_whole_question = reason == Question && is_pasted;
        findings.extend(runs.into_iter().map(|run| {
            let weight = match run.words.len() {
                length if length > longest_copy && run.is_word_for_word => Weight::Certain,
                length if length > LONGEST_CITATION && is_whole_question => Weight::Glaring,
                length if length > LONGEST_CITATION || is_whole_question => Weight::Suspected,
                _ if counts_sentences && run.is_dropped_in(text) => Weight::Suspected,
                _ => Weight::Usual,
            };
            Finding { words: run.words, reason, weight }
        }));
    }
    findings
}

impl Run {
    /// Whether it is nearly all that its sentences say, and has no quotation marks.
    fn is_dropped_in(&self, text: &Text) -> bool {
        self.words.len() as f32 >= NEARLY_ALL * text.sentences_around(&self.words).len() as f32
            && !text.is_quoted(&self.words)
    }
}

fn words_in<'a>(runs: impl Iterator<Item = &'a Run>) -> usize {
    runs.map(|run| run.words.len()).sum()
}

/// The stretches that came before, word for word.
fn long_repeats(text: &Text) -> Vec<Range<usize>> {
    let terms: Vec<_> = text.words.iter().map(|word| word.term).collect();
    let mut seen = HashSet::default();
    let mut stretches = Vec::<Range<usize>>::new();
    for (start, _) in terms.windows(LONG_REPEAT).enumerate().filter(|(_, window)| !seen.insert(*window)) {
        match stretches.last_mut().filter(|last| start <= last.end) {
            Some(last) => last.end = start + LONG_REPEAT,
            None => stretches.push(start..start + LONG_REPEAT),
        }
    }
    stretches.retain(|words| text.sentences[words.start] != text.sentences[words.end - 1]);
    stretches
}

/// The most words that an essay takes from the sources at one stretch.
pub fn longest_copy(essay: &Document, prompt: &Prompt) -> usize {
    let text = Text::new(essay);
    copies(&text, &phrases(&text), prompt).iter().map(|run| run.words.len()).max().unwrap_or(0)
}

pub fn share_repeated(essay: &Document) -> f64 {
    let text = Text::new(essay);
    words_in(repeats(&text, &phrases(&text)).iter()) as f64 / text.words.len().max(1) as f64
}

fn phrases(text: &Text) -> Vec<LoosePhrase> {
    loose_phrases(&text.words)
}

fn repeats(text: &Text, phrases: &[LoosePhrase]) -> Vec<Run> {
    let mut first_places = HashMap::with_capacity(phrases.len());
    shared_runs(text, phrases, SHORTEST_REPEAT, |phrase| {
        *first_places.entry(phrase.term).or_insert(phrase.words[0]) + PHRASE_SPAN <= phrase.words[0]
    })
}

fn copies(text: &Text, phrases: &[LoosePhrase], prompt: &Prompt) -> Vec<Run> {
    shared_runs(text, phrases, SHORTEST_COPY, |phrase| prompt.source_wording.phrases.contains(&phrase.term))
}

fn shared_runs(
    text: &Text,
    phrases: &[LoosePhrase],
    shortest: f32,
    mut is_shared: impl FnMut(&LoosePhrase) -> bool,
) -> Vec<Run> {
    let mut evidence = vec![UNSHARED; text.words.len()];
    for LoosePhrase { words, .. } in phrases.iter().filter(|phrase| is_shared(phrase)) {
        // A changed word within a shared phrase counts neither way.
        evidence[words[0]..words[2]].iter_mut().for_each(|own| *own = own.max(0.0));
        words.iter().for_each(|&word| evidence[word] = 1.0);
    }
    let run = |words: Range<usize>| {
        let shared = evidence[words.clone()].iter().filter(|own| **own > 0.0).count();
        Run { is_word_for_word: shared as f32 >= NEARLY_ALL * words.len() as f32, words }
    };
    best_runs(&evidence, |word| BORDER_COST * text.border(word), shortest).into_iter().map(run).collect()
}
