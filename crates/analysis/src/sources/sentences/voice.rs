//! Whether a sentence sounds like a report of a source, or like the writer's own view.

use std::ops::Range;

use learn::learners::inputs;
use text::{Relation, Syntax, Upos};

inputs! {
    /// Each but the length is 1 where the sentence has such a word, and else 0.
    pub struct Voice {
        length,
        first_person,
        second_person,
        modal,
        opinion,
        condition,
        reason,
        names_a_text,
        reports_speech,
        comments,
        concludes,
        points_back,
        past_tense,
        quotes,
        asks,
        has_number,
        /// A heading lacks one.
        has_full_stop,
    }
}

impl Voice {
    pub fn new(syntax: &Syntax, words: Range<usize>) -> Self {
        let mut voice = Self { length: (words.len() as f32).sqrt(), ..Self::default() };
        for word in &syntax.words[words] {
            let is_subject = matches!(word.relation, Relation::Nsubj | Relation::NsubjPass);
            let cue = match word.lemma.as_str() {
                "i" | "my" | "we" | "our" => &mut voice.first_person,
                "you" | "your" => &mut voice.second_person,
                "would" | "could" | "might" | "may" | "will" | "maybe" => &mut voice.modal,
                "should" | "think" | "believe" | "opinion" | "agree" | "disagree" | "personally" => &mut voice.opinion,
                "if" | "imagine" => &mut voice.condition,
                "because" | "why" | "reason" => &mut voice.reason,
                "this" | "that" if is_subject && !word.tag.is_wh() => &mut voice.points_back,
                "show" | "mean" | "prove" | "support" | "evidence" => &mut voice.comments,
                "conclusion" | "conclude" | "overall" => &mut voice.concludes,
                "\"" => &mut voice.quotes,
                "?" => &mut voice.asks,
                "." | "!" => &mut voice.has_full_stop,
                lemma if names_a_text(lemma) => &mut voice.names_a_text,
                lemma if reports_speech(lemma) => &mut voice.reports_speech,
                _ if word.tag.upos == Upos::Numeral => &mut voice.has_number,
                _ => &mut 0.0,
            };
            *cue = 1.0;
            if word.tag.penn == "VBD" {
                voice.past_tense = 1.0;
            }
        }
        voice
    }
}

/// Whether the word only says where a claim comes from: "the author states", or the 3 of "paragraph 3".
pub fn is_framing(syntax: &Syntax, at: usize) -> bool {
    let word = &syntax.words[at];
    let lemma = word.lemma.as_str();
    match word.tag.upos {
        Upos::Numeral => {
            let before = syntax.words[..at].last().map_or("", |word| word.lemma.as_str());
            let after = syntax.words.get(at + 1).map_or("", |word| word.lemma.as_str());
            names_a_text(before) || (lemma.len() <= 2 && after == ")" && before != "$")
        }
        _ if weighs_a_claim(lemma) => {
            syntax.children(at).any(|child| matches!(syntax.words[child].relation, Relation::Ccomp | Relation::Csubj))
        }
        Upos::Verb => reports_speech(lemma),
        _ => names_a_text(lemma),
    }
}

pub fn names_a_text(lemma: &str) -> bool {
    let is_medium = Medium::named(lemma).is_some() && lemma != "talk";
    is_medium || matches!(lemma, "paragraph" | "source" | "essay" | "quote" | "page")
}

/// The kind of source that a word names, or its maker.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Medium {
    Written,
    Spoken,
}

impl Medium {
    pub fn named(lemma: &str) -> Option<Self> {
        match lemma {
            "article" | "author" | "writer" | "text" | "passage" | "story" | "excerpt" | "reading" => {
                Some(Self::Written)
            }
            "lecture" | "lecturer" | "professor" | "speaker" | "listening" | "talk" | "audio" => Some(Self::Spoken),
            _ => None,
        }
    }
}

fn weighs_a_claim(lemma: &str) -> bool {
    matches!(lemma, "true" | "false" | "untrue" | "wrong" | "deny" | "doubt" | "dispute" | "refute" | "disagree")
}

fn reports_speech(lemma: &str) -> bool {
    matches!(
        lemma,
        "say" | "state" | "accord" | "mention" | "explain" | "claim" | "tell" | "talk" | "write" | "describe"
    )
}
