//! Frozen: what the models of format 1 need and later ones do not. Their files name no features, so this does.
//! `tests/service/compatibility.rs` holds their predictions to the last digit.

use super::writing;
use crate::sources::{AlignedClause, Comparison, Match, MatchKind};
use crate::subject::{Extract, FeatureSet, Features, Terms, View};
use learn::Term;
use learn::learners::Feature;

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

fn source_use(view: &View) -> Vec<f64> {
    const MEASURED: usize = 18;
    let Some(Comparison { similarity, aligned, .. }) = view.subject.comparison() else {
        return vec![f64::NAN; MEASURED];
    };
    let [amc, cva, _, _, one, two, _, four, paraphrase, coverage, copied, quoted, question] =
        similarity.combined.values().map(|value| value.unwrap_or(f64::NAN));
    let words = view.words().len() as f64;
    let clauses = |wanted: MatchKind| (aligned.iter().filter(|clause| kind(clause) == wanted).count() as f64).sqrt();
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
    let Some(Comparison { evidence, aligned, .. }) = view.subject.comparison() else { return };
    let matched = evidence.clauses.iter().zip(aligned).filter(|(_, aligned)| kind(aligned) != MatchKind::None);
    for source in matched.filter_map(|(clause, _)| clause.source.as_ref()) {
        terms.push((Feature::new(writing::SOURCE_PASSAGES, Term::of(&source.name).then(Term(source.start.into()))), 0));
    }
}

/// What the first engine called a clause, by its alignment alone.
fn kind(clause: &AlignedClause) -> MatchKind {
    const CONVEYED: f32 = 0.55;
    const VERBATIM_SHARE: f32 = 0.8;
    match clause.found {
        Some(Match { is_identical: true, .. }) => MatchKind::Verbatim,
        Some(Match { contradicts: true, .. }) if clause.verbatim_share < 1.0 => MatchKind::Contradiction,
        None | Some(Match { strength: ..CONVEYED, .. }) => MatchKind::None,
        Some(_) if clause.verbatim_share >= VERBATIM_SHARE => MatchKind::Verbatim,
        Some(_) => MatchKind::Paraphrase,
    }
}
