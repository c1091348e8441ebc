//! What a released format stored must open, whole, in every later release. Never regenerate these fixtures: add new ones.

use std::path::Path;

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
fn model_files_of_format_1_go_on_predicting() {
    let recorded: Value = serde_json::from_slice(&std::fs::read(fixture("predictions.json")).unwrap()).unwrap();
    for (file, expected) in recorded.as_object().unwrap() {
        let expected = expected.as_array().unwrap();
        if file.ends_with(".scorer") {
            let values = expected.iter().map(|score| &score["value"]);
            scores_much_as_it_did(&fixture(file), &in_repository("samples/prompt.json"), values);
        } else {
            gives_the_same_probabilities_or_none(&fixture(file), expected);
        }
    }
}

/// It keeps its weights and reads today's features, so a score near a border may move, and it says so.
pub fn scores_much_as_it_did<'a>(scorer: &Path, prompts: &Path, recorded: impl Iterator<Item = &'a Value>) {
    let mut command = essaylens();
    command.envs(std::env::var_os("ESSAYLENS_ENCODER_DIR").map(|folder| ("ESSAYLENS_ENCODER_DIR", folder)));
    command.args(["score", "-", "--scorer"]).arg(scorer).arg("--prompts").arg(prompts);
    let results = parse_lines(&stdout(&mut command, &to_lines(sample_and_hard_essays())));
    let mut moved = 0;
    for (result, before) in results.iter().zip(recorded) {
        let score = &result["predicted_score"];
        let change = (score["value"].as_f64().unwrap() - before.as_f64().unwrap()).abs();
        assert!(change <= 1.0 || score["needs_review"] == true, "{scorer:?} gave {before}, and gives {score}");
        assert!(result["advisories"].to_string().contains("scorer_outdated"), "{result}");
        moved += usize::from(change > 0.0 && score["needs_review"] == false);
    }
    assert!(10 * moved <= results.len(), "{scorer:?} changed {moved} of {} scores", results.len());
}

/// It is silent only on text that it cannot speak for, and names a language only at the strict default.
pub fn gives_the_same_probabilities_or_none(model: &Path, recorded: &[Value]) {
    let mut command = essaylens();
    command
        .args(["nli", "predict", "-", "--model"])
        .arg(model)
        .arg("--prompts")
        .arg(in_repository("samples/prompt.json"));
    let results = parse_lines(&stdout(&mut command, &to_lines(sample_and_hard_essays())));
    let spoken: Vec<_> = results.iter().zip(recorded).filter(|(result, _)| result["candidates"] != json!([])).collect();
    assert!(2 * spoken.len() > results.len(), "{model:?} speaks for {} of {}", spoken.len(), results.len());
    for (result, before) in spoken {
        assert_holds(&result["probabilities"], before, &format!("{model:?}"));
        let likeliest = result["probabilities"][result["candidates"][0].as_str().unwrap()].as_f64().unwrap();
        assert_eq!(result["language"].is_string(), likeliest >= 0.9, "{result}");
    }
}
