use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_result_reads_back_after_a_restart_with_the_command_lines_figures() {
    let (server, database) = Server::with_prompt();
    let dated = |essay| {
        with(
            essay,
            json!({"submitted_at": "2026-03-02T09:30:00.123456789+01:00", "metadata": {"z": 0.1, "a": [1e-7, "é"]}}),
        )
    };
    let essays: Vec<_> = sample_essays()
        .into_iter()
        .take(12)
        .chain([with(essay("a/b c"), json!({"text": "No verb here"}))])
        .map(dated)
        .collect();
    let posted: Vec<_> =
        essays.iter().map(|essay| server.send("POST", "/v1/essays?evidence=true", essay).is(201)).collect();
    assert!(server.stop(libc::SIGTERM).success());
    let server = database.serve();
    let printed = stdout(
        essaylens().args(["score", "--evidence", "-", "--prompts"]).arg(in_repository("samples/prompt.json")),
        &to_lines(essays),
    );
    assert_eq!(parse_lines(&printed), posted);
    for result in &posted {
        let id = result["id"].as_str().unwrap().replace('/', "%2F");
        assert_eq!(server.get(&format!("/v1/essays/{id}?evidence=true")).is(200).to_string(), result.to_string());
    }
    assert_eq!(server.get("/v1/essays/a%2Fb%20c?include=text").is(200)["text"], "No verb here");
    assert_eq!(posted[12]["similarity"]["combined"]["amc"], Value::Null);
    assert!(posted[12]["advisories"].to_string().contains("no_clauses"));
}

#[test]
fn posting_again_is_idempotent_adds_what_lacks_and_names_a_difference() {
    let (server, _database) = Server::with_prompt();
    let essay = with(essay("e"), json!({"score": 3, "metadata": {"a": 1, "b": 2}}));
    let first = server.send("POST", "/v1/similarity", &essay).is(201);
    assert_eq!(first["native_language"], Value::Null);
    assert_eq!(
        server.send("POST", "/v1/similarity", &with(essay.clone(), json!({"metadata": {"b": 2, "a": 1}}))).is(200),
        first
    );
    server.send("PATCH", "/v1/essays/e", &json!({"score": 4})).is(200);
    let completed = server.post(&essay).is(200);
    assert_eq!((&completed["similarity"], &completed["score"]), (&first["similarity"], &json!(4)));
    assert_eq!(completed["native_language"]["model"], "default");
    assert_eq!(server.get("/v1/essays/e").is(200), completed);
    for (field, value) in [("text", json!("Other words.")), ("score", json!(2)), ("author", json!("s-17"))] {
        server.post(&with(essay.clone(), json!({field: value}))).refuses(409, &format!("`{field}`"));
    }
}

#[test]
fn bad_input_names_the_field_and_stores_nothing() {
    let (server, database) = Server::with_prompt();
    for (change, status, words) in [
        (json!({"txet": "a"}), 422, "txet"),
        (json!({"text": " \n"}), 422, "`text`"),
        (json!({"text": 5}), 422, "`text`"),
        (json!({"text": "a\0b"}), 422, "`text`"),
        (json!({"text": "a".repeat(1_000_001)}), 422, "limits.essay_chars"),
        (json!({"id": "a\0b"}), 422, "`id`"),
        (json!({"metadata": {"a\0b": 1}}), 422, "`metadata`"),
        (json!({"metadata": {"a": "x".repeat(70_000)}}), 422, "limits.metadata_bytes"),
        (json!({"metadata": {"a": (0..20).fold(json!(1), |inner, _| json!([inner]))}}), 422, "limits.metadata_depth"),
        (json!({"score": 6}), 422, "`score`"),
        (json!({"submitted_at": "yesterday"}), 422, "`submitted_at`"),
        (json!({"prompt": "nope"}), 404, "`prompt`"),
        (json!({"prompt_version": 2}), 404, "`prompt_version`"),
        (json!({"model": "nope"}), 404, "`model`"),
        (json!({"text": "a".repeat(17 << 20)}), 413, "limits.body_bytes"),
    ] {
        server.post(&with(essay("e"), change)).refuses(status, words);
    }
    server.send_raw("POST", "/v1/essays", "application/json", "{").refuses(400, "body");
    server.send_raw("POST", "/v1/essays", "text/plain", "{}").refuses(415, "Content-Type");
    server.send("POST", "/v1/similarity", &json!({"text": TEXT})).refuses(422, "`prompt`");
    for (query, words) in [
        ("group=%00", "`group`"),
        ("limit=0", "`limit`"),
        ("cursor=x", "`cursor`"),
        ("from=2/3/26", "`from`"),
        ("grup=a", "grup"),
    ] {
        server.get(&format!("/v1/essays?{query}")).refuses(422, words);
    }
    server.get("/v1/essays/%00").refuses(422, "`id`");
    server.get("/nowhere").refuses(404, "route");
    server.call("PUT", "/v1/essays").refuses(405, "method");
    server.post(&with(essay("e"), json!({"store": false}))).is(200);
    assert_eq!(database.sql("SELECT count(*) FROM essays"), ["0"]);
}

