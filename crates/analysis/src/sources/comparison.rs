//! A prompt's source passages, and everything that one essay shares with them.

use super::affinity::Affinities;
use super::align::Alignment;
use super::amc::TupleIndex;
use super::closeness::Closeness;
use super::credits::{Speakers, Stretch};
use super::gathered::{AlignedClause, Gathered};
use super::judges::Panel;
use super::marks::{self, Shortlist};
use super::ngrams::SourceNgrams;
use super::sentences::{Comparer, Prose, Reference};
use super::topic::Topic;
use super::verbatim::{Copying, Question, Wording};
use super::{CopyKind, Measures, Models, Similarity, SimilarityEvidence, SourceSpan};
use crate::essay::PromptSpec;
use text::{Document, Span, Syntax};

/// A prompt's passages, analysed once.
pub struct Sources {
    pub(crate) names: Vec<String>,
    pub(crate) reference: Reference,
    /// For each sentence of the reference.
    pub(crate) importances: Vec<f32>,
    /// Those sentences, the most important first.
    pub(crate) by_importance: Vec<usize>,
    contrast: Option<[usize; 2]>,
    pub(crate) speakers: Speakers,
    ngrams: SourceNgrams,
    tuples: TupleIndex,
    wordings: Vec<Wording>,
    question: Question,
    topic: Topic,
}

pub struct Comparison {
    pub similarity: Similarity,
    pub evidence: SimilarityEvidence,
    /// For each of the evidence's clauses.
    pub aligned: Vec<AlignedClause>,
    /// For each of the essay's sentences.
    pub shortlists: Vec<Shortlist>,
    pub stretches: Vec<Stretch>,
}

impl Sources {
    /// The prompt has at least one source, and `question` is its instructions, analysed.
    pub fn new(spec: &PromptSpec, question: &Document, question_prose: &Prose, models: &Models) -> Self {
        let documents: Vec<_> = spec.sources.iter().map(|source| Document::with_headings(&source.text)).collect();
        let syntaxes: Vec<_> = documents.iter().map(|document| models.parser.parse(document)).collect();
        let reference = Reference::new(&syntaxes, question_prose, models.thesaurus);
        let importances = marks::importances(&reference, &Panel { judges: &models.judges, record: None });
        let mut by_importance: Vec<_> = (0..importances.len()).collect();
        by_importance.sort_by(|&a, &b| importances[b].total_cmp(&importances[a]));
        Self {
            names: spec.sources.iter().map(|source| source.name.clone()).collect(),
            importances,
            by_importance,
            contrast: spec.contrast_positions().or((documents.len() > 1).then_some([0, 1])),
            speakers: Speakers::new(spec, question_prose),
            ngrams: SourceNgrams::new(&documents),
            tuples: TupleIndex::new(&syntaxes, &models.background),
            wordings: documents.iter().map(Wording::new).collect(),
            question: Question::new(question),
            topic: Topic::new(&reference.prose.content, &question_prose.content),
            reference,
        }
    }

    pub fn compare(&self, document: &Document, syntax: &Syntax, essay: &Prose, panel: &Panel) -> Comparison {
        let affinities = self.affinities(essay);
        let mut closeness = Closeness::new(&essay.content, &self.reference.prose.content, &affinities);
        let alignment = Alignment::new(&mut closeness);
        let (stretches, shortlists) = self.trace(syntax, Comparer::new(essay, &self.reference, &mut closeness, panel));
        let uses = marks::decide(essay, &self.reference, &self.importances, &shortlists, panel);
        let ngrams = self.ngrams.find_in(document);
        let copying = Copying::new(document, &ngrams.shared_lengths, &self.wordings, &self.question);
        let gathered =
            Gathered { sources: self, alignment: &alignment, copying: &copying, uses: &uses, stretches: &stretches };
        let count = self.names.len();
        let amc = self.tuples.average_maximum_cosines(syntax);
        let measures = |source: Option<usize>| {
            let lexical = self.ngrams.compare(&ngrams, source);
            let shares = copying.shares(source);
            Measures {
                amc: amc[source.unwrap_or(count)],
                cva: lexical.cva,
                bleu: lexical.bleu,
                brevity_penalty: lexical.brevity_penalty,
                overlap: lexical.overlap,
                paraphrase: alignment.paraphrase(source),
                coverage: alignment.coverage(source),
                copied: shares.map(|shares| shares[CopyKind::Copied as usize]),
                quoted: shares.map(|shares| shares[CopyKind::Quoted as usize]),
                question_wording: shares.map(|shares| shares[CopyKind::Question as usize]),
                drawn: gathered.drawn(source),
                conveyed: gathered.conveyed(source),
            }
        };
        let each: Vec<_> = (0..count).map(Some).map(measures).collect();
        let similarity = Similarity {
            combined: if count == 1 { each[0].clone() } else { measures(None) },
            contrast: self.contrast.map(|pair| pair.map(|source| self.names[source].clone())),
            amc_difference: self.contrast.and_then(|[first, second]| Some(amc[first]? - amc[second]?)),
            relevance: self.topic.relevance(&essay.content),
            sources: self.names.iter().cloned().zip(each).collect(),
        };
        let (evidence, aligned) = gathered.evidence();
        Comparison { similarity, evidence, aligned, shortlists, stretches }
    }

    /// Each with its importance.
    pub fn sentences(&self) -> impl Iterator<Item = SourceSpan> {
        let weighed = |(at, &importance)| SourceSpan { importance: Some(importance), ..self.sentence_span(at) };
        self.importances.iter().enumerate().map(weighed)
    }

    pub(crate) fn sentence_span(&self, at: usize) -> SourceSpan {
        let sentence = self.reference.prose.sentence(at);
        self.span_in(sentence.text, sentence.span)
    }

    pub(crate) fn span_in(&self, source: usize, Span { start, end }: Span) -> SourceSpan {
        SourceSpan { name: (&self.names[source]).into(), start, end, importance: None, rank: None }
    }

    /// For a text that needs no measures, such as a key point.
    pub(crate) fn origins(&self, syntax: &Syntax, text: &Prose, panel: &Panel) -> (Vec<Stretch>, Vec<Shortlist>) {
        let affinities = self.affinities(text);
        let mut closeness = Closeness::new(&text.content, &self.reference.prose.content, &affinities);
        self.trace(syntax, Comparer::new(text, &self.reference, &mut closeness, panel))
    }

    fn trace(&self, syntax: &Syntax, mut comparer: Comparer) -> (Vec<Stretch>, Vec<Shortlist>) {
        let stretches = self.speakers.stretches(syntax, &mut comparer);
        let shortlists = marks::shortlists(&mut comparer, &self.speakers, &stretches);
        (stretches, shortlists)
    }

    /// Asks again what each sentence's importance is, for a panel that records.
    pub fn weigh_sentences(&self, panel: &Panel) {
        marks::importances(&self.reference, panel);
    }

    fn affinities(&self, text: &Prose) -> Affinities {
        self.reference.vocabulary.affinities(&text.content.concepts)
    }

    /// The heap that this holds, roughly.
    pub fn bytes(&self) -> usize {
        const PER_WORD: usize = 180;
        self.ngrams.bytes() + self.reference.bytes() + PER_WORD * self.wordings.iter().map(Wording::len).sum::<usize>()
    }
}
