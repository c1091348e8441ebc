//! Whole results, with evidence. A figure may change only together with `ENGINE_VERSION`.

use essaylens::ENGINE_VERSION;

use crate::support::*;

#[test]
fn results_are_those_recorded_for_this_engine_version() {
    let mut command = essaylens();
    command.args(["score", "-", "--evidence", "--prompts"]).arg(in_repository("samples/prompt.json"));
    command.arg("--scorer").arg(in_repository("tests/fixtures/format-1/sample.scorer"));
    let printed = stdout(&mut command, &to_lines(sample_and_hard_essays()));

    let path = in_repository(&format!("tests/snapshots/engine-{ENGINE_VERSION}.jsonl"));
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
