//! What a text says, for soft matching: its content words, each in a role, grouped by clause and sentence.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::holders::Holders;
use learn::Term;
use text::{Clause, Entry, Relation, Span, Syntax, Upos, idf};

/// Caps a word's idf, so that one rare word cannot outweigh a clause.
const HEAVIEST_WORD: f32 = 6.0;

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
    pub holders: Holders,
}

/// A distinct lemma.
pub struct Concept {
    pub term: Term,
    pub entry: Option<Entry>,
    pub count: u32,
}

pub struct Item {
    concept: u32,
    /// Its place in its text's syntax.
    word: u32,
    pub weight: f32,
    pub unit: u32,
    /// The item that this one depends on, counted from the start of the sentence.
    pub governor: Option<u16>,
    pub role: Role,
    /// Whether its antonym would contradict it, as with a verb or a quality.
    pub is_polar: bool,
}

impl Item {
    pub fn concept(&self) -> usize {
        self.concept as usize
    }

    pub fn word(&self) -> usize {
        self.word as usize
    }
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
    /// The place of its top word in its text's syntax.
    pub head_word: usize,
    pub sentence: usize,
    pub negated: bool,
    pub weight: f32,
    pub span: Span,
}

pub struct Sentence {
    pub text: usize,
    /// In that text's syntax.
    pub words: Range<usize>,
    pub items: Range<usize>,
    pub units: Range<usize>,
    pub wording: Term,
    pub span: Span,
}

impl Content {
    pub fn new(texts: &[Syntax]) -> Self {
        let words: usize = texts.iter().map(|syntax| syntax.words.len()).sum();
        let mut content =
            Self { concepts: Vec::with_capacity(words / 2), items: Vec::with_capacity(words), ..Self::default() };
        let mut concept_ids = HashMap::with_capacity(words / 2);
        let mut held = Vec::with_capacity(words);
        let mut layout = Layout::default();
        for syntax in texts {
            let mut clause_at = vec![None; syntax.words.len()];
            syntax.clauses.iter().for_each(|clause| clause_at[clause.head] = Some(clause));
            let tree = Tree { syntax, clause_at: &clause_at };
            for words in &syntax.sentences {
                layout.read(&tree, words.clone());
                if layout.by_unit.is_empty() {
                    continue;
                }
                let at = content.sentences.len();
                let sentence = content.add_items(&tree, &layout, &mut concept_ids);
                if *content.by_wording.entry((sentence.text, sentence.wording)).or_insert(at) == at {
                    held.extend(content.items[sentence.items.clone()].iter().map(|item| (item.concept, at as u32)));
                }
                content.sentences.push(sentence);
            }
            content.texts += 1;
        }
        Self { holders: Holders::new(content.concepts.len(), &held), ..content }
    }

    /// Adds the items and units of the next sentence.
    fn add_items(&mut self, tree: &Tree, layout: &Layout, concept_ids: &mut HashMap<Term, u32>) -> Sentence {
        let syntax = tree.syntax;
        let words = layout.words.clone();
        let sentence = self.sentences.len();
        let first_item = self.items.len();
        let first_unit = self.units.len();
        let wording = syntax.words[words.clone()].iter().map(|word| word.form.term).collect();
        for members in layout.by_unit.chunk_by(|a, b| a.0 == b.0) {
            let head = members[0].0;
            let start = self.items.len();
            for word in members.iter().map(|pair| pair.1).filter(|&word| layout.place(word).is_some()) {
                let lemma = syntax.meaning(word);
                let concept = *concept_ids.entry(lemma.term).or_insert_with(|| {
                    self.concepts.push(Concept { term: lemma.term, entry: lemma.entry, count: 0 });
                    self.concepts.len() as u32 - 1
                });
                self.concepts[concept as usize].count += 1;
                let (governor, role) = tree.slot(word);
                let upos = syntax.words[word].tag.upos;
                let is_polar = matches!(upos, Upos::Verb | Upos::Adjective | Upos::Adverb);
                let weight = (idf(lemma.entry) as f32).min(HEAVIEST_WORD);
                self.items.push(Item {
                    concept,
                    word: word as u32,
                    weight,
                    unit: self.units.len() as u32,
                    governor: layout.place(governor).filter(|_| governor != word),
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
                    head: layout.place(head).map(|place| first_item + usize::from(place)),
                    head_word: head,
                    sentence,
                    negated: tree.clause_at[head].is_some_and(|clause| clause.negated),
                    weight: self.items[start..].iter().map(|item| item.weight).sum(),
                    span: syntax.span(first..members[members.len() - 1].1 + 1),
                });
            }
        }
        let items = first_item..self.items.len();
        let units = first_unit..self.units.len();
        Sentence { text: self.texts, items, units, wording, span: syntax.span(words.clone()), words }
    }
}

/// The order of one sentence's items.
#[derive(Default)]
struct Layout {
    words: Range<usize>,
    /// Each word that is not punctuation, after the head of its unit.
    by_unit: Vec<(usize, usize)>,
    places: Vec<Option<u16>>,
}

impl Layout {
    fn read(&mut self, tree: &Tree, words: Range<usize>) {
        self.by_unit.clear();
        self.by_unit.extend(words.clone().filter(|&word| tree.is_word(word)).map(|word| (tree.unit_head(word), word)));
        self.by_unit.sort_unstable();
        self.places.clear();
        self.places.resize(words.len(), None);
        let in_order = || self.by_unit.iter().map(|pair| pair.1);
        let has_content = in_order().any(|word| tree.is_open_class(word));
        for (word, place) in in_order().filter(|&word| !has_content || tree.is_open_class(word)).zip(0..) {
            self.places[word - words.start] = Some(place);
        }
        self.words = words;
    }

    /// The word's place among the items, if it is one.
    fn place(&self, word: usize) -> Option<u16> {
        *self.places.get(word.checked_sub(self.words.start)?)?
    }
}

struct Tree<'a> {
    syntax: &'a Syntax,
    clause_at: &'a [Option<&'a Clause>],
}

impl Tree<'_> {
    fn is_word(&self, word: usize) -> bool {
        self.syntax.words[word].is_alphanumeric()
    }

    fn is_open_class(&self, at: usize) -> bool {
        let word = &self.syntax.words[at];
        match word.tag.upos {
            Upos::Noun | Upos::ProperNoun | Upos::Adjective | Upos::Numeral | Upos::Other => true,
            Upos::Verb => word.lemma.term != const { Term::of("be") },
            Upos::Adverb => {
                !word.tag.is_wh() && !matches!(word.lemma.as_str(), "never" | "no" | "not" | "also" | "so" | "just")
            }
            Upos::Pronoun => word.antecedent.is_some() || (word.relation != Relation::Expl && !word.tag.is_wh()),
            _ => false,
        }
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
        let word = &words[at];
        let clause = self.clause_at[words[at].head];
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
