use super::*;
use crate::engine::Task;
use crate::first_language::features::habits::hidden_names;
use crate::first_language::{Abstention, Adaptation, Model, NativeLanguage, Recipe, Sample};
use crate::sources::Models;
use crate::subject::{Subject, View};
use learn::learners::OpenError;
use text::{Format, language_code};

fn features(text: &str, recipe: Recipe, keep_names: bool) -> Vec<learn::learners::Feature> {
    let subject = Subject::new(text, Format::Text, None, Models::bundled());
    let view = View { subject: &subject, hidden: &hidden_names(&subject.document, keep_names) };
    let mut found = Vec::new();
    recipe.features(false).add_terms(&view, &mut found);
    found.into_iter().map(|(feature, _)| feature).collect()
}

pub fn samples(labels: &[&str]) -> Vec<Sample> {
    let sample = |label: &str, at: usize| Sample {
        text: format!("We write {label}{label} here, number {at}, as people do."),
        label: label.to_owned(),
        ..Sample::default()
    };
    (0..9).flat_map(|at| labels.iter().map(move |label| sample(label, at))).collect()
}

fn predict(model: &Model, text: &str) -> NativeLanguage {
    Task { model: Some(model), ..Task::default() }.analyse(text, Format::Text).0.native_language.unwrap()
}

#[test]
fn one_letter_words_punctuation_and_misspellings_are_features() {
    assert_eq!(features("I am a cook.", Recipe::Paper, true).len(), 5 + 4);
    assert_ne!(features("I dont", Recipe::Paper, true), features("I don't", Recipe::Paper, true));
}

#[test]
fn a_countrys_name_decides_nothing_unless_it_is_kept() {
    for recipe in [Recipe::Paper, Recipe::Best] {
        let is_same = |keep_names| {
            features("I am from China.", recipe, keep_names) == features("I am from Spain.", recipe, keep_names)
        };
        assert!(is_same(false) && !is_same(true));
    }
}

#[test]
fn probabilities_are_keyed_by_the_right_label_under_every_method() {
    for labels in [&["zh", "de", "ar"][..], &["zh", "de"]] {
        for recipe in [Recipe::Paper, Recipe::Best] {
            for adaptation in [None, Some(Adaptation::Concat), Some(Adaptation::Augment), Some(Adaptation::Msda)] {
                let training = Training { recipe, adaptation, ..Training::default() };
                let samples = samples(labels);
                let model =
                    Model::read("m", &training.train(&samples, &samples, &[], &|_, _| ()).unwrap().file).unwrap();
                assert_eq!(model.card.methods_tried.len(), if adaptation.is_none() { 4 } else { 0 });
                for sample in &samples[..labels.len()] {
                    let found = predict(&model, &sample.text);
                    assert_eq!(found.language.as_ref(), Some(&sample.label), "{recipe:?} {adaptation:?}");
                    assert_eq!(found.candidates, [&sample.label[..]]);
                    assert!((found.probabilities.values().sum::<f64>() - 1.0).abs() < 1e-9);
                    assert!(model.card.top_features[&sample.label][0].feature.contains(&sample.label));
                }
            }
        }
    }
}

#[test]
fn the_bundled_model_answers_on_its_own_kind_and_abstains_on_others() {
    let text =
        |line: &str| serde_json::from_str::<serde_json::Value>(line).unwrap()["text"].as_str().unwrap().to_owned();
    assert_eq!(
        predict(&Model::bundled(), &text(include_str!("../../../../../samples/paper.jsonl"))).language.as_deref(),
        Some("zh")
    );
    for (text, reason) in [
        ("The trial was small.".to_owned(), Abstention::TooShort),
        (
            "I love my dog and you would like him too, so come to see us when you can. ".repeat(4),
            Abstention::UnlikeTrainingText,
        ),
        ("Wir haben gestern lange gearbeitet und danach zusammen gegessen. ".repeat(6), Abstention::NotEnglish),
    ] {
        let found = predict(&Model::bundled(), &text);
        assert_eq!((found.language, found.abstained, found.candidates), (None, Some(reason), Vec::new()));
        assert!(found.probabilities.values().all(|own| *own == found.probabilities[0]), "{reason:?}");
    }
}

