use serde_json::{Value, json};

use crate::review::without_overlap;
use crate::support::*;

pub fn put_rule(server: &Client, rule: Value) -> Value {
    let prompt = with(sample_prompt(), json!({"review": rule}));
    server.send("PUT", &format!("/v1/prompts/{PROMPT}"), &prompt).is(200)
}

/// The essay's final score after this rating.
#[track_caller]
pub fn rate(server: &Client, id: &str, rater: &str, score: impl Into<Value>) -> Value {
    let reply = server.send("PUT", &format!("/v1/essays/{id}/ratings/{rater}"), &json!({"score": score.into()}));
    assert!(matches!(reply.status, 200 | 201), "{}", String::from_utf8_lossy(&reply.bytes));
    server.get(&format!("/v1/essays/{id}")).is(200)["score"].take()
}

pub fn each(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[test]
fn the_rule_gives_the_score_unless_one_is_set() {
    let (server, _database) = without_overlap();
    let patch = |id: &str, patch: Value| server.send("PATCH", &format!("/v1/essays/{id}"), &patch).is(200);
    for id in ["one", "close", "apart", "late"] {
        server.post(&essay(id)).is(201);
    }
    assert_eq!([rate(&server, "one", "ann", 3), rate(&server, "one", "bo", 5)], [3, 3]);
    assert_eq!(rate(&server, "one", "ann", 4), 4);
    assert_eq!(patch("one", json!({"group": "a", "score1": 1, "score2": 2}))["score"], 4);
    assert_eq!(rate(&server, "one", "ann", 2), 2);
    patch("one", json!({"score": 2}));
    assert_eq!(rate(&server, "one", "ann", 1), 2);
    assert_eq!(server.get("/v1/essays/one/ratings").is(200)["score_from"], "set");
    assert_eq!(patch("one", json!({"score": null}))["score"], 1);
    server.call("DELETE", "/v1/essays/one/ratings/ann").is(204);
    assert_holds(&server.get("/v1/essays/one").is(200), &json!({"score": 5, "score1": 1, "score2": 2}), "withdrawn");
    let ratings = server.get("/v1/essays/one/ratings").is(200);
    assert_eq!(each(&ratings["items"], "rater"), json!(["bo"]));
    assert_eq!(each(&ratings["history"], "score"), json!([1, 2, 4, 3]));

    server.post(&with(essay("posted"), json!({"score": 5}))).is(201);
    assert_eq!(rate(&server, "posted", "ann", 1), 5);

    assert_eq!(put_rule(&server, json!({"raters": 2}))["version"], 1);
    assert_eq!([rate(&server, "close", "ann", 3), rate(&server, "close", "bo", 4)], [Value::Null, json!(3.5)]);
    assert_eq!([rate(&server, "apart", "ann", 1), rate(&server, "apart", "bo", 4)], [Value::Null, Value::Null]);
    let disputed = server.get("/v1/review?reason=rater_disagreement").is(200);
    assert_eq!(each(&disputed["items"], "id"), json!(["apart"]));
    assert_eq!(rate(&server, "apart", "cy", 2), 2);

    assert_eq!(rate(&server, "late", "ann", 3), Value::Null);
    put_rule(&server, json!({"raters": 1}));
    assert_eq!(server.get("/v1/review").is(200)["total"], 0);
    assert_eq!(each(&server.get("/v1/essays").is(200)["items"], "score"), json!([5, 3, 2, 3.5, 5]));
}

#[test]
fn raters_at_once_overwrite_nobody() {
    let (server, _database) = Server::with_prompt();
    put_rule(&server, json!({"raters": 2, "largest_gap": 4}));
    server.post(&essay("e")).is(201);
    std::thread::scope(|scope| {
        for at in 0..8 {
            let client = &server.client;
            scope.spawn(move || rate(client, "e", &format!("r{at}"), 1 + at % 5));
        }
    });
    let ratings = server.get("/v1/essays/e/ratings").is(200);
    let scores: Vec<f64> = serde_json::from_value(each(&ratings["items"], "score")).unwrap();
    assert_eq!(scores.len(), 8);
    assert_eq!(ratings["score"].as_f64(), Some((scores[0] + scores[1]) / 2.0));
}

#[test]
fn a_write_with_a_stale_tag_changes_nothing() {
    let (server, _database) = Server::with_prompt();
    server.post(&essay("e")).is(201);
    let tag_of = |path: &str| server.get(path).headers["etag"].to_str().unwrap().to_owned();
    let first = server.header("if-match", &tag_of("/v1/essays/e"));
    let patched = first.send("PATCH", "/v1/essays/e", &json!({"group": "a"}));
    assert_eq!(patched.headers["etag"], tag_of("/v1/essays/e"));
    first.send("PATCH", "/v1/essays/e", &json!({"group": "b"})).refuses(412, "If-Match");
    first.call("DELETE", "/v1/essays/e").refuses(412, "If-Match");
    assert_eq!(server.get("/v1/essays/e").is(200)["group"], "a");

    let path = "/v1/essays/e/ratings/ann";
    first.send("PUT", path, &json!({"score": 1})).refuses(412, "If-Match");
    let only_new = server.header("if-none-match", "*");
    let given = only_new.send("PUT", path, &json!({"score": 2})).is(201);
    only_new.send("PUT", path, &json!({"score": 3})).refuses(412, "If-None-Match");
    rate(&server, "e", "bo", 5);
    let own = server.header("if-match", given["etag"].as_str().unwrap());
    own.send("PUT", path, &json!({"score": 4})).is(200);
    own.send("PUT", path, &json!({"score": 5})).refuses(412, "If-Match");
    own.call("DELETE", path).refuses(412, "If-Match");
    assert_eq!(server.get("/v1/essays/e").is(200)["score"], 4);
    server.header("if-match", &tag_of("/v1/essays/e/ratings")).call("DELETE", "/v1/essays/e").is(204);
    server.get("/v1/essays/e").is(404);
}

#[test]
fn ratings_are_checked_exported_and_erased() {
    let database = Database::private();
    let server = database.serve();
    let more = json!({"traits": [{"name": "grammar"}, {"name": "ideas"}], "review": {"raters": 2}});
    server.send("PUT", &format!("/v1/prompts/{PROMPT}"), &with(sample_prompt(), more)).is(201);
    server.post(&with(essay("a/b"), json!({"author": "s-1", "traits": {"ideas": 5}}))).is(201);
    let put = |rater: &str, rating: Value| server.send("PUT", &format!("/v1/essays/a%2Fb/ratings/{rater}"), &rating);
    for (rating, words) in [
        (json!({"score": 9}), "outside the prompt's scale"),
        (json!({"traits": {"grammar": 2}}), "score"),
        (json!({"score": 3, "traits": {"style": 2}}), "traits.style"),
        (json!({"score": 3, "comment": "a\0"}), "NUL"),
        (json!({"score": 3, "comment": "a".repeat(10_001)}), "limit"),
        (json!({"score": 3, "note": ""}), "note"),
    ] {
        put("ann", rating).refuses(422, words);
    }
    put("%20", json!({"score": 3})).refuses(422, "rater");
    server.send("PUT", "/v1/essays/none/ratings/ann", &json!({"score": 3})).is(404);
    server.send("PUT", "/v1/prompts/p", &json!({"review": {"raters": 3}})).refuses(422, "review.raters");

    let rating = json!({"score": 3, "traits": {"grammar": 2, "ideas": 1}, "comment": "=thin"});
    assert_eq!(put("Zo%C3%AB", rating.clone()).is(201), put("Zo%C3%AB", rating).is(200));
    put("bo", json!({"score": 4, "traits": {"grammar": 3, "ideas": 1}})).is(201);
    assert_eq!(server.get("/v1/essays/a%2Fb").is(200)["traits"], json!({"ideas": 5, "grammar": 2.5}));

    let table = String::from_utf8(server.get(&format!("/v1/ratings?prompt={PROMPT}&format=csv")).bytes).unwrap();
    assert!(table.lines().count() == 3 && table.contains(",Zoë,3,") && table.contains("'=thin"), "{table}");
    let page = server.get("/v1/ratings?limit=1").is(200);
    let next = server.get(&format!("/v1/ratings?cursor={}", page["next_cursor"].as_str().unwrap())).is(200);
    assert_eq!([&page["items"][0]["rater"], &next["items"][0]["rater"]], ["bo", "Zoë"]);
    database.sql("INSERT INTO reporting_roles SELECT current_user, key, 1 FROM tenants");
    assert_eq!(database.sql("SELECT rater || score FROM reporting.ratings ORDER BY place"), ["Zoë3", "bo4"]);

    let comments = || each(&server.get("/v1/authors/s-1").is(200)["essays"][0]["ratings"], "comment");
    assert_eq!(comments(), json!(["=thin", null]));
    server.send("PATCH", "/v1/tenant", &json!({"text_retention_days": 0})).is(200);
    eventually("comments go with the text", || (comments() == json!([null, null])).then_some(()));
    server.call("DELETE", "/v1/authors/s-1").is(204);
    assert_eq!(database.sql("SELECT count(*) FROM ratings"), ["0"]);
}

#[test]
fn an_edit_of_a_prompt_with_a_stale_tag_changes_nothing() {
    let (server, _database) = Server::with_prompt();
    let path = format!("/v1/prompts/{PROMPT}");
    let first = server.header("if-match", server.get(&path).headers["etag"].to_str().unwrap());
    let edited = first.send("PUT", &path, &with(sample_prompt(), json!({"review": {"raters": 2}})));
    assert_eq!(edited.headers["etag"], server.get(&path).headers["etag"]);
    first.send("PUT", &path, &sample_prompt()).refuses(412, "If-Match");
    first.call("DELETE", &path).refuses(412, "If-Match");
    server.header("if-none-match", "*").send("PUT", &path, &json!({})).refuses(412, "If-None-Match");
    assert_holds(&server.get(&path).is(200), &json!({"version": 1, "review": {"raters": 2}}), "kept");
    first.send("PUT", "/v1/prompts/new", &json!({})).refuses(412, "If-Match");
    server.send("PUT", "/v1/prompts/new", &json!({})).is(201);
}
