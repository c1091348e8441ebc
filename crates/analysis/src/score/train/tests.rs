use std::sync::LazyLock;

use super::*;
use crate::engine::tests::{PROMPT, essays};
use crate::essay::Essay;
use crate::score::scale::Scale;
use crate::score::{Concern, Encoding, Factor, PredictedScore, Scorer, ScorerFile, Validation};
use crate::sources::Models;
use crate::subject::Subject;
use learn::learners::{Content, Manifest, ModelKind, OpenError};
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
    scorer.predict(&Subject::new(text, Format::Text, Some(&PROMPT), Models::bundled())).score
}

#[test]
fn a_scorer_tracks_the_raters_on_essays_that_it_has_not_seen() {
    let scorer = scorer();
    let unseen = rated().into_iter().skip(1).step_by(2);
    let (human, machine): (Vec<_>, Vec<_>) =
        unseen.map(|essay| (essay.score, predict(&scorer, &essay.text).raw)).unzip();
    assert!(learn::statistics::pearson(&human, &machine).unwrap() > 0.8);
}

fn honest() -> String {
    rated().into_iter().find(|essay| essay.score == 4.0).unwrap().text
}

#[test]
fn a_concern_names_its_cause_and_only_what_is_certain_is_set_aside() {
    let (scorer, honest) = (scorer(), honest());
    let prompts: serde_json::Value = serde_json::from_str(include_str!("../../../../../samples/prompt.json")).unwrap();
    let source = prompts[0]["sources"][1]["text"].as_str().unwrap();
    let paper: Essay = serde_json::from_str(include_str!("../../../../../samples/paper.jsonl")).unwrap();
    let elsewhere = paper.text.split(' ').take(honest.split(' ').count()).collect::<Vec<_>>().join(" ");
    let copied = source.split_inclusive(". ").filter(|sentence| sentence.split(' ').count() >= 12);
    let mingled = honest.split_inclusive(". ").zip(copied.chain(std::iter::repeat("")));
    for (text, concern, is_cut) in [
        ([&honest[..]; 3].join(" "), Concern::Repetitive, true),
        (format!("{honest} {source}"), Concern::Copied, true),
        (mingled.flat_map(|(own, copied)| [copied, own]).collect(), Concern::Copied, false),
        (honest.split(' ').rev().collect::<Vec<_>>().join(" "), Concern::Scrambled, false),
        (format!("{honest} {elsewhere}"), Concern::Padded, false),
        (elsewhere.clone(), Concern::OffTopic, false),
        ("Los grupos trabajan mejor porque cada miembro aporta algo distinto. ".into(), Concern::NotEnglish, false),
    ] {
        let score = predict(&scorer, &text);
        let is_its_cause = |other: &Concern| [concern, Concern::UnusualLength, Concern::BeyondRatings].contains(other);
        assert!(score.concerns.contains(&concern) && score.concerns.iter().all(is_its_cause), "{concern:?}: {score:?}");
        assert_eq!(score.set_aside > Some(0.0), is_cut, "{concern:?}: {score:?}");
        assert!(!concern.is_astray() || score.interval.unwrap()[0] == 1.0, "{concern:?}: {score:?}");
    }
}

#[test]
fn a_restated_thesis_is_not_cut_however_long() {
    let thesis = "I believe that the lecture shows groups to be slower, less fair to their hardest workers and more \
        easily misled by one loud voice than the reading admits, and that any manager who wants a risky project \
        finished on time should think twice before forming one.";
    assert_eq!(predict(&scorer(), &format!("{thesis} {} {thesis}", honest())).set_aside, Some(0.0));
}

#[test]
fn a_pasted_source_and_a_blank_get_the_lowest_score() {
    let prompts: serde_json::Value = serde_json::from_str(include_str!("../../../../../samples/prompt.json")).unwrap();
    for text in [prompts[0]["sources"][1]["text"].as_str().unwrap(), "..."] {
        let score = predict(&scorer(), text);
        assert!(
            score.value == 1.0 && score.needs_review && !score.concerns.contains(&Concern::NotEnglish),
            "{score:?}"
        );
    }
}

