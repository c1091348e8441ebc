//! Everyday words that stand for each other, which WordNet and the vectors often miss. `synonyms.txt` is model-written.
//! Marks and key points use them; the measures of format 1 must not.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::sources::affinity::Affinity;
use crate::sources::content::Content;
use learn::Term;
use text::{Syntax, Upos};

/// The lines of `synonyms.txt` that a text's concepts are on, in the order of the concepts.
pub struct Senses(Vec<Sense>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Sense {
    concept: u32,
    line: u16,
}

impl Senses {
    pub fn new(content: &Content, texts: &[Syntax]) -> Self {
        let mut senses = Vec::new();
        let mut add = |concept: usize, phrase: Phrase| {
            let lines = LINES.get(&phrase).into_iter().flatten();
            senses.extend(lines.map(|&line| Sense { concept: concept as u32, line }));
        };
        for (at, concept) in content.concepts.iter().enumerate() {
            add(at, (concept.term, None));
        }
        for sentence in &content.sentences {
            for item in &content.items[sentence.items.clone()] {
                if let [word, next, ..] = &texts[sentence.text].words[item.word()..]
                    && word.tag.upos == Upos::Verb
                {
                    add(item.concept(), (word.lemma.term, Some(next.form.term)));
                }
            }
        }
        senses.sort_unstable();
        senses.dedup();
        Self(senses)
    }
}

/// For each line, a reference's concepts that are on it.
pub struct Synonyms(HashMap<u16, Vec<u32>>);

impl Synonyms {
    pub fn new(senses: &Senses) -> Self {
        let mut by_line = HashMap::<u16, Vec<u32>>::default();
        for sense in &senses.0 {
            by_line.entry(sense.line).or_default().push(sense.concept);
        }
        Self(by_line)
    }

    /// From another text's concepts, in their order, to the reference's.
    pub fn links(&self, senses: &Senses) -> Vec<(u32, Affinity)> {
        let concepts_on = |line: u16| self.0.get(&line).into_iter().flatten();
        let links =
            |&Sense { concept, line }| concepts_on(line).map(move |&theirs| (concept, Affinity::synonym(theirs)));
        senses.0.iter().flat_map(links).collect()
    }
}

/// A lemma and, for a verb such as "give up", the word after it.
type Phrase = (Term, Option<Term>);

static LINES: LazyLock<HashMap<Phrase, Vec<u16>>> = LazyLock::new(|| {
    let mut lines = HashMap::<Phrase, Vec<u16>>::default();
    for (words, line) in include_str!("synonyms.txt").lines().zip(0..) {
        for word in words.split_whitespace() {
            let (lemma, next) = word.split_once('_').map_or((word, None), |(verb, next)| (verb, Some(next)));
            lines.entry((Term::of(lemma), next.map(Term::of))).or_default().push(line);
        }
    }
    lines
});
