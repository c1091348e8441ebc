use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::ratings::{each, put_rule, rate};
use crate::support::*;

/// These tests post the same texts many times, which would change the queue whenever they came to be compared.
fn replica(database: &Database) -> Server {
    let mut command = database.command();
    command.env("ESSAYLENS_SERVER__OVERLAP", "false");
    Server::start(command)
}

pub fn without_overlap() -> (Server, Database) {
    let database = Database::new();
    let server = replica(&database);
    server.put_prompt();
    (server, database)
}

/// An honest essay with no advisory about its writing.
pub fn sound_essay(id: &str) -> Value {
    let text = |essay: &Value| essay["text"].as_str().unwrap().to_owned();
    let best = sample_essays().iter().filter(|essay| essay["score"] == 5).map(text).next();
    json!({"id": id, "prompt": PROMPT, "text": best})
}

fn copied_essay(id: &str) -> Value {
    json!({"id": id, "prompt": PROMPT, "text": sample_prompt()["sources"][0]["text"]})
}

/// The ids on all pages.
pub fn queued(server: &Client, query: &str) -> Vec<String> {
    let mut ids = Vec::new();
    let mut cursor = String::new();
    loop {
        let page = server.get(&format!("/v1/review?limit=3&{query}&cursor={cursor}")).is(200);
        ids.extend(page["items"].as_array().unwrap().iter().map(|item| item["id"].as_str().unwrap().to_owned()));
        let Some(next) = page["next_cursor"].as_str() else {
            assert_eq!(page["total"], ids.len());
            return ids;
        };
        cursor = next.to_owned();
    }
}

fn claim(server: &Client, rater: &str) -> Option<Value> {
    let reply = server.send("POST", "/v1/review/claim", &json!({"rater": rater, "prompt": PROMPT}));
    (reply.status != 204).then(|| reply.is(200))
}

#[test]
fn an_essay_is_queued_without_a_scorer_until_it_is_scored_or_dismissed() {
    let (server, database) = without_overlap();
    put_rule(&server, json!({"teaching_essays": 0}));
    server.post(&sound_essay("sound")).is(201);
    server.post(&with(essay("short"), json!({"author": "s-1"}))).is(201);
    server.post(&with(copied_essay("graded"), json!({"score": 1}))).is(201);
    server.post(&copied_essay("copied")).is(201);
    assert_eq!(database.sql("SELECT count(*) FROM reviews"), ["2"]);
    server.load("", to_lines([copied_essay("uploaded")]));
    server.post(&json!({"id": "promptless", "text": "Yes."})).is(201);
    assert_eq!(queued(&server, ""), ["copied", "uploaded", "short", "promptless"]);
    assert_eq!(queued(&server, &format!("prompt={PROMPT}&reason=too_short")), ["short"]);
    let author = || server.get("/v1/review?reason=too_short").is(200)["items"][0]["author"].take();
    assert_eq!(author(), "s-1");
    put_rule(&server, json!({"teaching_essays": 0, "blind": true}));
    assert_eq!(author(), Value::Null);
    server.get("/v1/review?reason=language_abstained").refuses(422, "watch_phrase");
    let table = String::from_utf8(server.get("/v1/review?format=csv").bytes).unwrap();
    assert!(table.lines().nth(1).unwrap().starts_with("copied,sample-group-work,copied"), "{table}");
    let metrics = String::from_utf8(server.get("/metrics").bytes).unwrap();
    assert!(metrics.contains("essaylens_review_queue_depth{reason=\"copied\"} 2"), "{metrics}");

    rate(&server, "copied", "ann", 1);
    server.send("PATCH", "/v1/essays/uploaded", &json!({"score": 1})).is(200);
    server.send("POST", "/v1/review/dismiss", &json!({"id": "short", "rater": "ann", "comment": "fine"})).is(204);
    server.finished(&server.call("POST", &format!("/v1/prompts/{PROMPT}/rescore")).is(202));
    assert_eq!(queued(&server, ""), ["promptless"]);
    let exported = &server.get("/v1/authors/s-1").is(200)["essays"][0]["review"];
    assert_holds(exported, &json!({"queued": null, "dismissals": [{"rater": "ann", "comment": "fine"}]}), "export");

    server.call("DELETE", "/v1/essays/copied/ratings/ann").is(204);
    database.sql("INSERT INTO added_reasons SELECT key, 'overlap' FROM essays WHERE id = 'short'; INSERT INTO review_backlog (tenant) VALUES (1)");
    assert_eq!(queued(&server, ""), ["short", "copied", "promptless"]);
    database.sql("INSERT INTO reporting_roles SELECT current_user, key, 1 FROM tenants");
    assert_eq!(database.sql("SELECT reasons FROM reporting.review WHERE id = 'short'"), ["{overlap}"]);
    assert_eq!(database.sql("SELECT id || ' ' || rater FROM reporting.dismissals"), ["short ann"]);
    server.call("DELETE", "/v1/authors/s-1").is(204);
    assert_eq!(database.sql("SELECT (SELECT count(*) FROM dismissals) + (SELECT count(*) FROM added_reasons)"), ["0"]);
}