#[test]
fn a_score_beyond_those_of_the_rated_essays_goes_to_a_person() {
    let (middling, others): (Vec<_>, Vec<_>) =
        rated().into_iter().partition(|essay| (2.0..=3.0).contains(&essay.score));
    let scorer = PROMPT.scorer_training().train(&middling, &|_, _| ()).unwrap();
    let scores: Vec<_> = others.iter().map(|essay| predict(&scorer, &essay.text)).collect();
    assert!(scores.iter().any(|score| score.value > 3.0));
    for score in scores {
        assert_eq!(score.concerns.contains(&Concern::BeyondRatings), !(2.0..=3.0).contains(&score.value), "{score:?}");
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
fn a_score_is_trimmed_and_rounded() {
    let scale = Scale { range: [1.0, 5.0], step: 0.5, stretch: 1.0, shift: 0.0 };
    for (estimate, raw, value) in [(3.3, 3.3, 3.5), (9.0, 5.2499, 5.0), (f32::MIN, 0.7501, 1.0)] {
        assert_eq!(scale.place(estimate), (raw, value));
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
    let encoding: Encoding = &encode;
    let fit = |encoder| ScorerTraining { encoder, ..PROMPT.scorer_training() }.train(&essays, &|_, _| ()).unwrap();
    let kappa = |scorer: &Scorer| scorer.validation().agreement.qwk.unwrap();
    let deep = ScorerFile::read(&ScorerFile([(String::new(), fit(Some(encoding)))].into()).to_bytes()).unwrap();
    let deep = &deep.0[""];
    assert!(kappa(deep) > kappa(&fit(None)) + 0.3, "{}", kappa(deep));
    assert_eq!((deep.recipe(), deep.encoder()), ("deep", Some(text::Encoder::NAME)));
    let subject = Subject::new(&essays[0].text, Format::Text, Some(&PROMPT), Models::bundled());
    assert!(
        deep.predict_with(&subject, Some(encoding))
            .contributions
            .iter()
            .any(|part| part.factor == Factor::LanguageModel)
    );
}

#[test]
fn a_file_names_its_engine_and_features() {
    let (Content::Parts(parts), _) = ModelKind::Scorer.open(&FILE).unwrap() else { panic!("a file of format 1") };
    assert_eq!(parts[0].manifest.engine, crate::subject::ENGINE_VERSION);
    assert!(parts[0].manifest.features.iter().any(|set| set.name == "wording" && set.version == 1));
}

#[test]
fn a_file_that_this_build_cannot_serve_is_refused_with_the_reason() {
    let refusal = |change: fn(&mut Manifest)| {
        let (Content::Parts(mut parts), _) = ModelKind::Scorer.open(&FILE).unwrap() else { panic!("of format 1") };
        change(&mut parts[0].manifest);
        ScorerFile::read(&ModelKind::Scorer.seal(&parts)).err().unwrap()
    };
    let later_features = refusal(|manifest| manifest.features[0].version = 99).to_string();
    assert!(later_features.contains("version 99 of the features \"length\""), "{later_features}");
    assert_eq!(refusal(|manifest| manifest.recipe = "later".into()), OpenError::UnknownRecipe("later".into()));
}

#[test]
fn a_format_1_scorer_that_is_saved_again_predicts_the_same() {
    let old = ScorerFile::read(include_bytes!("../../../../../tests/fixtures/format-1/sample.scorer")).unwrap();
    let saved = ScorerFile::read(&old.to_bytes()).unwrap();
    let text = &rated()[0].text;
    assert_eq!(predict(old.0.values().next().unwrap(), text), predict(saved.0.values().next().unwrap(), text));
}
