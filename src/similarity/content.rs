//! What a text says, for soft matching: its content words, each in a role, grouped by clause and sentence.

use std::ops::Range;

use foldhash::HashMap;

use crate::lexicon::{Entry, Term, idf};
use crate::syntax::{Clause, Relation, Syntax, Upos};
use crate::text::Span;

/// Caps a word's idf, so that one rare word cannot outweigh a clause.
const HEAVIEST_WORD: f32 = 6.0;
/// The question is short, and each of its words says more of the topic than one of a source.
const QUESTION_EMPHASIS: f64 = 3.0;

/// One text, or several side by side.
#[derive(Default)]
pub struct Content {
    pub concepts: Vec<Concept>,
    /// Sentence by sentence, and within one, unit by unit.
    pub items: Vec<Item>,
    pub units: Vec<Unit>,
    pub sentences: Vec<Sentence>,
    pub texts: usize,
    /// Each distinct sentence of each text, by its wording.
    pub by_wording: HashMap<(usize, Term), usize>,
}

/// A distinct lemma.
pub struct Concept {
    pub term: Term,
    pub entry: Option<Entry>,
    pub count: u32,
    /// The distinct sentences that hold it.
    pub sentences: Vec<u32>,
}

pub struct Item {
    pub concept: usize,
    pub weight: f32,
    pub unit: usize,
    /// The item that this one depends on, counted from the start of the sentence.
    pub governor: Option<usize>,
    pub role: Role,
    /// Whether its antonym would contradict it, as with a verb or a quality.
    pub is_polar: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Agent,
    Patient,
    Modifier,
    /// After this preposition.
    Phrase(Term),
    Other,
}

/// A clause's own words, or what a sentence has outside any clause.
pub struct Unit {
    pub items: Range<usize>,
    /// The verb or predicate, if it is a content word.
    pub head: Option<usize>,
    pub sentence: usize,
    pub negated: bool,
    pub weight: f32,
    pub span: Span,
}

pub struct Sentence {
    pub text: usize,
    pub items: Range<usize>,
    pub units: Range<usize>,
    pub wording: Term,
    pub span: Span,
}

impl Content {
    pub fn new<'a>(texts: impl IntoIterator<Item = &'a Syntax>) -> Self {
        let (mut content, mut concept_ids) = (Self::default(), HashMap::default());
        for syntax in texts {
            let mut clause_at = vec![None; syntax.words.len()];
            syntax.clauses.iter().for_each(|clause| clause_at[clause.head] = Some(clause));
            for words in &syntax.sentences {
                content.add_sentence(&Tree { syntax, clause_at: &clause_at }, words.clone(), &mut concept_ids);
            }
            content.texts += 1;
        }
        content
    }

    fn add_sentence(&mut self, tree: &Tree, words: Range<usize>, concept_ids: &mut HashMap<Term, usize>) {
        let syntax = tree.syntax;
        let has_content = words.clone().any(|word| tree.is_content(word));
        let counts = |word: usize| if has_content { tree.is_content(word) } else { tree.is_word(word) };
        let mut by_unit: Vec<_> =
            words.clone().filter(|&word| tree.is_word(word)).map(|word| (tree.unit_head(word), word)).collect();
        by_unit.sort_unstable();
        let order: Vec<_> = by_unit.iter().map(|pair| pair.1).filter(|&word| counts(word)).collect();
        if order.is_empty() {
            return;
        }
        let (sentence, first_item, first_unit) = (self.sentences.len(), self.items.len(), self.units.len());
        let wording = syntax.words[words.clone()].iter().map(|word| word.form.term).collect();
        let is_new = *self.by_wording.entry((self.texts, wording)).or_insert(sentence) == sentence;
        let place = |word: usize| order.iter().position(|&known| known == word);
        for members in by_unit.chunk_by(|a, b| a.0 == b.0) {
            let (head, start) = (members[0].0, self.items.len());
            for word in members.iter().map(|pair| pair.1).filter(|&word| counts(word)) {
                let lemma = syntax.meaning(word);
                let concept = *concept_ids.entry(lemma.term).or_insert_with(|| {
                    self.concepts.push(Concept {
                        term: lemma.term,
                        entry: lemma.entry,
                        count: 0,
                        sentences: Vec::new(),
                    });
                    self.concepts.len() - 1
                });
                let known = &mut self.concepts[concept];
                known.count += 1;
                if is_new && known.sentences.last() != Some(&(sentence as u32)) {
                    known.sentences.push(sentence as u32);
                }
                let (governor, role) = tree.slot(word);
                let upos = syntax.words[word].tag.upos;
                let is_polar = matches!(upos, Upos::Verb | Upos::Adjective | Upos::Adverb);
                let weight = (idf(lemma.entry) as f32).min(HEAVIEST_WORD);
                self.items.push(Item {
                    concept,
                    weight,
                    unit: self.units.len(),
                    governor: place(governor).filter(|_| governor != word),
                    role,
                    is_polar,
                });
            }
            if self.items.len() > start {
                // The word that joins a clause to another is no part of what it says.
                let joins = |word: &usize| {
                    matches!(syntax.words[*word].tag.upos, Upos::Coordinator)
                        || syntax.words[*word].form.as_str() == "that" && syntax.words[*word].relation == Relation::Mark
                };
                let first = members.iter().map(|pair| pair.1).find(|word| !joins(word)).unwrap_or(members[0].1);
                self.units.push(Unit {
                    items: start..self.items.len(),
                    head: place(head).map(|place| first_item + place),
                    sentence,
                    negated: tree.clause_at[head].is_some_and(|clause| clause.negated),
                    weight: self.items[start..].iter().map(|item| item.weight).sum(),
                    span: syntax.span(first..members[members.len() - 1].1 + 1),
                });
            }
        }
        let (items, units) = (first_item..self.items.len(), first_unit..self.units.len());
        self.sentences.push(Sentence { text: self.texts, items, units, wording, span: syntax.span(words) });
    }
}

