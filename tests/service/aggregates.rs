use serde_json::{Value, json};

use crate::support::*;

fn of_prompt(route: &str) -> String {
    format!("/v1/prompts/{PROMPT}/{route}")
}

#[test]
fn trends_are_those_of_the_study_with_small_cells_and_other_versions_left_out() {
    let (server, _database) = Server::with_prompt();
    let essays: Vec<_> = sample_essays()
        .into_iter()
        .chain([with(essay("alone"), json!({"group": "<b>tiny", "score": 2})), essay("unscored")])
        .collect();
    server.load("", to_lines(essays.clone()));
    let mut command = essaylens();
    command
        .args(["study", "-", "--json", "--holdout", "--smallest-cell", "5", "--prompts"])
        .arg(in_repository("samples/prompt.json"));
    assert_eq!(
        parse_lines(&stdout(&mut command, &to_lines(essays)))[0]["studies"][0],
        server.get(&of_prompt("trends?holdout=true")).is(200)
    );

    let study = server.get(&of_prompt("trends?measure=amc&source=lecture")).is(200);
    let groups = &study["trends"][0]["groups"];
    assert_eq!(
        json!([groups[0]["group"], groups[0]["slope"], groups[0]["levels"], groups[1]["n"]]),
        json!(["<b>tiny", null, [], 24])
    );
    assert!(groups[1]["weighted_linear"]["f"].is_f64() && study["trends"][0]["slopes_differ"]["p"].is_f64());
    assert_eq!(study["left_out"][0]["ids"], json!(["unscored"]));
    let page = String::from_utf8(server.get(&of_prompt("trends?format=html")).bytes).unwrap();
    assert!(page.matches("<svg").count() == 2 && !page.contains("<b>tiny"));
    server.get(&of_prompt("trends?source=film")).refuses(422, "`source`");

    let summary = server.get(&of_prompt("summary")).is(200);
    assert_eq!(summary["by_group"][1], json!({"key": "<b>tiny", "n": null, "suppressed": true, "means": null}));
    assert_eq!(summary["histograms"]["cva"].as_array().unwrap().iter().map(|n| n.as_u64().unwrap()).sum::<u64>(), 50);
    server
        .send("PUT", &format!("/v1/prompts/{PROMPT}"), &with(sample_prompt(), json!({"instructions": "Discuss."})))
        .is(200);
    server.post(&essay("later")).is(201);
    assert_eq!(
        [of_prompt("summary"), of_prompt("summary?version=1")].map(|path| server.get(&path).is(200)["essays"].take()),
        [1, 50]
    );
    assert_eq!(server.get(&of_prompt("trends")).is(200)["left_out"][0]["n"], 50);
}

#[test]
fn a_report_can_be_of_the_newest_essays_but_not_for_a_stats_key() {
    let database = Database::new();
    let server = database.serve();
    let [owner, counter] = ["admin", "stats"].map(|scope| server.key(&database.key("a", scope)));
    owner.put_prompt();
    for at in 0..7 {
        let fields =
            json!({"score": if at < 2 { 1 } else { 4 }, "submitted_at": format!("2026-03-0{}T09:00:00Z", at + 1)});
        owner.post(&with(essay(&format!("e{at}")), fields)).is(201);
    }

    let summary = owner.get(&of_prompt("summary?newest=5")).is(200);
    assert_holds(&summary, &json!({"essays": 5, "overall": {"means": {"score": 4.0}}}), "the newest");
    assert_eq!(summary["versions"][0]["essays"], 7);
    assert_eq!(owner.get(&of_prompt("source-use?newest=2")).is(200)["essays"], 2);
    assert_eq!(owner.get(&of_prompt("source-use?newest=100")).is(200)["essays"], 7);
    owner.get(&of_prompt("summary?newest=0")).refuses(422, "newest");
    counter.get(&of_prompt("summary?newest=6")).refuses(422, "newest");
}

