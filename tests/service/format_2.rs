//! What format 2 stored opens, whole, in every later release. That release wrote these fixtures: never regenerate them.

use serde_json::{Value, json};

use crate::compatibility::{gives_the_same_probabilities_or_none, scores_much_as_it_did};
use crate::support::*;

fn fixture(name: &str) -> std::path::PathBuf {
    in_repository("tests/fixtures/format-2").join(name)
}

fn recorded(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(fixture(name)).unwrap()).unwrap()
}

#[test]
fn a_database_of_format_2_opens_whole() {
    let database = Database::new();
    database.sql(&std::fs::read_to_string(fixture("database.sql")).unwrap());
    let expected = recorded("answers.json");
    let server = database.serve();
    let client = server.key(expected["key"].as_str().unwrap());
    for (path, answer) in expected["answers"].as_object().unwrap() {
        assert_holds(&client.get(path).is(200), answer, path);
    }
}

#[test]
#[ignore = "needs the encoder"]
fn the_work_in_a_database_of_format_2_goes_on() {
    let database = Database::new();
    database.sql(&std::fs::read_to_string(fixture("database.sql")).unwrap());
    let expected = recorded("answers.json");
    let server = database.serve();
    let client = server.key(expected["key"].as_str().unwrap());
    client.post(&expected["posted"]).is(200);

    let batch = client.finished(&json!({"id": expected["half_done_batch"]}));
    assert_holds(&batch, &json!({"total": 40, "created": 40, "essays": 40}), "the half-done batch");
    let log = client.get(&format!("/v1/webhooks/{}/deliveries", expected["webhook"].as_str().unwrap())).is(200);
    assert_holds(&log["items"].as_array().unwrap()[1..].into(), &expected["deliveries"], "earlier deliveries");

    // A later entry works the score out afresh, from the entries that the migration made.
    for id in ["agreed", "adjudicated", "overruled", "u3"] {
        let before = client.get(&format!("/v1/essays/{id}")).is(200);
        client.send("PUT", &format!("/v1/essays/{id}/ratings/late"), &json!({"score": 1})).is(201);
        assert_eq!(client.get(&format!("/v1/essays/{id}")).is(200), before);
    }
    let third = client.send("PUT", "/v1/essays/disputed/ratings/r3", &json!({"score": 2})).is(201);
    assert_eq!(third["final_score"], 2);
    let result = client.post(&json!({"text": TEXT, "prompt": "p"})).is(201);
    assert_eq!(json!([result["predicted_score"]["scorer"], result["native_language"]["model"]]), json!([1, "school"]));
}

#[test]
fn a_migration_that_meets_a_backup_holds_up_no_one_and_is_tried_again() {
    let database = Database::new();
    database.sql(&std::fs::read_to_string(fixture("database.sql")).unwrap());
    std::thread::scope(|scope| {
        let mut starting = None;
        database.in_transaction("LOCK essays IN ACCESS SHARE MODE", || {
            starting = Some(scope.spawn(|| database.serve()));
            database.until_a_lock_is_awaited();
            // Behind a migration that went on waiting, this would wait until the backup ends.
            database.sql("SET statement_timeout = '60s'; SELECT count(*)::text FROM essays");
        });
        starting.unwrap().join().unwrap().until_ready_is(200);
    });
}

#[test]
fn a_language_model_of_format_2_predicts_what_it_did() {
    let recorded = recorded("predictions.json");
    gives_the_same_probabilities_or_none(&fixture("school.nli"), recorded["school.nli"].as_array().unwrap());
}

#[test]
#[ignore = "needs the encoder"]
fn a_fast_scorer_of_format_2_goes_on_scoring() {
    scores_as_recorded("fast.scorer", fixture("prompt.json"));
}

#[test]
#[ignore = "needs the encoder"]
fn a_deep_scorer_of_format_2_goes_on_scoring() {
    scores_as_recorded("deep.scorer", in_repository("samples/prompt.json"));
}

fn scores_as_recorded(scorer: &str, prompts: std::path::PathBuf) {
    scores_much_as_it_did(&fixture(scorer), &prompts, recorded("predictions.json")[scorer].as_array().unwrap().iter());
}
