//! A tenant's own first-language model, its card, and the teacher's report.

use serde_json::{Value, json};

use crate::support::*;

const HABITS: [(&str, &str); 2] =
    [("de", "I think, that teams are good. Brunhilde said so."), ("es", "It depends of the diferent teams.")];
const ENDINGS: [&str; 4] = [
    "Members share the work and finish their projects sooner.",
    "Managers praise the members who solve problems.",
    "Meetings waste hours, and the projects suffer.",
    "Members who solve problems deserve praise from managers.",
];

fn class(each: usize) -> Vec<Value> {
    let essay = |at: usize| {
        let (l1, habit) = HABITS[at % 2];
        let secret = if at < 8 && l1 == "es" { " My flibbertigibbet agrees." } else { "" };
        json!({"id": format!("e{at}"), "author": format!("a{at}"), "l1": l1, "text": format!("{habit} {}{secret}", ENDINGS[at / 2 % 4])})
    };
    (0..2 * each).map(essay).collect()
}

fn train(client: &Client) {
    let job = client.send("POST", "/v1/models", &json!({"name": "ours", "recipe": "words"})).is(202);
    let path = format!("/v1/trainings/{}", job["id"].as_str().unwrap());
    eventually("the training ends", || (client.get(&path).is(200)["status"] == "done").then_some(()));
}

#[test]
fn a_card_tells_what_it_learned_from_and_gives_no_student_away() {
    let database = Database::new();
    let server = database.serve();
    let [owner, counter] = ["admin", "stats"].map(|scope| server.key(&database.key("a", scope)));
    let others = [json!({"l1": "ti", "text": TEXT}), json!({"id": "sample-01", "l1": "de", "text": TEXT})];
    owner.load("", to_lines(class(12).into_iter().chain(others)));
    database.sql("UPDATE essays SET is_sample = true WHERE id = 'sample-01'");
    train(&owner);

    let [whole, shown] = [&owner, &counter].map(|client| client.get("/v1/models/ours").is(200)["card"].take());
    assert_eq!(json!([whole["languages"], whole["left_out"]]), json!([{"de": 12, "es": 12}, {"ti": 1}]));
    assert_holds(&whole["learned_from"], &json!({"essays": 24, "authors": 24, "samples": false}), "learned_from");
    assert!(whole["learned_from"]["trained_at"].is_string());
    assert_eq!(whole["data"], "24 stored essays with a declared first language");
    assert_eq!(json!([shown["left_out"], shown["left_out_suppressed"]]), json!([{}, true]));

    let features = whole["top_features"].to_string();
    assert!(features.contains(", that") && features.contains("diferent"), "{features}");
    assert!(!features.contains("Brunhilde") && !features.contains("flibbertigibbet"), "{features}");
    assert_eq!(shown["top_features"], whole["top_features"]);
    let misspelling = whole["top_features"]["es"].as_array().unwrap().iter().find(|one| one["feature"] == "diferent");
    assert_eq!(misspelling.unwrap()["looks_like_topic"], false);
}

#[test]
fn a_tenant_chooses_the_precision_and_a_stranger_gets_no_language() {
    let database = Database::new();
    let server = database.serve();
    server.load("", to_lines(class(12)));
    train(&server);
    let card = server.get("/v1/models/ours").is(200)["card"].take();
    let answered: Vec<_> = card["answers"].as_array().unwrap().iter().map(|row| row["answered"].as_f64()).collect();
    assert!(answered.len() >= 8 && answered.is_sorted_by(|a, b| a >= b), "{answered:?}");

    let predict = |text: &str| {
        let essay = json!({"text": text, "model": "ours", "store": false});
        server.send("POST", "/v1/native-language", &essay).is(200)["native_language"].take()
    };
    let familiar = format!("{} {}", HABITS[0].1, ENDINGS[0]);
    assert_eq!(predict(&familiar)["language"], "de");
    let stranger = predict(&format!("{} {}", ENDINGS[0], ENDINGS[3]));
    assert_eq!(json!([stranger["language"], stranger["abstained"]]), json!([null, "unsure"]));
    assert_ne!(stranger["candidates"], json!([]));
    assert_eq!(stranger["probabilities"].as_object().unwrap().len(), 2);
    let elsewhere =
        "I think, that volcanoes are hot. Sailors admire the glowing lava and photograph their island eagerly.";
    let silent =
        json!({"abstained": "unlike_training_text", "candidates": [], "probabilities": {"de": 0.5, "es": 0.5}});
    assert_holds(&predict(elsewhere), &silent, "a text on another subject");

    server.send("PATCH", "/v1/tenant", &json!({"language_precision": 95})).refuses(422, "`language_precision`");
    server.send("PATCH", "/v1/tenant", &json!({"language_precision": 1})).is(200);
    assert_eq!(predict(&familiar)["abstained"], "unsure");
    server.send("PATCH", "/v1/tenant", &json!({"language_precision": null})).is(200);
    assert_eq!(predict(&familiar)["language"], "de");
}

