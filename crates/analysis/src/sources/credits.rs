//! Whom an essay credits with each stretch of its text, and which source that stretch is really nearest to.

use std::ops::Range;

use text::{Relation, Span, Syntax, Word};

use super::sentences::{Comparer, Medium, Prose, share};
use crate::essay::PromptSpec;

/// A stretch is told to be one source's from this pull, and from this share of the two sources' pulls.
const LEAST_PULL: f32 = 1.0;
const PLAINLY_NEARER: f32 = 0.55;
/// One credit against the nearer source proves nothing, since a lecture restates the reading to answer it.
const FEWEST_SWAPS: usize = 2;
/// A verb of saying may come this many words after a source's name.
const REACH_OF_NAME: usize = 4;

/// What an essay may call each of a prompt's sources.
pub struct Speakers {
    names: Vec<String>,
    written: Option<usize>,
    pub spoken: Option<usize>,
    /// Whether one source answers another.
    pub are_opposed: bool,
}

/// A sentence, or the part of one up to a "but".
#[derive(Clone, Debug)]
pub struct Stretch {
    pub sentence: usize,
    /// Among the essay's words.
    pub words: Range<usize>,
    pub span: Span,
    pub credited: Option<usize>,
    /// Whether it names that source itself, and does not just carry on.
    pub is_named: bool,
    /// For each source, that of its nearest sentence.
    pub pulls: Vec<f32>,
}

impl Stretch {
    pub fn of_sentence(all: &[Self], sentence: usize) -> &[Self] {
        let rest = &all[all.partition_point(|stretch| stretch.sentence < sentence)..];
        &rest[..rest.partition_point(|stretch| stretch.sentence == sentence)]
    }

    /// From 0 to 1, how much nearer it is to this source than to any other.
    pub fn lean_to(&self, source: usize) -> f32 {
        let others = self.pulls.iter().enumerate().filter(|(other, _)| *other != source);
        let rival = others.map(|(_, pull)| *pull).fold(0.0, f32::max);
        (self.pulls[source] + LEAST_PULL / 2.0) / (self.pulls[source] + rival + LEAST_PULL)
    }

    /// The source that it is plainly nearest to.
    pub fn nearest(&self) -> Option<usize> {
        (0..self.pulls.len()).find(|&source| self.pulls[source] >= LEAST_PULL && self.lean_to(source) >= PLAINLY_NEARER)
    }
}

/// The stretches that credit one source with another's claims, if on balance the essay's credits lean the wrong way.
pub fn swapped(stretches: &[Stretch]) -> Vec<&Stretch> {
    let leans: Vec<_> = stretches.iter().filter_map(|stretch| Some(stretch.lean_to(stretch.credited?))).collect();
    let is_wrong = |stretch: &&Stretch| {
        stretch.credited.zip(stretch.nearest()).is_some_and(|(credited, nearest)| credited != nearest)
    };
    let wrong: Vec<_> = stretches.iter().filter(is_wrong).collect();
    let is_swapped = wrong.iter().filter(|stretch| stretch.is_named).count() >= FEWEST_SWAPS
        && share(leans.iter().sum(), leans.len() as f32) < 0.5;
    if is_swapped { wrong } else { Vec::new() }
}

/// What one word does to the credit.
#[derive(Clone, Copy, PartialEq)]
enum Mention {
    /// "The lecturer says", "according to the lecture".
    Speaks(usize),
    /// "The lecturer rejects this": what follows the sentence is hers.
    Acts(usize),
    /// "This contradicts the reading".
    IsNamed(usize),
}

impl Speakers {
    pub fn new(spec: &PromptSpec, question: &Prose) -> Self {
        let names: Vec<_> = spec.sources.iter().map(|source| source.name.to_lowercase()).collect();
        let medium = |name: &String| name.split(|c: char| !c.is_alphabetic()).filter_map(Medium::named).max();
        let only = |is_spoken: bool| {
            let mut found = (0..names.len()).filter(|&at| (medium(&names[at]) == Some(Medium::Spoken)) == is_spoken);
            found.next().filter(|_| found.next().is_none())
        };
        let spoken = only(true).filter(|_| names.len() > 1);
        let written = spoken.and(only(false));
        let are_opposed =
            names.len() > 1 && (spec.contrast.is_some() || spoken.is_some() || asks_about_a_dispute(question));
        Self { names, written, spoken, are_opposed }
    }

