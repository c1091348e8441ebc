use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::*;

/// A request that waits, begun on another thread.
fn waiter(client: &Client, cursor: &Value) -> std::thread::JoinHandle<Value> {
    let client = client.clone();
    let path = format!("/v1/changes?wait=200&cursor={}", cursor.as_str().unwrap());
    let waiter = std::thread::spawn(move || client.get(&path).is(200));
    std::thread::sleep(Duration::from_millis(600));
    waiter
}

#[test]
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
    let waiters: Vec<_> = std::thread::scope(|scope| {
        [(); 20].map(|()| scope.spawn(|| waiter(&reader, &first))).map(|starting| starting.join().unwrap()).into()
    });
    there.key(&others).post(&json!({"id": "theirs", "text": TEXT})).is(201);
    std::thread::sleep(Duration::from_millis(600));
    assert!(waiters.iter().all(|waiter| !waiter.is_finished()));
    there.key(&own).post(&json!({"id": "ours", "text": TEXT})).is(201);
    let pages: Vec<_> = waiters.into_iter().map(|waiter| waiter.join().unwrap()).collect();
    pages.iter().for_each(|page| assert_holds(&page["items"], &json!([{"id": "ours"}]), "items"));

    let deletion = waiter(&reader, &pages[0]["next_cursor"]);
    there.key(&own).call("DELETE", "/v1/essays/ours").is(204);
    let page = deletion.join().unwrap();
    assert_holds(&page["items"], &json!([{"id": "ours", "deleted": true}]), "items");

    for wait in ["-1", "301", "NaN", "soon"] {
        reader.get(&format!("/v1/changes?wait={wait}")).refuses(422, "wait");
    }
    let doomed = here.key(&database.key("a", "read"));
    let path = format!("/v1/changes?wait=200&cursor={}", page["next_cursor"].as_str().unwrap());
    let revoked = std::thread::spawn(move || doomed.get(&path).status);
    std::thread::sleep(Duration::from_millis(600));
    database.sql("UPDATE api_keys SET revoked_at = now() WHERE scope = 'read'");
    std::thread::sleep(Duration::from_secs(1));
    there.key(&own).post(&json!({"id": "later", "text": TEXT})).is(201);
    assert_eq!(revoked.join().unwrap(), 401);

    let page = waiter(&reader, &page["next_cursor"]).join().unwrap();
    let cut_short = waiter(&reader, &page["next_cursor"]);
    assert!(here.stop(libc::SIGTERM).success());
    assert_holds(&cut_short.join().unwrap(), &json!({"items": [], "next_cursor": page["next_cursor"]}), "page");
}
