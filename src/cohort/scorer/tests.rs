use std::sync::LazyLock;

use super::*;
use crate::analyses::score::{Concern, Factor, PredictedScore, Scale, Scorer, ScorerFile, Validation};
use crate::engine::tests::{PROMPT, essays};
use crate::essay::Essay;
use crate::features::{Extract, FeatureSet, Features, Subject};
use crate::language::Format;
use crate::learn::{Content, ModelKind, OpenError};
use crate::matching::Models;

fn rated() -> Vec<Rated> {
    essays().filter_map(Essay::into_rated).collect()
}

/// Fitted on the samples at even places.
static FILE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let known: Vec<_> = rated().into_iter().step_by(2).collect();
    ScorerFile([("p".to_owned(), PROMPT.scorer_training().train(&known, &|_, _| ()).unwrap())].into()).to_bytes()
});

fn scorer() -> Scorer {
    ScorerFile::read(&FILE).unwrap().0.remove("p").unwrap()
}

fn predict(scorer: &Scorer, text: &str) -> PredictedScore {
    scorer.predict(&Subject::new(text, Format::Text, Some(&PROMPT), Models::bundled())).0
}

#[test]
fn a_scorer_tracks_the_raters_on_essays_that_it_has_not_seen() {
    let scorer = scorer();
    let unseen = rated().into_iter().skip(1).step_by(2);
    let (human, machine): (Vec<_>, Vec<_>) =
        unseen.map(|essay| (essay.score, predict(&scorer, &essay.text).raw)).unzip();
    assert!(crate::stats::pearson(&human, &machine).unwrap() > 0.8);
}

#[test]
fn an_essay_that_is_not_honest_prose_is_flagged_and_gains_nothing() {
    let scorer = scorer();
    let honest = rated().into_iter().find(|essay| essay.score == 4.0).unwrap().text;
    let backwards = honest.split(' ').rev().collect::<Vec<_>>().join(" ");
    for (text, concern) in [([&honest[..]; 3].join(" "), Concern::Repetitive), (backwards, Concern::Scrambled)] {
        let (score, parts) = scorer.predict(&Subject::new(&text, Format::Text, Some(&PROMPT), Models::bundled()));
        assert!(score.concerns.contains(&concern) && score.raw < predict(&scorer, &honest).raw, "{score:?}");
        assert!(parts.iter().any(|part| part.factor == Factor::Concerns && part.points < 0.0));
    }
}

#[test]
fn too_few_or_uniform_scores_are_refused() {
    let uniform: Vec<_> = rated().into_iter().map(|essay| Rated { score: 3.0, ..essay }).collect();
    for essays in [&rated()[..5], &uniform] {
        assert!(PROMPT.scorer_training().train(essays, &|_, _| ()).is_err());
    }
}

#[test]
fn a_score_is_trimmed_rounded_and_cut_by_its_credit() {
    let scale = Scale { range: [1.0, 5.0], step: 0.5, stretch: 1.0, shift: 0.0 };
    for (estimate, credit, raw, value) in [(3.3, 1.0, 3.3, 3.5), (9.0, 1.0, 5.2499, 5.0), (4.0, 0.0, 0.7501, 1.0)] {
        assert_eq!(scale.place(estimate, credit)[1..], [raw, value]);
    }
}

#[test]
fn a_report_flags_poor_agreement() {
    let essays = [1.0, 2.0, 3.0, 4.0].map(|score| Rated { score, ..Rated::default() });
    let codes = |machine: [f64; 4]| {
        let flags = Validation::new(&essays, &machine, &[false; 4], [1.0, 4.0]).flags;
        flags.into_iter().map(|flag| flag.code).collect::<Vec<_>>()
    };
    assert_eq!(codes([1.0, 2.0, 3.0, 4.0]), [""; 0]);
    assert_eq!(codes([4.0, 4.0, 3.0, 4.0]), ["low_qwk", "low_r", "high_smd"]);
}

#[test]
fn a_file_names_its_engine_and_features() {
    let (Content::Parts(parts), _) = ModelKind::Scorer.open(&FILE).unwrap() else { panic!("a file of format 1") };
    assert_eq!(parts[0].manifest.engine, crate::ENGINE_VERSION);
    assert!(parts[0].manifest.features.iter().any(|set| set.name == "wording" && set.version == 1));
}

#[test]
fn a_file_that_this_build_cannot_serve_is_refused_with_the_reason() {
    static LATER: FeatureSet = FeatureSet { name: "wording", version: 99, extract: Extract::ByTheModel };
    let later = scorer().fitted_with("99".to_owned(), Features(vec![&LATER]));
    let refusal = ScorerFile::read(&ScorerFile([("p".to_owned(), later)].into()).to_bytes()).err().unwrap();
    assert!(refusal.to_string().contains("version 99 of the features \"wording\""), "{refusal}");

    let (Content::Parts(mut parts), _) = ModelKind::Scorer.open(&FILE).unwrap() else { panic!("a file of format 1") };
    parts[0].manifest.recipe = "later".to_owned();
    let refusal = ScorerFile::read(&ModelKind::Scorer.seal(&parts)).err();
    assert_eq!(refusal, Some(OpenError::UnknownRecipe("later".to_owned())));
}

#[test]
fn a_format_1_scorer_that_is_saved_again_predicts_the_same() {
    let old = ScorerFile::read(include_bytes!("../../../tests/fixtures/format-1/sample.scorer")).unwrap();
    let saved = ScorerFile::read(&old.to_bytes()).unwrap();
    let text = &rated()[0].text;
    assert_eq!(predict(old.0.values().next().unwrap(), text), predict(saved.0.values().next().unwrap(), text));
}
