//! After each fault, every acknowledged essay is there exactly once.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::scope;

use serde_json::json;

use crate::support::*;

/// Posts from several connections while `fault` runs, and returns the ids that were acknowledged.
/// `fault` is given a way to wait for more of them.
fn under_load(client: &Client, fault: impl FnOnce(&dyn Fn())) -> Vec<String> {
    struct SetOnDrop<'a>(&'a AtomicBool);
    impl Drop for SetOnDrop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::SeqCst);
        }
    }
    let acknowledged = &Mutex::new(Vec::new());
    let is_over = &AtomicBool::new(false);
    scope(|threads| {
        let _ends_the_load = SetOnDrop(is_over);
        for lane in 0..4 {
            threads.spawn(move || {
                for id in (0..20_000).map(|at| format!("{lane}-{at}")).take_while(|_| !is_over.load(Ordering::SeqCst)) {
                    match client
                        .attempt("POST", "/v1/essays", |request| request.json(&essay(&id)))
                        .map(|reply| reply.status)
                    {
                        Some(201) => acknowledged.lock().unwrap().push(id),
                        Some(503) | None => std::thread::sleep(std::time::Duration::from_millis(20)),
                        Some(other) => panic!("answered {other}"),
                    }
                }
            });
        }
        fault(&|| {
            let wanted = acknowledged.lock().unwrap().len() + 40;
            eventually("essays are acknowledged", || (acknowledged.lock().unwrap().len() >= wanted).then_some(()));
        });
    });
    acknowledged.lock().unwrap().clone()
}

#[track_caller]
fn assert_each_once(client: &Client, acknowledged: &[String]) {
    let stored = client.ids("limit=1000");
    assert!(acknowledged.iter().all(|id| stored.iter().filter(|own| *own == id).count() == 1));
}

#[test]
fn kill_9_under_load_with_the_embedded_cluster() {
    let folder = tempfile::tempdir().unwrap();
    let start = || {
        let mut command = essaylens();
        command.env("ESSAYLENS_DATA_DIR", folder.path());
        Server::start(command)
    };
    let server = start();
    let acknowledged = under_load(&server.client.clone(), |more| {
        more();
        server.stop(libc::SIGKILL);
    });
    assert_each_once(&start(), &acknowledged);
}

#[test]
fn sigterm_lets_a_request_in_progress_finish() {
    let (server, database) = Server::with_prompt();
    let client = server.client.clone();
    scope(|threads| {
        let mut request = None;
        database.in_transaction("LOCK essays IN SHARE MODE", || {
            request = Some(threads.spawn(|| client.post(&essay("late")).is(201)));
            eventually("the insert waits", || {
                (database.sql("SELECT count(*) FROM pg_locks WHERE NOT granted AND mode = 'RowExclusiveLock'") != ["0"])
                    .then_some(())
            });
            server.signal(libc::SIGTERM);
            eventually("no connection is taken", || TcpStream::connect(&client.address).err());
        });
        request.unwrap().join().unwrap();
    });
    assert!(server.stop(libc::SIGTERM).success());
    assert_eq!(database.sql("SELECT id FROM essays"), ["late"]);
}

#[test]
fn postgres_crashes_and_the_service_recovers_by_itself() {
    let database = Database::private();
    let server = database.serve();
    server.put_prompt();
    let acknowledged = under_load(&server, |more| {
        more();
        let started = database.sql("SELECT pg_postmaster_start_time()");
        database.crash();
        eventually("Postgres is back", || {
            Database::sql_as(database.options(), "SELECT pg_postmaster_start_time()").ok().filter(|now| *now != started)
        });
        more();
    });
    server.until_ready_is(200);
    assert_each_once(&server, &acknowledged);
    assert_eq!(server.load("", to_lines([essay("queued")]))["succeeded"], 1);
}

#[test]
fn a_silent_network_gives_503_and_a_failing_probe_until_it_is_mended() {
    let database = Database::private();
    let proxy = Proxy::new(&database);
    let mut command = essaylens();
    command.env("DATABASE_URL", &proxy.url);
    let server = Server::start(command);
    server.put_prompt();
    let acknowledged = under_load(&server, |more| {
        more();
        proxy.toggle();
        server.until_ready_is(503);
        server.post(&essay("during")).refuses(503, "database");
        server.get("/v1/essays").is(503);
        server.get("/health/live").is(200);
        proxy.toggle();
        server.until_ready_is(200);
        more();
    });
    assert_each_once(&server, &acknowledged);
    assert_eq!(server.load("", to_lines([essay("queued")]))["succeeded"], 1);
}

