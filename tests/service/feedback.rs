//! The page that a student is handed.

use serde_json::{Value, json};

use crate::ratings::{each, put_rule};
use crate::support::*;

const FLAWED: &str = "The lecturer says that teams are slow. For example, she describes a compny where meetings took a long time. \
    People in a team does not always share the work, and they recieve the same credit.";

fn page(server: &Client, id: &str) -> Value {
    server.get(&format!("/v1/essays/{id}/feedback")).is(200)
}

fn put_rubric(server: &Client) {
    let table = "Criteria\t3\t2\t1\nIdeas\tRich\tClear\tThin\nStyle\tFluent\tPlain\tHalting\n";
    let rubric = server.send_raw("POST", "/v1/rubrics", "text/plain", table).is(200);
    server.send("PUT", &format!("/v1/prompts/{PROMPT}"), &with(sample_prompt(), rubric)).is(200);
}

#[test]
fn a_text_is_checked_and_not_stored() {
    let (server, _database) = Server::with_prompt();
    let checked = server.send("POST", "/v1/check", &json!({"text": "😀 We recieve the same credit."})).is(200);
    assert_holds(&checked["errors"], &json!([{"start": 5, "end": 12, "kind": "spelling", "fix": "receive"}]), "errors");
    assert_eq!(server.ids(""), [""; 0]);
}

#[test]
fn the_page_has_the_rubrics_words_a_strength_and_named_errors_and_keeps_the_teachers_changes() {
    let (server, _database) = Server::with_prompt();
    put_rubric(&server);
    server.post(&with(essay("e"), json!({"text": FLAWED}))).is(201);
    let rating = json!({"traits": {"Ideas": 2, "Style": 3}, "comment": "Good start."});
    server
        .send("PUT", "/v1/essays/e/ratings/ann", &with(rating.clone(), json!({"score": 4})))
        .refuses(422, "come to 5");
    server.send("PUT", "/v1/essays/e/ratings/ann", &rating).is(201);
    let shown = page(&server, "e");
    let ideas = json!({"name": "Ideas", "score": 2, "level": {"text": "Clear"}, "next_level": {"text": "Rich"}});
    assert_holds(&shown["grade"], &json!({"score": 5, "out_of": 6, "traits": [ideas, {"next_level": null}]}), "grade");
    assert_eq!(each(&shown["comments"], "detail"), json!(["Good start."]));
    assert!(shown["strengths"].as_array().unwrap().iter().any(|item| FLAWED.contains(item["quote"].as_str().unwrap())));
    let spelling = &shown["errors"][0]["items"];
    assert_holds(
        spelling,
        &json!([{"quote": "compny", "fix": "company"}, {"quote": "recieve", "fix": "receive"}]),
        "spelling",
    );

    let id = |at: usize| spelling[at]["id"].as_str().unwrap();
    let edit = |items: Value| server.send("PATCH", "/v1/essays/e/feedback", &json!({"items": items}));
    edit(json!({id(0): {"hidden": true}, id(1): {"detail": "I before E, except after C."}})).is(200);
    edit(json!({"nothing": {"hidden": true}})).refuses(422, "items.nothing");
    server.finished(&server.call("POST", &format!("/v1/prompts/{PROMPT}/rescore")).is(202));
    let class = server.get(&format!("/v1/prompts/{PROMPT}/feedback")).is(200);
    assert_eq!(class["items"], json!([page(&server, "e")]));
    assert_eq!(each(&class["items"][0]["errors"][0]["items"], "detail"), json!(["I before E, except after C."]));
    let common = server.get(&format!("/v1/prompts/{PROMPT}/errors")).is(200);
    assert_holds(
        &common["kinds"][0],
        &json!({"kind": "spelling", "essays": ["e"], "examples": [{"fix": "receive"}]}),
        "class",
    );
    edit(json!({id(0): null, id(1): null})).is(200);
    assert_eq!(page(&server, "e"), shown);
}

#[test]
fn only_the_deciding_raters_comments_show_and_none_before_the_grade() {
    let (server, _database) = Server::with_prompt();
    put_rule(&server, json!({"raters": 2}));
    server.post(&essay("e")).is(201);
    for (rater, score, shown) in [("ann", 1, vec![]), ("bo", 5, vec![]), ("cy", 4, vec!["cy"])] {
        server
            .send("PUT", &format!("/v1/essays/e/ratings/{rater}"), &json!({"score": score, "comment": rater}))
            .is(201);
        assert_eq!(each(&page(&server, "e")["comments"], "detail"), json!(shown));
    }
}

#[test]
fn a_draft_is_told_what_it_mended_and_not_what_it_only_deleted() {
    let (server, _database) = Server::with_prompt();
    server.post(&with(essay("first"), json!({"text": FLAWED}))).is(201);
    let revised = FLAWED.replace("compny", "company").replace(", and they recieve the same credit", "");
    server.post(&with(essay("second"), json!({"text": revised, "revises": "first"}))).is(201);
    assert_holds(&page(&server, "second")["mended"], &json!([{"quote": "compny", "fix": "company"}]), "mended");
}
