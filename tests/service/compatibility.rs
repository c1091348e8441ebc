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

/// The predictions were recorded by the release that wrote the files.
#[test]
fn model_files_of_format_1_predict_exactly_what_they_did() {
    let recorded: Value = serde_json::from_slice(&std::fs::read(fixture("predictions.json")).unwrap()).unwrap();
    for (file, expected) in recorded.as_object().unwrap() {
        let (arguments, field) = match file.ends_with(".scorer") {
            true => (&["score", "-", "--scorer"][..], "predicted_score"),
            false => (&["nli", "predict", "-", "--model"][..], "probabilities"),
        };
        let mut command = essaylens();
        command.args(arguments).arg(fixture(file)).arg("--prompts").arg(in_repository("samples/prompt.json"));
        let results = parse_lines(&stdout(&mut command, &to_lines(sample_and_hard_essays())));
        assert_holds(&results.iter().map(|result| result[field].clone()).collect(), expected, file);
    }
}
