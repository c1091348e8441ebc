use serde_json::json;

use crate::review::sound_essay;
use crate::support::*;

#[test]
fn lists_are_counted_searched_and_filtered() {
    let (server, _database) = Server::with_prompt();
    let authors = ["José Núñez", "Jose\u{301} Lee", "Łukasz Strauß", "İpek 100%", "Ёлкин", "김민준", "a.b (c)"];
    for (at, author) in authors.into_iter().enumerate() {
        server.post(&with(essay(&at.to_string()), json!({"author": author}))).is(201);
    }
    let mut graded = with(sound_essay("Élan"), json!({"score": 4}));
    graded = server.send("POST", "/v1/similarity", &graded).is(201);
    assert_eq!(graded["advisories"], json!([]));
    for (search, expected) in [
        ("JOSE", "1 0"),
        ("josé l", "1"),
        ("nunez", "0"),
        ("lukasz strauss", "2"),
        ("STRAUß", "2"),
        ("ipek", "3"),
        ("%", "3"),
        ("елкин", "4"),
        ("민준", "5"),
        (".", "6"),
        ("(C", "6"),
        ("\\", ""),
        ("elan", "Élan"),
        (&"o".repeat(256), ""),
    ] {
        let query = serde_urlencoded::to_string([("search", search)]).unwrap();
        assert_eq!(server.ids(&query).join(" "), expected, "{search}");
    }
    server.get(&format!("/v1/essays?search={}", "o".repeat(257))).refuses(422, "search");
    server.get("/v1/essays?advisory=all").refuses(422, "advisory");

    for (query, total) in
        [("", 8), ("search=", 8), ("search=jose", 2), ("scored=false", 7), ("scored=true", 1), ("advisory=any", 7)]
    {
        let page = server.get(&format!("/v1/essays?limit=1&{query}")).is(200);
        let cursor = page["next_cursor"].as_str().unwrap_or_default();
        let next = server.get(&format!("/v1/essays?limit=100&{query}&cursor={cursor}")).is(200);
        assert_eq!([&page["total"], &next["total"]], [total, total], "{query}");
    }
    server.call("DELETE", "/v1/essays/0").is(204);
    assert_eq!(server.get("/v1/essays?limit=1").is(200)["total"], 7);
}

#[test]
fn totals_are_right_before_and_after_their_parts_are_merged() {
    let (server, database) = Server::with_prompt();
    for id in ["a", "b", "c", "d"] {
        server.post(&essay(id)).is(201);
    }
    server.post(&essay("a")).is(200);
    server.post(&json!({"text": TEXT})).is(201);
    server.call("DELETE", "/v1/essays/b").is(204);
    let total = |query: &str| server.get(&format!("/v1/essays?limit=1&{query}")).is(200)["total"].take();
    let totals = || [total(""), total(&format!("prompt={PROMPT}")), total("prompt=other")];
    assert_eq!(totals(), [4, 3, 0]);
    let _starts_with_its_chores = database.serve();
    eventually("the parts are merged", || (database.sql("SELECT count(*) FROM essay_counts") == ["2"]).then_some(()));
    assert_eq!(totals(), [4, 3, 0]);
}
