//! What an orchestrator does to a replica.

use serde_json::json;

use crate::support::*;

#[test]
fn the_variables_that_kubernetes_injects_are_ignored_and_a_mistyped_setting_is_not() {
    let links = [
        ("SERVICE_HOST", "10.0.0.11"),
        ("SERVICE_PORT", "5432"),
        ("SERVICE_PORT_POSTGRES", "5432"),
        ("PORT", "tcp://10.0.0.11:5432"),
        ("PORT_5432_TCP", "tcp://10.0.0.11:5432"),
        ("PORT_5432_TCP_PORT", "5432"),
    ];
    let mut command = essaylens();
    for service in ["ESSAYLENS", "ESSAYLENS_DATABASE", "ESSAYLENS_DATABASE_RW", "ESSAYLENS_SERVER"] {
        command.envs(links.map(|(name, value)| (format!("{service}_{name}"), value)));
    }
    stdout(command.args(["parse", "-"]), &to_lines([json!({"text": TEXT})]));
    assert!(complaint(command.env("ESSAYLENS_SERVER_PORT", "9000"), "").contains("server_port"));
}

#[test]
fn a_deploy_uses_up_no_attempt_of_a_training_or_of_a_batchs_rows() {
    let (server, database) = Server::with_prompt();
    server.load("", to_lines(labelled_essays(12)));
    let mut queued = None;
    // Neither job can store its outcome.
    database.in_transaction("LOCK essays, models IN SHARE MODE", || {
        let training = server.send("POST", "/v1/models", &json!({"name": "ours"})).is(202);
        queued = Some((training, server.upload("", to_lines([essay("e")])).is(202)));
        let begun = "SELECT name FROM trainings, batch_rows WHERE status = 'running' AND batch_rows.attempts = 1";
        eventually("both have begun", || database.sql(begun).pop());
        assert!(server.stop(libc::SIGTERM).success());
    });
    // The server's last statements may still have been waiting behind that lock.
    let under_way = "SELECT state FROM pg_stat_activity WHERE datname = current_database()
        AND backend_type = 'client backend' AND state <> 'idle' AND pid <> pg_backend_pid()";
    eventually("they have ended", || database.sql(under_way).is_empty().then_some(()));
    assert_eq!(database.sql("SELECT attempts FROM batch_rows"), ["0"]);
    // One more lapse would be the last.
    database.sql("UPDATE jobs SET lapses = lapses + 2");
    let server = database.serve();
    let (training, batch) = queued.unwrap();
    assert_eq!(server.finished(&batch)["succeeded"], 1);
    let path = format!("/v1/trainings/{}", training["id"].as_str().unwrap());
    let ended = eventually("it ends", || Some(server.get(&path).is(200)).filter(|job| job["status"] != "running"));
    assert_eq!(ended["status"], "done", "{ended}");
}