#[test]
fn prompts_keep_their_versions() {
    let (server, _database) = Server::with_prompt();
    let path = format!("/v1/prompts/{PROMPT}");
    let first = server.post(&essay("old")).is(201);
    assert_eq!(server.send("PUT", &path, &with(sample_prompt(), json!({"title": "New"}))).is(200)["version"], 1);
    let sources = json!([{"name": "z", "text": TEXT}, {"name": "a", "text": "Birds eat seeds."}]);
    assert_eq!(server.send("PUT", &path, &json!({"sources": sources})).is(200)["version"], 2);
    let second = server.post(&essay("new")).is(201);
    assert_eq!(
        (&second["similarity"]["contrast"], &second["similarity"]["amc_difference"]),
        (&json!(["z", "a"]), &json!(1.0))
    );
    assert_eq!(
        server.send("POST", "/v1/similarity", &json!({"text": TEXT, "sources": sources})).is(201)["similarity"],
        second["similarity"]
    );
    assert_eq!(
        server.post(&with(essay("pinned"), json!({"prompt_version": 1}))).is(201)["similarity"],
        first["similarity"]
    );
    assert_eq!(server.get(&format!("{path}?version=1")).is(200)["title"], "New");
    server.send("PUT", &path, &json!({"sources": sources, "contrast": ["z", "q"]})).refuses(422, "`contrast`");
    server.send("PUT", &path, &json!({"sources": []})).is(200);
    assert_eq!(server.post(&essay("bare")).is(201)["similarity"], Value::Null);
    server.call("DELETE", &path).refuses(409, "cascade");
    server.call("DELETE", &format!("{path}?cascade=true")).is(204);
    server.get("/v1/essays/old").is(404);
    assert_eq!(server.get("/v1/prompts").is(200)["items"], json!([]));
}

#[test]
fn a_busy_replica_follows_each_change_of_a_prompt_at_once() {
    let (server, database) = Server::with_prompt();
    let busy = database.serve();
    let path = format!("/v1/prompts/{PROMPT}");
    for version in 2..=6 {
        let earlier = essay(&format!("before {version}"));
        let stored = busy.post(&earlier).is(201);
        let sources = json!([{"name": format!("v{version}"), "text": TEXT}]);
        server.send("PUT", &path, &json!({"sources": sources, "score_min": 0, "score_max": version})).is(200);
        // Odd versions are met first by a score that only the new scale allows.
        let next = with(essay(&format!("after {version}")), json!({"score": version - 1 + version % 2}));
        let result = busy.post(&next).is(201);
        assert_eq!(result["prompt_version"], version);
        assert_eq!(result["similarity"]["sources"][format!("v{version}")]["amc"], 1.0);
        assert_eq!(server.get(&format!("/v1/essays/after%20{version}")).is(200), result);
        assert_eq!(busy.post(&earlier).is(200), stored);
    }
    server.send("PUT", &path, &json!({"score_min": 0, "score_max": 1})).is(200);
    busy.post(&with(essay("too high"), json!({"score": 5}))).refuses(422, "`score`");
    assert_eq!(server.ids("").len(), 10);
}

