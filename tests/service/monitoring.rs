use serde_json::{Value, json};

use crate::ratings::{each, put_rule, rate};
use crate::review::{queued, without_overlap};
use crate::support::*;

fn report(server: &Client, query: &str) -> Value {
    server.get(&format!("/v1/prompts/{PROMPT}/agreement?{query}")).is(200)
}

/// A service whose scorer was fitted on the sample essays.
fn with_scorer(rule: Value) -> (Server, Database) {
    let (server, database) = without_overlap();
    put_rule(&server, rule);
    server.load(
        "",
        to_lines(sample_essays().into_iter().map(|essay| with(essay, json!({"submitted_at": "2026-01-05"})))),
    );
    let unfitted = report(&server, "");
    assert_eq!(["machine", "raters", "drift"].map(|check| unfitted[check]["verdict"].clone()), ["unknown"; 3]);
    server.call("POST", &format!("/v1/prompts/{PROMPT}/scorer")).is(201);
    (server, database)
}

/// The sample essays again, without their scores.
fn unscored(prefix: &str, day: &str) -> Vec<Value> {
    let renamed = |(at, essay)| with(essay, json!({"id": format!("{prefix}{at}"), "score": null, "submitted_at": day}));
    sample_essays().into_iter().enumerate().map(renamed).collect()
}

#[test]
fn the_audit_and_drift_warn_when_something_changes() {
    let (server, database) = with_scorer(json!({"audit_share": 1}));
    server.load("", to_lines(unscored("a", "2026-02-03")));
    assert_holds(&report(&server, "")["machine"], &json!({"verdict": "unknown", "n": 0, "waiting": 48}), "unrated");
    let grade = |score: fn(&Value) -> Value| {
        let row = |(at, essay): (usize, &Value)| json!({"id": format!("a{at}"), "score": score(essay)});
        server.load("?update=true&overrule=true", to_lines(sample_essays().iter().enumerate().map(row)));
    };
    grade(|essay| essay["score"].clone());
    let sound = report(&server, "");
    assert_holds(&sound["machine"], &json!({"verdict": "ok", "n": 48, "periods": [{"start": "2026-02-02"}]}), "sound");
    assert_holds(&sound["drift"], &json!({"verdict": "ok", "n": 48}), "sound");

    grade(|essay| json!((essay["score"].as_i64().unwrap() - 1).max(1)));
    let short = |at| with(essay(&format!("s{at}")), json!({"submitted_at": "2026-03-04"}));
    server.load("", to_lines((0..48).map(short)));
    let changed = report(&server, "period=month");
    assert!(changed["machine"]["detail"].as_str().unwrap().contains("higher than people"), "{changed}");
    assert_eq!(each(&changed["drift"]["periods"], "start"), json!(["2026-02-01", "2026-03-01"]));
    assert!(changed["drift"]["detail"].as_str().unwrap().contains("length down"), "{changed}");
    assert_eq!(report(&server, "to=2026-03-01")["drift"]["verdict"], "ok");

    assert_eq!(
        each(&server.get("/v1/verdicts?verdict=warning").is(200)["items"], "check"),
        json!(["drift", "machine"])
    );
    let table = String::from_utf8(server.get("/v1/verdicts?format=csv").bytes).unwrap();
    assert!(table.lines().count() == 4 && table.contains(",drift,warning,"), "{table}");
    let metrics = String::from_utf8(server.get("/metrics").bytes).unwrap();
    assert!(metrics.contains("essaylens_prompt_verdicts{check=\"drift\",verdict=\"warning\"} 1"), "{metrics}");
    database.sql("INSERT INTO reporting_roles SELECT current_user, key, 1 FROM tenants");
    assert_eq!(database.sql("SELECT count(*) FROM reporting.verdicts WHERE verdict = 'warning'"), ["2"]);

    // A scorer that has learned the audit essays' scores is not judged by them.
    server.call("POST", &format!("/v1/prompts/{PROMPT}/scorer")).is(201);
    server.finished(&server.call("POST", &format!("/v1/prompts/{PROMPT}/rescore")).is(202));
    let refitted = report(&server, "period=month");
    assert_holds(&refitted["machine"], &json!({"n": 0, "waiting": 48}), "refitted");
    assert_eq!(refitted["machine"]["periods"], changed["machine"]["periods"]);
    assert_eq!(database.sql("SELECT count(score) FROM reporting.audits"), ["48"]);
    server.send("PATCH", "/v1/essays/a0", &json!({"score": null})).is(200);
    assert!(!queued(&server, "reason=audit").contains(&"a0".to_owned()));
}

#[test]
fn the_least_confident_and_a_random_share_are_queued() {
    let (server, _database) = with_scorer(json!({"audit_share": 0.5, "doubtful_share": 0.5}));
    server.load("", to_lines(unscored("a", "2026-02-03")));
    let audited = queued(&server, "reason=audit");
    assert!((12..=36).contains(&audited.len()), "{audited:?}");
    server.finished(&server.call("POST", &format!("/v1/prompts/{PROMPT}/rescore")).is(202));
    assert_eq!(queued(&server, "reason=audit"), audited);

    let doubtful = queued(&server, "reason=low_confidence");
    let least = server.get(&format!("/v1/prompts/{PROMPT}/scorer")).is(200)["confidence_percentiles"][50].as_f64();
    assert!((1..48).contains(&doubtful.len()), "{doubtful:?}");
    for result in server.get("/v1/essays?scored=false").is(200)["items"].as_array().unwrap() {
        let is_queued = doubtful.iter().any(|id| result["id"] == *id);
        assert_eq!(is_queued, result["predicted_score"]["confidence"].as_f64() < least);
    }
}

#[test]
fn a_harsh_or_careless_rater_stands_out_and_one_with_weak_essays_does_not() {
    let database = Database::new();
    let server = database.serve();
    server.send("PUT", &format!("/v1/prompts/{PROMPT}"), &json!({"score_min": 0, "score_max": 10})).is(201);
    server.load("", to_lines((0..48).map(|at| essay(&at.to_string()))));
    for at in 0..48 {
        let worth = 2 + at / 6;
        let mut given = vec![("fair", worth), ("wavering", worth + at % 3 - 1), ("harsh", worth - 2)];
        given.push(if at < 24 { ("unlucky", worth) } else { ("careless", 3 + at * 5 % 8 + 1) });
        for (rater, score) in given {
            rate(&server, &at.to_string(), rater, score.min(10));
        }
    }
    rate(&server, "0", "new", 9);
    let raters = report(&server, "")["raters"].take();
    assert_eq!(each(&raters["items"], "rater"), json!(["careless", "fair", "harsh", "new", "unlucky", "wavering"]));
    assert_eq!(
        each(&raters["items"], "verdict"),
        json!(["warning", "ok", "warning", "unknown", "ok", "ok"]),
        "{raters}"
    );
    assert!((raters["items"][2]["severity"].as_f64().unwrap() - 2.0).abs() < 0.1, "{raters}");
    assert_eq!(raters["verdict"], "warning");
}
