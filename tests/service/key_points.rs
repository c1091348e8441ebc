//! Key points and marks, from a prompt to a class's figures.

use serde_json::{Value, json};

use crate::support::*;

const MADE: &str = "The managers gave the same bonus to everybody on the team.";
const DENIED: &str = "The managers did not give the same bonus to everyone on the team.";
const UNRELATED: &str = "My cat sleeps on the windowsill all day.";

fn with_points(text: &str) -> Value {
    let points = json!([
        {"name": "bonus", "text": text},
        {"name": "=desk", "text": "Customers sent back an unstable desk."},
    ]);
    with(sample_prompt(), json!({"key_points": points}))
}

#[test]
#[ignore = "needs the encoder"]
fn key_points_reach_results_exports_views_and_the_summary() {
    let database = Database::private();
    let server = database.serve();
    let prompt = format!("/v1/prompts/{PROMPT}");
    server.send("PUT", &prompt, &with_points("Everyone on the team got the same bonus.")).is(201);
    for (at, text) in [MADE, MADE, DENIED, UNRELATED, UNRELATED].into_iter().enumerate() {
        server.post(&json!({"id": format!("e{at}"), "prompt": PROMPT, "text": text})).is(201);
    }

    let result = server.get("/v1/essays/e0?evidence=true").is(200);
    let expected = json!([{"name": "bonus", "status": "made"}, {"name": "=desk", "status": "missed"}]);
    assert_holds(&result["key_points"], &expected, "key points");
    assert_eq!(result["evidence"]["key_points"][0]["essay"], json!([{"start": 0, "end": MADE.len()}]));

    let summary = server.get(&format!("{prompt}/summary")).is(200);
    let shares = json!({"name": "bonus", "essays": 5, "made": 0.4, "missed": 0.4, "contradicted": 0.2});
    assert_eq!(summary["key_points"][0], shares);

    let export = server.get(&format!("/v1/essays?prompt={PROMPT}&format=csv")).bytes;
    let mut table = csv::Reader::from_reader(export.as_slice());
    let column = table.headers().unwrap().iter().position(|name| name == "key_point.bonus").unwrap();
    let statuses: Vec<_> = table.records().map(|row| row.unwrap()[column].to_owned()).collect();
    assert_eq!(statuses, ["missed", "missed", "contradicted", "made", "made"]);

    stdout(database.command().args(["reporting-role", "grafana", "--tenant", "default"]), "");
    let sql = "SELECT id FROM reporting.key_points WHERE name = 'bonus' AND status = 'contradicted'";
    assert_eq!(Database::sql_as(database.options().username("grafana"), sql).unwrap(), ["e2"]);

    let class = server.get(&format!("{prompt}/source-use")).is(200);
    let sentences = class["sentences"].as_array().unwrap();
    let used: Vec<_> = sentences.iter().filter(|sentence| sentence["used"] != 0).collect();
    assert_holds(&json!(used), &json!([{"source": {"name": "lecture"}, "used": 2, "contradiction": 1}]), "used");

    let reworded = server.send("PUT", &prompt, &with_points("Free riders were paid like the others.")).is(200);
    assert_eq!(reworded["version"], 2);
}

#[test]
fn suggested_points_come_from_the_sources_and_can_be_saved() {
    let (server, _database) = Server::with_prompt();
    let suggested = server.send("POST", "/v1/key-points/suggestions?count=4", &sample_prompt()).is(200);
    let points = suggested["key_points"].as_array().unwrap();
    assert_eq!(points.len(), 4);
    assert!(
        points.iter().all(|point| sample_prompt()["sources"].to_string().contains(point["text"].as_str().unwrap()))
    );
    server.send("PUT", "/v1/prompts/edited", &with(sample_prompt(), suggested)).is(201);

    server.send("POST", "/v1/key-points/suggestions?count=100000", &sample_prompt()).refuses(422, "count");
    server.send("POST", "/v1/key-points/suggestions", &json!({"sources": []})).refuses(422, "sources");
}