#[test]
fn clients_that_hang_up_leave_no_transaction_open() {
    let (server, database) = Server::with_prompt();
    server.post(&essay("e")).is(201);
    for attempt in 0..200 {
        let mut stream = TcpStream::connect(&server.address).unwrap();
        write!(stream, "PATCH /v1/essays/e HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 11\r\n\r\n{{\"score\":1}}").unwrap();
        stream.set_read_timeout(Some(std::time::Duration::from_micros(1 + 25 * attempt))).unwrap();
        let _ = stream.read(&mut [0]);
    }
    for at in 0..40 {
        server.post(&essay(&at.to_string())).is(201);
        server.send("PATCH", "/v1/essays/e", &json!({"group": at.to_string()})).is(200);
        assert_eq!(
            database.sql(r#"SELECT count(*) FROM essays WHERE id = (SELECT "group" FROM essays WHERE id = 'e')"#),
            ["1"]
        );
        assert_eq!(database.sql(r#"SELECT "group" FROM essays WHERE id = 'e'"#), [at.to_string()]);
    }
}

#[test]
fn two_replicas_migrate_at_once_store_an_id_once_and_share_prompts() {
    let database = Database::new();
    let replicas =
        scope(|threads| [(); 2].map(|()| threads.spawn(|| database.serve())).map(|thread| thread.join().unwrap()));
    replicas[0].put_prompt();
    for id in (0..20).map(|at| at.to_string()) {
        let mut replies = scope(|threads| {
            replicas
                .each_ref()
                .map(|replica| threads.spawn(|| replica.post(&essay(&id))))
                .map(|thread| thread.join().unwrap())
        });
        replies.sort_by_key(|reply| reply.status);
        let [again, first] = replies;
        assert_eq!(again.is(200), first.is(201));
    }
    assert_eq!(replicas[1].ids("").len(), 20);
    replicas[0]
        .send("PUT", &format!("/v1/prompts/{PROMPT}"), &json!({"sources": [{"name": "new", "text": TEXT}]}))
        .is(200);
    assert_eq!(replicas[1].post(&essay("after")).is(201)["similarity"]["sources"]["new"]["amc"], 1.0);
}

#[test]
fn a_killed_workers_rows_are_taken_over_and_stored_once() {
    let (server, database) = Server::with_prompt();
    let mut batch = None;
    database.in_transaction("LOCK essays", || {
        batch = Some(server.upload("", to_lines((0..300).map(|_| json!({"text": TEXT, "prompt": PROMPT})))).is(202));
        eventually("rows are claimed", || {
            (database.sql("SELECT count(*) FROM batch_rows WHERE attempts > 0") != ["0"]).then_some(())
        });
        server.stop(libc::SIGKILL);
    });
    assert_eq!(database.serve().finished(&batch.unwrap())["succeeded"], 300);
    assert_eq!(database.sql(r#"SELECT count(*) || ' ' || count(DISTINCT "row") FROM essays"#), ["300 300"]);
}

#[test]
fn connections_to_a_demoted_primary_are_replaced() {
    let database = Database::private();
    let server = database.serve();
    server.put_prompt();
    // A session keeps this setting as it keeps its server: only new ones can write again.
    database.sql("ALTER DATABASE postgres SET default_transaction_read_only = on");
    database.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name LIKE 'essaylens/%'");
    let is_read_only = |reply: &Reply| String::from_utf8_lossy(&reply.bytes).contains("read-only");
    eventually("the probe tells", || Some(server.get("/health/ready")).filter(is_read_only)).is(503);
    server.post(&essay("e")).is(503);
    database.sql("BEGIN READ WRITE; ALTER DATABASE postgres RESET default_transaction_read_only; COMMIT");
    server.until_ready_is(200);
    eventually("essays are stored", || (server.post(&essay("e")).status == 201).then_some(()));
    assert_eq!(server.load("", to_lines([essay("queued")]))["succeeded"], 1);
}

#[test]
fn readiness_fails_while_the_disk_is_full_and_leaves_nothing_behind() {
    let (server, database) = Server::with_prompt();
    server.get("/health/ready").is(200);
    database.sql(
        "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
        CREATE TRIGGER no_room BEFORE INSERT ON essays EXECUTE FUNCTION no_room()",
    );
    server.until_ready_is(503);
    server.get("/health/ready").refuses(503, "disk is full");
    server.get("/v1/essays").is(200);
    database.sql("DROP TRIGGER no_room ON essays");
    server.until_ready_is(200);
    assert_eq!(database.sql("SELECT count(*) FROM essays; SELECT count(*) FROM changes"), ["0", "0"]);
}

#[test]
fn a_model_that_is_being_deleted_does_not_become_the_default() {
    let (server, database) = Server::with_prompt();
    let client = &server.client;
    client
        .send_raw("PUT", "/v1/models/ours", "application/octet-stream", client.get("/v1/models/default/file").bytes)
        .is(201);
    scope(|threads| {
        database.in_transaction("DELETE FROM models", || {
            threads.spawn(|| client.send("PUT", "/v1/default-model", &json!({"name": "ours"})).is(404));
            database.until_a_lock_is_awaited();
        });
    });
    client.post(&essay("e")).is(201);
}
