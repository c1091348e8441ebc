//! Releases side by side: what an earlier or a later one stored, and a replica of an earlier format that was left running.

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_retry_of_an_earlier_engines_essay_answers_with_its_result_unchanged() {
    let (server, database) = Server::with_prompt();
    server.send("POST", "/v1/similarity", &essay("old")).is(201);
    database
        .sql(r#"UPDATE essays SET engine = '0', analysis = (analysis::jsonb || '{"engine": "0", "words": 7}')::json"#);
    let row = database.sql("SELECT essays::text FROM essays");
    let stored = server.get("/v1/essays/old?evidence=true").is(200);
    assert_eq!(json!([stored["engine"], stored["words"], stored["native_language"]]), json!(["0", 7, null]));
    assert_eq!(server.send("POST", "/v1/essays?evidence=true", &essay("old")).is(200), stored);
    assert_eq!(database.sql("SELECT essays::text FROM essays"), row);
}

#[test]
fn unknown_sections_codes_and_statuses_never_fail_a_read() {
    let (server, database) = Server::with_prompt();
    let batch = server.load("", to_lines([with(essay("later"), json!({"author": "a", "score": 3}))]));
    let later = json!({
        "rhythm": {"beats": [1, 2]},
        "similarity": "of another shape",
        "advisories": [{"code": "too_rhythmic", "detail": "It scans.", "more": 1}],
        "versions": {"rhythm": 1, "similarity": 99},
    });
    database.sql(&format!(
        r#"UPDATE essays SET analysis = (analysis::jsonb || '{later}')::json, advisories = '{{too_rhythmic}}', evidence = '\x63';
        UPDATE batches SET kind = 'translate';
        UPDATE prompt_versions SET spec = (spec::jsonb || '{{"metre": "iambic"}}')::json;
        INSERT INTO trainings (id, tenant, name, request, status) VALUES ('t', 1, 'm', '{{"new": 1}}', 'paused');
        INSERT INTO jobs (tenant, kind, subject) VALUES (1, 'unheard_of', 'j')"#
    ));
    let passes_on = |result: &Value| {
        for field in ["rhythm", "similarity", "advisories"] {
            assert_eq!(result[field], later[field]);
        }
    };
    passes_on(&server.get("/v1/essays/later?evidence=true").is(200));
    passes_on(&server.get("/v1/essays").is(200)["items"][0]);
    passes_on(&server.get("/v1/changes").is(200)["items"][0]["essay"]);
    passes_on(&server.get("/v1/authors/a").is(200)["essays"][0]);
    passes_on(&server.send("PATCH", "/v1/essays/later", &json!({"group": "g"})).is(200));
    passes_on(&server.post(&essay("later")).is(200));
    for aggregate in ["trends", "summary"] {
        server.get(&format!("/v1/prompts/{PROMPT}/{aggregate}")).is(200);
    }
    assert!(String::from_utf8(server.get("/v1/essays?format=csv").bytes).unwrap().contains("too_rhythmic"));
    assert_eq!(server.get(&format!("/v1/prompts/{PROMPT}")).is(200)["metre"], "iambic");
    assert_eq!(server.get(&format!("/v1/batches/{}", batch["id"].as_str().unwrap())).is(200)["kind"], "translate");
    assert_eq!(server.get("/v1/trainings/t").is(200)["status"], "paused");
    assert_eq!(database.sql("SELECT lease FROM jobs WHERE kind = 'unheard_of'"), ["0"]);
}

#[test]
fn replicas_of_earlier_formats_may_read_and_not_write() {
    ["essaylens", "essaylens/0.1.0"].into_iter().for_each(may_read_and_not_write);
}

fn may_read_and_not_write(release: &str) {
    let (server, database) = Server::with_prompt();
    server.load("", to_lines([essay("kept")]));
    let as_old = |sql: &str| Database::sql_as(database.options().application_name(release), sql);
    assert_eq!(as_old("SELECT id FROM essays").unwrap(), ["kept"]);
    for write in [
        "DELETE FROM essays",
        "UPDATE essays SET text = NULL",
        "UPDATE prompts SET scorer = 1",
        "DELETE FROM prompt_versions",
        "UPDATE batches SET cancelled = true",
        "UPDATE tenants SET native_language = false",
        r#"INSERT INTO batch_rows (batch, "row", payload) VALUES (1, 9, '')"#,
    ] {
        // They answer this code with 503.
        let refusal = as_old(write).expect_err(write).into_database_error().unwrap();
        assert_eq!(refusal.code().unwrap(), "25006", "{write}");
    }
    assert_eq!(database.sql("SELECT breaking FROM essaylens_jobs.migrations"), ["t"]);
    server.post(&essay("new")).is(201);
}

#[test]
fn columns_that_a_later_release_adds_cost_a_running_replica_a_retry_at_most() {
    let (server, database) = Server::with_prompt();
    let patch = || server.send("PATCH", "/v1/tenant", &json!({"text_retention_days": 90}));
    for _ in 0..20 {
        patch().is(200);
    }
    database.sql("ALTER TABLE tenants ADD later integer");
    server.get("/v1/tenant").is(200);
    eventually("the patch goes through", || Some(patch()).filter(|reply| reply.status != 503)).is(200);
}
