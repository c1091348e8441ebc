use serde_json::{Value, json};

use crate::support::*;

/// Made-up words that no other seed gives.
fn words(seed: &str, count: usize) -> String {
    (0..count).map(|at| format!("{seed}{at}")).collect::<Vec<_>>().join(" ")
}

/// `shared` between two stretches of the essay's own.
fn around(id: &str, shared: &str) -> Value {
    with(
        essay(id),
        json!({"text": format!("😀 {}. {shared} {}.", words(&format!("{id}x"), 70), words(&format!("{id}y"), 70))}),
    )
}

fn cut(essay: &Value, span: &Value) -> String {
    let [start, end] = ["start", "end"].map(|end| span[end].as_u64().unwrap() as usize);
    essay["text"].as_str().unwrap().chars().take(end).skip(start).collect()
}

fn overlap(client: &Client, of: &str) -> Value {
    let read = || client.get(&format!("/v1/{of}/overlap")).is(200);
    eventually("every essay is compared", || Some(read()).filter(|found| found["pending"] == 0))
}

fn names(pairs: &Value) -> Vec<String> {
    let name = |pair: &Value| format!("{} {}", pair["a"].as_str().unwrap(), pair["b"].as_str().unwrap());
    let mut names: Vec<_> = pairs.as_array().unwrap().iter().map(name).collect();
    names.sort();
    names
}

fn in_review(client: &Client) -> Vec<String> {
    let queue = client.get("/v1/review").is(200);
    let has_reason = |item: &&Value| item["reasons"].as_array().unwrap().contains(&json!("overlap"));
    let items = queue["items"].as_array().unwrap().iter().filter(has_reason);
    let mut ids: Vec<_> = items.map(|item| item["id"].as_str().unwrap().to_owned()).collect();
    ids.sort();
    ids
}

fn class() -> Vec<Value> {
    let copied = words("copied", 60);
    let source = sample_prompt()["sources"][0]["text"].as_str().unwrap().to_owned();
    let mut essays = vec![
        around("original", &copied),
        around("copy", &copied.replace("5 ", "5s ").to_uppercase()),
        around("quoter", &source),
        around("misquoter", &source.replace(" the ", " teh ")),
        with(around("draft", &words("draft", 80)), json!({"author": "ann"})),
        with(around("final", &words("draft", 80)), json!({"author": "ann"})),
    ];
    // Two of those who learned the template also share a passage of their own.
    for at in 0..30 {
        let more = if [3, 28].contains(&at) { words("private", 40) } else { words(&format!("own{at}x"), 40) };
        essays.push(around(
            &format!("t{at}"),
            &format!("{} {} {more}", words("learned", 70), words(&format!("gap{at}x"), 9)),
        ));
    }
    essays
}

#[test]
fn the_command_and_the_service_report_the_same_pairs_and_templates() {
    let essays = class();
    let run = |more: &[&str]| {
        let mut command = essaylens();
        command.args(["overlap", "-", "--prompts"]).arg(in_repository("samples/prompt.json")).args(more);
        Value::from(parse_lines(&stdout(&mut command, &to_lines(essays.clone()))))
    };
    let pairs = run(&[]);
    assert_eq!(names(&pairs), ["original copy", "t3 t28"]);
    assert_holds(&pairs[0], &json!({"share_a": 0.3, "share_b": 0.3, "words": 54, "passages": [{"words": 60}]}), "pair");
    assert_eq!(cut(&essays[0], &pairs[0]["passages"][0]["a"]), words("copied", 60));
    assert_holds(&pairs[1]["passages"], &json!([{"words": 40}]), "passages");
    let templates = run(&["--templates"]);
    assert_holds(&templates, &json!([{"text": words("learned", 70), "words": 70, "essay_count": 30}]), "templates");
    assert_eq!(cut(&essays[6], &templates[0]["essays"][0]), words("learned", 70));

    let (server, _database) = Server::with_prompt();
    essays.iter().for_each(|essay| drop(server.post(essay).is(201)));
    let found = overlap(&server, &format!("prompts/{PROMPT}"));
    assert_eq!((&found["pairs"], &found["templates"]), (&pairs, &templates));
    assert_eq!(in_review(&server).len(), 32);
    assert_eq!(names(&overlap(&server, "essays/copy")["pairs"]), ["copy original"]);
    assert_holds(&overlap(&server, "essays/t9"), &json!({"pairs": [], "templates": [{"words": 70}]}), "t9");
    assert!(!server.get("/v1/essays/copy?evidence=true").is(200).to_string().contains("original"));

    let page = |cursor: &str| server.get(&format!("/v1/prompts/{PROMPT}/overlap?limit=1&cursor={cursor}")).is(200);
    let second = page(page("")["next_cursor"].as_str().unwrap());
    assert_holds(&second, &json!({"pairs": [pairs[1]], "templates": [], "next_cursor": null}), "page");
}

