//! Who does what to whom: tags, lemmas, dependency trees and clauses.

mod clauses;
mod conllu;
mod earlier;
mod labels;
mod lemmas;
mod network;
mod pronouns;
mod tree;
mod words;

use std::ops::Range;

use smol_str::SmolStr;

pub use clauses::Clause;
pub use conllu::to_conllu;
pub use earlier::Earlier;
pub use labels::{Relation, Tag, Upos};
pub use network::{Parser, Tagger};

use crate::{Document, Entry, Shape, Span};
use learn::kernels::Cpu;
use learn::{Term, checkpoint};

/// The segments that go through the network together. More would not fit the processor's cache.
const TOGETHER: usize = 6;

/// The grammar of a document. Words, sentences and clauses refer to each other by index.
#[derive(Clone)]
pub struct Syntax {
    pub words: Vec<Word>,
    pub sentences: Vec<Range<usize>>,
    /// In the order of their heads.
    pub clauses: Vec<Clause>,
    /// The children of word `i` are `children[child_starts[i]..child_starts[i + 1]]`.
    children: Vec<u32>,
    child_starts: Vec<u32>,
}

impl Parser {
    pub fn bundled() -> Self {
        static BYTES: &[u8] = include_bytes!("../../models/parser.bin");
        Self::read(BYTES)
    }

    pub fn parse(&self, document: &Document) -> Syntax {
        self.parse_on(Cpu::detect(), document, None)
    }

    /// For what [`Document::keeping`] left of an earlier text.
    pub fn parse_shortened(&self, document: &Document, earlier: Earlier) -> Syntax {
        self.parse_on(Cpu::detect(), document, Some(earlier))
    }

    fn parse_on(&self, cpu: Cpu, document: &Document, earlier: Option<Earlier>) -> Syntax {
        let mut words = Vec::with_capacity(document.tokens.len() * 9 / 8);
        let (mut segments, mut unparsed) = (Vec::new(), Vec::new());
        for segment in &document.segments {
            checkpoint();
            let start = words.len();
            if !earlier.is_some_and(|earlier| earlier.append(document, segment.clone(), &mut words)) {
                words::append(document, segment.clone(), &mut words);
                unparsed.push(start..words.len());
            }
            segments.push(start..words.len());
        }
        let longest = unparsed.iter().map(Range::len).max().unwrap_or(0);
        let mut workspace = network::Workspace::with_capacity(words.len().min(TOGETHER * longest), longest);
        for segments in unparsed.chunks(TOGETHER) {
            checkpoint();
            self.annotate(cpu, &mut words, segments, &mut workspace);
            for at in segments.iter().cloned().flatten() {
                words[at].lemma = lemmas::lemma(&words[at]);
            }
        }
        let mut sentences = Vec::with_capacity(segments.len());
        for segment in segments {
            tree::split_sentences(&mut words[..segment.end], segment.start, &mut sentences);
        }
        let (children, child_starts) = tree::index_children(&words);
        let mut syntax = Syntax { words, sentences, clauses: Vec::new(), children, child_starts };
        pronouns::resolve(&mut syntax);
        syntax.clauses = clauses::extract(&syntax);
        syntax
    }
}

impl Syntax {
    #[inline]
    pub fn children(&self, head: usize) -> impl Iterator<Item = usize> + Clone {
        self.children[self.child_starts[head] as usize..self.child_starts[head + 1] as usize]
            .iter()
            .map(|&child| child as usize)
    }

    #[inline]
    pub fn child(&self, head: usize, relation: Relation) -> Option<usize> {
        self.children(head).find(|&child| self.words[child].relation == relation)
    }

    /// The lemma of the word or, for a resolved pronoun, of its noun.
    #[inline]
    pub fn meaning(&self, word: usize) -> &Lexeme {
        &self.words[self.words[word].antecedent.map_or(word, |noun| noun as usize)].lemma
    }

    #[inline]
    pub fn span(&self, words: Range<usize>) -> Span {
        self.words[words.start].span.through(self.words[words.end - 1].span)
    }
}

/// A syntactic word: a token, or one half of a contraction.
#[derive(Clone, Debug)]
pub struct Word {
    pub span: Span,
    pub token: u32,
    /// Lower-case and spelling-corrected.
    pub form: Lexeme,
    pub lemma: Lexeme,
    pub tag: Tag,
    /// A root is its own head.
    pub head: usize,
    pub relation: Relation,
    /// The noun that a pronoun stands for.
    pub antecedent: Option<u32>,
    pub misspelled: bool,
    shape: Shape,
    /// The word as the network knows it, where that is not `form`.
    key: Option<Box<Lexeme>>,
}

impl Word {
    pub fn shape(&self) -> Shape {
        self.shape
    }

    fn key(&self) -> &Lexeme {
        self.key.as_deref().unwrap_or(&self.form)
    }

    /// Whether it has a letter or a digit.
    #[inline]
    pub fn is_alphanumeric(&self) -> bool {
        self.shape != Shape::Other
    }
}

/// A word's letters, with their fingerprint and their place in the lexicon.
#[derive(Clone, Debug, Default)]
pub struct Lexeme {
    pub text: SmolStr,
    pub term: Term,
    pub entry: Option<Entry>,
}

impl Lexeme {
    fn new(text: &str) -> Self {
        let term = Term::of(text);
        Self { text: text.into(), term, entry: Entry::of(term) }
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl From<Entry> for Lexeme {
    fn from(entry: Entry) -> Self {
        Self { text: SmolStr::new_static(entry.text()), term: Term::of(entry.text()), entry: Some(entry) }
    }
}

#[cfg(test)]
mod tests;
