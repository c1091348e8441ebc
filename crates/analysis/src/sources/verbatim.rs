//! Runs of words that an essay shares with a source or with the question.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::CopyKind;
use learn::Term;
use text::{Document, Span};

/// Shorter runs are shared by chance, or as the topic's terms.
const RUN: usize = 5;
const QUESTION_RUN: usize = 4;
/// How many of a phrase's places in a source are tried for the longest run.
const PLACES: usize = 8;
/// With its byline.
const LONGEST_TITLE: usize = 30;

struct Words {
    terms: Vec<Term>,
    spans: Vec<Span>,
    quoted: Vec<bool>,
}

impl Words {
    fn new(document: &Document) -> Self {
        let words = document.tokens.iter().zip(document.quoted()).filter(|(token, _)| token.kind.is_word());
        let (terms, (spans, quoted)) = words.map(|(word, is_quoted)| (word.term, (word.span, is_quoted))).unzip();
        Self { terms, spans, quoted }
    }

    fn phrases(&self, length: usize) -> impl Iterator<Item = Term> {
        self.terms.windows(length).map(|phrase| phrase.iter().copied().collect())
    }

    fn span(&self, words: Range<usize>) -> Span {
        self.spans[words.start].through(self.spans[words.end - 1])
    }
}

/// A source's words, indexed by phrase.
pub struct Wording {
    words: Words,
    /// How many of them are its title and byline.
    title: usize,
    first_place: HashMap<Term, u32>,
    next_place: Vec<Option<u32>>,
}

impl Wording {
    pub fn new(document: &Document) -> Self {
        let words = Words::new(document);
        let mut first_place = HashMap::default();
        let mut next_place = vec![None; words.terms.len()];
        for (at, phrase) in words.phrases(RUN).collect::<Vec<_>>().into_iter().enumerate().rev() {
            next_place[at] = first_place.insert(phrase, at as u32);
        }
        Self { words, title: title_words(document), first_place, next_place }
    }

    pub fn len(&self) -> usize {
        self.words.terms.len()
    }

    /// The essay's longest runs, each with its start in this source.
    fn runs(&self, essay: &[Term], phrases: &[Option<Term>]) -> Vec<(Range<usize>, usize)> {
        let theirs = &self.words.terms;
        if phrases.is_empty() {
            let whole = (!essay.is_empty()).then(|| theirs.windows(essay.len()).position(|window| window == essay));
            return whole.flatten().map(|place| (0..essay.len(), place)).into_iter().collect();
        }
        let mut runs = Vec::new();
        let mut at = 0;
        while at < phrases.len() {
            let places = std::iter::successors(
                phrases[at].and_then(|phrase| self.first_place.get(&phrase).copied()),
                |&place| self.next_place[place as usize],
            );
            let length = |place: usize| essay[at..].iter().zip(&theirs[place..]).take_while(|(a, b)| a == b).count();
            let longest =
                places.take(PLACES).map(|place| (length(place as usize), std::cmp::Reverse(place as usize))).max();
            if let Some((length, place)) = longest.filter(|(length, _)| *length >= RUN) {
                runs.push((at..at + length, place.0));
                at += length - RUN;
            }
            at += 1;
        }
        runs
    }
}

/// A title is what stands before the first full stop and ends without a mark, as only a heading does.
fn title_words(document: &Document) -> usize {
    let ends = document.segments.iter().map(|segment| segment.end).filter(|end| *end < document.tokens.len());
    let mut ends = ends.take_while(|end| document.folded(&document.tokens[end - 1]) != ".");
    let end = ends.find(|end| document.tokens[end - 1].kind.is_word()).unwrap_or(0);
    let words = document.tokens[..end].iter().filter(|token| token.kind.is_word()).count();
    if words <= LONGEST_TITLE { words } else { 0 }
}

pub struct Question(HashSet<Term>);

impl Question {
    pub fn new(document: &Document) -> Self {
        Self(Words::new(document).phrases(QUESTION_RUN).collect())
    }
}

/// Where one of the essay's words comes from.
#[derive(Clone, Copy, PartialEq)]
struct Origin {
    kind: CopyKind,
    /// The source, and the word's place in it.
    from: Option<(usize, usize)>,
}

pub struct Copying<'a> {
    essay: Words,
    sources: &'a [Wording],
    /// For each source, the share of the essay's words of each [`CopyKind`].
    shares: Vec<[f64; 3]>,
    /// Over all sources, with the length of the run, by which the longest claims the word.
    origins: Vec<Option<(Origin, usize)>>,
}

