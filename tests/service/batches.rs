use serde_json::json;

use crate::support::*;

#[test]
fn bad_rows_are_reported_and_the_rest_go_through() {
    let (server, _database) = Server::with_prompt();
    let single = server.post(&essay("known")).is(201);
    let rows = [
        essay("one").to_string(),
        "{broken".to_owned(),
        with(essay("nul"), json!({"text": "a\0b"})).to_string(),
        with(essay("high"), json!({"score": 9})).to_string(),
        with(essay("lost"), json!({"prompt": "nope"})).to_string(),
        with(essay("known"), json!({"text": "Other words."})).to_string(),
        essay("known").to_string(),
        json!({"id": "two", "text": TEXT, "padding": "x".repeat(3 << 20)}).to_string(),
    ];
    let retrying = server.header("idempotency-key", "k");
    let query = format!("?prompt={PROMPT}");
    let report = retrying.load(&query, rows.join("\n"));
    assert_eq!(json!([report["total"], report["succeeded"], report["failed"]]), json!([8, 3, 5]));
    for (error, (row, words)) in report["errors"].as_array().unwrap().iter().zip([
        (2, "JSON"),
        (3, "`text`"),
        (4, "`score`"),
        (5, "`prompt`"),
        (6, "`text`"),
    ]) {
        assert!(error["row"] == row && error["detail"].as_str().unwrap().contains(words), "{error}");
    }
    let stored = server.get("/v1/essays/two").is(200);
    assert_eq!((&stored["row"], &stored["similarity"]), (&json!(8), &single["similarity"]));
    assert_eq!(server.ids(&format!("batch={}", report["id"].as_str().unwrap())).len(), 2);
    assert_eq!(retrying.upload(&query, rows.join("\n")).is(202)["id"], report["id"]);
    retrying.upload(&query, rows[0].clone()).refuses(409, "Idempotency-Key");
    server.upload("", "id,essay\n1,\"never closed\n").refuses(422, "row 2");
}

#[test]
fn a_spreadsheet_patches_and_a_rescore_keeps_the_earlier_result() {
    let (server, _database) = Server::with_prompt();
    let first = server.post(&essay("007")).is(201);
    let report = server.load("?update=true", "Essay_ID;Score;L1\r\n007;3,5;DEU\r\n008;1;\r\n");
    assert_eq!(json!([report["succeeded"], report["errors"][0]["row"]]), json!([1, 3]));
    server
        .send(
            "PUT",
            &format!("/v1/prompts/{PROMPT}"),
            &with(sample_prompt(), json!({"sources": [{"name": "reading", "text": TEXT}]})),
        )
        .is(200);
    assert_eq!(server.get("/v1/essays/007").is(200)["similarity"], first["similarity"]);
    server.finished(&server.call("POST", &format!("/v1/prompts/{PROMPT}/rescore")).is(202));
    let latest = server.get("/v1/essays/007").is(200);
    assert_eq!(
        json!([latest["prompt_version"], latest["similarity"]["combined"]["amc"], latest["score"], latest["l1"]]),
        json!([2, 1.0, 3.5, "de"])
    );
    assert_eq!(server.get("/v1/essays/007/history").is(200)["items"][0]["similarity"], first["similarity"]);
}

/// Keeps workers from taking new jobs.
const HOLD_ROWS: &str = "ALTER TABLE jobs ALTER run_at SET DEFAULT 'infinity'";
const FREE_ROWS: &str = "UPDATE jobs SET run_at = now()";

#[test]
fn erasure_and_cancelling_reach_queued_rows_whose_version_is_pinned() {
    let (server, database) = Server::with_prompt();
    let by = |id: &str, author: &str| with(essay(id), json!({"author": author}));
    let stored = server.post(&by("stored", "gone")).is(201);
    server.finished(&server.call("POST", &format!("/v1/prompts/{PROMPT}/rescore")).is(202));
    database.sql(HOLD_ROWS);
    let batch = server.upload("", to_lines([by("queued", "gone"), by("kept", "stays")])).is(202);
    let cancelled =
        format!("/v1/batches/{}", server.upload("", to_lines([essay("never")])).is(202)["id"].as_str().unwrap());
    let export = server.get("/v1/authors/gone").is(200);
    assert_eq!(
        json!([
            export["essays"][0]["text"],
            export["queued"][0]["id"],
            export["essays"][0]["earlier_results"][0]["engine"]
        ]),
        json!([TEXT, "queued", stored["engine"]])
    );

    server.call("DELETE", "/v1/authors/gone").is(204);
    server.call("DELETE", &cancelled).is(204);
    server.send("PUT", &format!("/v1/prompts/{PROMPT}"), &json!({})).is(200);
    assert_eq!(database.sql("SELECT essay FROM batch_rows UNION ALL SELECT 'earlier' FROM earlier_results"), ["kept"]);
    database.sql(FREE_ROWS);
    assert_eq!(server.finished(&batch)["failed"], 1);
    assert_eq!(
        (server.ids(""), server.get(&cancelled).is(200)["status"].take()),
        (vec!["kept".to_owned()], json!("cancelled"))
    );
    assert_eq!(server.get("/v1/essays/kept").is(200)["prompt_version"], 1);
    server.get("/v1/authors/gone").is(404);
}

#[test]
fn a_poisoned_row_is_given_up_on_and_the_good_ones_are_done() {
    let (server, database) = Server::with_prompt();
    database.sql("ALTER TABLE essays ADD CHECK (id <> 'poison')");
    let report = server.load("", to_lines(["poison", "a", "b", "c"].map(essay)));
    assert_eq!(json!([report["succeeded"], report["errors"][0]["row"]]), json!([3, 1]));
    assert!(!server.printed().contains("Groups solve"));
}