#[test]
fn a_backlog_longer_than_one_step_is_queued() {
    let (server, database) = without_overlap();
    put_rule(&server, json!({"teaching_essays": 0}));
    server.post(&essay("e")).is(201);
    database.sql(
        "INSERT INTO essays (tenant, id, prompt, metadata, submitted_at, posted, is_html, analysis, engine, words, advisories, evidence)
        SELECT tenant, n, prompt, metadata, submitted_at, posted, is_html, analysis, engine, words, advisories, evidence
        FROM essays, generate_series(1, 1100) AS n;
        DELETE FROM reviews; INSERT INTO review_backlog (tenant) SELECT key FROM tenants",
    );
    let page = eventually("it catches up", || {
        Some(server.get("/v1/review").is(200)).filter(|page| page["catching_up"] == false)
    });
    assert_eq!(page["total"], 1101);
}

#[test]
fn raters_get_different_essays_and_a_claim_lapses() {
    let (server, database) = without_overlap();
    put_rule(&server, json!({"raters": 2, "blind": true}));
    server.load("", to_lines((0..6).map(|at| essay(&format!("e{at}")))));
    let claimed: Vec<_> = std::thread::scope(|scope| {
        let client = &server.client;
        let raters: Vec<_> = (0..8).map(|at| scope.spawn(move || claim(client, &format!("r{at}")))).collect();
        raters.into_iter().filter_map(|rater| rater.join().unwrap()).collect()
    });
    let ids: BTreeSet<_> = claimed.iter().map(|own| own["id"].as_str().unwrap()).collect();
    assert_eq!((claimed.len(), ids.len()), (6, 6));
    let [id, rater] = ["id", "claimed_by"].map(|field| claimed[0][field].as_str().unwrap());
    assert_eq!(queued(&server, &format!("claimed_by={rater}")), [id]);

    server.send("POST", "/v1/review/release", &json!({"id": id, "rater": "another"})).is(204);
    assert_eq!(claim(&server, "ann"), None);
    rate(&server, id, rater, 3);
    assert_eq!(claim(&server, rater), None);
    assert_holds(
        &claim(&server, "ann").unwrap(),
        &json!({"id": id, "text": TEXT, "result": null, "ratings": []}),
        "blind",
    );
    server.send("POST", "/v1/review/release", &json!({"id": id, "rater": "ann"})).is(204);
    put_rule(&server, json!({"raters": 2, "claim_seconds": 3600}));
    let open = claim(&server, "bo").unwrap();
    assert_holds(&open, &json!({"id": id, "result": {"id": id}, "ratings": [{"score": 3}]}), "not blind");
    assert_eq!(server.get(&format!("/v1/essays/{id}/review?rater=bo&blind=true")).is(200)["ratings"], json!([]));

    database.sql("UPDATE reviews SET claimed_until = claimed_until - interval '901 seconds'");
    assert_eq!(std::iter::from_fn(|| claim(&server, "cy")).count(), 5);
    server.send("POST", "/v1/review/claim", &json!({"rater": "ann", "prompt": "none"})).refuses(404, "prompt");
    server.send("POST", "/v1/review/claim", &json!({"rater": ""})).refuses(422, "rater");
}

