use serde_json::{Value, json};

use crate::support::*;

fn of_prompt(rest: &str) -> String {
    format!("/v1/prompts/{PROMPT}/{rest}")
}

fn load_samples(server: &Client, places: std::ops::Range<usize>) {
    assert_eq!(server.load("", to_lines(sample_essays()[places].to_vec()))["failed"], 0);
}

/// The report of a new candidate, once its fit has ended.
fn candidate(server: &Client) -> Value {
    let reply = server.send("POST", &of_prompt("scorers"), &json!({"recipe": "fast"}));
    let place = reply.headers["location"].to_str().unwrap().to_owned();
    reply.is(202);
    let has_ended = |report: &Value| report["status"] == "done" || report["status"] == "failed";
    eventually("the fit ends", || Some(server.get(&place).is(200)).filter(has_ended))
}

fn scored(server: &Client, more: Value) -> Value {
    server.post(&with(json!({"text": TEXT, "prompt": PROMPT}), more)).is(201)
}

#[test]
fn a_candidate_is_compared_activated_rolled_back_and_deleted() {
    let (server, _database) = Server::with_prompt();
    let live = || scored(&server, json!({}))["predicted_score"]["scorer"].take();
    server.call("POST", &of_prompt("scorers")).refuses(422, "there are 0");
    load_samples(&server, 0..24);
    server.send("POST", &of_prompt("scorer"), &json!({"dry_run": true})).refuses(422, "dry_run");
    server.send_raw("POST", &of_prompt("scorer"), "text/plain", r#"{"dry_run": true}"#).refuses(422, "dry_run");
    assert_eq!(live(), Value::Null);
    let first = server.send("POST", &of_prompt("scorer"), &json!({})).is(201);
    assert_holds(&first, &json!({"scorer": 1, "live": true, "comparison": null, "deleted_essays": 0}), "");

    // The same essays give the same held-out scores; the live scorer's own fit of them would look better.
    assert_holds(&candidate(&server)["comparison"], &json!({"live": 1, "essays": 24, "changed": 0.0}), "");
    load_samples(&server, 24..30);
    let third = candidate(&server);
    assert_holds(&third, &json!({"version": 3, "live": false, "essays": 30, "comparison": {"essays": 30}}), "");
    assert_eq!(third["comparison"]["candidate_agreement"]["qwk"], third["agreement"]["qwk"]);
    assert_eq!(live(), 1);

    let activate = |version: i32| server.send("PUT", &of_prompt("scorer"), &json!({"version": version}));
    activate(9).refuses(404, "`version`");
    activate(3).is(200);
    assert_eq!(live(), 3);
    server.call("DELETE", "/v1/essays/sample-30").is(204);
    let items = json!([{"live": true, "deleted_essays": 1}, {"essays": 24}, {"deleted_essays": 0}]);
    assert_holds(&server.get(&of_prompt("scorers")).is(200), &json!({"rollback_to": 1, "items": items}), "");
    server.call("DELETE", &of_prompt("scorers/3")).refuses(409, "live");
    assert_eq!(server.call("POST", &of_prompt("scorer/rollback")).is(200)["scorer"], 1);
    assert_eq!(live(), 1);
    server.call("POST", &of_prompt("scorer/rollback")).refuses(409, "no earlier");
    server.call("DELETE", &of_prompt("scorers/3")).is(204);
    server.get(&of_prompt("scorers/3")).refuses(404, "`version`");
    server.call("DELETE", &of_prompt("scorers/1?force=true")).is(204);
    assert_eq!(live(), Value::Null);
    assert_eq!(server.call("POST", &of_prompt("scorers")).is(202)["version"], 4);
}

#[test]
fn an_essay_gets_the_scorer_of_its_own_scale() {
    let (server, _database) = Server::with_prompt();
    load_samples(&server, 0..20);
    server.call("POST", &of_prompt("scorer")).is(201);
    let percent = with(sample_prompt(), json!({"score_min": 0, "score_max": 100}));
    server.send("PUT", &format!("/v1/prompts/{PROMPT}"), &percent).is(200);
    let mapped = scored(&server, json!({"text": sample_essays()[47]["text"]}));
    assert!((6.0..=100.0).contains(&mapped["predicted_score"]["value"].as_f64().unwrap()), "{mapped}");
    assert!(mapped["advisories"].to_string().contains("scorer_outdated"));
    let in_percent = |essay: &Value| json!({"text": essay["text"], "score": 20.0 * essay["score"].as_f64().unwrap()});
    server.load(&format!("?prompt={PROMPT}"), to_lines(sample_essays()[20..40].iter().map(in_percent)));
    let left_out = json!([{"reason": "rated on another scale", "n": 20}]);
    assert_holds(&server.call("POST", &of_prompt("scorer")).is(201), &json!({"essays": 20, "left_out": left_out}), "");

    assert_eq!(scored(&server, json!({}))["predicted_score"]["scorer"], 2);
    let old = scored(&server, json!({"prompt_version": 1}));
    assert_eq!(old["predicted_score"]["scorer"], 1);
    assert!(!old["advisories"].to_string().contains("scorer_outdated"));
}

#[test]
fn a_prompt_without_a_scorer_may_ask_for_provisional_scores() {
    let (server, _database) = Server::with_prompt();
    assert_eq!(scored(&server, json!({}))["predicted_score"], Value::Null);
    let switched_on = with(sample_prompt(), json!({"provisional_scores": true}));
    assert_eq!(server.send("PUT", &format!("/v1/prompts/{PROMPT}"), &switched_on).is(200)["version"], 1);
    let provisional = json!({"provisional": true, "scorer": 0});
    assert_holds(&scored(&server, json!({"id": "early"}))["predicted_score"], &provisional, "");
    assert_eq!(server.get("/v1/essays/early/next-level").is(200)["provisional"], true);

    load_samples(&server, 0..12);
    let by_scorer = server.get(&of_prompt("summary")).is(200)["predicted_scores"].take();
    assert_eq!(by_scorer.as_object().unwrap().keys().collect::<Vec<_>>(), ["provisional"]);
    server.call("POST", &of_prompt("scorer")).is(201);
    assert_holds(&scored(&server, json!({}))["predicted_score"], &json!({"provisional": false, "scorer": 1}), "");
}

#[test]
fn the_samples_are_left_out_once_a_user_has_rated_her_own() {
    let database = Database::new();
    let server = database.serve();
    assert!(server.call("POST", "/v1/samples").status < 300);
    scored(&server, json!({"score": 2}));
    let refused = server.call("POST", &of_prompt("scorer"));
    refused.refuses(422, "there are 1; 48 more are sample essays");
    assert_holds(&candidate(&server), &json!({"status": "failed", "live": false}), "");
    server.send("PUT", &of_prompt("scorer"), &json!({"version": 2})).refuses(409, "`failed`");
}

#[test]
fn a_teacher_finds_the_nearest_essays_one_level_up() {
    let (server, _database) = Server::with_prompt();
    let essays = [
        ("own", 2.0, "Committees postpone decisions."),
        ("level", 2.5, "Committees postpone decisions."),
        ("near", 4.0, "Committees postpone decisions, since nobody feels responsible."),
        ("far", 4.0, "Teams share their knowledge."),
        ("top", 5.0, "Committees postpone decisions."),
    ];
    essays.iter().for_each(|(id, score, text)| _ = scored(&server, json!({"id": id, "score": score, "text": text})));
    let expected = json!({"from": 2, "score": 4, "items": [{"id": "near"}, {"id": "far"}]});
    assert_holds(&server.get("/v1/essays/own/next-level").is(200), &expected, "");
    assert_holds(&server.get("/v1/essays/top/next-level").is(200), &json!({"score": null, "items": []}), "");
    server.post(&essay("unrated")).is(201);
    server.get("/v1/essays/unrated/next-level").refuses(409, "no score");
}

#[test]
fn a_scorer_says_when_its_essays_were_only_the_samples_or_were_deleted_or_regraded() {
    let (server, _database) = Server::with_prompt();
    load_samples(&server, 0..12);
    assert_eq!(server.call("POST", &of_prompt("scorer")).is(201)["cautions"], json!([]));
    server.call("DELETE", "/v1/essays/sample-01").is(204);
    server.send("PATCH", "/v1/essays/sample-02", &json!({"score": null})).is(200);
    let report = server.get(&of_prompt("scorer")).is(200);
    assert_holds(&report, &json!({"deleted_essays": 1, "regraded_essays": 1, "only_samples": false}), "the report");
    assert_eq!(report["cautions"].as_array().unwrap().len(), 2, "{report}");

    let database = Database::new();
    let server = database.serve();
    server.call("POST", "/v1/samples").is(201);
    let report = server.get(&of_prompt("scorer")).is(200);
    assert!(report["only_samples"] == true && report["cautions"].to_string().contains("sample essays"), "{report}");
}
