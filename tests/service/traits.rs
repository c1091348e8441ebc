use serde_json::{Value, json};

use crate::support::*;

fn rubric() -> Value {
    json!({
        "instructions": "Discuss teams.", "score_min": 0, "score_max": 100,
        "traits": [{"name": "content", "min": 1, "max": 5}, {"name": "Word choice"}],
    })
}

#[test]
fn traits_arrive_by_post_patch_and_table_and_are_exported() {
    let (server, _database) = Server::with_prompt();
    server.send("PUT", "/v1/prompts/p", &rubric()).is(201);
    let essay = |traits: Value| json!({"id": "a", "prompt": "p", "text": TEXT, "traits": traits});
    server.post(&essay(json!({"contnet": 2}))).refuses(422, "`traits.contnet`");
    server.post(&essay(json!({"content": 6}))).refuses(422, "1 to 5");
    assert_eq!(server.post(&essay(json!({"content": 2.5}))).is(201)["traits"], json!({"content": 2.5}));
    server.post(&essay(json!({"content": 2.5}))).is(200);
    server.post(&essay(json!({"content": 3}))).refuses(409, "`traits`");

    let patch = |traits: Value| server.send("PATCH", "/v1/essays/a", &json!({"traits": traits}));
    assert_eq!(patch(json!({"Word choice": 80})).is(200)["traits"], json!({"content": 2.5, "Word choice": 80}));
    assert_eq!(patch(json!({"content": null})).is(200)["traits"], json!({"Word choice": 80}));
    patch(json!({"Word choice": 101})).refuses(422, "`traits.Word choice`");

    let traits_of = |id: &str| server.get(&format!("/v1/essays/{id}")).is(200)["traits"].take();
    server.load("?prompt=p", r#"{"id": "b", "text": "Teams work.", "traits": {"Content": 3.5, "other": 9}}"#);
    assert_eq!(traits_of("b"), json!({"content": 3.5}));
    server.load("?update=true", r#"{"id": "b", "traits": {"content": 4}}"#);
    assert_eq!(traits_of("b"), json!({"content": 4}));
    // Another prompt's trait takes no column from this one's essays.
    server.load(&format!("?prompt={PROMPT}"), "id,content,word choice\nc,Teams work.,7\n");
    assert_eq!(traits_of("c"), json!({}));

    let export = String::from_utf8(server.get("/v1/essays?prompt=p&format=csv").bytes).unwrap();
    let mut table = csv::Reader::from_reader(export.as_bytes());
    let column = table.headers().unwrap().iter().position(|name| name == "traits.content").unwrap();
    let cells: Vec<_> = table.records().map(|row| row.unwrap()[column].to_owned()).collect();
    assert_eq!(cells, ["4", ""]);
}

#[test]
fn traits_make_a_version_and_settings_and_outer_white_space_do_not() {
    let (server, _database) = Server::with_prompt();
    let put = |change: Value| server.send("PUT", "/v1/prompts/p", &with(rubric(), change));
    put(json!({})).is(201);
    server.post(&json!({"id": "a", "prompt": "p", "text": TEXT})).is(201);
    let same = put(json!({"instructions": " Discuss teams.\n", "provisional_scores": true})).is(200);
    assert_holds(&same, &json!({"version": 1, "instructions": "Discuss teams.", "provisional_scores": true}), "");
    assert_eq!(server.get("/v1/prompts/p").is(200), same);
    assert_eq!(put(json!({"traits": [{"name": "style"}]})).is(200)["version"], 2);
    server.send("PATCH", "/v1/essays/a", &json!({"traits": {"style": 50, "content": 2}})).is(200);
    put(json!({"traits": [{"name": "style"}, {"name": "Style"}]})).refuses(422, "`traits[1].name`");
    put(json!({"traits": [{"name": "style", "min": 100}]})).refuses(422, "`traits[0].max`");
}
