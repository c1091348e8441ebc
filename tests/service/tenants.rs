use serde_json::{Value, json};

use crate::support::*;

/// Every operation under /v1, with its path filled in from `ids`.
pub fn operations(server: &Client, ids: &Value) -> Vec<(String, String, bool)> {
    let description = server.get("/openapi.json").is(200);
    let paths = description["paths"].as_object().unwrap().iter().filter(|(path, _)| path.starts_with("/v1"));
    let each = paths.flat_map(|(path, item)| {
        let parts: Vec<_> = path.split('/').collect();
        let filled = parts
            .iter()
            .enumerate()
            .map(|(at, part)| if part.starts_with('{') { ids[parts[at - 1]].as_str().expect(path) } else { part });
        let filled = filled.collect::<Vec<_>>().join("/");
        item.as_object().unwrap().keys().map(move |method| (method.to_uppercase(), filled.clone(), path.contains('{')))
    });
    each.collect()
}

/// One that the route accepts, so that a refusal is for the tenant alone.
fn body(method: &str, path: &str) -> Value {
    match (method, path) {
        ("PUT", "/v1/essays/secret-0/ratings/secret-rater") => json!({"score": 5}),
        ("PUT", "/v1/prompts/secret-prompt/scorer") => json!({"version": 1}),
        (_, "/v1/review/claim") => json!({"rater": "r"}),
        _ => json!({}),
    }
}

fn is_open_to_stats_keys(method: &str, path: &str) -> bool {
    let ends = "trends summary scorer scorers scorers/1 /v1/prompts /v1/models secret-model tenant report starter";
    method == "GET" && ends.split(' ').any(|end| path.ends_with(end))
}

#[test]
fn no_route_shows_or_changes_another_tenants_data() {
    let database = Database::new();
    let receiver = Receiver::new();
    let mut command = database.command();
    command.env("ESSAYLENS_SERVER__WEBHOOK_HOSTS", json!([receiver.address]).to_string());
    let server = Server::start(command);
    let [owner, other, counter] = [("a", "admin"), ("b", "admin"), ("a", "stats")]
        .map(|(tenant, scope)| server.key(&database.key(tenant, scope)));
    owner.send("PUT", "/v1/prompts/secret-prompt", &sample_prompt()).is(201);
    let rows = labelled_essays(10).into_iter().zip(0..).map(|(row, at)| {
        with(row, json!({"id": format!("secret-{at}"), "author": format!("secret-writer-{at}"), "score": 1 + at % 5}))
    });
    let batch = owner.load("?prompt=secret-prompt", to_lines(rows));
    owner.call("POST", "/v1/prompts/secret-prompt/scorer").is(201);
    let training = owner.send("POST", "/v1/models", &json!({"name": "secret-model", "recipe": "paper"})).is(202);
    eventually("the model is trained", || (owner.get("/v1/models/secret-model").status == 200).then_some(()));
    owner.send("PUT", "/v1/essays/secret-0/ratings/secret-rater", &json!({"score": 2})).is(201);
    let webhook = json!({"url": receiver.url(), "events": ["scorer.finished"]});
    let webhook = owner.send("POST", "/v1/webhooks", &webhook).is(201);
    eventually("overlap is checked", || {
        (owner.get("/v1/prompts/secret-prompt/overlap").is(200)["pending"] == 0).then_some(())
    });
    let ids = json!({
        "essays": "secret-0", "authors": "secret-writer-0", "prompts": "secret-prompt", "batches": batch["id"],
        "models": "secret-model", "trainings": training["id"], "ratings": "secret-rater", "scorers": "1",
        "webhooks": webhook["id"], "acceptances": "secret-acceptance", "tenants": "a", "keys": "k",
    });
    let operations = operations(&server, &ids);
    let holdings = || {
        operations
            .iter()
            .filter(|(method, path, _)| method == "GET" && !["/v1/changes", "/v1/verdicts"].contains(&path.as_str()))
            .filter(|(_, path, _)| !path.starts_with("/v1/tenants"))
            .map(|(_, path, _)| owner.get(path).is(200))
            .collect::<Vec<_>>()
    };
    let before = holdings();

    for (method, path, names_a_resource) in &operations {
        server.send(method, path, &json!({})).refuses(401, "keys create");
        let body = body(method, path);
        let for_stats = if is_open_to_stats_keys(method, path) { 200 } else { 403 };
        assert_eq!(counter.send(method, path, &body).status, for_stats, "{method} {path}");
        let would_create = ["/v1/prompts/secret-prompt", "/v1/models/secret-model"].contains(&path.as_str());
        if method == "PUT" && would_create {
            continue;
        }
        let reply = other.send(method, path, &body);
        match (method.as_str(), path.as_str()) {
            ("DELETE", "/v1/authors/secret-writer-0") => assert_eq!(reply.is(200)["erased"], 0),
            _ if path.starts_with("/v1/tenants") => assert_eq!(reply.status, 403),
            _ if *names_a_resource => assert_eq!(reply.status, 404, "{method} {path}"),
            _ => assert!(
                reply.status < 500 && !String::from_utf8_lossy(&reply.bytes).contains("secret"),
                "{method} {path}"
            ),
        }
    }
    other.post(&json!({"text": TEXT, "prompt": "secret-prompt"})).is(404);
    other.post(&json!({"text": TEXT, "model": "secret-model"})).is(404);
    other.send("PUT", "/v1/prompts/secret-prompt", &json!({})).is(201);
    other
        .send_raw(
            "PUT",
            "/v1/models/secret-model",
            "application/octet-stream",
            owner.get("/v1/models/secret-model/file").bytes,
        )
        .is(201);
    other.post(&json!({"id": "secret-0", "text": TEXT})).is(201);
    assert_eq!(holdings(), before);
}

