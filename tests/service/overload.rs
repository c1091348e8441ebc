use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;

use crate::support::*;

fn stall(server: &Server, request: &str) -> TcpStream {
    let mut stream = TcpStream::connect(&server.address).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    stream
}

const UNFINISHED: &str =
    "POST /v1/essays HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 99\r\n\r\n{";

fn serve_with(database: &Database, setting: &str, value: &str) -> Server {
    let mut command = database.command();
    command.env(setting, value);
    Server::start(command)
}

#[test]
fn a_full_queue_and_a_used_up_rate_give_429() {
    let database = Database::new();
    let server = serve_with(&database, "ESSAYLENS_SERVER__QUEUE", "2");
    let stalled = [(); 2].map(|()| stall(&server, UNFINISHED));
    eventually("the queue fills", || {
        String::from_utf8(server.get("/metrics").bytes)
            .unwrap()
            .contains("essaylens_requests_in_progress 2")
            .then_some(())
    });
    let refusal = server.get("/v1/prompts");
    assert_eq!(refusal.headers["retry-after"], "1");
    refusal.refuses(429, "capacity");
    server.get("/health/ready").is(200);
    drop(stalled);

    eventually("the queue empties", || {
        (server.send("PATCH", "/v1/tenant", &json!({"rate_per_second": 0.01})).status == 200).then_some(())
    });
    let refusal =
        eventually("the rate is used up", || Some(server.get("/v1/prompts")).filter(|reply| reply.status == 429));
    assert_eq!(refusal.headers["retry-after"], "100");
    server.key(&database.key("another", "read")).get("/v1/prompts").is(200);
}

#[test]
fn stalled_clients_are_dropped() {
    let database = Database::new();
    let server = serve_with(&database, "ESSAYLENS_SERVER__CLIENT_TIMEOUT_SECONDS", "1");
    for (request, answer) in [(UNFINISHED, "HTTP/1.1 408"), ("GET /v1/prom", "")] {
        let mut stream = stall(&server, request);
        let mut received = String::new();
        stream.set_read_timeout(Some(std::time::Duration::from_secs(120))).unwrap();
        stream.read_to_string(&mut received).expect("the server closes the connection");
        assert!(received.starts_with(answer), "{received}");
    }
}

#[test]
fn a_batch_past_the_limit_on_rows_stores_nothing() {
    let database = Database::new();
    let server = serve_with(&database, "ESSAYLENS_LIMITS__BATCH_ROWS", "2");
    server.upload("", to_lines([(); 3].map(|()| json!({"text": TEXT})))).refuses(413, "limits.batch_rows");
    assert_eq!(database.sql("SELECT count(*) FROM batches"), ["0"]);
}
