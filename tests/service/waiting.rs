use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::*;

const WAITING: &str = "requests_waiting_for_changes";

/// A request on another thread, which has begun to wait when this returns.
fn waiter(client: &Client, cursor: &Value) -> std::thread::JoinHandle<Reply> {
    let before = client.metric(WAITING);
    let asking = client.clone();
    let path = format!("/v1/changes?wait=200&cursor={}", cursor.as_str().unwrap());
    let waiter = std::thread::spawn(move || asking.get(&path));
    eventually("the request waits", || (client.metric(WAITING) > before).then_some(()));
    waiter
}

fn answer(waiter: std::thread::JoinHandle<Reply>) -> Value {
    waiter.join().unwrap().is(200)
}

#[test]
#[ignore = "needs PgBouncer"]
fn a_wait_behind_a_pooler_ends_with_its_own_tenants_change_on_another_replica() {
    let database = Database::private();
    let pooler = Pooler::new(&database);
    let [here, there] = [(); 2].map(|()| {
        let mut command = essaylens();
        command.env("DATABASE_URL", &pooler.url);
        Server::start(command)
    });
    let [own, others] = ["a", "b"].map(|tenant| database.key(tenant, "write"));
    let reader = here.key(&own);

    let started = Instant::now();
    let nothing = reader.get("/v1/changes?wait=0.5").is(200);
    assert!(started.elapsed() >= Duration::from_millis(500) && nothing["items"] == json!([]));

    // More than the pooler has connections.
    let first = nothing["next_cursor"].clone();
    let waiters: Vec<_> = (0..20).map(|_| waiter(&reader, &first)).collect();
    there.key(&others).post(&json!({"id": "theirs", "text": TEXT})).is(201);
    there.key(&own).post(&json!({"id": "ours", "text": TEXT})).is(201);
    let pages: Vec<_> = waiters.into_iter().map(answer).collect();
    pages.iter().for_each(|page| assert_holds(&page["items"], &json!([{"id": "ours"}]), "items"));

    let deletion = waiter(&reader, &pages[0]["next_cursor"]);
    there.key(&own).call("DELETE", "/v1/essays/ours").is(204);
    let page = answer(deletion);
    assert_holds(&page["items"], &json!([{"id": "ours", "deleted": true}]), "items");

    for wait in ["-1", "301", "NaN", "soon"] {
        reader.get(&format!("/v1/changes?wait={wait}")).refuses(422, "wait");
    }
    let doomed = here.key(&database.key("a", "read"));
    let revoked = waiter(&doomed, &page["next_cursor"]);
    database.sql("UPDATE api_keys SET revoked_at = now() WHERE scope = 'read'");
    eventually("the key is refused", || (doomed.get("/v1/tenant").status == 401).then_some(()));
    there.key(&own).post(&json!({"id": "later", "text": TEXT})).is(201);
    assert_eq!(revoked.join().unwrap().status, 401);

    let page = reader.get(&format!("/v1/changes?cursor={}", page["next_cursor"].as_str().unwrap())).is(200);
    let cut_short = waiter(&reader, &page["next_cursor"]);
    assert!(here.stop(libc::SIGTERM).success());
    assert_holds(&answer(cut_short), &json!({"items": [], "next_cursor": page["next_cursor"]}), "page");
}
