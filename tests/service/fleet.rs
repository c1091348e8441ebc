//! Running many schools: tenants over HTTP, the log of actions, and what must not take a replica down.

use serde_json::json;

use crate::ratings::{each, rate};
use crate::support::*;

#[test]
fn an_operator_makes_and_deletes_tenants_and_reads_none_of_their_essays() {
    let database = Database::new();
    let server = database.serve();
    server.get("/v1/tenants").refuses(403, "--operator");
    let operator = server.key(stdout(database.command().args(["keys", "create", "--operator"]), "").trim());
    operator.send("POST", "/v1/tenants", &json!({"name": "north"})).is(201);
    operator.send("POST", "/v1/tenants", &json!({"name": "north"})).is(409);
    assert_eq!(each(&operator.get("/v1/tenants").is(200)["items"], "name"), json!(["default", "north"]));
    operator.get("/v1/essays").is(403);

    let new_key = |scope| operator.send("POST", "/v1/tenants/north/keys", &json!({"scope": scope})).is(201);
    let [admin, reader] = ["admin", "read"].map(new_key);
    let north = server.key(admin["key"].as_str().unwrap());
    north.call("POST", "/v1/samples").is(201);
    north.load("", to_lines([essay("e")]));
    rate(&north, "e", "ann", 3);
    north.get("/v1/tenants").is(403);
    let reader_id = reader["id"].as_str().unwrap();
    operator.call("DELETE", &format!("/v1/tenants/default/keys/{reader_id}")).is(404);
    operator.call("DELETE", &format!("/v1/tenants/north/keys/{reader_id}")).is(204);
    server.key(reader["key"].as_str().unwrap()).get("/v1/essays").is(401);
    assert!(north.get("/v1/actions").is(200)["items"][0]["actor"].as_str().unwrap().starts_with("operator:"));
    assert!(server.printed().contains(r#""tenant":"north""#));

    operator.call("DELETE", "/v1/tenants/north").refuses(409, "`cascade`");
    operator.call("DELETE", "/v1/tenants/north?cascade=true").is(204);
    north.get("/v1/essays").is(401);
    let with_tenants =
        "SELECT table_name::text FROM information_schema.columns JOIN pg_tables ON tablename = table_name
        WHERE column_name = 'tenant' AND table_schema = 'public' AND schemaname = 'public'";
    for table in database.sql(with_tenants) {
        assert_eq!(database.sql(&format!("SELECT count(tenant)::text FROM {table}")), ["0"], "{table}");
    }
}

#[test]
fn settings_saved_on_a_stale_page_conflict_and_a_change_is_logged_with_who_made_it() {
    let (server, _database) = Server::with_prompt();
    let etag = server.get("/v1/tenant").headers["etag"].to_str().unwrap().to_owned();
    let save =
        |phrase| server.header("if-match", &etag).send("PATCH", "/v1/tenant", &json!({"watch_phrases": [phrase]}));
    save("first phrase").is(200);
    save("second phrase").is(412);
    let log = server.get("/v1/actions").is(200);
    assert_eq!(each(&log["items"], "action"), json!(["PATCH /v1/tenant", "PUT /v1/prompts/{id}"]));
    assert_holds(
        &log["items"][0],
        &json!({"actor": "open", "status": 200, "detail": {"watch_phrases": ["first phrase"]}}),
        "entry",
    );
}

#[test]
fn what_the_caller_holds_is_not_sent_again_until_it_changes() {
    let (server, _database) = Server::with_prompt();
    server.load("", to_lines(sample_essays().into_iter().map(|essay| with(essay, json!({"prompt": PROMPT})))));
    server.post(&essay("e")).is(201);
    let prompt = format!("/v1/prompts/{PROMPT}");
    let tag_of = |path| server.get(path).headers["etag"].to_str().unwrap().to_owned();
    let held = ["/v1/essays/e", &prompt].map(|path| (path, tag_of(path)));
    let statuses = || held.each_ref().map(|(path, tag)| server.header("if-none-match", tag).get(path).status);
    assert_eq!(statuses(), [304, 304]);
    rate(&server, "e", "ann", 3);
    server.call("POST", &format!("{prompt}/scorer")).is(201);
    assert_eq!(statuses(), [200, 200]);
    server.header("if-match", &held[1].1).send("PUT", &prompt, &sample_prompt()).is(200);
}

#[test]
fn a_new_tenant_watches_for_the_starter_phrases() {
    let (server, database) = Server::with_prompt();
    let worrying = json!({"id": "e", "text": "Nothing helps any more. I want to kill myself."});
    server.post(&worrying).is(201);
    assert_eq!(server.get("/v1/review").is(200)["items"][0]["reasons"][0], "watch_phrase");
    let other = server.key(&database.key("north", "admin"));
    other.post(&worrying).is(201);
    assert_eq!(other.get("/v1/review").is(200)["items"][0]["reasons"][0], "watch_phrase");
}

#[test]
fn a_prompt_too_large_to_hold_is_refused() {
    let (server, _database) = Server::with_prompt();
    let source = |at| json!({"name": format!("s{at}"), "text": "Some words. ".repeat(40_000)});
    let sources: Vec<_> = (0..32).map(source).collect();
    server.send("PUT", "/v1/prompts/huge", &json!({"sources": sources})).refuses(422, "limits.prompt_chars");
}

#[test]
fn an_endpoint_that_asks_for_a_pause_is_left_alone() {
    for asked in ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"] {
        let (database, receiver) = (Database::new(), Receiver::new());
        let mut command = database.command();
        command.env("ESSAYLENS_SERVER__WEBHOOK_HOSTS", json!([receiver.address]).to_string());
        let server = Server::start(command);
        server.put_prompt();
        server.send("POST", "/v1/webhooks", &json!({"url": receiver.url(), "events": ["essay.graded"]})).is(201);
        receiver.answer(&format!("429 Too Many Requests\r\nRetry-After: {asked}"));
        server.post(&essay("e")).is(201);
        rate(&server, "e", "ann", 1);
        eventually("the attempt is recorded", || {
            database.sql("SELECT id FROM webhook_deliveries WHERE failures > 0").pop()
        });
        rate(&server, "e", "ann", 2);
        std::thread::sleep(std::time::Duration::from_millis(1500));
        assert_eq!(receiver.received().len(), 1);
    }
}

#[test]
fn a_sample_prompt_that_was_rewritten_outlives_the_samples() {
    let database = Database::new();
    let server = database.serve();
    let prompt = format!("/v1/prompts/{}", server.call("POST", "/v1/samples").is(201)["id"].as_str().unwrap());
    server.send("PUT", &prompt, &json!({"title": "My own task"})).is(200);
    server.call("DELETE", "/v1/samples").is(204);
    assert_eq!(server.get(&prompt).is(200)["title"], "My own task");
}

#[test]
fn an_erased_author_is_found_however_her_name_was_typed_and_is_named_nowhere() {
    let (server, database) = Server::with_prompt();
    let hers = with(essay("e"), json!({"author": "Rene\u{301}e\u{a0}Zed"}));
    server.load("?name=Ren%C3%A9e_Zed_essay.docx", to_lines([hers]));
    rate(&server, "e", "ann", 3);
    server
        .post(&with(essay("f"), json!({"author": "17", "metadata": {"author_name": "Ren\u{e9}e Zed"}, "prompt": null})))
        .is(201);
    server.call("DELETE", "/v1/authors/Ren%C3%A9e%20Zed").is(204);
    assert_eq!(server.ids(""), [""; 0]);
    for table in database.sql("SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'") {
        assert_eq!(database.sql(&format!("SELECT t::text FROM {table} t WHERE t::text LIKE '%Zed%'")), [""; 0]);
    }
    assert_eq!(server.call("DELETE", "/v1/authors/Ren%C3%A9e%20Zed").is(200)["erased"], 0);

    for id in ["1", "2"] {
        server.post(&with(essay(id), json!({"author": id, "metadata": {"author_name": "Sam Zed"}}))).is(201);
    }
    server.call("DELETE", "/v1/authors/Sam%20Zed").refuses(409, "several authors");
}
