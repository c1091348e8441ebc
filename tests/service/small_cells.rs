//! What a `stats` key sees of small groups, beside a key that may read essays.

use serde_json::{Value, json};

use crate::support::*;

/// Every `n` in a list, at any depth.
fn counts(value: &Value) -> Vec<u64> {
    match value {
        Value::Array(items) => {
            items.iter().flat_map(|item| item["n"].as_u64().into_iter().chain(counts(item))).collect()
        }
        Value::Object(fields) => fields.values().flat_map(counts).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn small_levels_groups_and_confusions_are_left_out_and_marked() {
    let database = Database::new();
    let server = database.serve();
    let [owner, counter] = ["admin", "stats"].map(|scope| server.key(&database.key("a", scope)));
    owner.put_prompt();
    let alone = with(essay("alone"), json!({"group": "tiny", "score": 2, "l1": "ti"}));
    owner.load("", to_lines(sample_essays().into_iter().chain([alone])));
    let of_prompt = |route: &str| format!("/v1/prompts/{PROMPT}/{route}");
    owner.call("POST", &of_prompt("scorer")).is(201);

    for route in ["scorer", "trends?measure=amc&source=lecture"] {
        let [whole, shown] = [&owner, &counter].map(|client| client.get(&of_prompt(route)).is(200));
        assert!(counts(&whole).contains(&1) && !whole.to_string().contains("_suppressed"), "{whole}");
        assert!(counts(&shown).iter().min().is_some_and(|least| *least >= 5), "{shown}");
        assert!(!shown.to_string().contains("tiny"), "{shown}");
    }
    assert_eq!(counter.get(&of_prompt("scorer")).is(200)["groups_suppressed"], true);
    let trends = counter.get(&of_prompt("trends?measure=amc&source=lecture")).is(200);
    assert_eq!(trends["trends"][0]["groups"][0]["levels_suppressed"], true);

    let has_small_level = |client: &Client| {
        let page = String::from_utf8(client.get(&of_prompt("trends?format=html")).bytes).unwrap();
        (1..5).any(|n| page.contains(&format!("<td>{n}</td><td>–</td><td>–</td></tr>")))
    };
    assert_eq!([&owner, &counter].map(has_small_level), [true, false]);
    let declared = |client: &Client| client.get(&of_prompt("summary")).is(200)["declared_languages"].take();
    assert_eq!([&owner, &counter].map(|client| declared(client)["other"].as_u64()), [Some(1), None]);
}

#[test]
fn a_card_of_the_first_release_shows_no_words_and_no_small_counts() {
    let database = Database::new();
    let server = database.serve();
    let [owner, counter] = ["admin", "stats"].map(|scope| server.key(&database.key("a", scope)));
    let file = std::fs::read(in_repository("tests/fixtures/format-1/best.nli")).unwrap();
    owner.send_raw("PUT", "/v1/models/old", "application/octet-stream", file).is(201);
    let [whole, shown] = [&owner, &counter].map(|client| client.get("/v1/models/old").is(200)["card"].take());
    assert!(whole["top_features"]["de"][0]["feature"].is_string());
    assert_eq!(json!([shown["top_features"], shown["top_features_suppressed"]]), json!([{}, true]));
    let cells = |card: &Value| -> Vec<u64> {
        let rows = card["cross_validation"]["confusions"].as_object().unwrap().values();
        rows.flat_map(|row| row.as_object().unwrap().values().map(|n| n.as_u64().unwrap())).collect()
    };
    assert!(cells(&whole).iter().any(|n| *n < 5));
    assert_eq!(cells(&shown), cells(&whole).into_iter().filter(|n| *n >= 5).collect::<Vec<_>>());
    assert_eq!(shown["cross_validation"]["confusions_suppressed"], true);
}

#[test]
fn every_field_of_an_aggregate_is_declared() {
    let database = Database::new();
    let mut command = database.command();
    command.env("ESSAYLENS_SERVER__SMALLEST_CELL", "1");
    let server = Server::start(command);
    let [owner, counter] = ["admin", "stats"].map(|scope| server.key(&database.key("a", scope)));
    owner.call("POST", "/v1/samples").is(201);
    let of_prompt = ["summary", "scorer", "trends"].map(|route| format!("/v1/prompts/{PROMPT}/{route}"));
    for path in of_prompt.iter().map(String::as_str).chain(["/v1/models/default", "/v1/languages/report"]) {
        let shown = counter.get(path).is(200).to_string();
        assert!(!shown.contains("_suppressed"), "{path}: {shown}");
    }
}
