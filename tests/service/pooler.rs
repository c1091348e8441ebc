//! Behind PgBouncer in transaction mode, with no setting for it on either side.

use std::thread::scope;

use serde_json::json;

use crate::support::*;

#[test]
#[ignore = "needs PgBouncer"]
fn two_replicas_migrate_and_serve_through_pgbouncer() {
    let database = Database::private();
    let pooler = Pooler::new(&database);
    let start = || Server::start(on_database(&pooler.url));
    let replicas = scope(|threads| [(); 2].map(|()| threads.spawn(start)).map(|thread| thread.join().unwrap()));
    assert!(replicas[0].printed().contains("pooler") && !database.serve().printed().contains("pooler"));
    replicas[0].put_prompt();
    scope(|threads| {
        for lane in 0..6 {
            let replica = &replicas[lane % 2].client;
            threads.spawn(move || {
                for id in (0..4).map(|at| format!("{lane}-{at}")) {
                    let path = format!("/v1/essays/{id}");
                    replica.post(&with(essay(&id), json!({"author": lane.to_string()}))).is(201);
                    replica.send("PATCH", &path, &json!({"score": 3.25, "group": id})).is(200);
                    assert_holds(&replica.get(&path).is(200), &json!({"id": id, "group": id, "score": 3.25}), &id);
                    replica.get("/v1/changes").is(200);
                }
            });
        }
    });
    assert_eq!(replicas[1].load("", to_lines([essay("queued")]))["succeeded"], 1);
    replicas[0].send("PUT", "/v1/essays/queued/ratings/ann", &json!({"score": 2})).is(201);
    assert_eq!(replicas[1].get("/v1/essays?score=2").is(200)["total"], 1);
    for path in ["/v1/review", "/v1/essays/queued/overlap", "/v1/changes?wait=1"] {
        replicas[1].get(path).is(200);
    }
    replicas[0].call("DELETE", "/v1/authors/0").is(204);
    replicas[0].get("/health/ready").is(200);
    assert_eq!(replicas[1].ids("").len(), 21);
    drop(replicas);
    assert_eq!(database.sql("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"), ["0"]);
}