#[test]
fn a_pair_crosses_prompts_and_replicas_but_no_tenant_and_goes_with_its_writer() {
    let database = Database::private();
    let replicas = [database.serve(), database.serve()];
    let keys = ["a", "b"].map(|tenant| database.key(tenant, "admin"));
    let [ours, theirs] = keys.each_ref().map(|key| replicas[0].key(key));
    let shared = words("shared", 60);
    for client in [&ours, &theirs] {
        client.put_prompt();
    }
    theirs.post(&around("stranger", &shared)).is(201);
    ours.post(&with(around("ann-1", &shared), json!({"author": "ann"}))).is(201);
    let marked_up = json!({"prompt": null, "format": "html", "text": format!("<p><b>{shared}</b></p>")});
    replicas[1].key(&keys[0]).post(&with(essay("bob-1"), marked_up)).is(201);

    // Nobody has asked for the overlap yet.
    eventually("both enter review", || (in_review(&ours) == ["ann-1", "bob-1"]).then_some(()));
    assert_eq!(names(&overlap(&ours, &format!("prompts/{PROMPT}"))["pairs"]), ["ann-1 bob-1"]);
    assert_eq!(overlap(&theirs, "essays/stranger")["pairs"], json!([]));
    for (role, tenant, expected) in [("ours", "a", vec!["1"]), ("theirs", "b", vec![])] {
        stdout(database.command().args(["reporting-role", role, "--tenant", tenant]), "");
        let select = "SELECT greatest(share_a, share_b) FROM reporting.overlap";
        assert_eq!(Database::sql_as(database.options().username(role), select).unwrap(), expected);
    }
    let export = ours.get("/v1/authors/ann").is(200);
    assert_eq!(cut(&export["essays"][0], &export["essays"][0]["shared_passages"][0]), shared);
    assert!(!export.to_string().contains("bob-1"));

    ours.call("DELETE", "/v1/authors/ann").is(204);
    let left = "SELECT count(DISTINCT essay) FROM overlap_prints UNION ALL SELECT count(*) FROM overlap_links";
    assert_eq!(database.sql(left), ["2", "0"]);
    assert_eq!(overlap(&ours, "essays/bob-1")["pairs"], json!([]));
    assert!(in_review(&ours).is_empty());
    ours.send("PATCH", "/v1/tenant", &json!({"text_retention_days": 0})).is(200);
    eventually("fingerprints go with the text", || (database.sql(left) == ["1", "0"]).then_some(()));
}

#[test]
fn findings_follow_new_essays_deletions_and_new_sources() {
    let (server, _database) = Server::with_prompt();
    let shared = words("shared", 60);
    let counts = || {
        let found = overlap(&server, &format!("prompts/{PROMPT}"));
        ["pairs", "templates"].map(|kind| found[kind].as_array().unwrap().len())
    };
    server.load("", to_lines((0..4).map(|at| around(&format!("e{at}"), &shared))));
    assert_eq!(counts(), [6, 0]);
    server.post(&around("e4", &shared)).is(201);
    assert_eq!(counts(), [0, 1]);
    server.call("DELETE", "/v1/essays/e0").is(204);
    assert_eq!(counts(), [6, 0]);

    let with_source = with(sample_prompt(), json!({"instructions": shared}));
    server.send("PUT", &format!("/v1/prompts/{PROMPT}"), &with_source).is(200);
    server.finished(&server.call("POST", &format!("/v1/prompts/{PROMPT}/rescore")).is(202));
    assert_eq!(counts(), [0, 0]);
    assert!(in_review(&server).is_empty());
}

#[test]
fn whole_copies_go_to_a_person_however_many_they_are_and_though_they_have_scores() {
    let (server, _database) = Server::with_prompt();
    let copy = |at| with(essay(&format!("e{at}")), json!({"text": words("same", 80), "score": 4}));
    server.load("", to_lines((0..6).map(copy)));
    assert_eq!(overlap(&server, &format!("prompts/{PROMPT}"))["pairs"].as_array().unwrap().len(), 15);
    assert_eq!(in_review(&server).len(), 6);
}
