use std::sync::LazyLock;

use super::*;
use crate::engine::tests::{PROMPT, essays};
use crate::essay::Essay;
use crate::score::{Concern, Encoding, Factor, PredictedScore, Scale, Scorer, ScorerFile, Validation};
use crate::sources::Models;
use crate::subject::{Extract, FeatureSet, Features, Subject};
use learn::learners::{Content, ModelKind, OpenError};
use text::Format;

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
    assert!(learn::statistics::pearson(&human, &machine).unwrap() > 0.8);
}

#[test]
fn an_essay_that_is_not_honest_prose_is_flagged_and_gains_nothing() {
    let scorer = scorer();
    let honest = rated().into_iter().find(|essay| essay.score == 4.0).unwrap().text;
    let backwards = honest.split(' ').rev().collect::<Vec<_>>().join(" ");
    for (text, concern) in [([&honest[..]; 3].join(" "), Concern::Repetitive), (backwards, Concern::Scrambled)] {
        let (score, parts) = scorer.predict(&Subject::new(&text, Format::Text, Some(&PROMPT), Models::bundled()));
        assert!(score.concerns.contains(&concern) && score.raw < predict(&scorer, &honest).raw, "{score:?}");
        let is_docked = parts.iter().any(|part| part.factor == Factor::Concerns && part.points < 0.0);
        assert!(is_docked || score.set_aside > Some(0.5), "{score:?}");
    }
}

#[test]
fn source_sentences_are_set_aside_wherever_they_are_dropped_in() {
    let prompts: serde_json::Value = serde_json::from_str(include_str!("../../../../../samples/prompt.json")).unwrap();
    let lecture = prompts[0]["sources"][1]["text"].as_str().unwrap();
    let copied = lecture.split_inclusive(". ").filter(|sentence| sentence.split(' ').count() >= 12);
    let honest = rated().into_iter().find(|essay| essay.score == 4.0).unwrap().text;
    let own = honest.split_inclusive(". ");
    let scattered: String =
        own.zip(copied.chain(std::iter::repeat(""))).flat_map(|(own, copied)| [copied, own]).collect();
    let scorer = scorer();
    let [before, after] = [&honest, &scattered].map(|text| predict(&scorer, text));
    assert!(after.set_aside > Some(0.3) && after.value <= before.value, "{after:?}");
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
fn the_step_is_the_widest_that_the_raters_keep_to() {
    for (scores, range, step) in [
        (&[1.0, 2.0, 3.0, 4.0, 2.0, 3.0, 2.5][..], [1.0, 6.0], 1.0),
        (&[1.0, 2.5, 3.0, 4.5], [1.0, 6.0], 0.5),
        (&[55.0, 70.0, 85.0, 90.0], [0.0, 100.0], 5.0),
        (&[55.0, 71.0, 83.0, 90.0], [0.0, 100.0], 1.0),
        (&[0.0, 5.0, 5.0, 10.0], [0.0, 10.0], 1.0),
        (&[0.37, 0.5, 0.82], [0.0, 1.0], 0.01),
    ] {
        assert_eq!(calibrate::step(scores, range), step, "{scores:?}");
    }
}

#[test]
fn a_report_flags_poor_agreement_overall_and_in_a_group() {
    let essay = |at: usize| Rated { score: (at % 4) as f64, group: Some((at / 12).to_string()), ..Rated::default() };
    let essays: Vec<_> = (0..72).map(essay).collect();
    let codes = |machine: fn(usize) -> usize| {
        let values = (0..72).map(|at| machine(at) as f64).collect();
        let held_out = validate::HeldOut { values, confidences: vec![0.5; 72], flagged: vec![false; 72] };
        let scale = Scale { range: [0.0, 3.0], step: 1.0, stretch: 1.0, shift: 0.0 };
        let flags = Validation::new(&essays, &held_out, &Vec::from_iter(0..72), &scale).flags;
        flags.into_iter().map(|flag| flag.code + &flag.group.unwrap_or_default()).collect::<Vec<_>>()
    };
    assert_eq!(codes(|at| at % 4), [""; 0]);
    assert_eq!(codes(|at| if at < 12 { (at % 4) ^ 2 } else { at % 4 }), ["low_group_qwk0"]);
    assert_eq!(codes(|at| [3, 3, 2, 3][at % 4])[..3], ["low_qwk", "low_r", "high_smd"]);
}

#[test]
fn an_encoder_that_knows_the_scores_lifts_the_agreement_and_is_named_in_the_file() {
    let key = |text: &str| crc32fast::hash(text::Document::new(text, Format::Text).plain_text().as_bytes());
    let essays: Vec<_> =
        rated().into_iter().map(|essay| Rated { score: f64::from(key(&essay.text) % 4 + 1), ..essay }).collect();
    let encode = |text: &str| vec![(key(text) % 4) as f32; 8];
    let encoding = Encoding { name: "oracle", encode: &encode };
    let fit = |encoder| ScorerTraining { encoder, ..PROMPT.scorer_training() }.train(&essays, &|_, _| ()).unwrap();
    let kappa = |scorer: &Scorer| scorer.validation().agreement.qwk.unwrap();
    let deep = ScorerFile::read(&ScorerFile([(String::new(), fit(Some(encoding)))].into()).to_bytes()).unwrap();
    let deep = &deep.0[""];
    assert!(kappa(deep) > kappa(&fit(None)) + 0.3, "{}", kappa(deep));
    assert_eq!((deep.recipe(), deep.encoder()), ("deep", Some("oracle")));
    let subject = Subject::new(&essays[0].text, Format::Text, Some(&PROMPT), Models::bundled());
    assert!(deep.predict_with(&subject, Some(encoding)).1.iter().any(|part| part.factor == Factor::LanguageModel));
}

#[test]
fn a_file_names_its_engine_and_features() {
    let (Content::Parts(parts), _) = ModelKind::Scorer.open(&FILE).unwrap() else { panic!("a file of format 1") };
    assert_eq!(parts[0].manifest.engine, crate::subject::ENGINE_VERSION);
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
    let old = ScorerFile::read(include_bytes!("../../../../../tests/fixtures/format-1/sample.scorer")).unwrap();
    let saved = ScorerFile::read(&old.to_bytes()).unwrap();
    let text = &rated()[0].text;
    assert_eq!(predict(old.0.values().next().unwrap(), text), predict(saved.0.values().next().unwrap(), text));
}
