//! The texts that essays are held against, prepared once: a prompt's sources, or its key points.

use foldhash::HashSet;

use super::Prose;
use super::opposites::Opposites;
use super::synonyms::Synonyms;
use crate::sources::affinity::Vocabulary;
use learn::Term;
use text::{Syntax, Thesaurus};

/// What is left of a word that the question has too, and that every essay will therefore use.
const IN_QUESTION: f32 = 0.4;

pub struct Reference {
    pub prose: Prose,
    pub vocabulary: Vocabulary,
    pub(super) opposites: Opposites,
    pub(super) synonyms: Synonyms,
    /// For each concept, how surely it points to one sentence: 1 for a word of a single sentence, and less for a topic word.
    pub rarity: Vec<f32>,
    /// The lemmas of the question.
    pub question: HashSet<Term>,
    /// For each sentence, the weight of its words times their rarity.
    pub distinction: Vec<f32>,
}

impl Reference {
    pub fn new(texts: &[Syntax], question: &Prose, thesaurus: Thesaurus) -> Self {
        let prose = Prose::new(texts, &thesaurus);
        let concepts = &prose.content.concepts;
        let question: HashSet<_> = question.content.concepts.iter().map(|concept| concept.term).collect();
        let rarity: Vec<_> = (concepts.iter())
            .map(|concept| {
                let asked = if question.contains(&concept.term) { IN_QUESTION } else { 1.0 };
                asked / (concept.count as f32).sqrt()
            })
            .collect();
        let distinction = |sentence: usize| {
            let words = prose.items_of(sentence).iter().zip(prose.facts_of(sentence));
            words.map(|(item, fact)| fact.weight * rarity[item.concept()]).sum()
        };
        Self {
            vocabulary: Vocabulary::new(concepts, thesaurus),
            opposites: Opposites::new(concepts, &thesaurus),
            synonyms: Synonyms::new(&prose.senses),
            distinction: (0..prose.len()).map(distinction).collect(),
            rarity,
            question,
            prose,
        }
    }

    /// Whether the second sentence comes just after the first, in the same text.
    pub fn are_neighbours(&self, first: usize, second: usize) -> bool {
        first + 1 == second && self.prose.sentence(first).text == self.prose.sentence(second).text
    }

    /// The heap that this holds, roughly.
    pub fn bytes(&self) -> usize {
        const PER_WORD: usize = 150;
        self.vocabulary.bytes() + self.opposites.bytes() + PER_WORD * self.prose.words.len()
    }
}