#[test]
fn it_is_open_on_loopback_until_the_first_key() {
    let (server, database) = Server::with_prompt();
    server.header("host", "example.org").get("/v1/prompts").refuses(403, "Host");
    server.header("origin", "https://example.org").post(&essay("e")).refuses(403, "Origin");
    server.header("origin", &format!("http://{}", server.address)).post(&essay("e")).is(201);
    let key = database.key("default", "read");
    server.key(&key).get("/v1/essays/e").is(200);
    server.key(&key).post(&essay("f")).refuses(403, "`write`");
    eventually("a key is required", || (server.get("/v1/prompts").status == 401).then_some(()));

    let listed = parse_lines(&stdout(database.command().args(["keys", "list"]), ""));
    stdout(database.command().args(["keys", "revoke", listed[0]["id"].as_str().unwrap()]), "");
    eventually("the key stops working", || (server.key(&key).get("/v1/prompts").status == 401).then_some(()));
    server.get("/v1/prompts").is(401);
    let secret = key.rsplit('_').next().unwrap();
    assert!(
        !server.printed().contains(secret) && !database.sql("SELECT api_keys::text FROM api_keys")[0].contains(secret)
    );
}

#[test]
fn on_any_other_address_it_is_closed_and_cors_is_a_setting() {
    let database = Database::new();
    let mut command = database.command();
    command.env("ESSAYLENS_SERVER__CORS_ORIGINS", r#"["https://exams.example.org"]"#);
    let server = Server::start_on(command, "0.0.0.0:0");
    server.get("/v1/prompts").refuses(401, "essaylens keys create");
    for (origin, is_allowed) in [("https://exams.example.org", true), ("https://example.org", false)] {
        let reply = server
            .header("origin", origin)
            .header("access-control-request-method", "POST")
            .call("OPTIONS", "/v1/essays");
        assert_eq!(reply.headers.contains_key("access-control-allow-origin"), is_allowed);
    }
}

#[test]
fn a_tenant_switches_prediction_off_and_sets_retention() {
    let (server, database) = Server::with_prompt();
    let aged = |id: &str, days: i64| {
        with(essay(id), json!({"submitted_at": chrono::Utc::now() - chrono::Duration::days(days)}))
    };
    [aged("new", 1), aged("old", 40), aged("oldest", 400)].iter().for_each(|essay| _ = server.post(essay).is(201));
    server.send("PATCH", "/v1/tenant", &json!({"text_retention_days": -1})).refuses(422, "text_retention_days");
    server
        .send(
            "PATCH",
            "/v1/tenant",
            &json!({"native_language": false, "text_retention_days": 30, "figures_retention_days": 365}),
        )
        .is(200);
    eventually("retention is applied", || {
        (database.sql("SELECT id || (text IS NULL) FROM essays ORDER BY 1") == ["newfalse", "oldtrue"]).then_some(())
    });
    assert!(server.get("/v1/essays/old?include=text").is(200)["similarity"].is_object());
    assert_eq!(server.post(&essay("e")).is(201)["native_language"], Value::Null);
    server.send("POST", "/v1/native-language", &essay("f")).refuses(403, "switched off");
}