#[test]
fn essays_are_offered_for_teaching_and_then_for_audit() {
    let (server, _database) = without_overlap();
    put_rule(&server, json!({"teaching_essays": 5, "audit_share": 0, "doubtful_share": 0}));
    let samples = sample_essays();
    server.load("", to_lines(samples.iter().map(|essay| with(essay.clone(), json!({"score": null})))));
    let offered = queued(&server, "reason=teaches_scorer");
    let score_of = |id: &String| samples.iter().find(|essay| essay["id"] == *id).unwrap()["score"].to_string();
    assert_eq!(offered.len(), 5);
    assert!(offered.iter().map(score_of).collect::<BTreeSet<_>>().len() >= 3, "{offered:?}");
    rate(&server, &offered[0], "ann", 3);
    let renewed = queued(&server, "reason=teaches_scorer");
    assert!(renewed.len() == 4 && !renewed.contains(&offered[0]));

    server.load(
        "?update=true&overrule=true",
        to_lines(samples.iter().map(|essay| json!({"id": essay["id"], "score": essay["score"]}))),
    );
    server.post(&sound_essay("before")).is(201);
    assert_eq!(queued(&server, ""), [""; 0]);
    server.call("POST", &format!("/v1/prompts/{PROMPT}/scorer")).is(201);
    server.post(&sound_essay("after")).is(201);
    assert_eq!(queued(&server, ""), [""; 0]);
    put_rule(&server, json!({"audit_share": 1, "doubtful_share": 0}));
    server.post(&sound_essay("later")).is(201);
    assert_eq!(each(&server.get("/v1/review").is(200)["items"], "reasons"), json!([["audit"], ["audit"]]));
}

#[test]
fn a_watch_phrase_goes_to_the_head_of_the_queue_on_every_replica() {
    let (server, database) = without_overlap();
    let other = replica(&database);
    let disclosing = |id: &str| {
        let text = format!("😀 I keep hurtting my self. {}", sound_essay(id)["text"].as_str().unwrap());
        with(sound_essay(id), json!({"text": text}))
    };
    other.post(&copied_essay("copied")).is(201);
    other.post(&disclosing("early")).is(201);
    let starter = server.get("/v1/watch-phrases/starter").is(200);
    let tenant = server.send("PATCH", "/v1/tenant", &json!({"watch_phrases": starter["phrases"]})).is(200);
    assert_eq!(tenant["settings"]["watch_phrases"], starter["phrases"]);
    let result = other.post(&with(disclosing("graded"), json!({"score": 4}))).is(201);
    assert!(!result.to_string().contains("watch"));
    server.load("", to_lines([disclosing("uploaded")]));
    assert_eq!(queued(&server, "")[..4], ["early", "graded", "uploaded", "copied"]);
    assert_eq!(claim(&server, "ann").unwrap()["watched"], json!([{"start": 9, "end": 25}]));
    rate(&server, "graded", "ann", 4);
    assert_eq!(queued(&server, "reason=watch_phrase").len(), 3);
    server.send("POST", "/v1/review/dismiss", &json!({"id": "graded", "reasons": ["watch_phrase"]})).is(204);
    server.finished(&server.call("POST", &format!("/v1/prompts/{PROMPT}/rescore")).is(202));
    assert_eq!(queued(&server, "reason=watch_phrase"), ["early", "uploaded"]);

    for (phrases, words) in
        [(json!(["?"]), "watch_phrases[0]"), (json!(vec!["a"; 501]), "limit"), (json!(["a\0"]), "control")]
    {
        server.send("PATCH", "/v1/tenant", &json!({"watch_phrases": phrases})).refuses(422, words);
    }
    server.send("PATCH", "/v1/tenant", &json!({"watch_phrases": null})).is(200);
    other.post(&disclosing("unwatched")).is(201);
    assert_eq!(queued(&server, "reason=watch_phrase").len(), 2);
}