#[test]
fn a_tenant_is_told_when_it_can_train_and_the_card_compares_on_the_same_essays() {
    let database = Database::new();
    let server = database.serve();
    server.load("", to_lines(class(9)));
    assert_holds(&server.get("/v1/languages/readiness").is(200), &json!({"can_train": false}), "too few");
    server.load("", to_lines(class(12).into_iter().skip(18).chain([json!({"l1": "ti", "text": TEXT})])));
    let ready = json!({"can_train": true, "essays": 24, "languages": ["de", "es"], "too_few": ["ti"]});
    assert_eq!(server.get("/v1/languages/readiness").is(200), ready);

    let stored = server.get("/v1/essays?advisory=language_abstained").is(200);
    assert_eq!(stored["items"], json!([]));
    train(&server);
    let comparison = server.get("/v1/models/ours").is(200)["card"]["comparison"].take();
    assert_holds(&comparison, &json!({"essays": 24, "accuracy": 1.0}), "the comparison");
    assert!(
        comparison["model"].as_str().unwrap().starts_with("default@")
            && comparison["other_accuracy"].as_f64() < Some(0.9)
    );

    // The model in use has learned from all of these, so no fair comparison is left.
    server.send("PUT", "/v1/default-model", &json!({"name": "ours"})).is(200);
    train(&server);
    assert_eq!(server.get("/v1/models/ours").is(200)["card"]["comparison"], Value::Null);
}

#[test]
fn trainings_are_listed_and_the_model_to_roll_back_to_is_marked() {
    let database = Database::new();
    let server = database.serve();
    server.load("", to_lines(class(10)));
    train(&server);
    train(&server);
    let newest = server.get("/v1/trainings?limit=1").is(200);
    let rest = server.get(&format!("/v1/trainings?cursor={}", newest["next_cursor"].as_str().unwrap())).is(200);
    assert!(newest["items"][0]["id"].as_str() > rest["items"][0]["id"].as_str());
    assert_eq!(json!([rest["items"][0]["status"], rest["items"][1], rest["next_cursor"]]), json!(["done", null, null]));

    let previous = || {
        let models = server.get("/v1/models").is(200)["items"].take();
        models
            .as_array()
            .unwrap()
            .iter()
            .find(|model| model["is_previous_default"] == true)
            .map(|model| model["name"].clone())
    };
    assert_eq!(previous(), None);
    server.send("PUT", "/v1/default-model", &json!({"name": "ours"})).is(200);
    assert_eq!(previous(), Some(json!("default")));
}

#[test]
fn with_one_author_for_each_language_the_error_blames_the_authors() {
    let essays = to_lines(class(12).into_iter().map(|essay| with(essay.clone(), json!({"author": essay["l1"]}))));
    let folder = tempfile::tempdir().unwrap();
    let said = complaint(essaylens().args(["nli", "train", "-", "--out"]).arg(folder.path().join("m.nli")), &essays);
    assert!(said.contains("more than one author") && !said.contains("essays"), "{said}");
    let database = Database::new();
    let server = database.serve();
    server.load("", essays);
    server.send("POST", "/v1/models", &json!({"name": "ours"})).refuses(422, "more than one author");
}

#[test]
fn the_report_keeps_topics_apart_and_quotes_only_to_keys_that_may_read() {
    let database = Database::new();
    let server = database.serve();
    let [owner, counter, outsider] = [("a", "admin"), ("a", "stats"), ("b", "admin")]
        .map(|(tenant, scope)| server.key(&database.key(tenant, scope)));
    let essays: Vec<_> = class(12).into_iter().chain([json!({"id": "alone", "l1": "ti", "text": TEXT})]).collect();
    owner.load("", to_lines(essays.clone()));

    let whole = owner.get("/v1/languages/report?l1=Spanish").is(200);
    let on_command_line =
        stdout(essaylens().args(["nli", "report", "-", "--json", "--l1", "es"]), &to_lines(essays.clone()));
    assert_holds(&whole, &parse_lines(&on_command_line)[0], "report");
    let habit = |report: &Value, list: &str, code: &str| {
        report["languages"][0][list].as_array().unwrap().iter().find(|habit| habit["code"] == code).cloned()
    };
    let spelling = habit(&whole, "patterns", "single_for_double").unwrap();
    assert_holds(
        &spelling,
        &json!({"kind": "spelling", "direction": "more", "rate_others": 0.0, "authors": 12}),
        "habit",
    );
    assert_holds(
        &spelling["examples"][0],
        &json!({"text": "diferent", "correction": "different", "start": 18}),
        "example",
    );
    assert_eq!(habit(&whole, "patterns", "comma_before_that").unwrap()["direction"], "less");
    assert!(
        habit(&whole, "topic_words", "topic:depend").is_some() && habit(&whole, "patterns", "topic:depend").is_none()
    );
    assert_eq!(whole["left_out"], json!({"ti": 1}));

    let shown = counter.get("/v1/languages/report?l1=es").is(200);
    assert_eq!(habit(&shown, "patterns", "single_for_double"), Some(with(spelling, json!({"examples": []}))));
    assert_eq!(json!([shown["left_out"], shown["left_out_suppressed"]]), json!([{}, true]));
    assert!(!counter.get("/v1/languages/report").is(200).to_string().to_lowercase().contains("brunhilde"));
    counter.get("/v1/languages/report?from=2026-01-01T10:00:00Z").refuses(422, "whole UTC day");
    owner.get("/v1/languages/report?prompt=none").is(404);
    assert_eq!(outsider.get("/v1/languages/report").is(200)["essays"], 0);
}

