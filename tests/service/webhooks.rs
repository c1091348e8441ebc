//! Every URL here, allowed or not, is that of a receiver that the test has started.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};

use crate::support::*;

fn serve_for(database: &Database, receivers: &[&Receiver]) -> Server {
    let mut command = database.command();
    let hosts: Vec<_> = receivers.iter().map(|receiver| &receiver.address).collect();
    command.env("ESSAYLENS_SERVER__WEBHOOK_HOSTS", json!(hosts).to_string());
    Server::start(command)
}

/// Its path and its secret.
fn register(client: &Client, receiver: &Receiver, events: &[&str]) -> (String, String) {
    let webhook = client.send("POST", "/v1/webhooks", &json!({"url": receiver.url(), "events": events})).is(201);
    (format!("/v1/webhooks/{}", webhook["id"].as_str().unwrap()), webhook["secret"].as_str().unwrap().to_owned())
}

fn load_one(client: &Client) -> Value {
    client.load("", to_lines([json!({"text": TEXT})]))
}

/// The newest delivery, once it is as wanted.
fn delivery(client: &Client, webhook: &str, is_wanted: impl Fn(&Value) -> bool) -> Value {
    let newest = || client.get(&format!("{webhook}/deliveries")).is(200)["items"][0].take();
    eventually("the delivery is logged", || Some(newest()).filter(&is_wanted))
}

#[test]
fn events_arrive_signed_once_and_for_their_own_tenant() {
    let database = Database::new();
    let [receiver, of_other] = [(); 2].map(|()| Receiver::new());
    let replicas = [(); 2].map(|()| serve_for(&database, &[&receiver, &of_other]));
    let [owner, other] = ["a", "b"].map(|tenant| replicas[0].key(&database.key(tenant, "admin")));
    let (webhook, secret) = register(&owner, &receiver, &["batch.finished", "scorer.finished", "training.finished"]);
    let (others, _) = register(&other, &of_other, &["batch.finished", "scorer.finished"]);
    assert!(owner.get(&webhook).is(200).get("secret").is_none());

    owner.put_prompt();
    let rows = labelled_essays(10).into_iter().zip(0..).map(|(row, at)| with(row, json!({"score": 1 + at % 5})));
    let batch = owner.load(&format!("?prompt={PROMPT}"), to_lines(rows) + "{}\n");
    receiver.first(1);
    owner.call("POST", &format!("/v1/prompts/{PROMPT}/scorer")).is(201);
    receiver.first(2);
    let training = owner.send("POST", "/v1/models", &json!({"name": "ours", "recipe": "paper"})).is(202);
    let received = receiver.first(3);

    let counts =
        json!({"id": batch["id"], "kind": "score", "status": "done", "total": 31, "succeeded": 30, "failed": 1});
    let expected = [
        json!({"type": "batch.finished", "data": counts}),
        json!({"type": "scorer.finished", "data": {"prompt": PROMPT, "version": 1, "status": "done"}}),
        json!({"type": "training.finished", "data": {"id": training["id"], "model": "ours", "status": "done"}}),
    ];
    let key = BASE64_STANDARD.decode(secret.strip_prefix("whsec_").unwrap()).unwrap();
    for (message, expected) in received.iter().zip(&expected) {
        assert_holds(&message.event(), expected, "event");
        let signed =
            format!("{}.{}.{}", message.headers["webhook-id"], message.headers["webhook-timestamp"], message.body);
        let mac = Hmac::<sha2::Sha256>::new_from_slice(&key).unwrap().chain_update(signed).finalize();
        assert_eq!(message.headers["webhook-signature"], format!("v1,{}", BASE64_STANDARD.encode(mac.into_bytes())));
    }
    delivery(&owner, &webhook, |newest| newest["status"] == "delivered");
    assert_eq!(receiver.received().len(), 3);
    assert_eq!(other.get(&format!("{others}/deliveries")).is(200)["items"], json!([]));
    assert!(replicas.iter().all(|replica| !replica.printed().contains(&secret)));
}