impl<'a> Copying<'a> {
    /// `shared_lengths` says for each word how many words, up to [`RUN`] less one, a source shares that end with it.
    pub fn new(document: &Document, shared_lengths: &[u8], sources: &'a [Wording], question: &Question) -> Self {
        let essay = Words::new(document);
        let mut from_question = vec![None; essay.terms.len()];
        for (at, _) in essay.phrases(QUESTION_RUN).enumerate().filter(|(_, phrase)| question.0.contains(phrase)) {
            from_question[at..at + QUESTION_RUN]
                .fill(Some((Origin { kind: CopyKind::Question, from: None }, usize::MAX)));
        }
        let may_be_shared = shared_lengths.iter().skip(RUN - 1).map(|&length| usize::from(length) >= RUN - 1);
        let phrase = |(words, wanted): (&[Term], bool)| wanted.then(|| words.iter().copied().collect());
        let phrases: Vec<_> = essay.terms.windows(RUN).zip(may_be_shared).map(phrase).collect();
        let mut shares = Vec::new();
        let mut origins = from_question.clone();
        for (source, wording) in sources.iter().enumerate() {
            let mut own = from_question.clone();
            for (run, place) in wording.runs(&essay.terms, &phrases) {
                // Marks that were copied along with the words around them are the source's, not the writer's.
                let unmarked = essay.quoted[run.clone()].iter().filter(|quoted| !**quoted).count();
                let copied_marks = unmarked >= RUN || (run.len() == essay.terms.len() && run.len() == wording.len());
                // To name a source by its title is to cite it, with or without marks.
                let is_title = place + run.len() <= wording.title;
                for (at, place) in run.clone().zip(place..) {
                    let is_quoted = is_title || (essay.quoted[at] && !(copied_marks && wording.words.quoted[place]));
                    let origin = Origin {
                        kind: if is_quoted { CopyKind::Quoted } else { CopyKind::Copied },
                        from: Some((source, place)),
                    };
                    for claim in [&mut own[at], &mut origins[at]] {
                        if claim.is_none_or(|(_, length)| length < run.len()) {
                            *claim = Some((origin, run.len()));
                        }
                    }
                }
            }
            shares.push(shares_of(&own));
        }
        Self { essay, sources, shares, origins }
    }

    /// Against one source or all, indexed by [`CopyKind`].
    pub fn shares(&self, source: Option<usize>) -> Option<[f64; 3]> {
        (!self.origins.is_empty())
            .then(|| source.map_or_else(|| shares_of(&self.origins), |source| self.shares[source]))
    }

    pub fn word_count(&self) -> usize {
        self.origins.len()
    }

    pub fn words_in(&self, span: Span) -> Range<usize> {
        let start = self.essay.spans.partition_point(|word| word.end <= span.start);
        start..self.essay.spans.partition_point(|word| word.start < span.end).max(start)
    }

    /// The share of the words in `span` that are in a run of any kind.
    pub fn verbatim_share(&self, span: Span) -> f32 {
        let words = &self.origins[self.words_in(span)];
        words.iter().flatten().count() as f32 / words.len().max(1) as f32
    }

    /// Each run's kind, its span in the essay, its length in words, and its source with the span there.
    pub fn runs(&self) -> impl Iterator<Item = (CopyKind, Span, usize, Option<(usize, Span)>)> {
        let follows =
            |a: Origin, b: Origin| b == Origin { from: a.from.map(|(source, place)| (source, place + 1)), ..a };
        let mut end = 0;
        self.origins.chunk_by(move |a, b| a.zip(*b).is_some_and(|(a, b)| follows(a.0, b.0))).filter_map(move |run| {
            end += run.len();
            let (origin, _) = run[0]?;
            let from =
                origin.from.map(|(source, place)| (source, self.sources[source].words.span(place..place + run.len())));
            Some((origin.kind, self.essay.span(end - run.len()..end), run.len(), from))
        })
    }
}

fn shares_of(origins: &[Option<(Origin, usize)>]) -> [f64; 3] {
    let mut counts = [0.0; 3];
    origins.iter().flatten().for_each(|(origin, _)| counts[origin.kind as usize] += 1.0);
    counts.map(|count| count / origins.len() as f64)
}