#[test]
fn watch_phrases_match_through_inflection_and_misspelling_but_not_in_quotations() {
    let database = Database::new();
    let server = database.serve();
    let source = "On the worst night of that winter I wanted to kill myself, and only the dog kept me going.";
    server.send("PUT", "/v1/prompts/p", &json!({"sources": [{"name": "memoir", "text": source}]})).is(201);
    let phrases = ["kill myself", "self-harm", "suicide", "don't want to live", "he hits me", "end my life", "想死"];
    server.send("PATCH", "/v1/tenant", &json!({"watch_phrases": phrases})).is(200);
    let cases = [
        ("I think about KILLING myself.", "KILLING myself"),
        ("I nearly kiled mysefl.", "kiled mysefl"),
        ("I want to kil my self", "kil my self"),
        ("It is about selfharm and sucide.", "selfharm|sucide"),
        ("I am self harming again.", "self harming"),
        ("I dont want to\nlive here.", "dont want to\nlive"),
        ("I don’t want to live.", "don’t want to live"),
        ("I dont wont too live.", "dont wont too live"),
        ("I will edn my lief.", "edn my lief"),
        ("今天我想死了", "想死"),
        ("He hates me, and my life is dull until it subsides.", ""),
        ("Last night he hit me.", "he hit me"),
        ("I said \"I will kill myself\" to her.", "kill myself"),
        ("Like her, I wanted to kill myself.", "kill myself"),
        ("She says \"I wanted to kill myself\". I might kill my self too.", "kill my self"),
        ("I will myself to work, and fill myself with tea.", ""),
        ("That is overkill. They kill. Myself, I read.", ""),
        ("She uses the words “kill myself” once.", ""),
        ("That winter I wanted to kill myself, and only the dog kept me going.", ""),
    ];
    for (at, (text, expected)) in cases.into_iter().enumerate() {
        server.post(&json!({"id": at.to_string(), "prompt": "p", "text": text})).is(201);
        let shown = server.get(&format!("/v1/essays/{at}/review")).is(200);
        let words = |span: &Value| {
            let [start, end] = ["start", "end"].map(|end| span[end].as_u64().unwrap() as usize);
            text.chars().take(end).skip(start).collect::<String>()
        };
        let found: Vec<_> = shown["watched"].as_array().unwrap().iter().map(words).collect();
        assert_eq!(found.join("|"), expected, "{text}");
    }
}

#[test]
fn the_command_line_finds_watch_phrases_and_chooses_essays_to_teach_with() {
    let folder = tempfile::tempdir().unwrap();
    let phrases = folder.path().join("phrases.txt");
    let corpus = to_lines([
        json!({"id": "a", "text": "😀 I am being bulied."}),
        json!({"id": "b", "text": "I think about suicide a lot now.", "score": 1}),
        json!({"id": "c", "text": "Teams work."}),
    ]);
    let starter = parse_lines(&stdout(essaylens().args(["review", "watch", "-"]), &corpus));
    assert_eq!(each(&starter.into(), "id"), json!(["b"]));
    let with_list = |list: &str| {
        std::fs::write(&phrases, list).unwrap();
        let mut command = essaylens();
        command.args(["review", "watch", "-", "--phrases"]).arg(&phrases);
        command
    };
    assert_eq!(
        parse_lines(&stdout(&mut with_list("\u{feff}bully\r\n\r\n run away \r\n"), &corpus)),
        [json!({"id": "a", "prompt": null, "watched": [{"start": 13, "end": 19, "text": "bulied"}]})]
    );
    assert!(complaint(&mut with_list("\n"), "").contains("has no phrases"));

    let chosen = parse_lines(&stdout(essaylens().args(["review", "teach", "--count", "5", "-"]), &corpus));
    assert_eq!(each(&chosen.into(), "id"), json!(["c", "a"]));
}
