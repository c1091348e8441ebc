use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_trained_model_reaches_every_replica_becomes_the_default_and_is_rolled_back() {
    let (server, database) = Server::with_prompt();
    let replica = database.serve();
    server.send("POST", "/v1/models", &json!({"name": "ours"})).refuses(422, "at least 10");
    let essays = labelled_essays(24);
    let [source, target] =
        [&essays[..36], &essays[36..]].map(|half| server.load("", to_lines(half.to_vec()))["id"].take());
    let request = json!({"name": "ours", "source": {"batch": source}, "target": {"batch": target}, "adapt": "augment"});
    let training =
        format!("/v1/trainings/{}", server.send("POST", "/v1/models", &request).is(202)["id"].as_str().unwrap());
    let version =
        eventually("the training ends", || Some(replica.get(&training).is(200)).filter(|job| job["status"] == "done"))
            ["version"]
            .take();
    let card = replica.get("/v1/models/ours").is(200)["card"].take();
    assert_eq!((&card["languages"], &card["adaptation"]), (&json!({"ar": 24, "de": 24, "zh": 24}), &json!("augment")));

    let predict = |model: Value| {
        replica
            .send("POST", "/v1/native-language?evidence=true", &json!({"text": essays[1]["text"], "model": model}))
            .is(201)
    };
    let result = predict(json!("ours"));
    assert_eq!(
        json!([result["native_language"]["language"], result["native_language"]["version"], result["l1"]]),
        json!(["de", version, null])
    );
    assert!(result["evidence"]["native_language"][0]["weight"].as_f64().unwrap() > 0.0);
    server.send("PUT", "/v1/default-model", &json!({"name": "ours"})).is(200);
    assert_eq!(predict(Value::Null)["native_language"]["model"], "ours");
    assert_eq!(server.call("DELETE", "/v1/default-model").is(200)["name"], "default");
    assert_eq!(predict(Value::Null)["native_language"]["abstained"], "unlike_training_text");

    let mut file = server.get("/v1/models/ours/file").bytes;
    assert_eq!(
        server.send_raw("PUT", "/v1/models/copy", "application/octet-stream", file.clone()).is(201)["version"],
        version
    );
    *file.last_mut().unwrap() ^= 1;
    server.send_raw("PUT", "/v1/models/copy", "application/octet-stream", file).refuses(422, "checksum");
    server.call("DELETE", "/v1/models/default").refuses(409, "share");
    server.call("DELETE", "/v1/models/ours").is(204);
    replica.post(&json!({"text": TEXT, "model": "ours"})).is(404);
}

#[test]
fn the_models_folder_is_loaded_and_a_damaged_file_is_refused_by_name() {
    let database = Database::new();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("school.nli");
    stdout(essaylens().args(["nli", "train", "-", "--out"]).arg(&path), &to_lines(labelled_essays(6)));
    let command = || {
        let mut command = database.command();
        command.env("ESSAYLENS_MODELS_DIR", folder.path());
        command
    };
    let listed = Server::start(command()).get("/v1/models").is(200)["items"].take();
    assert_eq!(json!([listed[0]["name"], listed[1]["name"]]), json!(["default", "school"]));
    assert!(
        ["de", "es", "fr", "it", "ja", "tr", "zh", "en"]
            .iter()
            .all(|code| listed[0]["languages"].as_array().unwrap().contains(&json!(code)))
    );
    std::fs::write(&path, &std::fs::read(&path).unwrap()[..500]).unwrap();
    assert!(complaint(command().args(["serve", "--listen", "127.0.0.1:0"]), "").contains("school.nli is damaged"));
}