#[test]
fn a_strangers_probability_is_shared_among_the_languages_that_are_left() {
    let trained = Training::default().train(&[], &samples(&["zh", "de", "ar"]), &[], &|_, _| ()).unwrap();
    let answers = Model::read("m", &trained.file).unwrap().card.answers;
    let at_a_half = answers.iter().find(|row| row.precision == 0.5).unwrap();
    assert_eq!(at_a_half.other_languages_named, Some(1.0));
}

/// A chatty kind of text, about these things.
fn letter(label: &str, things: &str) -> String {
    format!("I think you would like it, and we can {label}{label} when you have time for {things}. ").repeat(3)
}

#[test]
fn a_new_prompt_of_the_same_kind_gets_candidates_and_another_kind_gets_none() {
    let sample = |at: usize| {
        let (label, things) = (["de", "es"][at % 2], ["tents and sailing", "concerts and tickets"][at / 2 % 2]);
        Sample { text: letter(label, things), label: label.to_owned(), ..Sample::default() }
    };
    let trained = Training::default().train(&[], &Vec::from_iter((0..24).map(sample)), &[], &|_, _| ()).unwrap();
    let model = Model::read("m", &trained.file).unwrap();
    assert_eq!(predict(&model, &letter("de", "museums and castles")).candidates[0], "de");
    let report = "The incidence of adverse events was assessed by the investigators in each of the treatment groups. ";
    assert_eq!(predict(&model, &report.repeat(4)).abstained, Some(Abstention::UnlikeTrainingText));
}

#[test]
fn a_text_is_not_too_short_for_a_model_that_was_tried_on_many_as_short() {
    let brief = |label: &str| format!("I think you would like it, and we can {label}{label} for tents.");
    let abstention = |briefs: usize| {
        let sample = |at: usize| {
            let label = ["de", "es"][at % 2];
            let text = if at < briefs { brief(label) } else { letter(label, "tents") };
            Sample { text, label: label.to_owned(), ..Sample::default() }
        };
        let training = Training { recipe: Recipe::Words, ..Training::default() };
        let trained = training.train(&[], &Vec::from_iter((0..80).map(sample)), &[], &|_, _| ()).unwrap();
        predict(&Model::read("m", &trained.file).unwrap(), &brief("de")).abstained
    };
    assert_eq!(abstention(4), Some(Abstention::TooShort));
    assert_ne!(abstention(30), Some(Abstention::TooShort));
}

#[test]
fn a_foreign_newer_or_damaged_file_is_refused() {
    let open = |change: fn(&mut Vec<u8>)| {
        let mut file = Model::BUNDLED_FILE.to_vec();
        change(&mut file);
        Model::read("m", &file).err()
    };
    assert_eq!(open(|file| file[0] = b'x'), Some(OpenError::Foreign("native-language")));
    assert_eq!(open(|file| file[14] = 3), Some(OpenError::Newer(3)));
    assert_eq!(open(|file| file[9000] ^= 1), Some(OpenError::Damaged("its checksum does not match")));
}

#[test]
fn languages_go_by_code_or_name() {
    for (label, code) in [
        ("de", Some("de")),
        ("DEU", Some("de")),
        ("German", Some("de")),
        ("ger", Some("de")),
        ("pt_BR", Some("pt")),
        ("Greek", Some("el")),
        ("native", None),
    ] {
        assert_eq!(language_code(label), code, "{label}");
    }
}

#[test]
fn an_earlier_model_gets_the_strict_default_unless_a_user_chose_its_precision() {
    let mut card = Model::bundled().card.clone();
    card.candidates = None;
    for (stored, in_use) in [(None, 0.9), (Some(0.3), 0.9), (Some(0.47), 0.9), (Some(0.5), 0.5), (Some(0.82), 0.82)] {
        card.precision = stored;
        assert_eq!(card.precision_in_use(), in_use, "{stored:?}");
    }
    card.precision = Some(0.5);
    card.learned_from.as_mut().unwrap().selection = Some("stored essays".to_owned());
    assert_eq!(card.precision_in_use(), 0.9);
}
