//! An essay as a row of words, with those marked that the prompt gave it, and its fingerprints.

use foldhash::HashSet;

use crate::essay::PromptSpec;
use learn::Term;
use text::{Document, Format, Span};

/// So many words in a row that the prompt also has are the prompt's.
const GIVEN_RUN: usize = 4;
/// So are this many between two such runs, which is how a slip in a quotation looks.
const GIVEN_GAP: usize = 2;
/// The words under one fingerprint. The database holds fingerprints, so a change here must queue every essay again.
const PRINT_WORDS: usize = 5;

pub type Print = i64;

/// Whose an essay is. One writer's drafts are no pair, and count once towards a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Writer(pub i32);

impl Writer {
    /// An essay without an author is a writer of its own.
    pub fn of(author: Option<&str>, id: &str) -> Self {
        Self(author.map_or_else(|| Term::of("id").then(Term::of(id)), Term::of).0 as i32)
    }
}

/// The wording that every writer on a prompt had before them: its title, question and sources.
#[derive(Default)]
pub struct Given(HashSet<u64>);

impl Given {
    pub fn of(spec: &PromptSpec) -> Self {
        let sources = spec.sources.iter().map(|source| &source.text);
        let mut runs = HashSet::default();
        for text in sources.chain(&spec.title).chain(&spec.instructions) {
            runs.extend(read(&Document::new(text, Format::Text)).0.windows(GIVEN_RUN).map(fingerprint));
        }
        Self(runs)
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.0.capacity() * size_of::<u64>()
    }

    fn covers(&self, words: &[u32]) -> Vec<bool> {
        let mut is_given = vec![false; words.len()];
        let mut last_end: Option<usize> = None;
        for (start, run) in words.windows(GIVEN_RUN).enumerate() {
            if self.0.contains(&fingerprint(run)) {
                let from = last_end.filter(|end| start <= end + GIVEN_GAP).unwrap_or(start);
                is_given[from..start + GIVEN_RUN].fill(true);
                last_end = Some(start + GIVEN_RUN);
            }
        }
        is_given
    }
}

/// Case, typography and punctuation leave no trace.
pub struct Wording {
    pub(super) words: Vec<u32>,
    pub(super) spans: Vec<Span>,
    pub(super) is_given: Vec<bool>,
}

impl Wording {
    pub fn new(text: &str, format: Format, given: &Given) -> Self {
        let (words, spans) = read(&Document::of_essay(text, format));
        Self { is_given: given.covers(&words), words, spans }
    }

    pub fn word_count(&self) -> u32 {
        self.words.len() as u32
    }

    /// Of the runs that are mostly the writer's own, those whose least word is first or last (closed syncmers). That is
    /// two in five, the same ones in every essay, and at least one in any eight words in a row. Sorted, and each once.
    pub fn prints(&self) -> Vec<Print> {
        let is_chosen = |(run, is_given): &(&[u32], &[bool])| {
            let least = run.iter().min();
            let given = is_given.iter().filter(|is_given| **is_given).count();
            (least == run.first() || least == run.last()) && 2 * given < PRINT_WORDS
        };
        let runs = self.words.windows(PRINT_WORDS).zip(self.is_given.windows(PRINT_WORDS));
        let mut prints: Vec<_> = runs.filter(is_chosen).map(|(run, _)| fingerprint(run) as Print).collect();
        prints.sort_unstable();
        prints.dedup();
        prints
    }
}

fn read(document: &Document) -> (Vec<u32>, Vec<Span>) {
    let count = document.words().count();
    let mut read = (Vec::with_capacity(count), Vec::with_capacity(count));
    read.extend(document.words().map(|word| (word.term.0 as u32, word.span)));
    read
}

pub(super) fn fingerprint(run: &[u32]) -> u64 {
    let pack = |two: &[u32]| Term(two.iter().fold(0, |packed, word| packed << 32 | u64::from(*word)));
    run.chunks(2).map(pack).collect::<Term>().0
}
