//! An erased author's essays stay erased.

use std::thread::scope;

use serde_json::{Value, json};

use crate::support::*;

fn by_ann(id: &str) -> Value {
    with(essay(id), json!({"author": "ann"}))
}

#[test]
fn a_late_retry_is_refused_until_it_is_resubmitted_or_the_time_is_up() {
    let (server, database) = Server::with_prompt();
    for id in ["resubmitted", "expired", "deleted"] {
        server.post(&by_ann(id)).is(201);
    }
    server.call("DELETE", "/v1/essays/deleted").is(204);
    server.call("DELETE", "/v1/authors/ann").is(204);
    assert_eq!(
        database.sql("SELECT id || (until - current_date) FROM erased_ids ORDER BY 1"),
        ["expired30", "resubmitted30"]
    );
    for route in ["essays", "similarity", "native-language"] {
        assert_eq!(server.send("POST", &format!("/v1/{route}"), &by_ann("expired")).is(409)["code"], "erased");
    }
    assert!(server.ids("").is_empty());

    server.post(&by_ann("deleted")).is(201);
    server.send("POST", "/v1/essays?resubmit=true", &by_ann("resubmitted")).is(201);
    server.post(&by_ann("resubmitted")).is(200);
    let other = server.key(&database.key("other", "write"));
    other.post(&json!({"id": "expired", "text": TEXT})).is(201);
    database.sql("UPDATE erased_ids SET until = current_date - 2");
    server.key(&database.key("default", "write")).post(&by_ann("expired")).is(201);
}

#[test]
fn an_insert_that_waited_for_the_erasure_is_refused_too() {
    let (server, database) = Server::with_prompt();
    let client = &server.client;
    // The essay is unseen when the retry is looked up, so its insert begins before the erasure commits.
    let store_and_erase = "INSERT INTO essays (tenant, id, metadata, submitted_at, posted, is_html, analysis, engine,
            words, advisories, evidence) VALUES (1, 'e', '{}', now(), '', false, '{}', '', 0, '{}', '');
        INSERT INTO erased_ids VALUES (1, 'e', current_date + 1);
        DELETE FROM essays";
    scope(|threads| {
        let mut retry = None;
        database.in_transaction(store_and_erase, || {
            retry = Some(threads.spawn(|| client.post(&by_ann("e"))));
            database.until_a_lock_is_awaited();
        });
        retry.unwrap().join().unwrap().refuses(409, "resubmit");
    });
    assert!(server.ids("").is_empty());
}

#[test]
fn a_file_that_is_sent_again_brings_no_erased_essay_back_unless_it_is_resubmitted() {
    let (server, _database) = Server::with_prompt();
    server.post(&by_ann("erased")).is(201);
    server.call("DELETE", "/v1/authors/ann").is(204);
    let file = || to_lines([by_ann("erased"), essay("other")]);
    let refused = json!({"failed": 1, "errors": [{"row": 1, "id": "erased"}]});
    for report in [server.upload("?preview=true", file()).is(200), server.load("", file())] {
        assert_holds(&report, &refused, "report");
        assert!(report["errors"][0]["detail"].as_str().unwrap().contains("resubmit=true"), "{report}");
    }
    assert_eq!(server.upload("?preview=true&resubmit=true", file()).is(200)["failed"], 0);
    assert_eq!(server.ids(""), ["other"]);
    assert_holds(&server.load("?resubmit=true", file()), &json!({"created": 1, "unchanged": 1}), "again");
}
