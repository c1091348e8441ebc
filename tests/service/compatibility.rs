//! What a released format stored must open, whole, in every later release. Never regenerate these fixtures: add new ones.

use serde_json::{Value, json};

use crate::support::*;

fn fixture(name: &str) -> std::path::PathBuf {
    in_repository("tests/fixtures/format-1").join(name)
}

#[test]
fn a_database_of_format_1_opens_whole() {
    let database = Database::new();
    database.sql(&std::fs::read_to_string(fixture("database.sql")).unwrap());
    let expected: Value = serde_json::from_slice(&std::fs::read(fixture("answers.json")).unwrap()).unwrap();
    let server = database.serve();
    let client = server.key(expected["key"].as_str().unwrap());
    for (path, answer) in expected["answers"].as_object().unwrap() {
        assert_holds(&client.get(path).is(200), answer, path);
    }
    let result = client.post(&json!({"text": TEXT, "prompt": "p"})).is(201);
    assert_eq!(json!([result["predicted_score"]["scorer"], result["native_language"]["model"]]), json!([1, "school"]));
    client.post(&expected["posted"]).is(200);
}

/// Later releases may add fields, but not drop or change any.
#[track_caller]
fn assert_holds(found: &Value, expected: &Value, place: &str) {
    match expected {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, value)| assert_holds(&found[name], value, &format!("{place} {name}")))
        }
        Value::Array(items) => items.iter().enumerate().for_each(|(at, item)| assert_holds(&found[at], item, place)),
        _ => assert_eq!(found, expected, "{place}"),
    }
}

#[test]
fn model_files_of_format_1_still_predict() {
    let essays = labelled_essays(2);
    for model in ["best.nli", "msda.nli"] {
        let predicted = parse_lines(&stdout(
            essaylens().args(["nli", "predict", "-", "--model"]).arg(fixture(model)),
            &to_lines(essays.clone()),
        ));
        for (prediction, essay) in predicted.iter().zip(&essays) {
            assert_eq!(
                prediction["probabilities"].as_object().unwrap().keys().next().unwrap(),
                &essay["l1"],
                "{model}"
            );
        }
    }
    let mut command = essaylens();
    command
        .args(["score", "-", "--scorer"])
        .arg(fixture("sample.scorer"))
        .arg("--prompts")
        .arg(in_repository("samples/prompt.json"));
    let results = parse_lines(&stdout(&mut command, &to_lines(sample_essays())));
    assert!(results.iter().filter(|result| result["predicted_score"]["value"] == result["score"]).count() >= 36);
}