#[test]
fn scorers_are_versioned_blind_to_groups_and_hard_to_game() {
    let (server, _database) = Server::with_prompt();
    server.call("POST", &of_prompt("scorer")).refuses(422, "at least 6");
    server.load("", to_lines(sample_essays()));
    let report = server.call("POST", &of_prompt("scorer")).is(201);
    assert!(
        report["agreement"]["qwk"].as_f64().unwrap() > 0.7
            && report["prmse"].is_f64()
            && report["groups"][1]["dsm"].is_f64(),
        "{report}"
    );
    assert_eq!(server.get(&of_prompt("scorer")).is(200), report);
    assert_eq!(server.get("/v1/essays/sample-01").is(200)["predicted_score"], Value::Null);

    let predict = |fields: Value| {
        server.post(&with(json!({"prompt": PROMPT, "store": false}), fields)).is(200)["predicted_score"].take()
    };
    let text = sample_essays()[0]["text"].as_str().unwrap().to_owned();
    let honest = predict(json!({"text": text}));
    assert!(honest["value"].as_i64().unwrap() >= 3 && honest["needs_review"] == false, "{honest}");
    assert_eq!(predict(json!({"text": text, "group": "non-native", "l1": "zh"})), honest);
    let mut shuffled: Vec<_> = text.split(' ').collect();
    shuffled.sort_by_key(|word| crc32fast::hash(&(word.as_ptr().addr() - text.as_ptr().addr()).to_le_bytes()));
    let elsewhere = parse_lines(include_str!("../../samples/paper.jsonl"))[0]["text"].take();
    let tricks = [
        (sample_prompt()["sources"][1]["text"].take(), "copied"),
        (json!([&text[..]; 3].join(" ")), "repetitive"),
        (json!(shuffled.join(" ")), "scrambled"),
        (elsewhere, "off_topic"),
    ];
    for (text, concern) in tricks {
        let gamed = predict(json!({"text": text}));
        assert!(gamed["concerns"].as_array().unwrap().contains(&json!(concern)), "{concern}: {gamed}");
        // What is certain is cut, and gains nothing. The rest is left to a person.
        let is_certain = ["copied", "repetitive"].contains(&concern);
        assert_eq!(gamed["set_aside"].as_f64() > Some(0.5), is_certain, "{concern}: {gamed}");
        assert!(!is_certain || gamed["value"].as_f64() <= honest["value"].as_f64(), "{concern}: {gamed}");
    }
    assert_eq!(predict(json!({"text": "?!"}))["value"], 1);

    let kept = server.send("POST", "/v1/essays?evidence=true", &essay("kept")).is(201);
    assert!(kept["evidence"]["predicted_score"].to_string().contains("length"));
    server
        .send("PUT", &format!("/v1/prompts/{PROMPT}"), &with(sample_prompt(), json!({"instructions": "Discuss."})))
        .is(200);
    assert!(server.post(&essay("later")).is(201)["advisories"].to_string().contains("scorer_outdated"));
    assert_eq!(server.call("POST", &of_prompt("scorer")).is(201)["scorer"], 2);
    assert_eq!(server.get("/v1/essays/kept").is(200)["predicted_score"], kept["predicted_score"]);
    server.finished(&server.call("POST", &of_prompt("rescore")).is(202));
    assert_eq!(server.get("/v1/essays/kept").is(200)["predicted_score"]["scorer"], 2);
}

#[test]
fn a_reporting_role_sees_one_tenant_and_no_table() {
    let database = Database::private();
    for tenant in ["a", "b"] {
        stdout(database.command().args(["demo", "--tenant", tenant]), "");
    }
    stdout(database.command().args(["reporting-role", "grafana", "--tenant", "a"]), "");
    stdout(database.command().args(["reporting-role", "board", "--tenant", "b", "--means-only"]), "");
    let read = |role: &str, sql: &str| Database::sql_as(database.options().username(role), sql).ok();
    assert_eq!(read("grafana", "SELECT count(predicted_score) FROM reporting.essays").unwrap(), ["48"]);
    assert_eq!(read("grafana", "SELECT count(amc) FROM reporting.measures").unwrap(), ["144"]);
    assert_eq!(read("board", "SELECT min(essays) FROM reporting.means").unwrap(), ["5"]);
    assert_eq!(
        [read("grafana", "SELECT text FROM essays"), read("board", "SELECT id FROM reporting.essays")],
        [None, None]
    );
}
