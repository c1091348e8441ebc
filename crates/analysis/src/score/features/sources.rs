//! What an essay takes from its prompt's sources, and which key points it makes.

use super::writing;
use crate::key_points::PointStatus;
use crate::sources::{Comparison, MarkKind};
use crate::subject::{Extract, FeatureSet, Terms, View};
use learn::Term;
use learn::learners::Feature;

pub static SOURCE_USE: FeatureSet =
    FeatureSet { name: "source_use", version: 2, extract: Extract::Numbers(source_use) };
pub static SOURCE_SENTENCES: FeatureSet =
    FeatureSet { name: "source_sentences", version: 1, extract: Extract::Terms(source_sentences) };
pub static KEY_POINTS: FeatureSet =
    FeatureSet { name: "key_points", version: 1, extract: Extract::Numbers(key_points) };

fn source_use(view: &View) -> Vec<f64> {
    const MEASURED: usize = 22;
    let Some(Comparison { similarity, evidence, .. }) = view.subject.comparison() else {
        return vec![f64::NAN; MEASURED];
    };
    let combined = &similarity.combined;
    let [amc, cva, _, _, one, two, _, four, paraphrase, coverage, copied, quoted, question] =
        combined.values().map(|value| value.unwrap_or(f64::NAN));
    let drawn = combined.drawn.unwrap_or(f64::NAN);
    let words = view.words().len() as f64;
    let marked = |kind: MarkKind| {
        let marks = evidence.marks.iter().filter(|mark| mark.kind == kind);
        marks.map(|mark| f64::from(mark.confidence)).sum::<f64>().sqrt()
    };
    let coverages = similarity.sources.values().filter_map(|measures| measures.coverage);
    let values: [f64; MEASURED] = [
        amc,
        cva,
        one,
        two,
        four,
        paraphrase,
        coverage.sqrt(),
        copied,
        quoted,
        question,
        similarity.relevance.unwrap_or(f64::NAN),
        similarity.amc_difference.unwrap_or(f64::NAN),
        coverages.fold(1.0, f64::min).sqrt(),
        drawn,
        combined.conveyed.unwrap_or(f64::NAN).sqrt(),
        marked(MarkKind::Paraphrase),
        marked(MarkKind::Verbatim),
        marked(MarkKind::Contradiction),
        (words * (1.0 - drawn)).ln_1p(),
        (words * (1.0 - copied - quoted - question).max(0.0)).ln_1p(),
        (words * (1.0 - two)).sqrt(),
        (words * (1.0 - one)).sqrt(),
    ];
    values.to_vec()
}

fn source_sentences(view: &View, terms: &mut Terms) {
    let marks = view.subject.comparison().into_iter().flat_map(|comparison| &comparison.evidence.marks);
    for source in marks.flat_map(|mark| [&mark.source].into_iter().chain(&mark.also)) {
        terms.push((Feature::new(writing::SOURCE_PASSAGES, Term::of(&source.name).then(Term(source.start.into()))), 0));
    }
}

/// The share of the points made and that contradicted, then each point's probability.
fn key_points(view: &View) -> Vec<f64> {
    let Some(found) = view.subject.key_points() else { return Vec::new() };
    let probabilities: Vec<_> = found.results.iter().map(|point| f64::from(point.probability)).collect();
    let contradicted = found.results.iter().filter(|point| point.status == PointStatus::Contradicted).count();
    let overall = [learn::statistics::mean(&probabilities), contradicted as f64 / probabilities.len() as f64];
    overall.into_iter().chain(probabilities).collect()
}
