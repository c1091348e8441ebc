//! The encoder of key points and the recipe `deep`: what happens without it, and how it is fetched.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc;

use serde_json::{Value, json};

use crate::support::*;

fn installed() -> PathBuf {
    std::env::var_os("ESSAYLENS_ENCODER_DIR").expect("ESSAYLENS_ENCODER_DIR names an installed encoder").into()
}

fn with_a_point() -> Value {
    with(sample_prompt(), json!({"key_points": [{"name": "bonus", "text": "Everyone got the same bonus."}]}))
}

/// A model hub. `answer` is given the number of the request, the file's name and the first byte that is asked for.
fn mirror(
    command: &mut Command,
    answer: impl Fn(usize, &str, usize) -> Vec<u8> + Send + 'static,
) -> mpsc::Receiver<usize> {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    command.env("HF_ENDPOINT", format!("http://{}/", listener.local_addr().unwrap()));
    command.env("NO_PROXY", "127.0.0.1").env_remove("HF_HUB_OFFLINE");
    let (sender, starts) = mpsc::channel();
    std::thread::spawn(move || {
        for (number, mut stream) in listener.incoming().map(Result::unwrap).enumerate() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            let path = head[0].strip_prefix("GET /cross-encoder/nli-deberta-v3-xsmall/resolve/a15087641532").unwrap();
            let range = head.iter().find_map(|line| line.strip_prefix("range: bytes=")).unwrap();
            let start = range.trim_end_matches('-').parse().unwrap();
            let _ = sender.send(start);
            let _ = stream.write_all(&answer(number, path.split(['/', ' ']).nth(1).unwrap(), start));
        }
    });
    starts
}

/// The body may be shorter than `length`, as when a connection breaks.
fn response(status: &str, length: usize, body: &[u8]) -> Vec<u8> {
    [format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n").as_bytes(), body].concat()
}

fn install_into(folder: &Path) -> Command {
    let mut command = essaylens();
    command.args(["encoder", "install"]).env("ESSAYLENS_ENCODER_DIR", folder);
    command
}

#[test]
fn without_the_encoder_only_key_points_and_the_recipe_deep_are_put_off() {
    let empty = tempfile::tempdir().unwrap();
    let database = Database::new();
    let mut command = database.command();
    command.env("ESSAYLENS_ENCODER_DIR", empty.path());
    let server = Server::start(command);
    server.put_prompt();
    let remedy = "essaylens encoder install --from";
    for route in ["scorer", "scorers"] {
        server.send("POST", &format!("/v1/prompts/{PROMPT}/{route}"), &json!({"recipe": "deep"})).refuses(409, remedy);
    }
    let listed = server.get(&format!("/v1/prompts/{PROMPT}/scorers")).is(200);
    assert_holds(&listed, &json!({"deep_installed": false, "items": []}), "");

    server.post(&essay("plain")).is(201);
    server.send("PUT", &format!("/v1/prompts/{PROMPT}"), &with_a_point()).is(200);
    server.post(&essay("pointed")).refuses(503, remedy);
    server.get("/v1/essays/plain").is(200);

    let prompts = empty.path().join("prompts.json");
    let both = json!([with(with_a_point(), json!({"id": "pointed"})), with(sample_prompt(), json!({"id": "plain"}))]);
    std::fs::write(&prompts, both.to_string()).unwrap();
    let score = |prompt: &str| {
        let mut command = essaylens();
        command.args(["score", "-", "--skip-bad-rows", "--prompt", prompt, "--prompts"]).arg(&prompts);
        command.env("ESSAYLENS_ENCODER_DIR", empty.path());
        command
    };
    let line = to_lines([json!({"text": "They all got one bonus."})]);
    assert_eq!(parse_lines(&stdout(&mut score("plain"), &line)).len(), 1);
    assert!(complaint(&mut score("pointed"), &line).contains(remedy));

    let mut train = essaylens();
    train.env("ESSAYLENS_ENCODER_DIR", empty.path());
    train.args(["scorer", "train", "-", "--recipe", "deep", "--prompts"]).arg(in_repository("samples/prompt.json"));
    assert!(complaint(train.arg("--out").arg(empty.path().join("model")), "").contains(remedy));
}

#[test]
fn files_that_are_not_the_pinned_ones_are_not_installed() {
    let (source, folder) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let mut install = install_into(folder.path());
    mirror(&mut install, |_, _, _| response("200 OK", 2, b"{}"));
    assert!(complaint(&mut install, "").contains("pinned hash"));
    std::fs::write(source.path().join("tokenizer.json"), "{}").unwrap();
    assert!(complaint(install_into(folder.path()).arg("--from").arg(source.path()), "").contains("is not that of"));
    assert!(folder.path().read_dir().unwrap().all(|file| file.unwrap().file_name() == ".lock"));
}

#[test]
fn a_download_is_tried_again_and_goes_on_where_it_broke_until_it_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let mut install = install_into(folder.path());
    let starts = mirror(&mut install, |number, _, _| match number {
        0 => response("206 Partial Content", 100, b"first"),
        1 => response("503 Service Unavailable", 0, b""),
        // A hub may ignore the range.
        2 => response("200 OK", 100, b"whole again"),
        _ => response("404 Not Found", 0, b""),
    });
    assert!(complaint(&mut install, "").contains("404"));
    assert!(complaint(&mut install, "").contains("404"));
    assert_eq!(starts.try_iter().collect::<Vec<_>>(), [0, 5, 5, 11, 11]);
}

#[test]
#[ignore = "needs the encoder"]
fn a_server_with_key_points_fetches_the_encoder_at_start_up_and_a_batch_waits_for_it() {
    let (database, folder) = (Database::new(), tempfile::tempdir().unwrap());
    let mut command = database.command();
    command.env("ESSAYLENS_ENCODER_DIR", folder.path());
    Server::start(command).send("PUT", &format!("/v1/prompts/{PROMPT}"), &with_a_point()).is(201);

    let mut command = database.command();
    command.env("ESSAYLENS_ENCODER_DIR", folder.path());
    let (release, released) = mpsc::channel::<()>();
    let starts = mirror(&mut command, move |number, name, start| {
        let _ = released.recv();
        let rest = &std::fs::read(installed().join(name)).unwrap()[start..];
        response("206 Partial Content", rest.len(), if number == 1 { &rest[..1000] } else { rest })
    });
    let server = Server::start(command);
    assert_eq!(starts.recv().unwrap(), 0);
    server.post(&essay("early")).refuses(503, "being downloaded");
    let batch = server.upload("", to_lines([essay("queued")])).is(202);
    drop(release);
    assert_holds(&server.finished(&batch), &json!({"created": 1}), "the batch");
    assert_eq!(server.get("/v1/essays/queued").is(200)["key_points"][0]["name"], "bonus");
    assert_eq!(starts.try_iter().collect::<Vec<_>>(), [0, 1000]);
}

#[test]
#[ignore = "needs the encoder"]
fn a_deep_scorer_is_fitted_and_scores_only_where_the_encoder_is() {
    let database = Database::new();
    let serve = |encoder: &std::ffi::OsStr| {
        let mut command = database.command();
        command.env("ESSAYLENS_ENCODER_DIR", encoder);
        Server::start(command)
    };
    let server = serve(installed().as_os_str());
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