#[test]
fn entering_review_is_told_with_its_transaction_and_erased_with_its_essay() {
    let database = Database::new();
    let receiver = Receiver::new();
    let server = serve_for(&database, &[&receiver]);
    let (webhook, _) = register(&server, &receiver, &["review.entered"]);
    server.put_prompt();
    let copied = json!({"author": "ann", "text": sample_prompt()["sources"][0]["text"]});
    server.post(&with(essay("copy"), copied)).is(201);
    let log = || server.get(&format!("{webhook}/deliveries")).is(200)["items"].as_array().unwrap().len();
    assert_eq!(log(), 1);
    let data = receiver.first(1)[0].event()["data"].take();
    assert_eq!(data.as_object().unwrap().keys().collect::<Vec<_>>(), ["id", "prompt", "reasons"]);
    assert_eq!(data["id"], "copy");
    assert!(data["reasons"].as_array().unwrap().contains(&json!("copied")), "{data}");

    assert_eq!(server.get("/v1/authors/ann").is(200)["essays"][0]["webhook_deliveries"][0]["data"], data);
    server.call("DELETE", "/v1/authors/ann").is(204);
    assert_eq!(log(), 0);
}

#[test]
fn a_failure_is_retried_a_redirect_is_not_followed_and_410_switches_off() {
    let database = Database::new();
    let [receiver, elsewhere] = [(); 2].map(|()| Receiver::new());
    let server = serve_for(&database, &[&receiver, &elsewhere]);
    let (webhook, _) = register(&server, &receiver, &["batch.finished"]);
    let retry = || server.call("POST", &format!("{webhook}/retry")).is(202)["queued"].take();

    receiver.answer(&format!("307 Temporary Redirect\r\nLocation: {}", elsewhere.url()));
    load_one(&server);
    receiver.first(1);
    receiver.answer("204 No Content");
    let logged = delivery(&server, &webhook, |newest| newest["status"] == "delivered");
    assert_eq!(logged["attempts"][0]["status"], 307);
    assert!(receiver.first(2).iter().all(|message| message.headers["webhook-id"] == logged["id"]));
    assert!(elsewhere.received().is_empty());

    receiver.answer("503 Service Unavailable\r\nRetry-After: 7200");
    load_one(&server);
    delivery(&server, &webhook, |newest| newest["attempts"][0]["status"] == 503);
    let put_off = "SELECT count(*) FROM webhook_deliveries WHERE next_attempt_at > now() + interval '110 minutes'";
    assert_eq!(database.sql(put_off), ["1"]);
    database.sql("UPDATE webhooks SET paused_until = now()");
    database.sql("UPDATE webhook_deliveries SET failures = 11, next_attempt_at = now() WHERE status = 'pending'");
    assert!(delivery(&server, &webhook, |newest| newest["status"] == "failed")["next_attempt_at"].is_null());

    receiver.answer("410 Gone");
    assert_eq!(retry(), 1);
    delivery(&server, &webhook, |newest| newest["attempts"][2]["status"] == 410);
    assert_eq!(server.get(&webhook).is(200)["enabled"], false);
    load_one(&server);
    receiver.answer("200 OK");
    assert_eq!(retry(), 1);
    delivery(&server, &webhook, |newest| newest["status"] == "delivered");
    server.call("DELETE", &webhook).is(204);
    server.get(&webhook).refuses(404, "webhook");
}

#[test]
fn only_listed_hosts_are_called_and_none_is_by_default() {
    let database = Database::new();
    let [listed, unlisted] = [(); 2].map(|()| Receiver::new());
    let server = serve_for(&database, &[&listed]);
    for (body, words) in [
        (json!({"url": unlisted.url()}), "server.webhook_hosts"),
        (json!({"url": format!("http://{}@{}/", listed.address, unlisted.address)}), "user name"),
        (json!({"url": listed.address}), "`url`"),
        (json!({"url": listed.url(), "events": []}), "`events`"),
        (json!({"url": listed.url(), "events": ["essay.read"]}), "events"),
    ] {
        server.send("POST", "/v1/webhooks", &body).refuses(422, words);
    }
    let (webhook, _) = register(&server, &listed, &["batch.finished"]);
    (1..10).for_each(|_| drop(register(&server, &listed, &["scorer.finished"])));
    server.send("POST", "/v1/webhooks", &json!({"url": listed.url()})).refuses(409, "limit of 10");
    drop(server);

    let server = database.serve();
    server.send("POST", "/v1/webhooks", &json!({"url": listed.url()})).refuses(422, "server.webhook_hosts");
    load_one(&server);
    let logged = delivery(&server, &webhook, |newest| newest["attempts"][0].is_object());
    assert!(logged["attempts"][0]["error"].as_str().unwrap().contains("server.webhook_hosts"), "{logged}");
    assert!(listed.received().is_empty() && unlisted.received().is_empty());
}
