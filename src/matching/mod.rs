//! What an essay shares with its prompt's texts.

mod affinity;
mod align;
mod amc;
mod background;
mod content;
mod evidence;
mod holders;
mod models;
mod ngrams;
mod prompt;
mod report;
mod roles;
mod topic;
mod verbatim;

pub use background::{Background, count_tuple_features};
pub use evidence::{ClauseMatch, CopiedSpan, CopyKind, MatchKind, SimilarityEvidence, SourceSpan};
pub use models::Models;
pub use prompt::Prompt;
pub use report::{MEASURES, Measures, Similarity};

use affinity::Vocabulary;
use align::Alignment;
use content::Content;
use ngrams::SourceNgrams;
use verbatim::{Copying, Wording};

use crate::language::{Document, Format, Syntax};

/// A prompt's passages, analysed once.
pub struct Sources {
    names: Vec<String>,
    contrast: Option<[usize; 2]>,
    ngrams: SourceNgrams,
    tuples: amc::TupleIndex,
    content: Content,
    vocabulary: Vocabulary,
    wordings: Vec<Wording>,
    question: verbatim::Question,
    topic: topic::Topic,
}

pub struct Comparison {
    pub similarity: Similarity,
    pub evidence: SimilarityEvidence,
}

impl Sources {
    /// `passages` are names with their texts, at least one; `contrast` indexes them.
    pub fn new(passages: &[(&str, &str)], question: &str, contrast: Option<[usize; 2]>, models: &Models) -> Self {
        let documents: Vec<_> = passages.iter().map(|(_, text)| Document::new(text, Format::Text)).collect();
        let syntaxes: Vec<_> = documents.iter().map(|document| models.parser.parse(document)).collect();
        let question = Document::new(question, Format::Text);
        let content = Content::new(&syntaxes);
        Self {
            names: passages.iter().map(|(name, _)| (*name).to_owned()).collect(),
            contrast: contrast.or((passages.len() > 1).then_some([0, 1])),
            ngrams: SourceNgrams::new(&documents),
            tuples: amc::TupleIndex::new(&syntaxes, &models.background),
            vocabulary: Vocabulary::new(&content.concepts, models.thesaurus),
            topic: topic::Topic::new(&content, &Content::new(&[models.parser.parse(&question)])),
            content,
            wordings: documents.iter().map(Wording::new).collect(),
            question: verbatim::Question::new(&question),
        }
    }

    pub fn compare(&self, document: &Document, syntax: &Syntax) -> Comparison {
        let count = self.names.len();
        let ngrams = self.ngrams.find_in(document);
        let content = Content::new(std::slice::from_ref(syntax));
        let amc = self.tuples.average_maximum_cosines(syntax);
        let alignment = Alignment::new(&content, &self.content, &self.vocabulary.affinities(&content.concepts));
        let copying = Copying::new(document, &ngrams.shared_lengths, &self.wordings, &self.question);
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
            }
        };
        let each: Vec<_> = (0..count).map(Some).map(measures).collect();
        let similarity = Similarity {
            combined: if count == 1 { each[0].clone() } else { measures(None) },
            contrast: self.contrast.map(|pair| pair.map(|source| self.names[source].clone())),
            amc_difference: self.contrast.and_then(|[first, second]| Some(amc[first]? - amc[second]?)),
            relevance: self.topic.relevance(&content),
            sources: self.names.iter().cloned().zip(each).collect(),
        };
        Comparison { similarity, evidence: SimilarityEvidence::new(&self.names, &alignment, &copying) }
    }

    /// The heap that this holds, roughly.
    pub fn bytes(&self) -> usize {
        const PER_WORD: usize = 260;
        self.ngrams.bytes() + self.vocabulary.bytes() + PER_WORD * self.wordings.iter().map(Wording::len).sum::<usize>()
    }
}

/// Keeps rounding error from pushing a cosine or share past 1, or leaving it a hair short.
fn unit(value: f64) -> f64 {
    if value > 1.0 - 1e-12 { 1.0 } else { value }
}

#[cfg(test)]
mod tests;
