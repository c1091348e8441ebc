//! A stored essay, opened for quoting.

use super::{Item, id_of};
use crate::engine::{EssayResult, KeyPointsMade, SourceUse};
use crate::errors::{self, LanguageError};
use crate::essay::{KeyPoint, PromptSpec};
use crate::key_points::PointResult;
use crate::sources::{CopiedSpan, Mark, MarkKind, Models, SimilarityEvidence, SourceSpan};
use crate::subject::{ENGINE_VERSION, Prompt, Subject};
use text::{Document, Format, Span, html};

pub struct Paper<'a> {
    pub(super) result: EssayResult,
    /// The version that it answered.
    spec: &'a PromptSpec,
    pub(super) document: Document,
    pub(super) errors: Vec<LanguageError>,
    source_use: Option<SimilarityEvidence>,
    /// Each character that a reader sees, with where it was posted.
    shown: Vec<(char, Span)>,
}

pub(super) struct Point<'a> {
    pub asked: &'a KeyPoint,
    pub found: PointResult,
    pub sentences: Vec<Span>,
}

impl Point<'_> {
    /// With all the sentences that bear on it, since the evidence does not say which is the best.
    pub fn item(&self, paper: &Paper, kind: &str, saying: &str) -> Option<Item> {
        let (first, others) = self.sentences.split_first()?;
        let quotes: Vec<_> = self.sentences.iter().map(|sentence| paper.quote(*sentence)).collect();
        let item = Item::new(id_of(kind, &self.asked.name), format!("{saying}: “{}”", self.asked.text.trim()));
        Some(Item { essay: Some(*first), again: others.to_vec(), quote: Some(quotes.join(" … ")), ..item })
    }
}

impl<'a> Paper<'a> {
    /// Of a result with its text and evidence.
    pub fn new(result: EssayResult, spec: &'a PromptSpec, prompt: Option<&Prompt>) -> Self {
        let (text, format) = (result.text.as_deref().unwrap_or_default(), result.format.unwrap_or_default());
        let subject = Subject::new(text, format, prompt, Models::bundled());
        let mut shown = Vec::new();
        match format {
            Format::Html => drop(html::characters(text, |letter, span| shown.push((letter, span)))),
            Format::Text => html::plain_characters(text, |letter, span| shown.push((letter, span))),
        }
        let evidence = result.evidence.as_ref().filter(|_| result.text.is_some());
        let source_use = evidence.and_then(|evidence| evidence.get::<SourceUse>());
        Self { errors: errors::find(&subject), document: subject.document, source_use, shown, spec, result }
    }

    /// On one line.
    pub(super) fn quote(&self, span: Span) -> String {
        self.letters(span).collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub(super) fn letters(&self, span: Span) -> impl Iterator<Item = char> {
        let first = self.shown.partition_point(|(_, at)| at.end <= span.start);
        self.shown[first..].iter().take_while(move |(_, at)| at.start < span.end).map(|(letter, _)| *letter)
    }

    /// A few words of the same sentence on each side, with the spaces next to the span.
    pub(super) fn around(&self, span: Span, tokens_each_side: usize) -> [String; 2] {
        let Document { tokens, segments, .. } = &self.document;
        let first = tokens.partition_point(|token| token.span.end <= span.start);
        let Some(sentence) = segments.get(segments.partition_point(|segment| segment.end <= first)).or(segments.last())
        else {
            return Default::default();
        };
        let after = tokens.partition_point(|token| token.span.start < span.end);
        let start = tokens[first.saturating_sub(tokens_each_side).max(sentence.start)].span.start;
        let end = tokens[(after + tokens_each_side).min(sentence.end) - 1].span.end;
        [Span { start, end: span.start }, Span { start: span.end, end }]
            .map(|side| self.letters(side).map(|letter| if letter.is_whitespace() { ' ' } else { letter }).collect())
    }

    pub(super) fn source_quote(&self, span: &SourceSpan) -> Option<String> {
        let source = self.spec.sources.iter().find(|source| source.name == span.name)?;
        Some(source.text.chars().take(span.end as usize).skip(span.start as usize).collect())
    }

    /// An earlier engine's contradictions were mostly false alarms.
    pub(super) fn is_current(&self) -> bool {
        self.result.findings.engine == ENGINE_VERSION
    }

    pub(super) fn marks(&self) -> Vec<&Mark> {
        const SURE: f32 = 0.7;
        let is_sure =
            |mark: &&Mark| mark.confidence >= SURE && (mark.kind != MarkKind::Contradiction || self.is_current());
        self.source_use.iter().flat_map(|found| &found.marks).filter(is_sure).collect()
    }

    pub(super) fn copied(&self) -> &[CopiedSpan] {
        self.source_use.as_ref().map_or(&[], |found| &found.copied)
    }

    /// What is said of a mark elsewhere on the page has its id, and so is hidden with it.
    pub(super) fn mark_item(&self, mark: &Mark) -> Item {
        let source = self.source_name(&mark.source);
        let (kind, detail) = match mark.kind {
            MarkKind::Verbatim => ("verbatim", format!("These words are from {source}.")),
            MarkKind::Paraphrase => ("paraphrase", format!("You put an idea from {source} in your own words.")),
            MarkKind::Contradiction => {
                ("contradiction", format!("This is not what {source} says. Read that passage again."))
            }
        };
        let item = Item::new(format!("{kind}-{}", mark.essay.start), detail).quoting(self, mark.essay);
        Item { source_quote: self.source_quote(&mark.source), ..item }
    }

    pub(super) fn source_name(&self, span: &SourceSpan) -> String {
        if self.spec.sources.len() == 1 { "the source".to_owned() } else { format!("the source “{}”", span.name) }
    }

    pub(super) fn points(&self) -> Vec<Point<'a>> {
        let evidence = self.result.evidence.as_ref().and_then(|evidence| evidence.get::<KeyPointsMade>());
        let found = self.result.findings.get::<KeyPointsMade>().filter(|_| self.result.text.is_some());
        let point = |found: PointResult| {
            let shown = evidence.iter().flatten().find(|shown| shown.name == found.name);
            Some(Point {
                asked: self.spec.key_points.iter().find(|asked| asked.name == found.name)?,
                sentences: shown.map(|shown| shown.essay.clone()).unwrap_or_default(),
                found,
            })
        };
        found.into_iter().flatten().filter_map(point).collect()
    }

    /// Each with its words in lower case, between spaces.
    pub(super) fn sentences(&self) -> impl Iterator<Item = (Span, String)> {
        self.document.segments.iter().filter_map(|segment| {
            let tokens = &self.document.tokens[segment.clone()];
            let words = tokens.iter().filter(|token| token.kind.is_word()).map(|token| self.document.folded(token));
            Some((
                tokens.first()?.span.through(tokens.last()?.span),
                format!(" {} ", words.collect::<Vec<_>>().join(" ")),
            ))
        })
    }
}

pub(super) fn overlap(a: Span, b: Span) -> bool {
    a.start < b.end && b.start < a.end
}
