//! Frozen: what the models of format 1 need and later ones do not. Their files name no features, so this does.
//! `tests/service/compatibility.rs` holds their predictions to the last digit.

use super::{Extract, FeatureSet, Features, Terms, View, habits, register, writing};
use crate::compute::Term;
use crate::learn::Feature;
use crate::matching::{Comparison, MatchKind};

pub static SOURCE_USE: FeatureSet =
    FeatureSet { name: "source_use", version: 1, extract: Extract::Numbers(source_use) };
pub static SOURCE_CLAUSES: FeatureSet =
    FeatureSet { name: "source_clauses", version: 1, extract: Extract::Terms(source_clauses) };

pub fn scorer_features(with_similarity: bool) -> Features {
    let mut sets = vec![&writing::LENGTH, &writing::VOCABULARY, &writing::MECHANICS, &writing::SENTENCES, &SOURCE_USE];
    sets.extend(with_similarity.then_some(&SOURCE_CLAUSES));
    sets.extend([&writing::WORDING, &writing::SUBJECT_MATTER]);
    Features(sets)
}

pub fn language_features(recipe: &str, with_similarity: bool) -> Features {
    let mut sets = match recipe {
        "paper" => vec![&habits::WORD_PAIRS],
        "words" => vec![&habits::CASED_WORD_PAIRS, &habits::LONGER_PHRASES],
        _ => vec![&habits::CASED_WORD_PAIRS, &habits::LONGER_PHRASES, &habits::CHARACTERS, &habits::GRAMMAR],
    };
    sets.extend(with_similarity.then_some(&habits::SOURCE_MEASURES));
    sets.push(&register::REGISTER);
    Features(sets)
}

fn source_use(view: &View) -> Vec<f64> {
    const MEASURED: usize = 18;
    let Some(Comparison { similarity, evidence }) = view.subject.comparison() else { return vec![f64::NAN; MEASURED] };
    let [amc, cva, _, _, one, two, _, four, paraphrase, coverage, copied, quoted, question] =
        similarity.combined.values().map(|value| value.unwrap_or(f64::NAN));
    let words = view.words().len() as f64;
    let clauses =
        |kind: MatchKind| (evidence.clauses.iter().filter(|clause| clause.kind == kind).count() as f64).sqrt();
    let coverages = similarity.sources.values().filter_map(|measures| measures.coverage);
    vec![
        amc,
        cva,
        one,
        two,
        four,
        paraphrase,
        coverage,
        copied,
        quoted,
        question,
        similarity.relevance.unwrap_or(f64::NAN),
        similarity.amc_difference.unwrap_or(f64::NAN),
        coverages.fold(1.0, f64::min),
        clauses(MatchKind::Paraphrase),
        clauses(MatchKind::None),
        (words * (1.0 - copied - quoted - question).max(0.0)).sqrt(),
        (words * (1.0 - two)).sqrt(),
        (words * (1.0 - one)).sqrt(),
    ]
}

fn source_clauses(view: &View, terms: &mut Terms) {
    let clauses = view.subject.comparison().into_iter().flat_map(|comparison| &comparison.evidence.clauses);
    for source in clauses.filter(|clause| clause.kind != MatchKind::None).filter_map(|clause| clause.source.as_ref()) {
        terms.push((Feature::new(writing::SOURCE_PASSAGES, Term::of(&source.name).then(Term(source.start.into()))), 0));
    }
}
