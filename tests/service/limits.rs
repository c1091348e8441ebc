//! What a caller can make long, deep or many.

use serde_json::json;

use crate::support::*;

#[test]
fn a_body_of_too_many_values_is_refused_by_field_and_commas_in_a_text_do_not_count() {
    let (server, _database) = Server::with_prompt();
    let many = json!({"metadata": {"zeros": vec![0; 100_000]}});
    let words = "`metadata` takes the request past the limit of 100000";
    server.post(&with(essay("e"), many.clone())).refuses(422, words);
    server.send("PATCH", "/v1/essays/e", &many).refuses(422, words);
    let commas = json!({"text": format!("\\\"{}", ",".repeat(200_000)), "prompt": "absent"});
    server.post(&commas).refuses(404, "absent");
    let deep = format!(r#"{{"metadata": {{"a": {}{}}}}}"#, "[".repeat(9_000), "]".repeat(9_000));
    server.send_raw("PATCH", "/v1/essays/e", "application/json", deep).refuses(400, "limit");
}

#[test]
fn patches_cannot_grow_metadata_past_its_limit() {
    let (server, _database) = Server::with_prompt();
    server.post(&essay("e")).is(201);
    let add = |key: &str| server.send("PATCH", "/v1/essays/e", &json!({"metadata": {key: "x".repeat(40_000)}}));
    add("first").is(200);
    add("second").refuses(422, "limits.metadata_bytes");
}

#[test]
fn a_study_has_a_limit_on_covariates_and_on_groups() {
    let (server, database) = Server::with_prompt();
    server.post(&with(essay("e"), json!({"score": 3}))).is(201);
    let trends = |query: &str| server.get(&format!("/v1/prompts/{PROMPT}/trends?{query}"));
    trends(&format!("covariates={}", ",".repeat(60_000))).refuses(422, "`covariates` has more than the limit of 32");
    trends("covariates=age,year").is(200);
    database.sql(
        r#"INSERT INTO essays (tenant, id, prompt, prompt_version, "group", score, metadata, submitted_at, posted,
            is_html, analysis, engine, words, advisories, evidence)
        SELECT tenant, n, prompt, 1, n, score, metadata, submitted_at, posted, is_html, analysis, engine, words,
            advisories, '' FROM essays, generate_series(1, 1001) AS n"#,
    );
    trends("").refuses(422, "`group_by` makes more than the limit of 1000 groups");
}

#[test]
fn an_export_has_a_limit_on_the_sources_that_make_its_columns() {
    let (server, database) = Server::with_prompt();
    server.send("POST", "/v1/similarity", &json!({"text": TEXT, "sources": [{"name": "a", "text": TEXT}]})).is(201);
    database.sql(
        "UPDATE essays SET inline_sources =
            (SELECT json_agg(json_build_object('name', n::text, 'text', 'x')) FROM generate_series(1, 1001) AS n)",
    );
    server.get("/v1/essays?format=csv").refuses(422, "limit of 1000 sources");
    assert_eq!(server.get(&format!("/v1/essays?format=csv&prompt={PROMPT}")).status, 200);
}

#[test]
fn an_authors_export_has_a_limit() {
    let (server, database) = Server::with_prompt();
    server.post(&with(essay("e"), json!({"author": "all"}))).is(201);
    database.sql(
        "INSERT INTO essays (tenant, id, author, metadata, submitted_at, posted, is_html, analysis, engine, words,
            advisories, evidence)
        SELECT 1, n, 'all', '{}', now(), '', false, '{}', '', 0, '{}', '' FROM generate_series(1, 10000) AS n",
    );
    server.get("/v1/authors/all").refuses(422, "limit of 10000 essays");
}
