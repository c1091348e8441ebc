//! Whole results, with evidence. A figure may change only together with `ENGINE_VERSION`.

use essaylens::ENGINE_VERSION;
use serde_json::Value;

use crate::support::*;

#[test]
fn results_are_those_recorded_for_this_engine_version() {
    compare("", "samples/prompt.json", "tests/fixtures/format-1/sample.scorer", sample_and_hard_essays());
}

#[test]
#[ignore = "needs the encoder"]
fn key_points_and_scores_are_those_recorded_for_this_engine_version() {
    let essays = sample_essays().into_iter().step_by(4).chain(hard_essays()).collect();
    compare("-key-points", "tests/fixtures/format-2/prompt.json", "tests/fixtures/format-2/fast.scorer", essays);
}

fn compare(name: &str, prompts: &str, scorer: &str, essays: Vec<Value>) {
    let mut command = essaylens();
    command.args(["score", "-", "--evidence", "--prompts"]).arg(in_repository(prompts));
    let printed = stdout(command.arg("--scorer").arg(in_repository(scorer)), &to_lines(essays));

    let path = in_repository(&format!("tests/snapshots/engine-{ENGINE_VERSION}{name}.jsonl"));
    let Ok(recorded) = std::fs::read_to_string(&path) else {
        std::fs::write(&path, printed).unwrap();
        panic!("recorded {}: read it, commit it, and delete the last engine's", path.display());
    };
    let found = parse_lines(&printed);
    let expected = parse_lines(&recorded);
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(&expected) {
        assert_holds(found, expected, &format!("without a new ENGINE_VERSION, {}", expected["id"]));
    }
}