#[test]
fn essays_are_patched_listed_exported_and_deleted() {
    let (server, _database) = Server::with_prompt();
    for (id, day, group) in [("b", 2, "x"), ("a", 1, "=SUM(A1)"), ("c", 2, "x"), ("d", 3, "y")] {
        server.post(&with(essay(id), json!({"submitted_at": format!("2026-03-0{day}T00:00:00Z"), "group": group, "metadata": {"k": 1, "m": 2}}))).is(201);
    }
    let patched = server
        .send(
            "PATCH",
            "/v1/essays/d",
            &json!({"score": 2.5, "group": null, "l1": "German", "metadata": {"k": null, "n": 3}}),
        )
        .is(200);
    assert_eq!(
        json!([patched["score"], patched["group"], patched["l1"], patched["metadata"]]),
        json!([2.5, null, "de", {"m": 2, "n": 3}])
    );
    server.send("PATCH", "/v1/essays/d", &json!({"text": null})).refuses(422, "text");
    for (query, expected) in [
        ("limit=1", "dcba"),
        ("group=x", "cb"),
        ("score=2.5", "d"),
        ("from=2026-03-02&to=2026-03-03", "cb"),
        ("advisory=copied", ""),
        ("advisory=too_short", "dcba"),
    ] {
        assert_eq!(server.ids(query).concat(), expected, "{query}");
    }
    let export = String::from_utf8(server.get("/v1/essays?format=csv").bytes).unwrap();
    assert!(export.starts_with("\u{feff}id,") && export.contains(",'=SUM(A1),") && export.contains("lecture.amc"));
    assert_eq!(export.matches("\r\n").count(), 5);
    (0..2).for_each(|_| _ = server.call("DELETE", "/v1/essays/a").is(204));
    assert_eq!(server.ids("").concat(), "dcb");
    assert!(!server.printed().contains("Groups solve"));
}

#[test]
fn the_feed_misses_no_change_whatever_order_they_commit_in() {
    let (server, database) = Server::with_prompt();
    let mut cursor = String::new();
    let mut follow = || {
        let page = server.get(&format!("/v1/changes?cursor={cursor}")).is(200);
        cursor = page["next_cursor"].as_str().unwrap().to_owned();
        page["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|item| json!([item["id"], item["deleted"], item["essay"]["score"]]))
            .collect::<Vec<_>>()
    };
    assert_eq!(follow(), [] as [Value; 0]);
    server.post(&essay("slow")).is(201);
    assert_eq!(follow(), [json!(["slow", false, null])]);
    database.in_transaction("UPDATE essays SET score = 5 WHERE id = 'slow'", || {
        server.post(&essay("quick")).is(201);
        assert_eq!(follow(), [json!(["quick", false, null])]);
    });
    assert_eq!(follow(), [json!(["slow", false, 5])]);
    server.call("DELETE", "/v1/essays/quick").is(204);
    assert_eq!(follow(), [json!(["quick", true, null])]);
    server.finished(&server.call("POST", &format!("/v1/prompts/{PROMPT}/rescore")).is(202));
    assert_eq!((follow().len(), follow().len()), (1, 0));
}

#[test]
fn the_api_description_is_the_recorded_one_and_its_page_is_served() {
    let (server, _database) = Server::with_prompt();
    let description = server.get("/openapi.json").is(200);
    let path = in_repository("docs/openapi.json");
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(&path, format!("{description:#}\n")).unwrap();
    }
    assert!(
        description == serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap(),
        "rerun with UPDATE_SNAPSHOTS=1 and review the change"
    );
    for page in ["/docs", "/docs/swagger-ui-bundle.js", "/", "/health/live", "/health/ready"] {
        server.get(page).is(200);
    }
    server.header("x-request-id", "trace-7").post(&essay("e")).is(201);
    assert!(server.printed().contains("\"request_id\":\"trace-7\""));
    let metrics = String::from_utf8(server.get("/metrics").bytes).unwrap();
    for series in [
        "requests_total",
        "request_duration_seconds_bucket",
        "batch_queue_depth 0",
        "pool_connections",
        "advisories_total{code=\"too_short\"} 1",
    ] {
        assert!(metrics.contains(&format!("essaylens_{series}")), "{series}");
    }
}
