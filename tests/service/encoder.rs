//! The recipe `deep`. Only the ignored test needs the encoder.

use serde_json::json;

use crate::support::*;

#[test]
fn without_the_encoder_only_the_recipe_deep_is_refused() {
    let empty = tempfile::tempdir().unwrap();
    let database = Database::new();
    let mut command = database.command();
    command.env("ESSAYLENS_ENCODER_DIR", empty.path());
    let server = Server::start(command);
    server.put_prompt();
    let remedy = if cfg!(feature = "deep") { "essaylens encoder install" } else { "feature `deep`" };
    for route in ["scorer", "scorers"] {
        server.send("POST", &format!("/v1/prompts/{PROMPT}/{route}"), &json!({"recipe": "deep"})).refuses(409, remedy);
    }
    let listed = server.get(&format!("/v1/prompts/{PROMPT}/scorers")).is(200);
    assert_holds(&listed, &json!({"deep_installed": false, "items": []}), "");

    let mut train = essaylens();
    train.env("ESSAYLENS_ENCODER_DIR", empty.path());
    train.args(["scorer", "train", "-", "--recipe", "deep", "--prompts"]).arg(in_repository("samples/prompt.json"));
    assert!(complaint(train.arg("--out").arg(empty.path().join("model")), "").contains(remedy));
}

#[test]
#[cfg(feature = "deep")]
fn files_that_are_not_the_pinned_ones_are_not_installed() {
    use std::io::{BufRead, BufReader, Write};

    let mirror = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let hub = format!("http://{}/", mirror.local_addr().unwrap());
    let asked = std::thread::spawn(move || {
        let (mut stream, _) = mirror.accept().unwrap();
        let head: Vec<_> =
            BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        stream.write_all(b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 2\r\n\r\n{}").unwrap();
        head[0].clone()
    });
    let data = tempfile::tempdir().unwrap();
    let install = || {
        let mut command = essaylens();
        command.args(["encoder", "install", "--data-dir"]).arg(data.path());
        command.env("HF_ENDPOINT", &hub).env("NO_PROXY", "127.0.0.1");
        command
    };
    assert!(complaint(&mut install(), "").contains("pinned hash"));
    assert!(asked.join().unwrap().starts_with("GET /cross-encoder/nli-deberta-v3-xsmall/resolve/a15087641532"));
    std::fs::write(data.path().join("tokenizer.json"), "{}").unwrap();
    assert!(complaint(install().arg("--from").arg(data.path()), "").contains("is not that of"));
    assert_eq!(data.path().join("encoder").read_dir().unwrap().count(), 0);
}

#[test]
#[cfg(feature = "deep")]
#[ignore = "needs ESSAYLENS_ENCODER_DIR to name an installed encoder"]
fn a_deep_scorer_is_fitted_and_scores_only_where_the_encoder_is() {
    let database = Database::new();
    let serve = |encoder: &std::ffi::OsStr| {
        let mut command = database.command();
        command.env("ESSAYLENS_ENCODER_DIR", encoder);
        Server::start(command)
    };
    let server = serve(&std::env::var_os("ESSAYLENS_ENCODER_DIR").unwrap());
    server.put_prompt();
    server.load("", to_lines(sample_essays()[..12].to_vec()));
    let scorer = format!("/v1/prompts/{PROMPT}/scorer");
    assert_eq!(server.send("POST", &scorer, &json!({"recipe": "deep"})).is(201)["recipe"], "deep");
    let result = server.send("POST", "/v1/essays?evidence=true", &essay("read")).is(201);
    assert!(result["evidence"]["predicted_score"].to_string().contains("language_model"), "{result}");
    server.load("", to_lines([essay("queued")]));
    assert_eq!(server.get("/v1/essays/queued").is(200)["predicted_score"], result["predicted_score"]);

    let empty = tempfile::tempdir().unwrap();
    let other_replica = serve(empty.path().as_os_str());
    other_replica.post(&essay("unread")).refuses(503, "encoder install");
    assert_eq!(other_replica.call("POST", &scorer).is(201)["recipe"], "fast");
    other_replica.call("POST", &format!("{scorer}/rollback")).refuses(503, "encoder install");
    other_replica.post(&essay("unread")).is(201);
}
