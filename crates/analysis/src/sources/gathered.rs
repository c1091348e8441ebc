//! Turns what the matchers found into evidence, and into the two measures that follow the marks.

use super::align::{Alignment, Match};
use super::credits::{Stretch, swapped};
use super::evidence::{
    ClauseMatch, CopiedSpan, Differs, Mark, MarkKind, MatchKind, SimilarityEvidence, SourceSpan, SwappedCredit,
};
use super::marks::Use;
use super::verbatim::Copying;
use super::{Sources, unit};

pub struct Gathered<'a> {
    pub sources: &'a Sources,
    pub alignment: &'a Alignment<'a>,
    pub copying: &'a Copying<'a>,
    /// In the essay's order.
    pub uses: &'a [Use],
    pub stretches: &'a [Stretch],
}

/// A clause as the alignment alone sees it, before any mark.
#[derive(Clone, Copy)]
pub struct AlignedClause {
    pub found: Option<Match>,
    pub verbatim_share: f32,
}

impl Gathered<'_> {
    /// The share of the essay's words in marks that draw on one source, or on any.
    pub fn drawn(&self, source: Option<usize>) -> Option<f64> {
        let wanted = self.uses.iter().filter(|found| found.sentences().any(|sentence| self.is_in(sentence, source)));
        let marked: usize = wanted.map(|found| self.copying.words_in(found.essay).len()).sum();
        let words = self.copying.word_count();
        (words > 0).then(|| unit(marked as f64 / words as f64))
    }

    /// The share of a source's importance that marks draw on. What is contradicted is not conveyed.
    pub fn conveyed(&self, source: Option<usize>) -> Option<f64> {
        let is_drawn_on = self.marked_sentences(|found| found.kind != MarkKind::Contradiction);
        let mut conveyed = 0.0;
        let mut total = 0.0;
        for (at, &importance) in self.sources.importances.iter().enumerate().filter(|(at, _)| self.is_in(*at, source)) {
            conveyed += f64::from(importance) * f64::from(is_drawn_on[at]);
            total += f64::from(importance);
        }
        (total > 0.0).then(|| (conveyed / total * 1e6).round() / 1e6)
    }

    /// With what the alignment says of each of its clauses.
    pub fn evidence(&self) -> (SimilarityEvidence, Vec<AlignedClause>) {
        let mut clauses: Vec<_> = (0..self.alignment.essay.units.len()).map(|unit| self.clause(unit)).collect();
        clauses.sort_by_key(|(clause, _)| clause.essay.start);
        let (clauses, aligned) = clauses.into_iter().unzip();
        let copied = self.copying.runs().map(|(kind, essay, words, from)| CopiedSpan {
            essay,
            source: from.map(|(source, span)| self.sources.span_in(source, span)),
            kind,
            words: words as u32,
        });
        let marks = self.uses.iter().map(|found| self.mark(found)).collect();
        (
            SimilarityEvidence {
                marks,
                clauses,
                copied: copied.collect(),
                missed: self.missed(),
                swapped: self.swapped(),
            },
            aligned,
        )
    }

    fn mark(&self, found: &Use) -> Mark {
        let last = self.sources.sentence_span(found.main.end - 1);
        Mark {
            kind: found.kind,
            confidence: found.confidence,
            essay: found.essay,
            source: SourceSpan { end: last.end, ..self.sources.sentence_span(found.main.start) },
            also: found.also.iter().map(|&sentence| self.sources.sentence_span(sentence)).collect(),
            differs: found.differs.map(|change| Differs { essay: change.essay, source: change.reference }),
        }
    }

    fn clause(&self, at: usize) -> (ClauseMatch, AlignedClause) {
        let sources = self.alignment.sources;
        let unit = &self.alignment.essay.units[at];
        let found = self.alignment.best(at, None);
        let theirs = found.map(|found| &sources.units[found.unit]);
        let mark = self.uses.get(self.uses.partition_point(|mark| mark.essay.end <= unit.span.start));
        let clause = ClauseMatch {
            essay: unit.span,
            source: theirs.map(|theirs| self.sources.span_in(sources.sentences[theirs.sentence].text, theirs.span)),
            kind: match mark.filter(|mark| mark.essay.start < unit.span.end).map(|mark| mark.kind) {
                Some(MarkKind::Verbatim) => MatchKind::Verbatim,
                Some(MarkKind::Paraphrase) => MatchKind::Paraphrase,
                Some(MarkKind::Contradiction) => MatchKind::Contradiction,
                None => MatchKind::None,
            },
            strength: found.map_or(0.0, |found| found.strength),
            weight: unit.weight,
        };
        (clause, AlignedClause { found, verbatim_share: self.copying.verbatim_share(unit.span) })
    }

    fn swapped(&self) -> Vec<SwappedCredit> {
        let name = |source: Option<usize>| Some(self.sources.names[source?].clone());
        let credit = |stretch: &Stretch| {
            Some(SwappedCredit {
                essay: stretch.span,
                credited: name(stretch.credited)?,
                source: name(stretch.nearest())?,
            })
        };
        swapped(self.stretches).into_iter().filter_map(credit).collect()
    }

    /// In the sources' order.
    fn missed(&self) -> Vec<SourceSpan> {
        let importances = &self.sources.importances;
        let is_marked = self.marked_sentences(|_| true);
        let mut ranks = vec![None; importances.len()];
        for (&sentence, rank) in self.sources.by_importance.iter().filter(|&&sentence| !is_marked[sentence]).zip(1..) {
            ranks[sentence] = Some(rank);
        }
        let missed = ranks.into_iter().enumerate().filter(|(_, rank)| rank.is_some());
        missed
            .map(|(at, rank)| SourceSpan { importance: Some(importances[at]), rank, ..self.sources.sentence_span(at) })
            .collect()
    }

    fn marked_sentences(&self, counts: impl Fn(&Use) -> bool) -> Vec<bool> {
        let mut is_marked = vec![false; self.sources.importances.len()];
        for sentence in self.uses.iter().filter(|found| counts(found)).flat_map(Use::sentences) {
            is_marked[sentence] = true;
        }
        is_marked
    }

    fn is_in(&self, sentence: usize, source: Option<usize>) -> bool {
        source.is_none_or(|source| self.alignment.sources.sentences[sentence].text == source)
    }
}