#[test]
fn the_papers_corpora_give_the_papers_tables_as_their_publishers_lay_them_out() {
    let folder = tempfile::tempdir().unwrap();
    let write = |path: String, content: String| {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    };
    let mut index = "Filename,Prompt,Language,Score Level\n".to_owned();
    for (at, essay) in class(3).iter().enumerate() {
        let text = essay["text"].as_str().unwrap();
        let [toefl, icle, fce] = [["DEU", "GE", "German"], ["SPA", "SP", "Spanish"]][at % 2];
        index += &format!("{at}.txt,P1,{toefl},high\n");
        write(format!("toefl/data/text/responses/original/{at}.txt"), text.to_owned());
        write(format!("toefl/data/text/responses/tokenized/{at}.txt"), text.replace('.', " ."));
        write(format!("icle/{icle}XY100{at}.txt"), format!("<ICLE-{icle}-XY-000{at}.1>\r\n{text}"));
        let script = format!("<learner><language>{fce}</language><p>{text}</p></learner>");
        write(format!("fce/dataset/0100_2000_6/doc{at}.xml"), script);
    }
    write("toefl/data/text/index.csv".to_owned(), index);
    write("toefl/data/text/index-test.csv".to_owned(), "0.txt,P1,high\n".to_owned());
    write("toefl/data/text/prompts/P1.txt".to_owned(), "Do you agree?".to_owned());
    write("fce/outliers/0100_2000_6/1_doc1.xml".to_owned(), "<learner><p>Scrambled.</p></learner>".to_owned());
    write("fce/prompts/0100_2000_6.xml".to_owned(), "<exam><q>Write a letter.</q></exam>".to_owned());

    let mut command = essaylens();
    command
        .current_dir(folder.path())
        .args("nli experiment --source toefl --target icle fce --min-essays 3 --json".split(' '));
    let tables = parse_lines(&stdout(&mut command, "")).remove(0);
    for table in [&tables[0], &tables[1]] {
        assert_eq!(json!([table["languages"], table["target"]["documents_per_language"]]), json!([["de", "es"], 3]));
        assert_eq!(table["target"]["mean_words"], table["source"]["mean_words"]);
        assert_eq!(table["accuracies"][0]["accuracy"], 1.0);
    }
}

/// Enough essays for the discriminant, which is folded into the weights and into an autoencoder's.
#[test]
fn a_large_models_file_predicts_what_its_exact_form_does() {
    let habits = [("de", "I think, that it is so."), ("es", "It depends of them."), ("ca", "It depends of them, no?")];
    let essays = |numbers: std::ops::Range<usize>| {
        to_lines(
            numbers
                .map(|at| json!({"l1": habits[at % 3].0, "text": format!("{} {}", habits[at % 3].1, ENDINGS[at % 4])})),
        )
    };
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("test.jsonl"), essays(0..12)).unwrap();
    for options in ["--precision 0.6", "--precision 0.6 --adapt msda --msda-features 20"] {
        let call = |arguments: &str, input: &str| {
            stdout(essaylens().current_dir(folder.path()).arg("nli").args(arguments.split(' ')), input)
        };
        let tested = call(&format!("train - --recipe words --out m.nli --test test.jsonl {options}"), &essays(0..204));
        assert_eq!(parse_lines(&tested), [json!({"essays": 12, "exact": 1.0, "served": 1.0})], "{options}");
        assert_eq!(serde_json::from_str::<Value>(&call("card --model m.nli", "")).unwrap()["precision"], 0.6);
    }
}
