//! The backup and restore of docs/operators.md, by roles with only the privileges that it lists.

use std::process::Command;

use serde_json::json;

use crate::support::*;

#[test]
fn an_ordinary_role_serves_another_dumps_and_a_third_restores() {
    let cluster = Database::private();
    cluster.sql("CREATE ROLE service LOGIN; CREATE ROLE backup LOGIN; CREATE ROLE heir LOGIN");
    cluster.sql("CREATE DATABASE first OWNER service");
    cluster.sql("CREATE DATABASE second OWNER heir");
    let url = |user: &str, name: &str| format!("{}&user={user}&dbname={name}", cluster.url);
    let server = Server::start(on_database(&url("service", "first")));
    server.put_prompt();
    let stored = server.post(&essay("kept")).is(201);
    server.post(&with(essay("erased"), json!({"author": "ann"}))).is(201);
    server.call("DELETE", "/v1/authors/ann").is(204);
    server.get("/health/ready").is(200);

    let as_service = |sql: &str| Database::sql_as(url("service", "first").parse().unwrap(), sql).unwrap();
    as_service(
        "GRANT USAGE ON SCHEMA public, reporting, essaylens_jobs TO backup;
        GRANT SELECT ON ALL TABLES IN SCHEMA public, reporting, essaylens_jobs TO backup;
        GRANT SELECT ON ALL SEQUENCES IN SCHEMA public TO backup",
    );
    // Its jobs are not due yet, so the dump holds queued work.
    as_service("ALTER TABLE jobs ALTER run_at SET DEFAULT 'infinity'");
    let batch = server.upload("", to_lines([essay("queued")])).is(202);
    let dump = tempfile::NamedTempFile::new().unwrap();
    let tool = |name: &str, url: String| {
        let mut command = Command::new(cluster.programs().join(name));
        command.args(["--no-owner", "--no-privileges", "--dbname", &url]);
        command
    };
    stdout(tool("pg_dump", url("backup", "first")).args(["--format=custom", "--file"]).arg(dump.path()), "");
    stdout(tool("pg_restore", url("heir", "second")).arg(dump.path()), "");

    let restored = Server::start(on_database(&url("heir", "second")));
    Database::sql_as(url("heir", "second").parse().unwrap(), "UPDATE jobs SET run_at = now()").unwrap();
    assert_eq!(restored.post(&essay("kept")).is(200), stored);
    assert_eq!(restored.post(&essay("erased")).is(409)["code"], "erased");
    assert_eq!(restored.finished(&batch)["succeeded"], 1);
    restored.post(&essay("new")).is(201);
}
