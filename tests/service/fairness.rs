//! One tenant cannot hold another up. How much it can slow one is measured in benches/fairness.py.

use std::io::Write;
use std::net::TcpStream;
use std::thread::scope;

use serde_json::{Value, json};

use crate::support::*;

struct Tenants {
    server: Server,
    greedy_key: String,
    greedy: Client,
    modest: Client,
    database: Database,
}

impl Tenants {
    fn with(settings: &[(&str, &str)]) -> Self {
        let database = Database::new();
        let [greedy_key, modest_key] = ["greedy", "modest"].map(|tenant| database.key(tenant, "admin"));
        let mut command = database.command();
        command.envs(settings.iter().copied());
        let server = Server::start(command);
        Self { greedy: server.key(&greedy_key), modest: server.key(&modest_key), server, greedy_key, database }
    }

    /// A request of the greedy tenant, which hangs up when this is dropped.
    fn begin(&self, path: &str, length: usize, body: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.server.address).unwrap();
        let headers = format!("Authorization: Bearer {}\r\nContent-Type: application/json", self.greedy_key);
        write!(
            stream,
            "POST {path} HTTP/1.1\r\nHost: localhost\r\n{headers}\r\nContent-Length: {length}\r\n\r\n{body}"
        )
        .unwrap();
        stream
    }

    fn until(&self, metric: &str, wanted: f64) {
        eventually(metric, || (self.server.metric(metric) == wanted).then_some(()));
    }
}

fn long_text(bytes: usize) -> String {
    format!("{TEXT} ").repeat(bytes / (TEXT.len() + 1))
}

fn plain() -> Value {
    json!({"text": TEXT})
}

#[test]
fn stalled_uploads_and_a_full_queue_refuse_only_their_own_tenant() {
    let tenants = Tenants::with(&[("ESSAYLENS_SERVER__QUEUE", "65")]);
    let mut stalled: Vec<_> = (0..64).map(|_| tenants.begin("/v1/batches", 99, "{")).collect();
    tenants.until("requests_in_progress", 64.0);
    tenants.greedy.upload("", to_lines([plain()])).refuses(429, "capacity");
    stalled.push(tenants.begin("/v1/essays", 99, "{"));
    tenants.until("requests_in_progress", 65.0);
    tenants.greedy.get("/v1/prompts").refuses(429, "capacity");
    assert_eq!(tenants.modest.load("", to_lines([plain()]))["succeeded"], 1);
    tenants.modest.post(&plain()).is(201);
}

#[test]
fn a_huge_essay_holds_no_other_tenant_up_and_stops_when_its_client_goes() {
    let tenants = Tenants::with(&[("ESSAYLENS_SERVER__WORKERS", "1")]);
    tenants.greedy.put_prompt();
    let body = json!({"text": long_text(990_000), "prompt": PROMPT}).to_string();
    let request = tenants.begin("/v1/essays", body.len(), &body);
    tenants.until("analyses_running", 1.0);
    tenants.modest.post(&plain()).is(201);
    drop(request);
    tenants.until("analyses_running", 0.0);
    assert_eq!(tenants.server.metric("essays_analysed_total"), 1.0);
}

#[test]
fn a_batch_starts_while_another_tenants_batches_fill_every_place() {
    let tenants = Tenants::with(&[("ESSAYLENS_SERVER__WORKERS", "1")]);
    tenants.greedy.put_prompt();
    // Their essays wait for this lock on their prompt, so their jobs never end a turn.
    tenants.database.in_transaction("SELECT FROM prompts FOR UPDATE", || {
        for id in 0..6 {
            tenants.greedy.upload("", to_lines([essay(&id.to_string())])).is(202);
        }
        let waiting = "SELECT (count(*) >= 3)::int FROM pg_stat_activity
            WHERE wait_event_type = 'Lock' AND datname = current_database()";
        eventually("the places are full", || (tenants.database.sql(waiting) == ["1"]).then_some(()));
        assert_eq!(tenants.modest.load("", to_lines([plain()]))["succeeded"], 1);
    });
}

#[test]
fn one_tenants_slow_statements_leave_connections_to_another() {
    let tenants =
        Tenants::with(&[("ESSAYLENS_DATABASE__CONNECTIONS", "8"), ("ESSAYLENS_DATABASE__TIMEOUT_SECONDS", "200")]);
    tenants.greedy.put_prompt();
    let greedy = &tenants.greedy;
    scope(|threads| {
        tenants.database.in_transaction("SELECT FROM prompts FOR UPDATE", || {
            for _ in 0..12 {
                threads.spawn(|| greedy.send("PUT", &format!("/v1/prompts/{PROMPT}"), &sample_prompt()).is(200));
            }
            tenants.until("requests_in_progress", 12.0);
            let waiting = "SELECT count(*) FROM pg_stat_activity
                WHERE wait_event_type = 'Lock' AND datname = current_database()";
            eventually("its share is taken", || (tenants.database.sql(waiting) == ["6"]).then_some(()));
            tenants.modest.post(&plain()).is(201);
        });
    });
}

#[test]
fn a_prompt_too_large_for_the_cache_is_analysed_once() {
    let tenants = Tenants::with(&[("ESSAYLENS_SERVER__PROMPT_CACHE_MEGABYTES", "0")]);
    tenants.greedy.put_prompt();
    tenants.greedy.post(&essay("first")).is(201);
    // Analysing it again would have to read it.
    tenants.database.sql("DELETE FROM prompt_versions");
    tenants.greedy.post(&essay("e")).is(201);
}

#[test]
fn patches_of_different_settings_do_not_undo_each_other() {
    let tenants = Tenants::with(&[]);
    let client = &tenants.modest;
    for days in 100..120 {
        scope(|threads| {
            for field in ["text_retention_days", "figures_retention_days"] {
                threads.spawn(move || client.send("PATCH", "/v1/tenant", &json!({field: days})).is(200));
            }
        });
        let both = json!({"text_retention_days": days, "figures_retention_days": days});
        assert_holds(&client.get("/v1/tenant").is(200)["settings"], &both, "settings");
    }
}

#[test]
fn retries_are_looked_up_and_not_analysed_again() {
    let (server, database) = Server::with_prompt();
    let ids = ["a", "b", "c"];
    for id in ids {
        server.post(&essay(id)).is(201);
        server.post(&essay(id)).is(200);
    }
    assert_eq!(server.metric("essays_analysed_total"), 3.0);
    let another = database.serve();
    for id in ids {
        another.post(&essay(id)).is(200);
    }
    assert_eq!(another.metric("essays_analysed_total"), 0.0);
}
