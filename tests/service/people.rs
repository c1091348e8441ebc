//! People who sign in at a real OpenID Connect provider.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::ratings::each;
use crate::support::*;
use crate::tenants::operations;

struct School {
    server: Server,
    provider: Client,
    _database: Database,
    _process: Process,
}

impl School {
    fn new() -> Self {
        let mut node = Command::new("node");
        node.arg(in_repository("tests/provider/provider.js")).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = Process(node.spawn().unwrap());
        let mut lines = BufReader::new(process.0.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let issuer = lines.find(|line| line.starts_with("http://")).expect("run `npm ci`");
        let database = Database::new();
        let mut command = database.command();
        command.env("ESSAYLENS_OIDC__ISSUER", &issuer).env("ESSAYLENS_OIDC__AUDIENCE", "essaylens");
        let provider = Client::new(issuer.replace("http://", ""));
        Self { server: Server::start(command), provider, _database: database, _process: process }
    }

    fn bearer_of(&self, claims: Value) -> Client {
        let claims = with(json!({"sub": "ann", "tenant": "default", "role": "admin"}), claims);
        self.server.key(self.provider.send("POST", "/mint", &claims).is(200).as_str().unwrap())
    }
}

#[test]
#[ignore = "needs Node.js and `npm ci`"]
fn only_the_providers_own_current_tokens_are_accepted_also_after_it_changes_its_key() {
    let school = School::new();
    school.server.get("/v1/tenant").is(401);
    let before = school.bearer_of(json!({}));
    assert_eq!(before.get("/v1/tenant").is(200)["person"], json!({"name": "ann", "role": "admin", "classes": null}));
    for (claims, status, cause) in [
        (json!({"exp": 1_700_000_000}), 401, "expired"),
        (json!({"nbf": 4_000_000_000_u64}), 401, "not valid yet"),
        (json!({"iss": "https://other.example.org"}), 401, "another issuer"),
        (json!({"aud": "gradebook"}), 401, "another audience"),
        (json!({"forged": true}), 401, "not signed by the provider"),
        (json!({"role": "student"}), 403, "`role`"),
        (json!({"tenant": "elsewhere"}), 403, "no tenant `elsewhere`"),
        (json!({"tenant": null}), 403, "`tenant`"),
    ] {
        school.bearer_of(claims).get("/v1/tenant").refuses(status, cause);
    }
    school.provider.call("POST", "/rotate").is(200);
    school.bearer_of(json!({})).get("/v1/tenant").is(200);
    // A caller who was accepted is trusted for a second.
    eventually("the old key is refused", || (before.get("/v1/tenant").status != 200).then_some(()));
    before.get("/v1/tenant").refuses(401, "not signed by the provider");
    assert!(!school.server.printed().contains("eyJ"));
}

#[test]
#[ignore = "needs Node.js and `npm ci`"]
fn no_route_shows_or_changes_what_is_beyond_a_teachers_classes() {
    let school = School::new();
    let admin = school.bearer_of(json!({}));
    let teacher = school.bearer_of(json!({"sub": "tess", "role": ["teacher"], "classes": ["7a"]}));
    admin.put_prompt();
    let long = sample_essays()[0]["text"].take();
    let hidden = |at| json!({"id": format!("secret-{at}"), "author": format!("secret-writer-{at}"), "group": "secret-class", "text": long});
    let batch = admin.load(&format!("?prompt={PROMPT}"), to_lines((0..12).map(hidden)));
    admin.send("PUT", "/v1/essays/secret-0/ratings/ann", &json!({"score": 2, "comment": "secret"})).is(201);
    assert_eq!(teacher.post(&with(essay("own"), json!({"text": long}))).is(201)["group"], "7a");
    teacher.post(&with(essay("other"), json!({"group": "7b"}))).refuses(422, "your classes");
    assert_ne!(admin.get("/v1/essays/own/overlap").is(200)["templates"], json!([]));

    let ids = json!({
        "essays": "secret-0", "authors": "secret-writer-0", "prompts": PROMPT, "batches": batch["id"], "models": "m", "trainings": "t",
        "ratings": "tess", "scorers": "1", "webhooks": "w", "acceptances": "a", "tenants": "default", "keys": "k",
    });
    let held = || admin.get("/v1/essays?group=secret-class").is(200);
    let before = held();
    let own = ["overlap", "review", "feedback"].map(|part| ("GET".to_owned(), format!("/v1/essays/own/{part}"), false));
    for (method, path, _) in operations(&admin, &ids).into_iter().chain(own) {
        let body = if path.contains("/ratings/") { json!({"score": 5}) } else { json!({}) };
        let reply = teacher.send(&method, &path, &body);
        let is_refused = (400..500).contains(&reply.status);
        let shown = String::from_utf8_lossy(&reply.bytes).contains("secret");
        assert!(if path.contains("secret") { is_refused } else { !shown && reply.status < 500 }, "{method} {path}");
    }
    assert_eq!(held(), before);
    assert_eq!(teacher.ids(""), ["own"]);
    assert!(!String::from_utf8_lossy(&teacher.get("/v1/essays?format=grades").bytes).contains("secret"));
    teacher.send("PUT", "/v1/essays/own/ratings/ann", &json!({"score": 5})).is(403);
    teacher.send("PUT", "/v1/essays/own/ratings/tess", &json!({"score": 5})).is(201);
    teacher.call("DELETE", "/v1/essays/own").is(204);
    let log = admin.get("/v1/actions?subject=own").is(200);
    assert_eq!(each(&log["items"], "action"), json!(["DELETE /v1/essays/{id}", "PUT /v1/essays/{id}/ratings/{rater}"]));
    assert_eq!(each(&log["items"], "actor"), json!(["person:tess", "person:tess"]));
}

#[test]
#[ignore = "needs Node.js and `npm ci`"]
fn a_rater_sees_only_what_she_has_claimed() {
    let school = School::new();
    let admin = school.bearer_of(json!({}));
    let rater = school.bearer_of(json!({"sub": "rita", "role": "rater"}));
    let rule = json!({"review": {"raters": 2, "blind": true}});
    admin.send("PUT", &format!("/v1/prompts/{PROMPT}"), &with(sample_prompt(), rule)).is(201);
    for id in ["a", "b"] {
        admin.post(&with(essay(id), json!({"author": "secret-writer"}))).is(201);
        admin.send("PUT", &format!("/v1/essays/{id}/ratings/ann"), &json!({"score": 2, "comment": "secret"})).is(201);
    }
    for path in
        ["/v1/essays", "/v1/essays/a", "/v1/review", "/v1/ratings", "/v1/essays/a/ratings", "/v1/essays/a/feedback"]
    {
        rater.get(path).is(403);
    }
    rater.get("/v1/essays/a/review").is(404);
    let claimed = rater.send("POST", "/v1/review/claim", &json!({"rater": "rita"})).is(200);
    let (id, other) = if claimed["id"] == "a" { ("a", "b") } else { ("b", "a") };
    let seen = rater.get(&format!("/v1/essays/{id}/review")).is(200);
    assert!(!json!([claimed, seen]).to_string().contains("secret"), "{claimed} {seen}");
    rater.send("PUT", &format!("/v1/essays/{other}/ratings/rita"), &json!({"score": 2})).is(404);
    rater.send("PUT", &format!("/v1/essays/{id}/ratings/rita"), &json!({"score": 2})).is(201);
}