struct Tree<'a> {
    syntax: &'a Syntax,
    clause_at: &'a [Option<&'a Clause>],
}

impl Tree<'_> {
    fn is_word(&self, word: usize) -> bool {
        self.syntax.words[word].form.as_str().contains(char::is_alphanumeric)
    }

    fn is_content(&self, at: usize) -> bool {
        let word = &self.syntax.words[at];
        let is_open_class = match word.tag.upos {
            Upos::Noun | Upos::ProperNoun | Upos::Adjective | Upos::Numeral | Upos::Other => true,
            Upos::Verb => word.lemma.term != const { Term::of("be") },
            Upos::Adverb => {
                !word.tag.is_wh() && !matches!(word.lemma.as_str(), "never" | "no" | "not" | "also" | "so" | "just")
            }
            Upos::Pronoun => word.antecedent.is_some() || (word.relation != Relation::Expl && !word.tag.is_wh()),
            _ => false,
        };
        is_open_class && self.is_word(at)
    }

    /// The head of the innermost clause around the word, or else the root.
    fn unit_head(&self, mut word: usize) -> usize {
        while self.clause_at[word].is_none() && self.syntax.words[word].head != word {
            word = self.syntax.words[word].head;
        }
        word
    }

    /// The word's governor and role, in the active voice. Conjuncts share their first's.
    fn slot(&self, mut at: usize) -> (usize, Role) {
        let words = &self.syntax.words;
        while matches!(words[at].relation, Relation::Conj | Relation::Appos) && self.clause_at[at].is_none() {
            at = words[at].head;
        }
        let (word, clause) = (&words[at], self.clause_at[words[at].head]);
        let role = match word.relation {
            _ if clause.is_some_and(|clause| clause.subject == Some(at)) => Role::Agent,
            _ if clause.is_some_and(|clause| clause.object == Some(at) && clause.head != at) => Role::Patient,
            Relation::Amod
            | Relation::Compound
            | Relation::Nummod
            | Relation::Advmod
            | Relation::NmodPoss
            | Relation::Flat => Role::Modifier,
            _ => {
                let marker = self.syntax.child(at, Relation::Case).or_else(|| self.syntax.child(at, Relation::Mark));
                marker.map_or(Role::Other, |marker| Role::Phrase(words[marker].lemma.term))
            }
        };
        (word.head, role)
    }
}

/// The content words of a prompt, as one unit vector.
pub struct Topic(HashMap<Term, f64>);

impl Topic {
    pub fn new(sources: &Content, question: &Content) -> Self {
        let mut weights = HashMap::<Term, f64>::default();
        let mut squared_norm = 0.0;
        for (content, emphasis) in [(sources, 1.0), (question, QUESTION_EMPHASIS)] {
            for concept in &content.concepts {
                let weight = weights.entry(concept.term).or_default();
                let raised = *weight + emphasis * concept.topic_weight();
                squared_norm += raised * raised - *weight * *weight;
                *weight = raised;
            }
        }
        weights.values_mut().for_each(|weight| *weight /= f64::sqrt(squared_norm));
        Self(weights)
    }

    pub fn relevance(&self, essay: &Content) -> Option<f64> {
        let product = |concept: &Concept| concept.topic_weight() * self.0.get(&concept.term).unwrap_or(&0.0);
        let norm = essay.concepts.iter().map(|concept| concept.topic_weight().powi(2)).sum::<f64>().sqrt();
        (norm > 0.0).then(|| super::unit(essay.concepts.iter().map(product).sum::<f64>() / norm))
    }
}

impl Concept {
    fn topic_weight(&self) -> f64 {
        // An idf starts at 1, which would leave the commonest words too much say.
        f64::from(self.count).sqrt() * (idf(self.entry).min(8.0) - 0.9)
    }
}