    /// In the text's order. There are none if it has only one source to credit.
    pub fn stretches(&self, syntax: &Syntax, comparer: &mut Comparer) -> Vec<Stretch> {
        let mut stretches = Vec::new();
        let mut carried = None;
        let essay = comparer.essay;
        let is_named = || syntax.words.iter().any(|word| self.named_by(word).is_some());
        if self.names.len() < 2 || !(self.are_opposed || is_named()) {
            return stretches;
        }
        for (sentence, whole) in essay.content.sentences.iter().enumerate() {
            let mut start = whole.words.start;
            for words in syntax.words[whole.words.clone()].chunk_by(|_, next| !turns(next)) {
                let range = start..start + words.len();
                start = range.end;
                if turns(&words[0]) || words.iter().take(2).any(moves_on) {
                    carried = None;
                }
                let mentions: Vec<_> = range.clone().filter_map(|at| self.mention(syntax, at)).collect();
                let (credited, next) = credit(&mentions, carried);
                carried = next;
                let span = syntax.span(range.clone());
                let pulls = comparer.pulls_by_text(sentence, span);
                stretches.push(Stretch {
                    sentence,
                    words: range,
                    span,
                    credited,
                    is_named: !mentions.is_empty(),
                    pulls,
                });
            }
        }
        stretches
    }

    fn named_by(&self, word: &Word) -> Option<usize> {
        match Medium::named(word.form.as_str()).or(Medium::named(word.lemma.as_str())) {
            _ if word.form.as_str().starts_with("talk") && !word.tag.is_noun() => None,
            Some(Medium::Spoken) if self.spoken.is_some() => self.spoken,
            Some(Medium::Written) if self.written.is_some() => self.written,
            _ => self.names.iter().position(|name| word.tag.is_noun() && name == word.form.as_str()),
        }
    }

    fn mention(&self, syntax: &Syntax, at: usize) -> Option<Mention> {
        let words = &syntax.words;
        let source = self.named_by(&words[at])?;
        let is_medium = Some(source) == self.spoken || Some(source) == self.written;
        let mut before = words[..at].iter().rev().map(|word| word.form.as_str()).skip_while(|form| *form == "the");
        let is_cited = match [before.next(), before.next()] {
            [Some("to"), Some("according")] => true,
            [Some("in" | "from"), None | Some("." | "," | "but" | "while" | "whereas")] => is_medium,
            _ => false,
        };
        let mut after = words[at + 1..].iter().take(REACH_OF_NAME).take_while(|word| !turns(word));
        let is_subject = words[at].relation == Relation::Nsubj;
        let verb = is_subject.then(|| &words[words[at].head]);
        if is_cited || verb.is_some_and(says) || (!is_subject && after.any(says)) {
            return Some(Mention::Speaks(source));
        }
        is_medium.then_some(if is_subject { Mention::Acts(source) } else { Mention::IsNamed(source) })
    }
}

/// The source that a stretch with these mentions credits, and the one that the next carries on with.
fn credit(mentions: &[Mention], carried: Option<usize>) -> (Option<usize>, Option<usize>) {
    let source = |&(Mention::Speaks(source) | Mention::Acts(source) | Mention::IsNamed(source)): &Mention| source;
    let Some(first) = mentions.first().map(source) else { return (carried, carried) };
    let speaker = mentions.iter().rfind(|mention| !matches!(mention, Mention::IsNamed(_))).map(source);
    let speaks_alone =
        mentions.contains(&Mention::Speaks(first)) && mentions.iter().all(|other| source(other) == first);
    (speaks_alone.then_some(first), speaker)
}

fn says(word: &Word) -> bool {
    const SAYING: &str = "say state claim argue explain mention note add suggest point counter reply respond answer \
        believe think report show tell describe write contend assert propose insist maintain observe indicate blame \
        expect fear warn stress emphasize emphasise find predict conclude reveal hold promise recommend present";
    SAYING.split_whitespace().any(|verb| verb == word.lemma.as_str())
}

fn turns(word: &Word) -> bool {
    matches!(word.form.as_str(), "but" | "while" | "whereas" | "although" | "yet" | ";")
}

/// A word that opens a sentence on the other side, or on the next point.
fn moves_on(word: &Word) -> bool {
    matches!(
        word.form.as_str().trim_end_matches("ly"),
        "however" | "contrast" | "actual" | "reality" | "first" | "second" | "third" | "final" | "last" | "next" | "i"
    )
}

/// Whether the question asks how one source answers another.
fn asks_about_a_dispute(question: &Prose) -> bool {
    const DISPUTING: [&str; 9] =
        ["doubt", "challenge", "contradict", "oppose", "refute", "dispute", "counter", "rebut", "disagree"];
    question.content.concepts.iter().any(|concept| DISPUTING.map(learn::Term::of).contains(&concept.term))
}
